// A sample of a ledger's chain hashes, small enough to rewrite with every commit.

export type ChainSample = [seq: number, chainStart: string];

const MARK_CHARS = 16;
const MARKS_PER_DOUBLING = 8;

/** Marks thin out with age, so a million rows leave about 160. Powers of two stay, so that any length reaches some. */
function isMarked(seq: number, lastSeq: number): boolean {
  const spacing = 2 ** Math.floor(Math.log2(Math.max(1, (lastSeq - seq) / MARKS_PER_DOUBLING)));
  return seq % spacing === 0 || Number.isInteger(Math.log2(seq));
}

export function extendSamples(trail: ChainSample[] | undefined, rows: { seq: number; chain: string }[]): ChainSample[] {
  const marks = [...(trail ?? []), ...rows.map(({ seq, chain }): ChainSample => [seq, chain.slice(0, MARK_CHARS)])];
  const [lastSeq = 0] = marks.at(-1) ?? [];
  return marks.filter(([seq]) => isMarked(seq, lastSeq));
}

/** Lays the trail of a whole walk, in bounded memory. */
export class ChainSampler {
  #trail: ChainSample[] = [];
  #rows: { seq: number; chain: string }[] = [];

  see(seq: number, chain: string): void {
    if (this.#rows.push({ seq, chain }) === 1024) this.finish();
  }

  finish(): ChainSample[] {
    this.#trail = extendSamples(this.#trail, this.#rows.splice(0));
    return this.#trail;
  }
}
