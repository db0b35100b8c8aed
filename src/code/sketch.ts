// A sketch remembers enough of some code to say later how much of it has changed, without keeping the code and
// without git: the commit may never have been made, or may since have been rebased away.

import { lazy } from "../model/lazy.ts";
import { memoize } from "../model/memoize.ts";
import { shapeOf } from "./tokens.ts";

const LINE_BYTES = 7;
const COUNT_BYTES = 3;
const LONGEST_LINE = 255;
const MULTIPLIER = 0x01000193;

function hashToken(token: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < token.length; index++) hash = Math.imul(hash ^ token.charCodeAt(index), MULTIPLIER);
  return hash ^ (hash >>> 15);
}

/** Code as a stream of token hashes, in which any stretch can be hashed at once. */
export class TokenStream {
  readonly lines: [start: number, end: number][] = [];
  /** An edge token on each side gives the first and last lines neighbours too. */
  readonly #prefixes = [0, 1];
  readonly #powers = [1];

  constructor(code: string) {
    for (const line of code.split("\n")) {
      const start = this.#prefixes.length - 1;
      for (const token of shapeOf(line)) this.#push(hashToken(token));
      if (this.#prefixes.length - 1 > start) this.lines.push([start, this.#prefixes.length - 1]);
    }
    this.#push(1);
  }

  get size(): number {
    return this.#prefixes.length - 3;
  }

  /** 24 bits for the tokens from `start` up to `end`. */
  hash(start: number, end: number): number {
    while (this.#powers.length <= end - start) this.#powers.push(Math.imul(this.#powers.at(-1) ?? 1, MULTIPLIER));
    const sum = (this.#prefixes[end] ?? 0) - Math.imul(this.#prefixes[start] ?? 0, this.#powers[end - start] ?? 1);
    return Math.imul(sum, 0x9e3779b1) >>> 8;
  }

  readonly lineHashes = lazy(() => new Set(this.lines.map(([start, end]) => this.hash(start, end))));

  /** The hashes of every stretch of this many tokens. */
  readonly stretchHashes = memoize((length: number) => {
    const hashes = new Set<number>();
    for (let start = 0; start + length < this.#prefixes.length; start++) hashes.add(this.hash(start, start + length));
    return hashes;
  });

  #push(hash: number): void {
    this.#prefixes.push((Math.imul(this.#prefixes.at(-1) ?? 0, MULTIPLIER) + hash) | 0);
  }
}

/** Keeps at most `mostLines` lines, chosen by hash so that a regular pattern of edits cannot slip between them. */
export function sketchOf(stream: TokenStream, mostLines: number): string {
  const lines = stream.lines
    .map(([start, end]) => ({ start, end, hash: stream.hash(start, end) }))
    .sort((a, b) => a.hash - b.hash);
  const kept = lines.length > mostLines ? lines.filter(({ hash }, index) => hash !== lines[index - 1]?.hash) : lines;
  const sample = kept.slice(0, mostLines);
  const bytes = Buffer.alloc(COUNT_BYTES + sample.length * LINE_BYTES);
  bytes.writeUIntBE(Math.min(stream.size, 2 ** 24 - 1), 0, COUNT_BYTES);
  sample.forEach(({ start, end, hash }, index) => {
    const at = COUNT_BYTES + index * LINE_BYTES;
    const length = Math.min(end - start + 2, LONGEST_LINE);
    bytes.writeUIntBE(hash, at, 3);
    bytes.writeUIntBE(stream.hash(start - 1, start - 1 + length), at + 3, 3);
    bytes.writeUInt8(length, at + 6);
  });
  return bytes.toString("base64url");
}

export interface Drift {
  /** How many lines the sketch holds, and what share of them are no longer there. */
  lines: number;
  share: number;
  /** The size now, over the size then. */
  growth: number;
}

/** A line survives if it is still a line, or if it still lies between the same two tokens after being rewrapped. */
export function changeSince(sketch: string, now: TokenStream): Drift {
  const bytes = Buffer.from(sketch, "base64url");
  const lines = Math.floor((bytes.length - COUNT_BYTES) / LINE_BYTES);
  if (lines <= 0) return { lines: 0, share: 0, growth: 1 };
  let gone = 0;
  for (let at = COUNT_BYTES; at + LINE_BYTES <= bytes.length; at += LINE_BYTES) {
    const survives =
      now.lineHashes().has(bytes.readUIntBE(at, 3)) ||
      now.stretchHashes(bytes.readUInt8(at + 6)).has(bytes.readUIntBE(at + 3, 3));
    if (!survives) gone++;
  }
  return { lines, share: gone / lines, growth: now.size / bytes.readUIntBE(0, COUNT_BYTES) };
}
