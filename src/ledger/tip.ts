/** All that is needed to add a row to a ledger, or to go on checking it, without the rows before. */
export interface Tip {
  seq: number;
  chain: string;
  /** Merkle peaks in hex, tallest first. Their heights are the set bits of `seq`. */
  peaks: string[];
}

export const EMPTY_TIP: Tip = {
  seq: 0,
  chain: "0000000000000000000000000000000000000000000000000000000000000000",
  peaks: [],
};
