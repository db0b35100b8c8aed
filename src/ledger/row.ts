import { parseObject } from "../platform/json-object.ts";
import type { Json } from "./canonical.ts";
import { ledgerDamaged } from "./damage.ts";

/** What a writer says about a row. Sealing adds its time and its place in the chain. */
export interface RowDraft {
  actor: string;
  op: string;
  path: string;
  content_sha256: string;
  extra: Record<string, Json>;
}

/** A stored row. Its time does not fit a number, so it is read from the frame header instead. */
export interface Row extends RowDraft {
  chain: string;
  prev_chain: string;
}

/** The ops that write and move a file, including their names in earlier versions of the format. */
export const PUTS = ["put", "create", "str_replace", "insert"];
export const MOVES = ["move", "rename"];

export const isMutation = (op: string): boolean => PUTS.includes(op) || MOVES.includes(op) || op === "delete";

/** Integers in `extra` beyond 2^53 come back rounded, so hash the payload, never the result. */
export function parseRow(payload: Buffer): Row {
  const row = tryParseRow(payload);
  if (!row) throw ledgerDamaged("A ledger frame holds something other than a row.");
  return row;
}

export function tryParseRow(payload: Buffer): Row | undefined {
  const { actor, chain, content_sha256, extra, op, path, prev_chain } =
    parseObject<Partial<Row>>(payload.toString()) ?? {};
  if (![actor, chain, content_sha256, op, path, prev_chain].every((field) => typeof field === "string"))
    return undefined;
  if (typeof extra !== "object" || extra === null || Array.isArray(extra)) return undefined;
  return { actor, chain, content_sha256, extra, op, path, prev_chain } as Row;
}
