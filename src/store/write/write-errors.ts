import type { RowDraft } from "../../ledger/row.ts";
import { type ErrorCode, KedgeError, toKedgeError } from "../../model/errors.ts";

/** A failure after the commit point. It must not be taken for a refusal, because the rows are written. */
export function writeUnfinished(what: string, cause: unknown, next = "Kedge then finishes it by itself."): KedgeError {
  const { message, remedy } = toKedgeError(cause);
  return new KedgeError("WRITE_UNFINISHED", `${what} ${message}`, `${remedy} ${next}`, { cause });
}

/** A refusal that carries the row that records the attempt, the only one of its batch to be written. */
export class RecordedRefusal extends KedgeError {
  readonly row: RowDraft;

  constructor(code: ErrorCode, message: string, remedy: string, row: RowDraft) {
    super(code, message, remedy);
    this.row = row;
  }
}
