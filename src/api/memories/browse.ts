// `store.browse`: a page of a listing or of a search as one types, with the stale and the withheld marked as such.
import { HAS_ANCHORS, HAS_NO_ANCHORS } from "../../code/anchor-index.ts";
import { instructionOf } from "../../model/rules.ts";
import type { BrowseInput } from "../../model/schemas/browse.ts";
import { STATUSES } from "../../model/vocabulary.ts";
import { type HalfTyped, halfTyped } from "../../recall/index/half-typed.ts";
import { matchesSearch } from "../../recall/index/search-index.ts";
import { termsOf } from "../../recall/index/terms.ts";
import { analyseQuestion, type Question } from "../../recall/rank/query.ts";
import { NO_RANKING_CONTEXT } from "../../recall/rank/tie-breakers.ts";
import { search } from "../../recall/search.ts";
import { snippetOf } from "../../recall/snippet.ts";
import { uncapturedPaths } from "../../review/uncaptured.ts";
import { type Catalog, EVERYTHING, type MemoryEntry, type MemoryFilter, type Scope } from "../../store/index.ts";
import { CLAIMS_MS, readClaims } from "../published/catch-up.ts";
import { type Request, scopeOf } from "../request.ts";
import { judgeBriefly } from "./check.ts";
import { type MemoryView, viewOf } from "./memory-view.ts";

export const DEFAULT_PAGE = 50;
const SNIPPET_CHARS = 240;
const ENTRIES_AT_ONCE = 500;
const ID_START = /^mem-[a-z2-7]+$/;

export interface Browsed {
  memories: (MemoryView & { snippet: string })[];
  /** The cursor of the next page, or null after the last. */
  next: number | null;
}

interface Typed {
  text: string;
  question: Question;
  lastWord: HalfTyped | undefined;
}

function analyse({ db }: Catalog, query: string): Typed {
  const text = query.trim();
  const lastWord = halfTyped(text);
  return { text, lastWord, question: analyseQuestion(db, text, lastWord?.likeliest(db)) };
}

/** Narrows the scope by what the catalog cannot say: whose code has changed, and whose file has. */
async function narrowedScope(request: Request, input: BrowseInput): Promise<Scope> {
  const { engine } = request;
  const { freshness, status } = input;
  const scope = scopeOf(request, input);
  const keep = (docs: number[]): void => {
    const earlier = scope.docs && new Set(scope.docs);
    scope.docs = docs.filter((doc) => earlier?.has(doc) ?? true);
  };
  if (status === "quarantined") {
    const withheld = [{ status }, { path: uncapturedPaths(engine, true) }];
    keep(withheld.flatMap((filter) => engine.catalog.summaries(["doc"], filter).map(({ doc }) => doc)));
  } else if ((status ?? "active") === "active" && freshness && freshness !== "fresh" && freshness !== "unanchored") {
    const { verdicts, isComplete } = await judgeBriefly(request);
    if (isComplete) keep([...verdicts].flatMap(([doc, verdict]) => (verdict.freshness === freshness ? doc : [])));
  }
  return scope;
}

/** What the catalog can rule out without reading a file. Only active memories have their anchors in it. */
function filterOf(input: BrowseInput): MemoryFilter {
  const { status = "active", origin, freshness, rule, published } = input;
  return {
    status: status === "all" || status === "quarantined" ? undefined : status,
    origin,
    kind: rule && "preference",
    has: input.has_proposed_guard ? "proposed_guard" : input.has_guard && "guard",
    isPublished: published,
    ifActive: freshness ? [freshness === "unanchored" ? HAS_NO_ANCHORS : HAS_ANCHORS] : [],
  };
}

function* newestFirst(catalog: Catalog, scope: Scope, filter: MemoryFilter, offset = 0): Generator<MemoryEntry> {
  const entries = catalog.memories(scope, { ...filter, order: "newest", limit: ENTRIES_AT_ONCE, offset });
  yield* entries;
  if (entries.length === ENTRIES_AT_ONCE) yield* newestFirst(catalog, scope, filter, offset + ENTRIES_AT_ONCE);
}

/** What may match a query, best first and with repeats: ranked words, a half-typed word, and what is not indexed. */
function* candidates({ engine }: Request, scope: Scope, filter: MemoryFilter, typed: Typed): Generator<MemoryEntry> {
  const { catalog } = engine;
  const { text, question, lastWord } = typed;
  const { status, ifActive = [], ...traits } = filter;
  if (ID_START.test(text) && catalog.memory(EVERYTHING, { idStart: text }))
    return yield* newestFirst(catalog, scope, { ...filter, idStart: text });
  if (status === undefined || status === "active") {
    const active = { ...filter, status: "active" } as const;
    // Ranking takes a scope and no filter.
    const isFiltered = ifActive.length > 0 || Object.values(traits).some((value) => value !== undefined);
    const docs = isFiltered ? catalog.memories(scope, active).map(({ doc }) => doc) : scope.docs;
    for (const { entry } of search(engine, text, question, { ...scope, docs }, NO_RANKING_CONTEXT)) yield entry;
    if (lastWord)
      yield* newestFirst(catalog, scope, { ...active, ifActive: [...ifActive, matchesSearch(lastWord.search)] });
  }
  if (status !== "active")
    yield* newestFirst(catalog, scope, { ...filter, status: status ?? STATUSES.filter((one) => one !== "active") });
}

function* distinctFrom(entries: Iterable<MemoryEntry>, cursor: number): Generator<MemoryEntry> {
  const seen = new Set<number>();
  for (const entry of entries) if (!seen.has(entry.doc) && seen.add(entry.doc).size > cursor) yield entry;
}

/** The search index holds active memories only, so the others are matched by their own text. */
function holdsQuery({ id, key, title, body, tags }: MemoryView, { text, lastWord }: Typed): boolean {
  const held = termsOf([title, body, key ?? "", ...tags].join(" "));
  const holdsAll = (words: string): boolean => termsOf(words, "query").every((term) => held.includes(term));
  const holdsStart = lastWord !== undefined && holdsAll(lastWord.before) && held.some(lastWord.matches);
  return (ID_START.test(text) && id.startsWith(text)) || holdsAll(text) || holdsStart;
}

function isWanted(view: MemoryView, { status, tag, freshness, rule, has_guard }: BrowseInput): boolean {
  return (
    (status !== "quarantined" || view.status === status) &&
    (!tag || view.tags.includes(tag)) &&
    (!freshness || view.freshness === freshness) &&
    (!rule || (!view.lapsed && instructionOf(view) !== undefined)) &&
    (!has_guard || view.guard !== undefined)
  );
}

/** Every filter applies before the limit, so only the last page is short. */
export async function browse(request: Request, input: BrowseInput): Promise<Browsed> {
  await readClaims(request, Date.now() + CLAIMS_MS);
  const { catalog } = request.engine;
  const { cursor = 0, limit = DEFAULT_PAGE } = input;
  const typed = input.query ? analyse(catalog, input.query) : undefined;
  const [scope, filter] = [await narrowedScope(request, input), filterOf(input)];
  const entries = typed
    ? distinctFrom(candidates(request, scope, filter, typed), cursor)
    : newestFirst(catalog, scope, filter, cursor);
  const memories: Browsed["memories"] = [];
  let next = cursor;
  for (const entry of entries) {
    const view = await viewOf(request, entry);
    if (isWanted(view, input) && (!typed || entry.status === "active" || holdsQuery(view, typed))) {
      if (memories.length === limit) return { memories, next };
      memories.push({ ...view, snippet: snippetOf(view.body, typed?.question.terms ?? [], SNIPPET_CHARS) });
    }
    next++;
  }
  return { memories, next: null };
}
