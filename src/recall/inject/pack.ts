import type { QuickJudge } from "../../code/fresh/quick-judge.ts";
import type { MemoryEntry } from "../../store/catalog.ts";
import type { Scope } from "../../store/scope.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Storage } from "../../store/storage.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { Budget, estimateTokens } from "../budget.ts";
import type { ClientCanon } from "../digest/client-canon.ts";
import { entryLine, fence, gist, withWarning } from "../fence.ts";
import { Wording } from "../near-duplicates.ts";
import type { QueryTerm } from "../query.ts";
import type { Shown } from "../shown.ts";
import type { Circumstances } from "../ties.ts";

/** One memory, as a line of injected context. */
export interface Offer {
  entry: MemoryEntry;
  line: string;
}

/** Who is to be told: what they may see, what they have seen, and the code that they have. */
export interface Listener {
  storage: Storage;
  state: Database;
  top: string;
  scope: Scope;
  canon: ClientCanon;
  judge: QuickJudge;
  shown: Shown;
  circumstances(): Circumstances;
}

/** A line takes the first of its sizes that fits. A rule cut short could lose its exception, so it gets more room. */
export const SIZES = { rule: [800, 280], briefing: [280], match: [480, 160] };
/** No line is shorter, so below this there is no point in reading another file. */
const SMALLEST_LINE_TOKENS = 35;

export const budgetOf = (tokens: number): Budget => new Budget(tokens - estimateTokens(fence([])));

interface Packing {
  budget: Budget;
  sizes: number[];
  reserve?: number;
  most?: number;
  /** Given for the matches to a prompt, of which one may stand for its near-duplicates. */
  terms?: QueryTerm[];
}

/** As many of the entries as may be served and fit, in order. */
export function pack({ storage, canon, judge }: Listener, entries: MemoryEntry[], packing: Packing): Offer[] {
  const { budget, sizes, reserve = 0, most = Infinity, terms } = packing;
  const offers: Offer[] = [];
  const said: Wording[] = [];
  // Each look for a shorter memory reads another file.
  let misses = 0;
  for (const entry of entries) {
    if (offers.length >= most || misses === 2 || budget.left - reserve < SMALLEST_LINE_TOKENS) break;
    const memory = vouchedMemory(storage, entry);
    if (memory?.status !== "active" || canon.isLoaded(memory.body)) continue;
    const verdict = judge.judge(memory.anchors);
    const wording = terms && entries.length > 1 ? new Wording(memory) : undefined;
    if (verdict.freshness === "stale" || said.some((other) => wording?.saysTheSameAs(other))) continue;
    if (wording) said.push(wording);
    const lines = sizes.map((size) => entryLine(memory, withWarning(gist(memory, size, terms), verdict)));
    const line = lines.find((candidate) => budget.take(candidate, reserve));
    if (line) offers.push({ entry, line });
    else misses++;
  }
  return offers;
}
