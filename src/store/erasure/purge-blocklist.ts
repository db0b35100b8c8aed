// Keeps purged text from being saved again, by keyed hashes of it that the purge's row carries.
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { StoreEngine } from "../engine.ts";
import { fingerprint } from "../home/keys.ts";
import { textHash } from "../memories/memory-file.ts";
import { blankSentences, sentencesOf } from "./passages.ts";

const KEY = "erasure";
/** Keeps a purge's row far below the limit of a row. Sentences come last, so they are what is left out. */
const MOST_ENTRIES = 4000;

type Trace = "text" | "source" | "sentence";
type Words = Pick<Memory, "body" | "key"> & { title?: string | undefined };

const entryOf = (key: Buffer, trace: Trace, value: string): string => fingerprint(key, `${trace} ${value}`);
const sentencesIn = ({ title = "", body }: Words): string[] => sentencesOf(`${title}\n${body}`);

/** The keyed hashes for a purge's row, by which the purged text and its source are recognised. */
export function blocklistEntries({ keys }: StoreEngine, traces: Record<Trace, string[]>): string[] {
  const key = keys.obtain(KEY);
  const entries = (["text", "source", "sentence"] as const).flatMap((trace) =>
    traces[trace].map((value) => entryOf(key, trace, value)),
  );
  return [...new Set(entries)].slice(0, MOST_ENTRIES);
}

/** What purges keep out of a store. Where nothing was ever purged, it costs one query. */
export class PurgeBlocklist {
  readonly #engine: StoreEngine;
  readonly #key: Buffer | undefined;

  constructor(engine: StoreEngine) {
    this.#engine = engine;
    this.#key = engine.catalog.hasBlocklist() ? engine.keys.find(KEY) : undefined;
  }

  hasSource(key: string | undefined): boolean {
    return key !== undefined && this.#has("source", key);
  }

  hasText(body: string): boolean {
    return this.#has("text", textHash(body));
  }

  blank(text: string): string {
    return this.#key ? blankSentences(text, (sentence) => this.#has("sentence", sentence)) : text;
  }

  /**
   * Whether `next` brings back something purged. Only what is new since `before` counts, so a memory that shared the
   * text with a purged one can still be changed.
   */
  blocks(next: Words, before: Words | undefined, { bySource }: { bySource: boolean }): boolean {
    if (!this.#key) return false;
    const had = new Set(before && sentencesIn(before));
    return (
      (bySource && next.key !== before?.key && this.hasSource(next.key)) ||
      (next.body !== before?.body && this.hasText(next.body)) ||
      sentencesIn(next).some((sentence) => !had.has(sentence) && this.#has("sentence", sentence))
    );
  }

  refuse(next: Words, before: Words | undefined, options: { bySource: boolean }): void {
    if (!this.blocks(next, before, options)) return;
    const remedy = "Leave it out. Only the owner can save it again, with `kedge remember`.";
    throw new KedgeError("PURGED", "The owner purged this text, or its source, from the store.", remedy);
  }

  #has(trace: Trace, value: string): boolean {
    const { db } = this.#engine.catalog;
    return !!this.#key && !!db.get("SELECT 1 FROM bars WHERE bar = ?", entryOf(this.#key, trace, value));
  }
}

/** The source of a turn by when it began. Its key is made from its redacted words, and so changes with the patterns. */
export const momentOf = (agent: string, at: string): string => `${agent} ${Date.parse(at)}`;
