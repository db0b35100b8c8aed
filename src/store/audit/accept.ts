import { publishTip } from "../../ledger/head.ts";
import type { StoreEngine } from "../engine.ts";
import { askForResync } from "../sharing/membership.ts";
import { traceLedger } from "../write/install-ledger.ts";
import { recover } from "../write/recover.ts";
import { setAside } from "../write/store-files.ts";
import { readWitness, witnessAt, writeWitness } from "../write/witness.ts";
import { TreeHeads } from "./tree-heads.ts";

export interface Accepted {
  rows: number;
  tip_chain: string;
  /** How many rows Kedge had seen before; null if this machine had no record of the store. */
  witnessed_rows: number | null;
  /** Tree heads that do not match this ledger. They are moved to `conflicts/replaced/`. */
  set_aside: string[];
}

/** Records the present ledger as the true one, because the owner says so. It must still be a whole chain. */
export function acceptLedger(engine: StoreEngine, dryRun: boolean): Promise<Accepted> {
  const { storePaths, catalog, log } = engine;
  const inspect = (tick?: () => void) => {
    const heads = new TreeHeads(storePaths);
    const { tip, trail } = traceLedger(storePaths.root, (_, reached) => {
      tick?.();
      heads.see(reached);
    });
    const witnessed_rows = readWitness(storePaths.witness)?.tip.seq ?? null;
    const set_aside = heads.all.filter((head) => heads.faultOf(head)).map(({ path }) => path);
    return { tip, heads, trail, accepted: { rows: tip.seq, tip_chain: tip.chain, witnessed_rows, set_aside } };
  };
  if (dryRun) return Promise.resolve(inspect().accepted);
  return engine.locked(async (lock) => {
    // Recover first, or half of an interrupted batch would be accepted, and a whole one left without its files.
    const before = readWitness(storePaths.witness);
    if (before?.intent) await recover(engine, before, log.info, lock.renew);
    const { tip, heads, trail, accepted } = inspect(lock.renew);
    for (const path of accepted.set_aside) setAside(storePaths.root, path);
    askForResync(storePaths);
    // The catalog is rebuilt even if the tip is the same, because rows that were foreign now count.
    catalog.empty();
    publishTip(storePaths.root, tip);
    const signed = heads.signedBy(heads.ownKey).length;
    writeWitness(storePaths.witness, { ...witnessAt(storePaths.root, tip), trail, signed });
    log.info(`The owner accepted the ledger at row ${tip.seq}.`);
    await engine.settle(lock);
    return accepted;
  });
}
