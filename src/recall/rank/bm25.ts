import type { IndexedText } from "../index/search-index.ts";
import { STEM_MARK } from "../index/stems.ts";
import type { Candidate } from "./fetch-candidates.ts";
import type { Query, QueryTerm } from "./query.ts";

const K1 = 1.2;
const B = 0.75;

/** How well a memory's own words match. */
export interface WordMatch<Text = Candidate> {
  doc: number;
  candidate: Text;
  wordScore: number;
  /** The part of the score that the title earns by itself. */
  titleScore: number;
  /** For each of the query's terms, how often it occurs, allowing for the memory's length. */
  frequencies: number[];
  matched: QueryTerm[];
  /** How many terms the memory has. */
  length: number;
}

const SPACE = 32;

/** Counts a term among spaced terms. A search that began with the space would stop at every word, and be slow. */
function occurrences(terms: string, term: string): number {
  let count = 0;
  for (let at = terms.indexOf(term); at >= 0; at = terms.indexOf(term, at + term.length)) {
    const end = at + term.length;
    if ((at === 0 || terms.charCodeAt(at - 1) === SPACE) && (end === terms.length || terms.charCodeAt(end) === SPACE))
      count++;
  }
  return count;
}

/** Counts spaced terms. Stems are left out, since each stands for a word that is counted too. */
function lengthOf(terms: string): number {
  let count = 0;
  for (let at = 0; at < terms.length; at = terms.indexOf(" ", at) + 1 || terms.length)
    if (terms[at] !== STEM_MARK) count++;
  return count;
}

const damping = (length: number, average: number): number => 1 - B + (B * length) / Math.max(average, 1);

/** Each repetition of a term adds less than the one before. */
const saturate = (frequency: number): number => (frequency * (K1 + 1)) / (frequency + K1);

export function weigh({ terms }: Query, frequencies: number[]): number {
  let sum = 0;
  for (let index = 0; index < terms.length; index++) {
    const frequency = frequencies[index];
    if (frequency) sum += (terms[index] as QueryTerm).weight * saturate(frequency);
  }
  return sum;
}

/**
 * BM25 over all of the query's terms, also the common ones that took no part in choosing the candidates. A title
 * is scored a second time, at half weight, against other titles: a word can be common in bodies and rare in titles.
 */
export function scoreWords<Text extends IndexedText & { doc: number }>(query: Query, candidate: Text): WordMatch<Text> {
  const { doc, title, body, labels } = candidate;
  const titleLength = lengthOf(title);
  const restLength = lengthOf(body) + lengthOf(labels);
  const titleDamping = damping(titleLength, query.averageTitle);
  const restDamping = damping(restLength, query.averageLength);
  const frequencies: number[] = [];
  const matched: QueryTerm[] = [];
  let titleScore = 0;
  for (const queryTerm of query.terms) {
    const { term, stems, titleWeight, onlyQualifies } = queryTerm;
    const inTitle = title ? occurrences(title, term) : 0;
    if (inTitle) titleScore += (titleWeight * saturate(inTitle / titleDamping)) / 2;
    let frequency = inTitle + (occurrences(body, term) + occurrences(labels, term)) / restDamping;
    for (const stem of stems) frequency = Math.max(frequency, occurrences(labels, stem) / restDamping);
    frequencies.push(frequency);
    if (frequency && !onlyQualifies) matched.push(queryTerm);
  }
  const wordScore = weigh(query, frequencies) + titleScore;
  return { doc, candidate, wordScore, titleScore, frequencies, matched, length: titleLength + restLength };
}
