import { noteExposure } from "../capture/extract/exposure.ts";
import { docsAnchoredAt } from "../code/anchor-index.ts";
import type { Workspace } from "../code/workspace.ts";
import type { Caller } from "../model/caller.ts";
import type { ListInput } from "../model/schemas/memory.ts";
import { OUTSIDE_TAG } from "../model/vocabulary.ts";
import { isPersonal } from "../store/home/index.ts";
import type { Scope, StoreEngine } from "../store/index.ts";
import type { UsageCounts } from "./reports/usage.ts";

/** One call on the library: who makes it, on which store, and against which code. */
export interface Request {
  engine: StoreEngine;
  /** The store whose state knows the caller's session: the project's, also where `engine` is the personal one. */
  sessionEngine: StoreEngine;
  caller: Caller;
  workspace: Workspace;
  usage: UsageCounts;
}

export function scopeOf({ engine, caller, workspace }: Request, filters: Omit<ListInput, "all"> = {}): Scope {
  const { agent, kind, across_agents: acrossAgents, file, pinned } = filters;
  const docs =
    file === undefined
      ? undefined
      : docsAnchoredAt(engine.catalog.db, workspace.cache, workspace.pathOf(file), "file or folder");
  return {
    reader: caller.agent,
    isolated: engine.settings.isolate_agents,
    agent,
    kind,
    acrossAgents,
    docs,
    pinned,
    view: "served",
  };
}

/** What tells a result from the personal store apart. */
export const personalMark = ({ storePaths }: StoreEngine): { personal?: true } =>
  isPersonal(storePaths) ? { personal: true } : {};

/** Runs work as one call on a store. A dry run gets a read-only view of it. */
export type Call = <Result>(
  work: (request: Request) => Promise<Result>,
  options?: { dryRun?: boolean | undefined },
) => Promise<Result>;

/** Marks the session as exposed to outside text if it is given a memory that was written after reading such text. */
export function noteOutsideText({ caller, usage }: Request, given: { tags: string[] }[]): void {
  if (given.some(({ tags }) => tags.includes(OUTSIDE_TAG))) usage.use((state) => noteExposure(state, caller));
}
