// `store.recall`: searches the memories, leaves out the stale and the unverified, and ranks the rest.
import { docsAnchoredAt } from "../../code/anchor-index.ts";
import { type ShownVerdict, shownVerdict } from "../../code/fresh/verdict.ts";
import { toKedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory, RecallInput } from "../../model/schemas/memory.ts";
import { isCapturedDecision } from "../../model/session-record.ts";
import { oneLine } from "../../model/text.ts";
import type { Freshness } from "../../model/vocabulary.ts";
import { decisionGist } from "../../recall/decisions/decision-text.ts";
import { Wording } from "../../recall/rank/near-duplicates.ts";
import { analyseQuestion, type Question } from "../../recall/rank/query.ts";
import { NO_RANKING_CONTEXT, type RankingContext } from "../../recall/rank/tie-breakers.ts";
import { type Match, search } from "../../recall/search.ts";
import { installedModel, type Model } from "../../recall/semantic/load-model.ts";
import { type Meaning, meaningOf } from "../../recall/semantic/meaning.ts";
import { RERANKED, rerank } from "../../recall/semantic/rerank.ts";
import { snippetOf } from "../../recall/snippet.ts";
import { citationsOf, filesInHand } from "../../recall/usage/usage.ts";
import {
  hidesEpisodes,
  parseMemory,
  readVerified,
  type Scope,
  type StoreEngine,
  safeToServe,
} from "../../store/index.ts";
import { CLAIMS_MS, readClaims } from "../published/catch-up.ts";
import { noteOutsideText, personalMark, type Request, scopeOf } from "../request.ts";
import { unreadCommits, withCommits } from "./commits.ts";
import { latestFirst } from "./latest-first.ts";
import { type Hit, lapseOf } from "./memory-view.ts";
import { repoIndexHits } from "./repo-index-hits.ts";

export const DEFAULT_HITS = 10;
const SNIPPET_CHARS = 240;
/** A cut from the best-matching words could give what was rejected, without its label. */
const DECISION_CHARS = 700;
/** After this many matches that could not be served, the rest match too weakly to be worth judging. */
const MOST_PASSED_OVER = 2000;

export interface Recalled {
  hits: Hit[];
  /** Matches that were not served: the stale, and those whose files the ledger does not explain. */
  withheld: { id: string; reason: string; freshness?: Freshness }[];
  /** How many of other agents' episodes `across_agents` would add to the hits. It is 0 where agents are isolated. */
  hidden: number;
  /** How the hits were ranked. Without a working model it is `lexical`, whatever was asked. */
  method: NonNullable<RecallInput["method"]>;
  /** How many of the oldest commits could not be searched, while their index is being built. */
  unread_commits?: number;
}

interface Served extends Match {
  memory: Memory;
  verdict: ShownVerdict;
  wording: Wording;
  duplicates: string[];
  later?: string;
  isLapsed: boolean;
}

/** The first matches that may be served, with the lapsed ones apart. A near-duplicate is listed under the first match like it. */
async function serve({ engine, workspace }: Request, matches: Iterable<Match>, input: RecallInput, wanted: number) {
  const served: Served[] = [];
  const lapsed: Served[] = [];
  const withheld: Recalled["withheld"] = [];
  let judged = 0;
  for (const match of matches) {
    const { id } = match.entry;
    const { content, doubt = "its file cannot be read" } = readVerified(engine, match.entry);
    const stored = content && parseMemory(content);
    const memory = stored && safeToServe(engine, match.entry, stored);
    const verdict = await workspace.verdictOf(memory || { anchors: [] });
    if (memory?.status !== "active") withheld.push({ id, reason: doubt });
    // A rule is never withheld: the code may have changed just because the rule is being broken.
    else if (verdict.freshness === "stale" && !input.include_stale && !instructionOf(memory)) {
      withheld.push({ id, reason: verdict.reason ?? "", freshness: "stale" });
    } else {
      const wording = new Wording(memory);
      const isLapsed = !!lapseOf(engine, memory);
      const like = isLapsed ? lapsed : served;
      const twin = like.find(
        (other) => other.verdict.freshness === verdict.freshness && wording.saysTheSameAs(other.wording),
      );
      if (twin) twin.duplicates.push(id);
      else like.push({ ...match, memory, verdict, wording, duplicates: [], isLapsed });
    }
    if (served.length === wanted || ++judged - served.length === MOST_PASSED_OVER) break;
  }
  return { served, lapsed, withheld };
}

const rounded = (score: number): number => Number(score.toFixed(3));

function hitOf(
  { memory, verdict, score, why, duplicates, later, isLapsed }: Served,
  query: Question,
  explain = false,
): Hit {
  const { id, key = null, kind, title, tags, agent, origin, created_at } = memory;
  const snippet = isCapturedDecision(memory)
    ? oneLine(decisionGist(memory, DECISION_CHARS))
    : snippetOf(memory.body, query.terms, SNIPPET_CHARS);
  const parts = Object.entries(why).flatMap(([signal, part]) => (rounded(part) ? [[signal, rounded(part)]] : []));
  return {
    ...{ id, key, kind, title, snippet, tags },
    ...{ ...shownVerdict(verdict), agent, origin, created_at, score: rounded(score) },
    ...(memory.published && { published: { file: memory.published.file } }),
    ...(duplicates.length > 0 && { duplicates }),
    ...(later && { later }),
    ...(isLapsed && { lapsed: true as const }),
    ...(why.neighbours && !why.words && !why.title && { beside_match: true as const }),
    ...(explain && { why: Object.fromEntries(parts) }),
  };
}

/** Loads the model and embeds the query. If either fails, recall goes on by words alone. */
async function embedQuery(engine: StoreEngine, text: string, scope: Scope): Promise<[Model, Meaning] | []> {
  try {
    const model = await installedModel(engine.storePaths.home);
    return model ? [model, await meaningOf(engine, model, text, scope)] : [];
  } catch (error) {
    const { code, message } = toKedgeError(error);
    // `status` finds a broken model by itself.
    if (code !== "MODEL_BROKEN") engine.log.error(`Recall went by words alone: ${message}`);
    return [];
  }
}

function rankingContextOf({ engine, caller, workspace, usage }: Request, { near = [] }: RecallInput): RankingContext {
  const { session } = caller;
  const opened = (session && usage.use((state) => filesInHand(state, session))) || [];
  const paths = [...near.map((file) => workspace.pathOf(file)), ...opened];
  return {
    near: new Set(paths.flatMap((path) => docsAnchoredAt(engine.catalog.db, workspace.cache, path, "file or folder"))),
    citationsOf: (ids) => usage.use((state) => citationsOf(state, ids)) ?? new Map(),
  };
}

/** Only those that would be among the first `limit` count, since most episodes share some word with any query. */
function countHidden(engine: StoreEngine, text: string, query: Question, scope: Scope, limit: number): number {
  if (!hidesEpisodes(scope) || !engine.catalog.hasEpisodesOfOthers(scope.reader ?? "")) return 0;
  const docs: number[] = [];
  for (const { entry } of search(engine, text, query, { ...scope, acrossAgents: true }, NO_RANKING_CONTEXT)) {
    if (docs.push(entry.doc) === limit) break;
  }
  return docs.length - engine.catalog.count({ ...scope, docs }, {});
}

/** A published memory that has just arrived is judged before it is served, without waiting for all the others. */
async function readClaimsOfMatches(request: Request, input: RecallInput, query: Question, most: number): Promise<void> {
  const { engine } = request;
  if (engine.catalog.published.unanchored().length === 0) return;
  // Only its anchors say which files it is about.
  if (input.file !== undefined) await readClaims(request, Date.now() + CLAIMS_MS);
  const docs: number[] = [];
  for (const { entry } of search(engine, input.query, query, scopeOf(request, input), NO_RANKING_CONTEXT)) {
    if (docs.push(entry.doc) === most) break;
  }
  await readClaims(request, Infinity, docs);
}

export async function recall(request: Request, input: RecallInput): Promise<Recalled> {
  const { engine } = request;
  const { limit = DEFAULT_HITS, method = "reranked", query: text } = input;
  const query = analyseQuestion(engine.catalog.db, text);
  await readClaimsOfMatches(request, input, query, Math.max(2 * limit, RERANKED));
  const scope = scopeOf(request, input);
  const [model, meaning] = method === "lexical" || query.isOnlyPeriod ? [] : await embedQuery(engine, text, scope);
  const relevance = method === "reranked" ? model?.relevance : undefined;
  const wanted = relevance ? Math.max(limit, RERANKED) : limit;
  const { served, lapsed, withheld } = await serve(
    request,
    search(engine, text, query, scope, { ...rankingContextOf(request, input), meaning }),
    input,
    wanted,
  );
  const ordered = relevance ? await rerank(engine, scope, relevance, { text, terms: query.terms }, served) : served;
  const serveOne = async (match: Match) => (await serve(request, [match], input, 1)).served[0];
  const current = query.isOnlyPeriod ? ordered : await latestFirst(engine, scope, ordered, serveOne);
  const memories = [...current, ...lapsed]
    .slice(0, limit)
    .map((match) => ({ ...hitOf(match, query, input.explain), ...personalMark(engine) }));
  const hits = withCommits(request, input, memories, limit);
  noteOutsideText(request, hits);
  request.usage.count(
    "recalled",
    memories.filter((hit) => hits.includes(hit)),
    request.caller,
  );
  const isFiltered = input.kind || input.agent || input.file || input.tag || input.author || scope.between;
  if (!isFiltered && !query.isOnlyPeriod) hits.push(...repoIndexHits(engine, text, limit - hits.length));
  return {
    hits,
    withheld: withheld.slice(0, limit),
    hidden: countHidden(engine, text, query, scope, limit),
    method: relevance ? "reranked" : model ? "hybrid" : "lexical",
    ...unreadCommits(request, input),
  };
}
