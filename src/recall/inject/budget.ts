/**
 * An estimate that errs high for every client's tokenizer: short runs of letters, each digit pair and
 * punctuation mark, and more than one token for each character outside ASCII.
 */
export function estimateTokens(text: string): number {
  const pieces = text.match(/[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|\d{1,2}|[!-~\n]/g)?.length ?? 0;
  const wide = text.match(/[^\0-\x7f]/g)?.length ?? 0;
  return Math.ceil(Math.max(pieces + 1.5 * wide, text.length / 3.5));
}

/** Lines that together stay under a number of tokens. */
export class Budget {
  #left: number;

  constructor(tokens: number) {
    this.#left = tokens;
  }

  get left(): number {
    return this.#left;
  }

  /** Spends what `line` costs, if there is that much left. */
  take(line: string): boolean {
    const cost = estimateTokens(`${line}\n`);
    if (cost > this.#left) return false;
    this.#left -= cost;
    return true;
  }
}
