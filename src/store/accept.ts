import { publishTip } from "../ledger/published.ts";
import { walkLedger } from "../ledger/walk.ts";
import { setAside } from "./files.ts";
import { damageFault, faultError } from "./inspect-ledger.ts";
import { askForResync } from "./membership.ts";
import { recover } from "./recover.ts";
import type { Storage } from "./storage.ts";
import { TrailRecorder } from "./trail.ts";
import { TreeHeads } from "./tree-heads.ts";
import { readWitness, witnessAt, writeWitness } from "./witness.ts";

export interface Accepted {
  rows: number;
  tip_chain: string;
  /** How many rows Kedge had seen before; null if this machine had no record of the store. */
  witnessed_rows: number | null;
  /** Tree heads that this ledger does not bear out. They are kept in `conflicts/replaced/`. */
  set_aside: string[];
}

/** Takes the ledger as it stands for the truth, on the owner's word. It must still be a whole chain. */
export function acceptLedger(storage: Storage, dryRun: boolean): Promise<Accepted> {
  const { site, catalog, log } = storage;
  const inspect = (tick?: () => void) => {
    const heads = new TreeHeads(site);
    const trail = new TrailRecorder();
    const { tip, damage } = walkLedger(site.root, {
      visit(_, reached) {
        tick?.();
        heads.see(reached);
        trail.see(reached.seq, reached.chain);
      },
    });
    if (damage) throw faultError(damageFault(damage));
    const witnessed_rows = readWitness(site.witness)?.tip.seq ?? null;
    const set_aside = heads.all.filter((head) => heads.faultOf(head)).map(({ path }) => path);
    return { tip, heads, trail, accepted: { rows: tip.seq, tip_chain: tip.chain, witnessed_rows, set_aside } };
  };
  if (dryRun) return Promise.resolve(inspect().accepted);
  return storage.locked(async (lock) => {
    // Or half of an interrupted batch would be accepted, and a whole one left without its files.
    const before = readWitness(site.witness);
    if (before?.intent) await recover(storage, before, log.info, lock.renew);
    const { tip, heads, trail, accepted } = inspect(lock.renew);
    for (const path of accepted.set_aside) setAside(site.root, path);
    askForResync(site);
    // Emptied first: rows that were foreign now count, even where the tip is the same.
    catalog.empty();
    publishTip(site.root, tip);
    const signed = heads.signedBy(heads.ownKey).length;
    writeWitness(site.witness, { ...witnessAt(site.root, tip), trail: trail.finish(), signed });
    log.info(`The owner accepted the ledger at row ${tip.seq}.`);
    await storage.settle(lock);
    return accepted;
  });
}
