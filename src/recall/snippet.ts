import { splitSentences } from "../model/sentences.ts";
import { oneLine, shorten } from "../model/text.ts";
import { stemsOf } from "./index/stems.ts";
import { termsOf } from "./index/terms.ts";
import { formsOf, type QueryTerm } from "./rank/query.ts";

/** A long sentence is weighed in parts, so that the snippet starts near the words that match. */
const PART = /.{1,120}(?: |$)|.{1,120}/gu;

/** Up to `size` characters of the body, from the sentence that best matches the query. */
export function snippetOf(body: string, terms: Pick<QueryTerm, "term" | "stems" | "weight">[], size: number): string {
  const text = oneLine(body);
  if (text.length <= size || terms.length === 0) return shorten(text, size);
  const hasStems = terms.some(({ stems }) => stems.length > 0);
  let best = { at: 0, weight: 0 };
  let at = 0;
  for (const sentence of splitSentences(text, { atEveryStop: true })) {
    at = text.indexOf(sentence, at);
    for (const part of sentence.matchAll(PART)) {
      const held = new Set([...termsOf(part[0]), ...(hasStems ? stemsOf(part[0]) : [])]);
      const matched = terms.filter((term) => formsOf(term).some((form) => held.has(form)));
      const weight = matched.reduce((sum, term) => sum + term.weight, 0);
      if (weight > best.weight) best = { at: at + part.index, weight };
    }
    at += sentence.length;
  }
  return best.at < size / 3 ? shorten(text, size) : `…${shorten(text.slice(best.at), size - 1)}`;
}
