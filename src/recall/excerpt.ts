import { givesReason } from "../code/history/reason.ts";
import { splitSentences } from "../model/sentences.ts";
import { oneLine, shorten } from "../model/text.ts";
import { termsOf } from "./index/terms.ts";

const WORTH = { reason: 0.5, first: 0.3, last: 0.4 };

/** Sentences, or the clauses of one that is too long. */
const statementsOf = (text: string, size: number): string[] =>
  splitSentences(text, { wrapped: true })
    .flatMap((sentence) =>
      sentence.length > size ? splitSentences(sentence, { atSemicolons: true, atEveryStop: true }) : sentence,
    )
    .map(oneLine);

/**
 * The whole of a text, or else whole statements of it in about `size` characters: those that match best or give a
 * reason, and its start and end, where a conclusion usually is. They keep their order, and "…" marks each gap.
 */
export function excerptOf(body: string, terms: { term: string; weight: number }[], size: number): string {
  if (oneLine(body).length <= size) return oneLine(body);
  const sentences = statementsOf(body, size);
  if (sentences.every(({ length }) => length > size)) return shorten(oneLine(body), size);
  const matching = sentences.map((sentence) => {
    const held = new Set(termsOf(sentence));
    return terms.reduce((sum, { term, weight }) => sum + (held.has(term) ? weight : 0), 0);
  });
  const best = Math.max(...matching) || 1;
  // What follows a match is often its conclusion.
  const worth = sentences.map(
    (sentence, at) =>
      ((matching[at] ?? 0) + (matching[at - 1] ?? 0) / 3) / best +
      WORTH.reason * Number(givesReason(sentence)) +
      WORTH.first * Number(at === 0) +
      WORTH.last * Number(at === sentences.length - 1),
  );
  const chosen = new Set<number>();
  let room = size;
  for (const at of [...sentences.keys()].sort((a, b) => (worth[b] ?? 0) - (worth[a] ?? 0))) {
    const length = sentences[at]?.length ?? 0;
    if (length > room) continue;
    chosen.add(at);
    room -= length + 1;
  }
  return sentences
    .flatMap((sentence, at) => (chosen.has(at) ? sentence : at === 0 || chosen.has(at - 1) ? "…" : []))
    .join(" ");
}
