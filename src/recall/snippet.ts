import { oneLine, shorten } from "../model/text.ts";
import { termsOf } from "./index/terms.ts";
import type { QueryTerm } from "./rank/query.ts";

/** Up to `size` characters of the body, from the sentence that best matches the query. */
export function snippetOf(body: string, terms: Pick<QueryTerm, "term" | "weight">[], size: number): string {
  const text = oneLine(body);
  if (text.length <= size || terms.length === 0) return shorten(text, size);
  let best = { at: 0, weight: 0 };
  for (const sentence of text.matchAll(/.{1,120}?(?:[.!?] |[。！？])|.{1,120}(?: |$)|.{1,120}/gu)) {
    const held = new Set(termsOf(sentence[0]));
    const weight = terms.reduce((sum, { term, weight }) => sum + (held.has(term) ? weight : 0), 0);
    if (weight > best.weight) best = { at: sentence.index, weight };
  }
  return best.at < size / 3 ? shorten(text, size) : `…${shorten(text.slice(best.at), size - 1)}`;
}
