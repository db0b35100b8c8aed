// Groups a session's turns by what they are about.
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import type { Turn } from "../extract/episode.ts";
import { isPushback } from "./stance.ts";

/** Talk returns to a subject after an aside, but seldom after several. */
const OPEN_SUBJECTS = 4;
const MOST_TURNS = 12;
/** The share of a turn's terms that a subject must have, if it awaits an answer, is the latest, or is an earlier one. */
const SAME_SUBJECT = { answer: 0.1, latest: 0.3, earlier: 0.4 };

export interface Subject {
  key: string;
  turns: Turn[];
  /** It has given a decision, which each later turn must then revise. */
  isDecided?: boolean;
}

const askedTerms = ({ asked, steering = [] }: Turn): string[] => topicTerms([asked, ...steering].join(" "));

const allTerms = (turn: Turn): string[] => [
  ...new Set([...askedTerms(turn), ...topicTerms(`${turn.plan?.why ?? ""} ${turn.conclusion}`)]),
];

/** How much of the turn, or of its request alone, is in the words and files of where the subject stands. */
function likeness(turn: Turn, { turns }: Subject): number {
  // A long subject's words would in the end cover every turn of the project.
  const recent = turns.filter(({ asked }, at) => at === 0 || asked !== "").slice(-2);
  const known = new Set([...recent.flatMap(allTerms), ...topicTerms(turns.at(-1)?.offer ?? "")]);
  const sharesFile = recent.some(({ files }) => files.some((file) => turn.files.includes(file)));
  return Math.max(shareIn(askedTerms(turn), known), shareIn(allTerms(turn), known)) + (sharesFile ? 0.1 : 0);
}

function subjectOf(turn: Turn, subjects: Subject[]): Subject | undefined {
  const latest = subjects.at(-1);
  if (!latest || turn.opensPlan) return undefined;
  const scored = subjects.map((subject) => ({ subject, score: likeness(turn, subject) }));
  const onLatest = scored.at(-1)?.score ?? 0;
  const best = scored.reduce((a, b) => (b.score >= a.score ? b : a));
  if (best.score >= SAME_SUBJECT.earlier && best.score > 1.5 * onLatest) return best.subject;
  // "Yes" and "no" have no subject of their own, and an answer need not repeat the words of its question.
  const isReply = isPushback(turn.stance) || askedTerms(turn).length === 0;
  const isAnswer = Boolean(latest.turns.at(-1)?.offer && turn.told?.length);
  return isReply || onLatest >= (isAnswer ? SAME_SUBJECT.answer : SAME_SUBJECT.latest) ? latest : undefined;
}

/** The open subjects with this turn in its own, which is then the last. A turn that was placed before stays there. */
export function withTurn(subjects: Subject[], turn: Turn): Subject[] {
  const own = subjects.find(({ turns }) => turns.some(({ key }) => key === turn.key)) ?? subjectOf(turn, subjects);
  const [first, ...rest] = [...(own?.turns.filter(({ key }) => key !== turn.key) ?? []), turn];
  const turns = [first as Turn, ...rest.slice(1 - MOST_TURNS)];
  return [...subjects.filter((other) => other !== own), { key: turn.key, ...own, turns }].slice(-OPEN_SUBJECTS);
}

/** The subjects with only some of their turns. One that has none left is closed. */
export const withTurnsThat = (subjects: Subject[] | undefined, isKept: (turn: Turn) => boolean): Subject[] =>
  (subjects ?? [])
    .map((subject) => ({ ...subject, turns: subject.turns.filter(isKept) }))
    .filter(({ turns }) => turns.length > 0);
