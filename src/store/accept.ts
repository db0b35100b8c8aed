import { publishTip } from "../ledger/published.ts";
import { walkLedger } from "../ledger/walk.ts";
import { damageFault, faultError } from "./inspect-ledger.ts";
import { recover } from "./recover.ts";
import type { Storage } from "./storage.ts";
import { readWitness, witnessAt, writeWitness } from "./witness.ts";

export interface Accepted {
  rows: number;
  tip_chain: string;
  /** How many rows Kedge had seen before; null if this machine had no record of the store. */
  witnessed_rows: number | null;
}

/** Takes the ledger as it stands for the truth, on the owner's word. It must still be a whole chain. */
export function acceptLedger(storage: Storage, dryRun: boolean): Promise<Accepted> {
  const { site, catalog, log } = storage;
  const inspect = (tick?: () => void) => {
    const { tip, damage } = walkLedger(site.root, { visit: tick });
    if (damage) throw faultError(damageFault(damage));
    const witnessed_rows = readWitness(site.witness)?.tip.seq ?? null;
    return { tip, accepted: { rows: tip.seq, tip_chain: tip.chain, witnessed_rows } };
  };
  if (dryRun) return Promise.resolve(inspect().accepted);
  return storage.locked(async (lock) => {
    // Or half of an interrupted batch would be accepted, and a whole one left without its files.
    const before = readWitness(site.witness);
    if (before?.intent) await recover(storage, before, log.info, lock.renew);
    const { tip, accepted } = inspect(lock.renew);
    // Emptied first: rows that were foreign now count, even where the tip is the same.
    catalog.empty();
    publishTip(site.root, tip);
    writeWitness(site.witness, witnessAt(site.root, tip));
    log.info(`The owner accepted the ledger at row ${tip.seq}.`);
    await storage.settle(lock);
    return accepted;
  });
}
