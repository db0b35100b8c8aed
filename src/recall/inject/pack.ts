// Turns chosen memories into lines of context that fit a token budget, leaving out stale and repeated ones.
import type { QuickJudge } from "../../code/fresh/quick-judge.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { OUTSIDE_TAG, UNATTENDED_TAG } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { isPersonal } from "../../store/home/index.ts";
import { type MemoryEntry, readVerified, type Scope, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { isAmendable, laterMemory } from "../decisions/same-subject.ts";
import type { TaskSession } from "../decisions/session-task.ts";
import { Wording } from "../rank/near-duplicates.ts";
import type { QueryTerm } from "../rank/query.ts";
import type { RankingContext } from "../rank/tie-breakers.ts";
import type { ClientCanon } from "../repo-index/client-canon.ts";
import { hasLapsed } from "../rules/lapsed.ts";
import { queueEdited } from "../rules/notices.ts";
import type { WithPersonal } from "../rules/rule-store.ts";
import type { PromptMeaning } from "../semantic/prompt-meaning.ts";
import { Budget, estimateTokens } from "./budget.ts";
import { type Context, ruleLine } from "./context.ts";
import { codeNote, earlierThan, entryLine, fence, gist, withWarning } from "./fence.ts";
import type { Omission, Showable, Shown } from "./shown.ts";

/** One memory, as a line of injected context. */
export interface Offer {
  entry: MemoryEntry;
  line: string;
  /** The line is the user's instruction, and goes outside the fence. */
  isRule?: boolean;
  /** What has changed in a rule's code. It quotes the code, so it goes inside the fence. */
  note?: string | undefined;
  isPersonal?: boolean | undefined;
  words?: string[];
}

/** Who is to be told: what they may see, what they have seen, and the code that they have. */
export interface InjectionTarget {
  engine: StoreEngine;
  scope: Scope;
  personal: WithPersonal;
  canon(): ClientCanon;
  judge: QuickJudge;
  shown: Shown;
  state: Database;
  session: TaskSession;
  top: string;
  /** The most that the client passes on from one hook. */
  capBytes: number;
  /** Whether a person would see a message. */
  hasUser: boolean;
  /** The reason for this injection, as the log of injections names it. */
  occasion: string;
  /** What the optional model makes of the prompt. */
  meaning?: PromptMeaning | undefined;
  rankingContext(): RankingContext;
}

/** A line takes the first of its sizes that fits. A rule cut short could lose its exception, so it gets more room. */
export const SIZES = {
  rule: [800, 280],
  briefing: [280],
  file: [480, 160],
  match: [1000, 480, 160],
  whole: [1800, 900, 400],
};
/** No line is shorter, so below this there is no point in reading another file. */
const SMALLEST_LINE_TOKENS = 35;

export const budgetOf = (tokens: number): Budget => new Budget(tokens - estimateTokens(fence([])));

/** Notes the offers as shown, and sorts them into instructions and data. */
export function show(
  { shown, occasion }: Pick<InjectionTarget, "shown" | "occasion">,
  offers: (Omit<Offer, "entry"> & { entry: Showable })[],
  why = occasion,
  file?: { path: string; tokens: number },
): Context {
  shown.add(offers, why, file);
  const linesOf = (areRules: boolean): string[] =>
    offers.flatMap(({ line, isRule = false }) => (isRule === areRules ? line : []));
  return { rules: linesOf(true), data: [...linesOf(false), ...offers.flatMap(({ note }) => note ?? [])] };
}

type Reading = Pick<InjectionTarget, "engine" | "state" | "scope">;

/** Memories from unattended sessions, and lapsed rules, are never injected unasked. A search still finds them. */
const isOnlyForSearch = ({ engine, state }: Reading, memory: Memory): boolean =>
  memory.tags.includes(UNATTENDED_TAG) || hasLapsed(engine, state, memory);

/** What has since been said on a decision's subject, if that may be served. */
function laterWord(target: Reading, earlier: Memory): { entry: MemoryEntry; memory: Memory } | undefined {
  const entry = laterMemory(target.engine, target.scope, earlier);
  const memory = entry && verifiedMemory(target.engine, entry);
  const isTrusted = memory && !isOnlyForSearch(target, memory) && !memory.tags.includes(OUTSIDE_TAG);
  return entry && memory && isTrusted ? { entry, memory } : undefined;
}

/** A passing turn may change only a part of what came before. And words may be wrong about what an agent chose to save. */
const isReplacedBy = (memory: Memory, later: Memory): boolean =>
  memory.origin === "captured" && later.kind === "decision";

/** The id of the decision that hooks give in place of this memory. */
export function replacementOf(target: Reading, memory: Memory): string | undefined {
  const later = isAmendable(memory) ? laterWord(target, memory) : undefined;
  return later && isReplacedBy(memory, later.memory) ? later.entry.id : undefined;
}

interface Packing {
  budget: Budget;
  sizes: number[];
  most?: number;
  /** The prompt's terms. When they are given, only the first of several near-duplicates is kept. */
  terms?: QueryTerm[];
  /** The ids of those that get the sizes of a whole text. */
  whole?: ReadonlySet<string>;
}

/** As many of the entries as may be served and fit, in order. It logs why each of the others was left out. */
export function pack(target: InjectionTarget, entries: MemoryEntry[], packing: Packing): Offer[] {
  const { engine, canon, judge, shown } = target;
  const { budget, sizes, most = Infinity, terms, whole } = packing;
  const offers: Offer[] = [];
  const said: Wording[] = [];
  // Each look for a shorter memory reads another file.
  let misses = 0;
  const offer = (entry: MemoryEntry): Omission | undefined => {
    if (offers.length >= most || misses === 2 || budget.left < SMALLEST_LINE_TOKENS) return "budget";
    // A published memory may have the very words of a stored one.
    if (offers.some((other) => other.entry.text_hash === entry.text_hash) || shown.hasTwinOf(entry)) return "repeated";
    const memory = verifiedMemory(engine, entry);
    if (!memory && readVerified(engine, entry).doubt && !entry.published) {
      if (!isPersonal(engine.storePaths)) queueEdited(target.state, entry);
      return "edited";
    }
    // A rule with paths comes with its files, and with nothing else.
    if (memory?.status !== "active" || memory.paths || isOnlyForSearch(target, memory)) return undefined;
    if (canon().isLoaded(memory.body)) return "loaded";
    const verdict = judge.judge(memory);
    const rule = instructionOf(memory);
    if (rule) {
      const line = ruleLine({ id: entry.id, text: rule, isPublished: !!entry.published });
      const note = codeNote(entry.id, verdict);
      if (!budget.take(line + (note ?? ""))) return "budget";
      offers.push({ entry, line, note, isRule: true });
      return undefined;
    }
    // A published memory whose claims have yet to be read is only late.
    if (verdict.freshness === "stale") return memory.published?.unread ? undefined : "stale";
    const wording = terms && entries.length > 1 ? new Wording(memory) : undefined;
    if (said.some((other) => wording?.saysTheSameAs(other))) return "repeated";
    if (wording) said.push(wording);
    const later = isAmendable(memory) ? laterWord(target, memory) : undefined;
    const isNews = later && !shown.has(later.entry) && !offers.some((other) => other.entry.id === later.entry.id);
    if (isNews && later.entry.session !== target.session.session)
      offers.push(...pack(target, [later.entry], { ...packing, sizes: SIZES.whole }));
    if (later && (offers.length >= most || isReplacedBy(memory, later.memory))) return "replaced";
    const mark = later ? `(${earlierThan(later.entry.id)}) ` : "";
    const texts = (whole?.has(entry.id) ? SIZES.whole : sizes).map((size) => gist(memory, size, terms));
    const lines = texts.filter(Boolean).map((text) => entryLine(memory, mark + withWarning(text, verdict)));
    const line = lines.find((candidate) => budget.take(candidate));
    if (line) offers.push({ entry, line });
    else misses++;
    return line ? undefined : "budget";
  };
  shown.leaveOut(
    entries.flatMap((entry): [string, Omission][] => {
      const reason = offer(entry);
      return reason ? [[entry.id, reason]] : [];
    }),
  );
  return offers;
}
