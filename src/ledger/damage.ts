import { KedgeError } from "../model/errors.ts";

export function ledgerDamaged(message: string): KedgeError {
  const remedy = "Run `kedge verify` to locate the damage, and restore the store from a backup.";
  return new KedgeError("LEDGER_DAMAGED", message, remedy);
}
