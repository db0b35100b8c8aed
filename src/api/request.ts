import { docsAnchoredAt } from "../code/anchor-index.ts";
import type { Workspace } from "../code/workspace.ts";
import type { Caller } from "../model/caller.ts";
import type { ListInput } from "../model/schemas.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import type { UsageBook } from "./usage.ts";

/** One call on the library: who makes it, on which store, and with which code before them. */
export interface Request {
  storage: Storage;
  caller: Caller;
  workspace: Workspace;
  usage: UsageBook;
}

export function scopeOf({ storage, caller, workspace }: Request, filters: Omit<ListInput, "all"> = {}): Scope {
  const { agent, kind, across_agents: acrossAgents, file } = filters;
  const docs =
    file === undefined
      ? undefined
      : docsAnchoredAt(storage.catalog.db, workspace.cache, workspace.pathOf(file), "file or folder");
  return { reader: caller.agent, isolated: storage.settings.isolate_agents, agent, kind, acrossAgents, docs };
}

/** Runs work as one call on a store. A dry run gets a read-only view of it. */
export type Call = <Result>(
  work: (request: Request) => Promise<Result>,
  options?: { dryRun?: boolean | undefined },
) => Promise<Result>;
