import type { Candidate } from "./fetch-candidates.ts";
import type { Query, QueryTerm } from "./query.ts";

const K1 = 1.2;
const B = 0.75;

/** How well a memory's own words match. */
export interface Ranked {
  doc: number;
  candidate: Candidate;
  score: number;
  /** The part of the score that the title earns by itself. */
  titleScore: number;
  /** For each of the query's terms, how often it occurs, allowing for the memory's length. */
  frequencies: number[];
  matched: QueryTerm[];
  /** How many terms the memory has. */
  length: number;
}

function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + Math.max(part.length - 1, 1))) count++;
  return count;
}

const lengthOf = (terms: string): number => (terms ? terms.split(" ").length : 0);
const damping = (length: number, average: number): number => 1 - B + (B * length) / Math.max(average, 1);

/** Each repetition of a term adds less than the one before. */
const saturate = (frequency: number): number => (frequency * (K1 + 1)) / (frequency + K1);

export const weigh = ({ terms }: Query, frequencies: number[]): number =>
  terms.reduce((sum, { weight }, index) => sum + weight * saturate(frequencies[index] ?? 0), 0);

/**
 * BM25 over all of the query's terms, also the common ones that took no part in choosing the candidates. A title
 * is scored a second time, at half weight, against other titles: a word can be common in bodies and rare in titles.
 */
export function scoreWords(query: Query, candidate: Candidate): Ranked {
  const { doc, title, body, labels } = candidate;
  const [heading, rest] = [` ${title} `, ` ${body} ${labels} `];
  const [titleLength, restLength] = [lengthOf(title), lengthOf(body) + lengthOf(labels)];
  let titleScore = 0;
  const frequencies = query.terms.map(({ term, titleWeight }) => {
    const inTitle = occurrences(heading, ` ${term} `);
    titleScore += (titleWeight * saturate(inTitle / damping(titleLength, query.averageTitle))) / 2;
    return inTitle + occurrences(rest, ` ${term} `) / damping(restLength, query.averageLength);
  });
  const matched = query.terms.filter(({ onlyQualifies }, index) => frequencies[index] && !onlyQualifies);
  const score = weigh(query, frequencies) + titleScore;
  return { doc, candidate, score, titleScore, frequencies, matched, length: titleLength + restLength };
}
