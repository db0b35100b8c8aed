// A whole ledger with its files, moved into an empty store as one commit. Restoring and adopting both end here.

import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CAN_SYNC_FOLDERS, ifPresent, syncDirectory } from "../ledger/durable.ts";
import { publishTip } from "../ledger/published.ts";
import { walkLedger } from "../ledger/walk.ts";
import { listFiles, setAside } from "./files.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import { damageFault, faultError } from "./inspect-ledger.ts";
import { askForResync } from "./membership.ts";
import type { Site } from "./site.ts";
import { syncFiles } from "./sync-files.ts";
import { TrailRecorder } from "./trail.ts";
import { type Intent, type SeqRange, type Witness, writeWitness } from "./witness.ts";

const SYNCED_TOGETHER = 10_000;

type Arrival = NonNullable<Intent["arrival"]>;

/** Where an archive is checked, before anything of it reaches the store. */
export const unpackingFolder = (site: Site): string => join(site.state, "unpacked");

/** Inside the store, so that renames can finish the move. */
export const arrivingFolder = (root: string): string => join(root, "index", ".arriving");

/** What an empty store has of its own. Anything else that is in the way is someone's, and is kept. */
const REPLACEABLE = /^(HEAD|manifest\.json|audit\/.*)$/;

function moveIn(root: string, folder: string): void {
  const from = join(arrivingFolder(root), folder);
  for (const entry of ifPresent(() => readdirSync(from, { withFileTypes: true })) ?? []) {
    const path = folder + entry.name;
    const found = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (found?.isDirectory() && entry.isDirectory()) moveIn(root, `${path}/`);
    else {
      if (found && !(found.isFile() && REPLACEABLE.test(path))) setAside(root, path);
      renameSync(join(from, entry.name), join(root, path));
    }
  }
  syncDirectory(join(root, folder));
}

/** Can be run again after a kill at any point. The witness that it returns still has to be held against the ledger. */
export function finishArrival(root: string, arrival: Arrival): Witness {
  moveIn(root, "");
  rmSync(arrivingFolder(root), { recursive: true, force: true });
  return { ...arrival, segments: [] };
}

/** The tip of a whole chain, with the trail that a witness keeps of it. */
export function traceLedger(root: string, tick?: () => void): Pick<Witness, "tip" | "trail"> {
  const trail = new TrailRecorder();
  const { tip, damage } = walkLedger(root, {
    visit({ seq, chain }) {
      tick?.();
      trail.see(seq, chain);
    },
  });
  if (damage) throw faultError(damageFault(damage));
  return { tip, trail: trail.finish() };
}

async function makeDurable(folder: string): Promise<void> {
  const files = [...listFiles(folder)];
  const folders = new Set([".", ".."]);
  for (const file of files) for (let up = dirname(file); !folders.has(up); up = dirname(up)) folders.add(up);
  const paths = CAN_SYNC_FOLDERS ? [...files, ...folders] : files;
  while (paths.length > 0) await syncFiles(paths.splice(0, SYNCED_TOGETHER).map((path) => join(folder, path)));
}

/**
 * Has `fill` build a store in a folder, and commits to taking it. The next settling moves it in.
 * The caller holds the lock, and `witness` is that of an empty store.
 */
export async function beginArrival(
  site: Site,
  witness: Witness,
  { foreign, tick }: { foreign: SeqRange[]; tick: () => void },
  fill: (folder: string) => void | Promise<void>,
): Promise<void> {
  const folder = arrivingFolder(site.root);
  const clear = (): void => rmSync(folder, { recursive: true, force: true });
  clear();
  mkdirSync(folder, PRIVATE_FOLDER);
  let arrival: Arrival;
  try {
    await fill(folder);
    arrival = { ...traceLedger(folder, tick), foreign };
    publishTip(folder, arrival.tip);
    await makeDurable(folder);
  } catch (error) {
    clear();
    throw error;
  }
  askForResync(site);
  const { seq: lastSeq, chain } = arrival.tip;
  writeWitness(site.witness, {
    ...witness,
    intent: { firstSeq: 1, lastSeq, chain, tsNs: "", offset: 0, length: 0, arrival },
  });
}
