import { Sessions } from "../capture/sessions/sessions.ts";
import type { ClientHooks } from "../clients/shared/hooks/client-hooks.ts";
import { docsAnchoredAt } from "../code/anchor-index.ts";
import { QuickJudge } from "../code/fresh/quick-judge.ts";
import { WatchedTree } from "../code/tree/watched-tree.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { lazy } from "../model/lazy.ts";
import { LIMITS } from "../model/limits.ts";
import type { Database } from "../platform/sqlite/database.ts";
import type { InjectionTarget } from "../recall/inject/pack.ts";
import { Shown } from "../recall/inject/shown.ts";
import { ClientCanon } from "../recall/repo-index/client-canon.ts";
import { readStamp, type Stamp } from "../recall/repo-index/stamp.ts";
import { citationsOf, filesInHand } from "../recall/usage/usage.ts";
import type { Scope, StoreEngine } from "../store/index.ts";
import type { HookCall } from "./gate.ts";
import type { OpenPersonal } from "./personal-store.ts";
import type { OpenStore } from "./route.ts";

/** All that a hook has open. */
export interface HookStores extends OpenStore {
  state: Database;
  personal: OpenPersonal;
}

export const scopeFor = ({ settings }: StoreEngine, { client }: HookCall): Scope => ({
  reader: client,
  isolated: settings.isolate_agents,
  view: "served",
});

/** Who a hook speaks to, with the work tree and the repository's index as it finds them. */
export function targetOf(
  { engine, state, cache, personal }: HookStores,
  call: HookCall,
  hooks: ClientHooks,
  event: HookEvent,
): InjectionTarget & { tree: WatchedTree; stamp(): Stamp | undefined } {
  const { storePaths, settings } = engine;
  const { client: agent, project, cwd } = call;
  const { session, subagent } = event;
  const tree = new WatchedTree(project.top);
  // Most tool hooks have nothing to say, and need neither.
  const stamp = lazy(() => readStamp(storePaths.root, settings));
  const inHand = (): string[] => [cwd, ...filesInHand(state, session)];
  const canon = lazy(() => new ClientCanon(storePaths.root, stamp(), agent, project.top, inHand));
  const attendance = event.attendance ?? new Sessions(state).get({ agent, session })?.attendance;
  return {
    ...{ engine, state, tree, stamp, canon },
    scope: scopeFor(engine, call),
    personal: personal.use,
    judge: new QuickJudge(tree, cache, (text) => engine.redact(text).text),
    shown: new Shown(state, { agent, session, subagent, mayGoUnheard: event.mayGoUnheard }, storePaths),
    session: { state, agent, session, subagent: subagent ?? "" },
    top: project.top,
    capBytes: hooks.contextBytes ?? LIMITS.contextBytes,
    hasUser: !subagent && !event.mayGoUnheard && attendance !== "unattended",
    occasion: event.kind,
    rankingContext: () => ({
      near: new Set(
        filesInHand(state, session).flatMap((path) => docsAnchoredAt(engine.catalog.db, cache, path, "file")),
      ),
      citationsOf: (ids: string[]) => citationsOf(state, ids),
    }),
  };
}
