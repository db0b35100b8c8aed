// Groups a session's turns by what they are about.
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import type { Turn } from "../extract/episode.ts";
import { sourceKey } from "../extract/finding.ts";
import { mendsCause, reverses } from "./outcome.ts";
import { isPushback, saysSomething } from "./stance.ts";

/** Talk returns to a subject after an aside, but seldom after several. */
const OPEN_SUBJECTS = 4;
const MOST_TURNS = 12;
/**
 * The share of a turn's terms that the latest subject must have, or an earlier one. Less is needed of a turn that
 * answers or reverses, since it brings new words.
 */
const SAME_SUBJECT = { latest: 0.3, answer: 0.1, earlier: 0.4, reversed: 0.2 };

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
  const isElsewhere = turns.every(({ files }) => !files.some((file) => turn.files.includes(file)));
  // Two causes in different files are two bugs, though reports on one feature have many words in common.
  if (isElsewhere && mendsCause(turn) && turns.some(mendsCause) && !reverses(turn)) return 0;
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
  const isReversal = reverses(turn);
  if (best.score >= (isReversal ? SAME_SUBJECT.reversed : SAME_SUBJECT.earlier) && best.score > 1.5 * onLatest)
    return best.subject;
  // "Yes" and "no" have no subject of their own, and an answer need not repeat the words of its question.
  const isReply = isPushback(turn.stance) || askedTerms(turn).length === 0;
  const isFollowing = Boolean(latest.turns.at(-1)?.offer && turn.told?.length) || isReversal;
  return isReply || onLatest >= (isFollowing ? SAME_SUBJECT.answer : SAME_SUBJECT.latest) ? latest : undefined;
}

/** Whether a "no" is to the work or a proposal. It is as often to "Shall I commit?", or opens another order. */
function objectsTo(turn: Turn, before: Turn | undefined): boolean {
  if (!before) return false;
  const { offer = "", files } = before;
  if (saysSomething(offer) || (offer !== "" && files.length === 0)) return true;
  return shareIn(allTerms(turn), new Set(allTerms(before))) > 0 || turn.files.some((file) => files.includes(file));
}

/** The open subjects with this turn in its own, which is then the last. A turn that was placed before stays there. */
export function withTurn(subjects: Subject[], read: Turn): Subject[] {
  const before = subjects.at(-1)?.turns.findLast(({ key }) => key !== read.key);
  const turn = isPushback(read.stance) && !objectsTo(read, before) ? { ...read, stance: undefined } : read;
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

/** What a rewind of these turns leaves, and the keys of the subjects that it may have ended, open or not. */
export function rewound(subjects: Subject[], undone: string[], rewind: string) {
  const cut = subjects.filter(({ turns }) => turns.some(({ key }) => undone.includes(key)));
  // A forgotten decision is never saved again, so what is left of its subject needs a new key.
  const rekeyed = cut.map(({ key, turns }) => ({ key: sourceKey(key, rewind), turns }));
  return {
    untouched: subjects.filter((subject) => !cut.includes(subject)),
    left: withTurnsThat(rekeyed, ({ key }) => !undone.includes(key)),
    ended: [...new Set([...undone, ...cut.map(({ key }) => key)])],
  };
}
