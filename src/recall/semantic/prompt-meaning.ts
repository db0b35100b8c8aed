// What the model makes of a prompt, and the little of it that a hook needs. The model runs in another process.
import type { Database } from "../../platform/sqlite/database.ts";
import { topicTerms } from "../episodes/topic-terms.ts";

/** Something is always nearest. Unrelated texts seldom come this close. */
export const LEAST_COSINE = 0.25;

/** About what fits in the model's window. The request may be at the end of a longer prompt. */
const MOST_CHARS = 500;

export interface PromptQuery {
  home: string;
  /** When the model was installed, which tells it from an earlier one. */
  installed_ms: number;
  root: string;
  agent: string;
  text: string;
}

export interface PromptMeaning {
  /** The model's tag. */
  tag: string;
  vector: Uint8Array;
  /** The id of the note that answers the prompt, if that is a question and one note stands out. */
  answer?: string | undefined;
}

/** Undefined where no model has answered. */
export type FindMeaning = (query: PromptQuery) => Promise<PromptMeaning | undefined>;

export const isForModel = (prompt: string): boolean => prompt.length <= MOST_CHARS && topicTerms(prompt).length > 0;

/** Each memory's cosine to the prompt. A memory that has no vector yet is left out. */
export function cosinesTo(db: Database, { tag, vector }: PromptMeaning, docs: number[]): Map<number, number> {
  const sql = "SELECT doc, bytes FROM json_each(?) CROSS JOIN vectors ON doc = value WHERE +model = ?";
  const rows = db.all<{ doc: number; bytes: Uint8Array }>(sql, JSON.stringify(docs), tag);
  return new Map(rows.map(({ doc, bytes }) => [doc, cosine(vector, bytes)]));
}

/** Of two vectors with one signed byte for each dimension. */
export function cosine(first: Uint8Array, second: Uint8Array): number {
  const [a, b] = [new Int8Array(first), new Int8Array(second)];
  return a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0) / (Math.hypot(...a) * Math.hypot(...b));
}
