import { givesReason } from "../../code/history/reason.ts";
import { splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten } from "../../model/text.ts";
import { termsOf } from "../index/terms.ts";
import type { QueryTerm } from "../rank/query.ts";

/**
 * The whole of a commit's body, or else whole sentences of it in about `size` characters: those that match best or give
 * a reason, and then their neighbours. They keep their order, and "…" marks each gap.
 */
export function excerptOf(body: string, terms: Pick<QueryTerm, "term" | "weight">[], size: number): string {
  if (oneLine(body).length <= size) return oneLine(body);
  const sentences = splitSentences(body).map((sentence) => shorten(oneLine(sentence), size));
  const matching = sentences.map((sentence) => {
    const held = new Set(termsOf(sentence));
    return terms.reduce((sum, { term, weight }) => sum + (held.has(term) ? weight : 0), 0);
  });
  const best = Math.max(...matching) || 1;
  // What follows a match is often its conclusion.
  const worth = sentences.map(
    (sentence, at) => ((matching[at] ?? 0) + (matching[at - 1] ?? 0) / 3) / best + (givesReason(sentence) ? 0.5 : 0),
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
