import type { RowDraft } from "../../ledger/row.ts";
import { type ErrorCode, KedgeError } from "../../model/errors.ts";

/** A refusal that carries the row that records the attempt, the only one of its batch to be written. */
export class RecordedRefusal extends KedgeError {
  readonly row: RowDraft;

  constructor(code: ErrorCode, message: string, remedy: string, row: RowDraft) {
    super(code, message, remedy);
    this.row = row;
  }
}
