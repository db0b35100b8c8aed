// A sample of a ledger's chain hashes, small enough to rewrite with every commit.

export type ChainSample = [seq: number, chainStart: string];

const SAMPLE_CHARS = 16;
const SAMPLES_PER_DOUBLING = 8;

/**
 * Samples thin out with age, so a million rows leave about 160. Powers of two stay, so that a ledger of any length
 * reaches some.
 */
function isKept(seq: number, lastSeq: number): boolean {
  const spacing = 2 ** Math.floor(Math.log2(Math.max(1, (lastSeq - seq) / SAMPLES_PER_DOUBLING)));
  return seq % spacing === 0 || Number.isInteger(Math.log2(seq));
}

export function extendSamples(
  samples: ChainSample[] | undefined,
  rows: { seq: number; chain: string }[],
): ChainSample[] {
  const all = [...(samples ?? []), ...rows.map(({ seq, chain }): ChainSample => [seq, chain.slice(0, SAMPLE_CHARS)])];
  const [lastSeq = 0] = all.at(-1) ?? [];
  return all.filter(([seq]) => isKept(seq, lastSeq));
}

/** Collects the samples of a whole walk, in bounded memory. */
export class ChainSampler {
  #samples: ChainSample[] = [];
  #rows: { seq: number; chain: string }[] = [];

  see(seq: number, chain: string): void {
    if (this.#rows.push({ seq, chain }) === 1024) this.finish();
  }

  finish(): ChainSample[] {
    this.#samples = extendSamples(this.#samples, this.#rows.splice(0));
    return this.#samples;
  }
}
