import { KedgeError } from "../model/errors.ts";

export function ledgerDamaged(message: string): KedgeError {
  const remedy = "Run `kedge verify` to locate the damage, and restore the store from a backup.";
  return new KedgeError("LEDGER_DAMAGED", message, remedy);
}

export const describeDamage = ({ seq, reason }: { seq: number; reason: string }): string =>
  `first bad ordinal ${seq}: ${reason}`;

/** What `read` gives, or the damage that it met. */
export function valueOrDamage<T>(read: () => T): T | KedgeError {
  try {
    return read();
  } catch (error) {
    if (error instanceof KedgeError) return error;
    throw error;
  }
}
