// A whole ledger with its files, moved into an empty store as one commit. Restoring and adopting both end here.

import { lstatSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { publishTip } from "../../ledger/head.ts";
import { type Visit, walkLedger } from "../../ledger/walk.ts";
import { CAN_SYNC_FOLDERS, ifPresent, PRIVATE_FOLDER, syncDirectory } from "../../platform/durable.ts";
import { removeTree, rename } from "../../platform/os/held-files.ts";
import { syncFiles } from "../../platform/sync-files.ts";
import { ChainSampler } from "../audit/chain-samples.ts";
import { damageFault, faultError } from "../audit/inspect-ledger.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { askForResync } from "../sharing/membership.ts";
import { listFiles, setAside } from "./store-files.ts";
import { type Intent, type SeqRange, type Witness, writeWitness } from "./witness.ts";

const SYNCED_TOGETHER = 10_000;

type LedgerInstall = NonNullable<Intent["arrival"]>;

/** Where the incoming ledger is assembled. It is inside the store, so that renames can finish the move. */
export const installingFolder = (root: string): string => join(root, "index", ".arriving");

/** What an empty store has of its own. Anything else that is in the way is someone's, and is kept. */
const REPLACEABLE = /^(HEAD|manifest\.json|audit\/.*)$/;

function moveIn(root: string, folder: string): void {
  const from = join(installingFolder(root), folder);
  for (const entry of ifPresent(() => readdirSync(from, { withFileTypes: true })) ?? []) {
    const path = folder + entry.name;
    const found = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (found?.isDirectory() && entry.isDirectory()) moveIn(root, `${path}/`);
    else {
      if (found && !(found.isFile() && REPLACEABLE.test(path))) setAside(root, path);
      rename(join(from, entry.name), join(root, path));
    }
  }
  syncDirectory(join(root, folder));
}

/**
 * Moves the assembled files in, and can be run again after a kill. The caller must still check the witness that it
 * returns against the ledger.
 */
export function finishInstall(root: string, install: LedgerInstall): Witness {
  moveIn(root, "");
  removeTree(installingFolder(root));
  return { ...install, segments: [] };
}

/** The tip of a whole chain, with the samples that a witness keeps of it. */
export function traceLedger(root: string, visit?: Visit): Pick<Witness, "tip" | "trail"> {
  const sampler = new ChainSampler();
  const { tip, damage } = walkLedger(root, {
    visit(frame, reached) {
      visit?.(frame, reached);
      sampler.see(frame.seq, frame.chain);
    },
  });
  if (damage) throw faultError(damageFault(damage));
  return { tip, trail: sampler.finish() };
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
export async function beginInstall(
  storePaths: StorePaths,
  witness: Witness,
  { foreign, tick }: { foreign: SeqRange[]; tick: () => void },
  fill: (folder: string) => void | Promise<void>,
): Promise<void> {
  const folder = installingFolder(storePaths.root);
  const clear = (): void => removeTree(folder);
  clear();
  mkdirSync(folder, PRIVATE_FOLDER);
  let install: LedgerInstall;
  try {
    await fill(folder);
    install = { ...traceLedger(folder, tick), foreign };
    publishTip(folder, install.tip);
    await makeDurable(folder);
  } catch (error) {
    clear();
    throw error;
  }
  askForResync(storePaths);
  const { seq: lastSeq, chain } = install.tip;
  writeWitness(storePaths.witness, {
    ...witness,
    intent: { firstSeq: 1, lastSeq, chain, tsNs: "", offset: 0, length: 0, arrival: install },
  });
}
