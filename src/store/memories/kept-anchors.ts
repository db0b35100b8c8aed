// Decides which of a memory's anchors stay when its text changes, so that rewording does not make it fresh.

import { LIMITS } from "../../model/limits.ts";
import type { Anchor, Evidence, Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle, specOf } from "../../model/text.ts";
import { keptShare, Statement } from "./claims.ts";

type Words = Pick<Memory, "title" | "body">;

interface Texts {
  before: Statement;
  after: Statement;
}

/** Two texts that share this much are one text with a small correction. */
const MENDED_SHARE = 0.7;

const TOPICS: Partial<Record<Evidence["kind"], string>> = {
  params: "inputs",
  arity: "inputs",
  param: "inputs",
  value: "value",
};

/** Whether two pieces of evidence answer one question, such as what a setting is, so that one corrects the other. */
function isSameTopic(a: Evidence, b: Evidence): boolean {
  if (a.kind === "line" && b.kind === "line") return a.text.split(" ")[0] === b.text.split(" ")[0];
  return b.kind !== "param" && TOPICS[a.kind] !== undefined && TOPICS[a.kind] === TOPICS[b.kind];
}

const isSame = (a: Evidence, b: Evidence): boolean => a.kind === b.kind && a.text === b.text;
const nameOf = ({ symbol }: Anchor): string | undefined => symbol?.split(".").at(-1);

/** The new anchor to the same code, which may have moved. */
function counterpartOf(old: Anchor, anchors: Anchor[], earlier: Anchor[]): Anchor | undefined {
  const unclaimed = anchors.filter((next) => !earlier.some((other) => specOf(other) === specOf(next)));
  const isMoved = (next: Anchor): boolean =>
    old.symbol ? nameOf(next) === nameOf(old) : old.sketch !== undefined && next.hash === old.hash;
  return (
    anchors.find((next) => specOf(next) === specOf(old)) ??
    unclaimed.find((next) => next.path === old.path && (!old.symbol || isMoved(next))) ??
    unclaimed.find(isMoved)
  );
}

const isSameClaim = (a: Anchor, b: Anchor): boolean =>
  a.claim?.kind === b.claim?.kind && a.claim?.name === b.claim?.name && a.claim?.value === b.claim?.value;

/** An anchor that is only a claim stays while the text has its words, unless they have been seen to hold again. */
function keepsClaim(old: Anchor, anchors: Anchor[], { before, after }: Texts): boolean {
  // A script that is gone from its own package is not made good by a namesake in another.
  const holds = (next: Anchor): boolean =>
    isSameClaim(old, next) && (next.claim?.folder !== undefined || old.claim?.folder === undefined);
  if (old.spelling === undefined || anchors.some(holds)) return false;
  const { name = "", value = "()" } = old.claim ?? {};
  // Any words may stand between a name and its value.
  if (value !== "()")
    return (
      after.keeps(value, before) &&
      !after.lacksAny(
        name
          .toLowerCase()
          .match(/[a-z_]\w+/)
          ?.slice(0, 1) ?? [],
        before,
      )
    );
  return after.keeps(old.spelling, before);
}

/** The old anchor, for as much of its claim as is still made. Undefined if the new anchors can replace it. */
function whatStays(old: Anchor, counterpart: Anchor | undefined, { before, after }: Texts): Anchor | undefined {
  const hasOldPath = old.spelling !== undefined && counterpart?.path !== old.path && after.keeps(old.spelling, before);
  if (counterpart && counterpart.hash === old.hash && !hasOldPath) return undefined;
  const names = before.namesOf(old);
  if (counterpart?.path !== old.path && after.lacksAny(names, before)) return undefined;
  const { evidence = [], ...place } = old;
  const isAside = (item: Evidence): boolean =>
    evidence.some((other) => isSameTopic(other, item) && after.repeats(before, other, item));
  const added = (counterpart?.evidence ?? []).filter(
    (item) => after.states(item) && !before.states(item) && !isAside(item),
  );
  const stillClaimed = evidence.filter(
    (item) => !after.withdraws(before, old, item) && !added.some((other) => isSameTopic(item, other)),
  );
  const isWithdrawn =
    evidence.length === 0
      ? after.withdraws(before, old)
      : stillClaimed.length < evidence.length &&
        stillClaimed.every((item) => counterpart?.evidence?.some((other) => isSame(item, other)));
  // To name code that is not there is a claim in itself.
  if (isWithdrawn && (counterpart || names.length === 0)) return undefined;
  const isOwn = counterpart && nameOf(counterpart) === nameOf(old) && evidence.length > 0;
  const all = [...stillClaimed, ...(isOwn ? added : [])];
  return all.length === 0 ? place : { ...old, evidence: all };
}

const statementOf = (words: Words): Statement =>
  new Statement(hasOwnTitle(words) ? `${words.title}\n${words.body}` : words.body);

/**
 * The anchors for a memory's new words, given those that the words have in today's code. Those are always fresh, so a
 * claim that is only repeated keeps its old anchor, with its verdict on every branch. `replacesGiven` says that the
 * writer has listed all the anchors that the memory is to have besides those in its text.
 */
export function anchorsAfterEdit(
  memory: Words & Pick<Memory, "anchors">,
  words: Words,
  anchors: Anchor[],
  replacesGiven = false,
): Anchor[] {
  const earlier = memory.anchors;
  if (earlier.length === 0) return anchors;
  const texts = { before: statementOf(memory), after: statementOf(words) };
  const judged = earlier.map((old) => {
    if (old.claim && !old.symbol && !old.evidence) {
      return { old, counterpart: undefined, stays: keepsClaim(old, anchors, texts) ? old : undefined };
    }
    const counterpart = counterpartOf(old, anchors, earlier);
    const isRemoved = replacesGiven && !old.auto && !counterpart;
    const stays = isRemoved && texts.before.namesOf(old).length === 0 ? undefined : whatStays(old, counterpart, texts);
    const isAuto = isRemoved || (counterpart && replacesGiven ? counterpart.auto : old.auto);
    return { old, counterpart, stays: stays && { ...stays, auto: isAuto || undefined } };
  });
  // A group is as fresh as its best anchor, so none of its anchors can stay without the others.
  const kept = judged.filter(
    ({ old: { group }, stays }) =>
      stays && (group === undefined || judged.every((one) => one.stays || one.old.group !== group)),
  );
  const others = anchors.filter(
    (next) =>
      !kept.some(
        ({ old, counterpart }) =>
          (counterpart === next && nameOf(next) === nameOf(old)) ||
          (!counterpart && old.spelling && isSameClaim(old, next)),
      ),
  );
  const firstGroup = Math.max(-1, ...kept.map(({ old }) => old.group ?? -1)) + 1;
  const regrouped = others.map((next) =>
    next.group === undefined ? next : { ...next, group: next.group + firstGroup },
  );
  return [...kept.flatMap(({ stays }) => stays ?? []), ...regrouped].slice(0, LIMITS.anchors);
}

/**
 * The anchors for a new memory that takes an old one's place. A correction often names what it corrects, so only a text
 * that is all but the same keeps the old claims, and only those that the code can refute.
 */
export function anchorsOfSuccessor(old: Memory, words: Words, anchors: Anchor[]): Anchor[] {
  const isMended = Math.min(keptShare(old.body, words.body), keptShare(words.body, old.body)) >= MENDED_SHARE;
  const refutable = old.anchors.filter((anchor) => anchor.evidence || !counterpartOf(anchor, anchors, old.anchors));
  return isMended ? anchorsAfterEdit({ ...old, anchors: refutable }, words, anchors, true) : anchors;
}
