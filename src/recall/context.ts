import { anchorsOf } from "../code/anchor-index.ts";
import type { QuickJudge } from "../code/fresh/quick-judge.ts";
import { LIMITS } from "../model/limits.ts";
import { oneLine, shorten } from "../model/text.ts";
import type { Kind } from "../model/vocabulary.ts";
import { type MemoryEntry, USERS_OWN_RULE } from "../store/catalog.ts";
import { type Scope, scopeCondition } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { vouchedMemory } from "../store/vouch.ts";
import { Budget, estimateTokens } from "./budget.ts";
import type { ClientCanon } from "./digest/client-canon.ts";
import { docsFixing, errorsFixedBy } from "./error-signature.ts";
import { entryLine, fence, gist, withWarning } from "./fence.ts";
import { Wording } from "./near-duplicates.ts";
import { analyseQuery, type QueryTerm } from "./query.ts";
import type { Shown } from "./shown.ts";
import { strongMatches } from "./strong.ts";
import type { Circumstances } from "./ties.ts";

/** One memory, as a line of injected context. */
export interface Offer {
  entry: MemoryEntry;
  line: string;
}

/** Who is to be told: what they may see, what they have seen, and the code that they have. */
export interface Listener {
  storage: Storage;
  scope: Scope;
  canon: ClientCanon;
  judge: QuickJudge;
  shown: Shown;
  circumstances(): Circumstances;
}

/** A line takes the first of its sizes that fits. A rule cut short could lose its exception, so it gets more room. */
const SIZES = { rule: [800, 280], briefing: [280], match: [480, 160] };
/** No line is shorter, so below this there is no point in reading another file. */
const SMALLEST_LINE_TOKENS = 35;
/** More than fit, in case some are withheld or too long. */
const CONSIDERED = 30;
/** One edit can make most of a file's memories stale. */
const CONSIDERED_FOR_FILE = 200;
const MOST_FIXES = 2;
const TURNS_LOOKED_BACK = 5;
const LEFT_OFF_PART_CHARS = 240;
const KNOWLEDGE: Kind[] = ["decision", "fact", "fix", "project", "refinement"];

const budgetOf = (tokens: number): Budget => new Budget(tokens - estimateTokens(fence([])));

interface Packing {
  budget: Budget;
  sizes: number[];
  reserve?: number;
  most?: number;
  /** Given for the matches to a prompt, of which one may stand for its near-duplicates. */
  terms?: QueryTerm[];
}

/** As many of the entries as may be served and fit, in order. */
function pack({ storage, canon, judge }: Listener, entries: MemoryEntry[], packing: Packing): Offer[] {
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

function newest({ storage, scope }: Listener, kinds: Kind[]): MemoryEntry[] {
  const inScope = scopeCondition(scope);
  const first = `ORDER BY m.created_ms DESC, m.doc DESC LIMIT ${CONSIDERED}`;
  // Each kind is read from the end of its own index, and the merge stops as soon as it has enough.
  const ofKind = `SELECT m.doc, m.created_ms FROM memories m WHERE m.kind = ? AND m.status = 'active' AND ${inScope.sql}`;
  const merged = `SELECT doc FROM (${kinds.map(() => ofKind).join(" UNION ALL ")} ORDER BY 2 DESC, 1 DESC LIMIT ${CONSIDERED})`;
  return storage.catalog.memories(
    scope,
    `m.doc IN (${merged}) ${first}`,
    ...kinds.flatMap((kind) => [kind, ...inScope.values]),
  );
}

/** The user's own rules come before those that an agent saved. */
function rules(listener: Listener, budget: Budget, reserve: number): Offer[] {
  const own = `${USERS_OWN_RULE} ORDER BY m.created_ms DESC LIMIT ${CONSIDERED}`;
  const entries = [...listener.storage.catalog.memories(listener.scope, own), ...newest(listener, ["preference"])];
  const distinct = [...new Map(entries.map((entry) => [entry.doc, entry])).values()];
  // One long rule must not crowd out many short ones.
  return pack(listener, distinct, { budget, reserve, sizes: distinct.length > 10 ? SIZES.briefing : SIZES.rule });
}

function episodeOffer(
  { storage, judge }: Listener,
  entry: MemoryEntry | undefined,
  lead: string,
  budget: Budget,
): Offer[] {
  const memory = entry?.status === "active" ? vouchedMemory(storage, entry) : undefined;
  const verdict = memory && judge.judge(memory.anchors);
  if (!entry || !memory || !verdict || verdict.freshness === "stale") return [];
  // Each part is cut by itself, so that a long question leaves room for its answer.
  const parts = memory.body
    .split(/\n(?=Concluded: |Files: )/)
    .map((part) => shorten(oneLine(part), LEFT_OFF_PART_CHARS));
  const line = entryLine(memory, withWarning(`${lead} ${parts.slice(0, 3).join(" ")}`, verdict));
  return budget.take(line, LIMITS.briefingTokens / 2) ? [{ entry, line }] : [];
}

/**
 * The latest episode that the reader may see of this line of work, whichever agent's it is. A session often ends in a
 * question, so its last edit is told too.
 */
function leftOff(listener: Listener, ids: string[], budget: Budget): Offer[] {
  const { catalog } = listener.storage;
  const scope = { ...listener.scope, acrossAgents: true };
  const [last] = ids.flatMap((id) => catalog.memories(scope, "m.id = ?", id));
  const offers = episodeOffer(listener, last, "Where work left off.", budget);
  if (!last?.session || offers.length === 0) return offers;
  const turns = `m.session = ? AND m.kind = 'episode' AND m.doc <= ? ORDER BY m.doc DESC LIMIT ${TURNS_LOOKED_BACK}`;
  const edit = catalog
    .memories(scope, turns, last.session, last.doc)
    .find(({ doc }) => anchorsOf(catalog.db, doc).length > 0);
  return edit?.doc === last.doc
    ? offers
    : [...offers, ...episodeOffer(listener, edit, "The last edit before that.", budget)];
}

/** Of several fixes for one error, only the first. The others are told when that error appears. */
function oneFixPerError({ storage }: Listener, entries: MemoryEntry[]): MemoryEntry[] {
  const seen = new Set<string>();
  return entries.filter(({ doc, kind }) => {
    const errors = kind === "fix" ? errorsFixedBy(storage.catalog.db, doc) : [];
    const isNews = errors.length === 0 || errors.some((error) => !seen.has(error));
    for (const error of errors) seen.add(error);
    return isNews;
  });
}

/** What a session starts with: the rules, the newest of what is known, and where work left off. */
export function briefing(listener: Listener, latestEpisodes: string[], preamble: string): Offer[] {
  const budget = budgetOf(LIMITS.briefingTokens - estimateTokens(preamble));
  const last = leftOff(listener, latestEpisodes, budget);
  const knowledge = oneFixPerError(listener, newest(listener, KNOWLEDGE));
  const reserve = Math.min(knowledge.length * 100, budget.left / 3);
  return [
    ...rules(listener, budget, reserve),
    ...pack(listener, knowledge, { budget, sizes: SIZES.briefing }),
    ...last,
  ];
}

/** The fixes for an error that has just appeared. Having been in the briefing is not enough: now is when it matters. */
export function fixOffers(listener: Listener, output: string): Offer[] {
  const { storage, scope, shown } = listener;
  const docs = docsFixing(storage.catalog.db, output, (text) => storage.redact(text).text);
  if (docs.length === 0) return [];
  const entries = storage.catalog.memories(
    { ...scope, docs },
    `m.status = 'active' ORDER BY m.created_ms DESC LIMIT ${MOST_FIXES}`,
  );
  const due = entries.filter((entry) => !shown.isRecent(entry, "error"));
  return pack(listener, due, { budget: budgetOf(LIMITS.promptTokens), sizes: SIZES.rule });
}

/** What a subagent starts with. It has its task from its parent, but not the user's rules. */
export function subagentBriefing(listener: Listener): Offer[] {
  return rules(listener, budgetOf(LIMITS.briefingTokens), 0);
}

/** The request is at one end of a long paste. */
export function searchedPart(prompt: string): string {
  const half = LIMITS.promptChars / 2;
  return prompt.length > LIMITS.promptChars ? `${prompt.slice(0, half)} ${prompt.slice(-half)}` : prompt;
}

/** The few strong matches for a prompt that the reader has not seen. */
export function promptOffers(listener: Listener, text: string): Offer[] {
  const { storage, scope, shown } = listener;
  const query = analyseQuery(storage.catalog.db, text);
  const unseen = strongMatches(storage, query, scope, listener.circumstances).filter(
    (entry) => !shown.has(entry) && !shown.isOwnEpisode(entry),
  );
  const budget = budgetOf(LIMITS.promptTokens);
  return pack(listener, unseen, { budget, sizes: SIZES.match, most: LIMITS.promptMatches, terms: query.terms });
}

/** What is tied to a file that the reader has just opened: the rules and decisions first, then the newest. */
export function fileOffers(listener: Listener, path: string, docs: number[]): Offer[] {
  if (docs.length === 0) return [];
  const { storage, scope, shown } = listener;
  const condition = `m.status = 'active' AND m.kind <> 'episode'
    ORDER BY m.kind NOT IN ('preference', 'decision'), m.created_ms DESC, m.doc DESC LIMIT ${CONSIDERED_FOR_FILE}`;
  const unseen = storage.catalog.memories({ ...scope, docs }, condition).filter((entry) => !shown.has(entry));
  const spent = shown.spentOnFiles(path);
  const budget = budgetOf(LIMITS.fileTokensPerSession - spent.tokens);
  return pack(listener, unseen, { budget, sizes: SIZES.match, most: LIMITS.fileMatches - spent.memories });
}
