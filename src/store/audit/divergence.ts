import { CUT_SHORT } from "../../ledger/frame.ts";
import { publishedRows } from "../../ledger/verify.ts";
import type { Fault, Witness } from "../write/witness.ts";

/** Follows a walk, and tells how a valid chain departs from the one that the witness saw. */
export class Divergence {
  readonly #witnessed: number;
  readonly #samples: Map<number, string>;
  #differsAt: number | undefined;

  constructor({ tip, trail = [] }: Witness) {
    this.#witnessed = tip.seq;
    this.#samples = new Map([...trail, [tip.seq, tip.chain]]);
  }

  see(seq: number, chain: string): void {
    const sample = this.#samples.get(seq);
    if (sample !== undefined && !chain.startsWith(sample)) this.#differsAt ??= seq;
  }

  /** The fault, if there is one, once the walk has ended after `rows` good rows. */
  fault(root: string, rows: number): Fault | undefined {
    const seq = this.#differsAt;
    if (seq !== undefined) {
      const message = `The ledger is a valid chain, but by row ${seq} it is not the one that Kedge wrote: it was rewritten.`;
      return { kind: "rewritten", seq, message };
    }
    if (rows >= this.#witnessed) return undefined;
    // An older copy of the store agrees with itself. A ledger that only lost its end does not.
    const published = publishedRows(root);
    if (published > rows) return truncation(rows, published);
    const message = `The ledger ends at row ${rows}, but Kedge had written ${this.#witnessed}: it was rolled back.`;
    return { kind: "rolled-back", seq: rows + 1, message };
  }
}

/** Adds to the message for a frame that was cut short after it was published, which no crash can cause. */
export function explainCut(root: string, damage: Fault): Fault {
  if (!damage.message.endsWith(CUT_SHORT) || publishedRows(root) < damage.seq) return damage;
  const message = `${damage.message}. It was whole once: the ledger was truncated, or the frame's length is damaged.`;
  return { ...damage, message };
}

export function truncation(rows: number, published: number): Fault {
  const message = `The ledger ends at row ${rows}, but the store had published ${published}: it was truncated.`;
  return { kind: "truncated", seq: rows + 1, message };
}
