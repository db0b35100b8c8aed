// Which earlier turns a prompt brings up. A project's turns all share its vocabulary, so common words are not enough:
// what counts is the same subject, a conclusion that speaks to the prompt, and recent work on the same branch.

import { USUAL_NAMES } from "../../code/map/refs.ts";
import { HOUR_MS } from "../../model/dates.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { EVERY_AGENT, type MemoryEntry, verifiedMemory } from "../../store/index.ts";
import type { InjectionTarget } from "../inject/pack.ts";
import { countsOf } from "../rank/query.ts";
import type { Ranked } from "../rank/rank.ts";
import { episodeParts } from "./episode-text.ts";
import { isTopical, topicTerms } from "./topic-terms.ts";

/** People and plans name their subject first. */
const SUBJECT_TERMS = { prompt: 12, episode: 15 };
/** In a small store every term looks common, so rarity is judged as if there were at least this many memories. */
const LEAST_DOCUMENTS = 50;
/** Among so few memories, little is shared by chance. */
const YOUNG_STORE = 20;

/** The weights come from a logistic fit on real sessions, rounded; `npm run bench:sessions` shows what they give. */
const WEIGHTS = {
  conclusion: 0.45,
  subject: 0.07,
  age: -0.15,
  branch: 1.1,
  edited: 0.85,
  opening: 0.45,
  withheld: -1.3,
};
const ENOUGH = 3.1;

/** As `termsOf` spells the labels of an episode's parts. */
const [ASKED, CONCLUDED] = ["ask", "conclud"];

/** An episode's terms: the topic terms of its question and of its subject, and all of its whole and its conclusion. */
interface Terms {
  asked: string[];
  subject: string[];
  all: string[];
  concluded: string[];
}

function termsIn(indexed: string): Terms {
  const all = indexed.split(" ");
  const split = all.indexOf(CONCLUDED);
  const topical = (some: string[]): string[] =>
    [...new Set(some)].filter((term) => isTopical(term) && term !== ASKED && term !== CONCLUDED);
  const asked = all[0] === ASKED ? all.slice(0, split < 0 ? undefined : split) : [];
  const subject = topical(all.slice(0, 4 * SUBJECT_TERMS.episode)).slice(0, SUBJECT_TERMS.episode);
  return { asked: topical(asked), subject, all, concluded: all.slice(asked.length) };
}

const shared = (a: string[], b: string[]): string[] => a.filter((term) => b.includes(term));

/** Whether the prompt asks what the episode did, or in a young store is mostly about it. */
function isPlainMatch(prompt: string[], { asked, all }: Terms, documents: number): boolean {
  if (documents < YOUNG_STORE) return shared(prompt, all).length >= prompt.length / 2;
  return shared(prompt, asked).length >= Math.max(3, 0.75 * prompt.length, 0.75 * asked.length);
}

/** The other sessions on this one's branch, unless that is the branch that all work ends up on. */
function sessionsOnBranch({ state, shown, engine }: InjectionTarget): string[] {
  const sql = `SELECT other.session FROM sessions own JOIN sessions other USING (branch)
    WHERE own.session = ? AND own.branch NOT IN (SELECT value FROM json_each(?))`;
  const trunks = JSON.stringify(["", ...USUAL_NAMES, engine.settings.integration_branch ?? ""]);
  return state.all<{ session: string }>(sql, shown.session, trunks).map(({ session }) => session);
}

/** The one episode among `ranked` that is worth injecting, if there is one. A runner-up is mostly beside the point. */
export function episodeMatches(
  target: InjectionTarget,
  text: string,
  ranked: Ranked[],
  documents: number,
): MemoryEntry[] {
  const { engine, scope, shown } = target;
  const { catalog } = engine;
  const episodes = ranked.filter(
    ({ candidate, matched }) => candidate.kind === "episode" && matched.length >= 2 && !shown.isOwnEpisode(candidate),
  );
  if (episodes.length === 0) return [];
  // An address is mostly the same for every link to one site.
  const prompt = topicTerms(text.replace(/https?:\S+/g, " ")).filter((term) => term !== ASKED && term !== CONCLUDED);
  const counts = countsOf(catalog.db, prompt);
  const total = Math.max(documents, LEAST_DOCUMENTS) + 1;
  const rarity = (terms: string[]): number =>
    terms.reduce((sum, term) => sum + Math.log(total / ((counts.get(term) ?? 0) + 1)), 0);
  // Age counts from the latest work, so that a holiday changes nothing.
  const latest = catalog.memory(scope, { kind: "episode", status: "active", order: "newest" });
  const isOpening = !catalog.memory(EVERY_AGENT, { session: shown.session, kind: "episode" });

  const onBranch = sessionsOnBranch(target);

  const scored = episodes.flatMap(({ doc, candidate }) => {
    const terms = termsIn(candidate.body);
    if (shared(prompt, terms.all).length < 2) return [];
    const subjects = [...shared(prompt, terms.subject), ...shared(prompt.slice(0, SUBJECT_TERMS.prompt), terms.all)];
    const hours = Math.max(0, (latest?.created_ms ?? 0) - candidate.created_ms) / HOUR_MS;
    const byWords =
      WEIGHTS.conclusion * Math.log1p(rarity(shared(prompt, terms.concluded))) +
      WEIGHTS.subject * rarity(subjects) +
      WEIGHTS.age * Math.log1p(hours) +
      WEIGHTS.branch * Number(onBranch.includes(candidate.session ?? "")) +
      WEIGHTS.opening * Number(isOpening);
    const isPlain = isPlainMatch(prompt, terms, documents);
    return isPlain || byWords + WEIGHTS.edited >= ENOUGH ? { doc, byWords, isPlain } : [];
  });

  let best: { entry: MemoryEntry; score: number } | undefined;
  for (const { doc, byWords, isPlain } of scored.sort((a, b) => b.byWords - a.byWords)) {
    // The rest of the score costs a file read, so stop once it could not change the winner.
    if (best && byWords + WEIGHTS.edited <= best.score) break;
    const entry = catalog.memory(scope, { doc });
    const memory = entry && verifiedMemory(engine, entry);
    if (!entry || !memory) continue;
    const score =
      byWords +
      WEIGHTS.edited * Number(episodeParts(memory.body).files.length > 0) +
      WEIGHTS.withheld * Number(memory.tags.includes(OUTSIDE_TAG));
    if ((isPlain || score >= ENOUGH) && score > (best?.score ?? -Infinity)) best = { entry, score };
  }
  // An episode that has already been shown still wins: the next best has not become better for that.
  return best ? [best.entry] : [];
}
