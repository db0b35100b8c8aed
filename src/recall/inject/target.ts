// Puts together all that choosing lines for one reader needs: the stores, the work tree, and what was shown before.
import { docsAnchoredAt } from "../../code/anchor-index.ts";
import { QuickJudge } from "../../code/fresh/quick-judge.ts";
import type { VerdictCache } from "../../code/fresh/verdict-cache.ts";
import { WatchedTree } from "../../code/tree/watched-tree.ts";
import type { HookEvent } from "../../model/hook-event.ts";
import { lazy } from "../../model/lazy.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Project } from "../../store/home/index.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";
import { ClientCanon } from "../repo-index/client-canon.ts";
import { readStamp, type Stamp } from "../repo-index/stamp.ts";
import type { WithPersonal } from "../rules/rule-store.ts";
import { citationsOf, filesInHand } from "../usage/usage.ts";
import type { InjectionTarget } from "./pack.ts";
import { Shown } from "./shown.ts";

interface TargetStores {
  engine: StoreEngine;
  state: Database;
  cache: VerdictCache;
  personal: WithPersonal;
}

interface Reader {
  client: string;
  project: Project;
  cwd: string;
  contextBytes: number | undefined;
  hasUser: boolean;
  /** Nothing is really told, so no use is reported to a hub. */
  isDry?: boolean;
}

export type Target = InjectionTarget & { tree: WatchedTree; stamp(): Stamp | undefined };

export const scopeFor = ({ settings }: StoreEngine, client: string): Scope => ({
  reader: client,
  isolated: settings.isolate_agents,
  view: "served",
});

export function targetOf({ engine, state, cache, personal }: TargetStores, reader: Reader, event: HookEvent): Target {
  const { storePaths, settings } = engine;
  const { client: agent, project, cwd, hasUser } = reader;
  const { session, subagent, mayGoUnheard } = event;
  const tree = new WatchedTree(project.top);
  // Most tool hooks have nothing to say, and need neither.
  const stamp = lazy(() => readStamp(storePaths.root, settings));
  const inHand = (): string[] => [cwd, ...filesInHand(state, session)];
  const canon = lazy(() => new ClientCanon(storePaths.root, stamp(), agent, project.top, inHand));
  return {
    ...{ engine, state, personal, tree, stamp, canon, hasUser },
    scope: scopeFor(engine, agent),
    judge: new QuickJudge(tree, cache, (text) => engine.redact(text).text),
    shown: new Shown(state, { agent, session, subagent, mayGoUnheard }, reader.isDry ? undefined : storePaths),
    session: { state, agent, session, subagent: subagent ?? "" },
    top: project.top,
    capBytes: reader.contextBytes ?? LIMITS.contextBytes,
    occasion: event.kind,
    rankingContext: () => ({
      near: new Set(
        filesInHand(state, session).flatMap((path) => docsAnchoredAt(engine.catalog.db, cache, path, "file")),
      ),
      citationsOf: (ids: string[]) => citationsOf(state, ids),
    }),
  };
}
