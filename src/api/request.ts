import { noteExposure } from "../capture/extract/exposure.ts";
import { docsAnchoredAt } from "../code/anchor-index.ts";
import type { Workspace } from "../code/workspace.ts";
import { nameWords } from "../model/authors.ts";
import type { Caller } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import type { ListInput } from "../model/schemas/memory.ts";
import { timeOf } from "../model/schemas/when.ts";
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
  /** Marks each row that the call writes, so that `undoBatch` can find them all. */
  batch?: string | undefined;
}

function spanOf({ since, until }: ListInput): Scope["between"] {
  if (!since && !until) return undefined;
  const [from, to] = [since ? timeOf(since, "since") : 0, until ? timeOf(until, "until") : Number.MAX_SAFE_INTEGER];
  if (!since || from <= to) return [from, to];
  throw new KedgeError("INVALID_INPUT", '"since" is later than "until", so nothing could match.', "Swap them.");
}

export function scopeOf({ engine, caller, workspace }: Request, filters: Omit<ListInput, "all"> = {}): Scope {
  const { agent, kind, across_agents: acrossAgents, file, pinned, tag, author } = filters;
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
    tag,
    author: author && nameWords(author),
    between: spanOf(filters),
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
