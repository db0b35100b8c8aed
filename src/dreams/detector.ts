import type { Verdict } from "../code/fresh/verdict.ts";
import type { DreamInput, Proposal } from "../model/schemas/dream.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { oneLine, shorten } from "../model/text.ts";
import type { Database } from "../platform/sqlite/database.ts";
import type { Project } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import type { Item, Snapshot, Subject } from "./snapshot.ts";

const QUOTED_CHARS = 200;

/** What a dream may look at. */
export interface Sources {
  engine: StoreEngine;
  /** Undefined if the store was opened without its code. */
  project: Project | undefined;
  /** The verdicts at a commit or in the work tree, by `doc`. An anchored memory that has none is fresh. */
  verdicts(commit?: string): Promise<Map<number, Verdict>>;
  /** Names the instruction file that says all of a text. Undefined where there is no such file. */
  canon(): ((text: string) => string | undefined) | undefined;
  withState<Result>(read: (state: Database) => Result): Result;
}

export interface DreamContext extends Sources {
  snapshot: Snapshot;
  options: Record<keyof DreamInput, number>;
  /** The memories that no earlier detector has proposed to change. */
  unclaimed: Item[];
  /** Tells the owner something that is not a proposal. */
  note(text: string): void;
}

export interface Draft {
  op: Proposal["op"];
  /** The memories that the proposal would change. For a merge or a new memory, the first one's words are kept. */
  subjects: Subject[];
  /** The memories that the proposal rests on and leaves alone. */
  supporting?: Subject[];
  sessions?: string[];
  rationale: string;
}

export interface Detector {
  name: string;
  find(context: DreamContext): AsyncIterable<Draft>;
}

export const quote = ({ id, body }: Memory): string =>
  `${id} (${JSON.stringify(shorten(oneLine(body), QUOTED_CHARS))})`;

/** The `doc` of each memory that is stale in the work tree. It must not outlive, or be merged into, a true one. */
export async function staleHere({ project, verdicts }: Sources): Promise<Set<number>> {
  const judged = project ? [...(await verdicts())] : [];
  return new Set(judged.flatMap(([doc, { freshness }]) => (freshness === "stale" ? doc : [])));
}
