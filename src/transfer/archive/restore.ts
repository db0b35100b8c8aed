// `kedge restore`: unpacks and checks an archive, previews the outcome, then installs it whole or merges it in.

import { createWriteStream, existsSync, mkdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { withEngine } from "../../doctor/with-engine.ts";
import { KedgeError } from "../../model/errors.ts";
import type { OnProgress } from "../../model/progress.ts";
import type { LeftOut } from "../../model/schemas/transfer.ts";
import type { Settings } from "../../model/settings.ts";
import { plural } from "../../model/text.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../platform/durable.ts";
import { takeLockOrRefuse } from "../../platform/file-lock.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import { idsPurgedHere, notePurged, noteTeamPurgesIn, planPurge } from "../../store/erasure/index.ts";
import {
  forPersonalStore,
  isPersonal,
  isUnmade,
  personalRoot,
  readSettings,
  type StorePaths,
  statePath,
  storePathsOf,
} from "../../store/home/index.ts";
import { EVERY_AGENT, MemoryPlan, type StoreEngine } from "../../store/index.ts";
import { ensureStore, readWitness } from "../../store/maintenance.ts";
import { holdBackRestored } from "../../store/sharing/index.ts";
import { bringSettings, planSettings } from "../carried-settings.ts";
import { rulesLeftOut } from "./access-rules.ts";
import { install } from "./install.ts";
import { type LedgerState, type NeededKey, neededKeys } from "./inventory.ts";
import { ALWAYS_LEFT_OUT, PERSONAL } from "./layout.ts";
import { type Merged, merge } from "./merge.ts";
import { type Unpacked, unpack } from "./unpack.ts";
import { ArchiveZip } from "./zip.ts";

/** What a restore does, or would do. */
export interface Restored extends Merged {
  store: string;
  /** `whole` into a store with no rows, and `merged` into any other. */
  mode: "whole" | "merged";
  /** Null for an archive that lacks its integrity state. */
  digest: string | null;
  archive: LedgerState;
  /** What the export could not take, besides keys, derived data and a machine's state. */
  archive_left_out: LeftOut[];
  /** Memories of this store that the archive has purged. */
  purges: string[];
  /** Memories that hold what this machine takes for a secret. They come back as they are, to be purged. */
  secrets: string[];
  /** The project's settings that the archive makes stricter, with their new values. */
  settings: Partial<Settings>;
  /** Its settings that stay as they are here, since a restore never lets more in or out. */
  settings_declined: string[];
  /** The keys that this machine lacks. */
  needs: NeededKey[];
  /** How many rows this machine had seen of a store that is gone from this place. */
  witnessed_rows: number;
  /** The same for the personal store, if the archive holds that too. */
  personal?: Restored | undefined;
}

export interface RestoreOptions {
  /** The owner takes the archive's ledger, quarantine and purges for true. */
  acceptIntegrity?: boolean | undefined;
  /** Needed as well as `acceptIntegrity`, for an archive that lacks its integrity state. */
  acceptBaseline?: boolean | undefined;
  /** Restore the rest, and keep this store's version of each memory that has diverged. */
  skipDiverged?: boolean | undefined;
  /** Whether the personal rules in it go to this home's personal store. The default is true. */
  withPersonal?: boolean | undefined;
  dryRun?: boolean | undefined;
  onProgress?: OnProgress;
}

/** Sees the preview, and may add to what is accepted. */
export type Decide = (preview: Restored) => Promise<RestoreOptions>;

const NO_SETTINGS: LeftOut = {
  what: "settings",
  reason: "This archive has none. Set your redaction patterns and the like again with `kedge config`.",
};

const isLive = ({ catalog }: StoreEngine, id: string): boolean =>
  !!catalog.memory(EVERY_AGENT, { id, isPurged: false });

async function checkTarget(target: StoreEngine): Promise<void> {
  try {
    await target.write(() => {}, { dryRun: true });
  } catch (cause) {
    if (!(cause instanceof KedgeError) || cause.exitCode !== 4) throw cause;
    const remedy = `${cause.remedy} To put the archive in this store's place, move ${target.storePaths.root} away first.`;
    throw new KedgeError(cause.code, cause.message, remedy, { cause });
  }
}

async function previewRestore(target: StoreEngine, archive: Unpacked, onProgress: OnProgress): Promise<Restored> {
  const { storePaths } = target;
  const { state, secrets, contents, hasIntegrity } = archive;
  const witnessed_rows = isUnmade(storePaths) ? (readWitness(storePaths.witness)?.tip.seq ?? 0) : 0;
  const isEmpty = await target.read(() => target.witness.tip.seq === 0);
  const stay_purged = [...idsPurgedHere(storePaths)].filter((id) => isLive(archive.engine, id));
  const whole = {
    restored: state.memories - stay_purged.length,
    unchanged: 0,
    diverged: [],
    stay_purged,
    left_out: rulesLeftOut(archive.engine.storePaths.root, storePaths.root),
  };
  const { changes, declined } = planSettings(storePaths, archive.settings);
  return {
    store: storePaths.root,
    mode: isEmpty ? "whole" : "merged",
    digest: (hasIntegrity && contents.digest) || null,
    archive: state,
    ...(isEmpty ? whole : await merge(target, archive, true, onProgress)),
    archive_left_out: [
      ...(contents.left_out?.filter(({ what }) => !ALWAYS_LEFT_OUT.some((always) => always.what === what)) ?? []),
      ...(contents.settings ? [] : [NO_SETTINGS]),
    ],
    purges: state.purged.filter((id) => isLive(target, id)),
    secrets,
    settings: changes,
    settings_declined: declined,
    needs: neededKeys(archive.engine, storePaths, isEmpty).filter(({ file }) => !existsSync(file)),
    witnessed_rows,
  };
}

/** Why a restore may not go ahead yet. */
export function obstacleToRestoring(preview: Restored, options: RestoreOptions): KedgeError | undefined {
  const { personal } = preview;
  const diverged = [...preview.diverged, ...(personal?.diverged ?? [])];
  const digest = personal?.digest === null ? null : preview.digest;
  if (diverged.length > 0 && !options.skipDiverged) {
    const named = diverged.slice(0, 10).map(({ id, reason }) => `\n  ${id}: ${reason}`);
    const message = `${plural(diverged.length, "memory has", "memories have")} diverged, so nothing was restored:${named.join("")}`;
    const remedy =
      "Add --skip-diverged to keep this store's versions and restore the rest, or restore to a new --store.";
    return new KedgeError("CONFLICT", message, remedy);
  }
  if (digest === null && !options.acceptBaseline) {
    const message =
      "The archive lacks its integrity state, so a missing or added file, or another tool's rows, would not show.";
    return new KedgeError(
      "NOT_ACCEPTED",
      message,
      "To trust it as it stands, add --accept-baseline as well as --accept-integrity.",
    );
  }
  if (options.acceptIntegrity) return undefined;
  const message = "The archive is sound, but its integrity and purge state were not accepted. Nothing was restored.";
  return new KedgeError("NOT_ACCEPTED", message, "If you trust where it came from, add --accept-integrity.");
}

/** A purge beats any edit, whichever side made it. It comes last, since it also erases the unpacked archive. */
async function purgeAll(target: StoreEngine, ids: string[], reason: string): Promise<void> {
  for (const id of ids) {
    await target.write(
      (plan) => isLive(target, id) && planPurge(new MemoryPlan(target, plan, { origin: "owner" }), id, reason),
      { urgent: true },
    );
  }
}

async function apply(
  target: StoreEngine,
  archive: Unpacked,
  preview: Restored,
  onProgress: OnProgress,
): Promise<Restored> {
  const isWhole = preview.mode === "whole";
  await target.read(() => holdBackRestored(target, archive.engine));
  await target.locked(async () => noteTeamPurgesIn(archive.engine, target));
  if (isWhole) await install(target, archive, new Set(preview.stay_purged), onProgress);
  const restored = isWhole ? preview : { ...preview, ...(await merge(target, archive, false, onProgress)) };
  await target.locked(async () => notePurged(target.storePaths, archive.state.purged));
  await archive.engine.close();
  const due = await target.read(() => [...idsPurgedHere(target.storePaths)].filter((id) => isLive(target, id)));
  await purgeAll(target, due, "restore");
  return { ...restored, needs: restored.needs.filter(({ file }) => !existsSync(file)) };
}

/** Restores the archive that another holds. Its own is the last, whatever it may hold in turn. */
async function restorePersonal(file: string, outer: StorePaths, options: RestoreOptions) {
  const remedy = "Restore it in a project, which brings its personal rules back too.";
  if (isPersonal(outer)) throw new KedgeError("INVALID_INPUT", "This is a project's archive.", remedy);
  const storePaths = storePathsOf(outer.home, personalRoot(outer.home));
  return restore(file, storePaths, { ...options, withPersonal: false }).catch((cause) => {
    if (!(cause instanceof KedgeError)) throw cause;
    const remedy = `${forPersonalStore(cause.remedy)} To restore the project alone, add --no-personal.`;
    throw new KedgeError(cause.code, `The personal rules cannot be restored. ${cause.message}`, remedy, { cause });
  });
}

/** Checks the whole archive, and all that it would do, before it writes to the store. */
export async function restore(
  file: string,
  storePaths: StorePaths,
  options: RestoreOptions,
  decide?: Decide,
): Promise<Restored> {
  const { dryRun, onProgress } = options;
  const zip = await ArchiveZip.open(file);
  const folder = statePath(storePaths, "unpacked");
  const inner = statePath(storePaths, "personal.zip");
  const clear = (): void => {
    for (const path of [folder, inner]) removeTree(path);
  };
  let archive: Unpacked | undefined;
  let unlock: (() => void) | undefined;
  try {
    unlock = await takeLockOrRefuse(
      statePath(storePaths, "restore.lock"),
      0,
      "This store is already being restored.",
      "Wait for that to end.",
    );
    // What a crash has left is finished first, as it decides whether the store is empty.
    const isLeftAlone = dryRun || isUnmade(storePaths);
    await withEngine(storePaths, checkTarget, isLeftAlone);
    clear();
    mkdirSync(folder, PRIVATE_FOLDER);
    const unpacked = await unpack(
      zip,
      folder,
      storePaths.home,
      readSettings(storePaths.home, storePaths).redact,
      onProgress,
    );
    archive = unpacked;
    const preview = await withEngine(storePaths, (target) => previewRestore(target, unpacked, onProgress), isLeftAlone);
    const hasPersonal = zip.names.includes(PERSONAL) && options.withPersonal !== false;
    if (hasPersonal) {
      await pipeline(zip.read(PERSONAL), createWriteStream(inner, PRIVATE_FILE));
      preview.personal = await restorePersonal(inner, storePaths, { dryRun: true });
    }
    if (dryRun) return preview;
    const accepted = { ...options, ...(await decide?.(preview)) };
    const obstacle = obstacleToRestoring(preview, accepted);
    if (obstacle) throw obstacle;
    if (hasPersonal) preview.personal = await restorePersonal(inner, storePaths, accepted);
    await bringSettings(storePaths, unpacked.settings);
    await ensureStore(storePaths);
    return await withEngine(storePaths, (target) => apply(target, unpacked, preview, onProgress));
  } finally {
    zip.close();
    await archive?.engine.close();
    if (unlock) clear();
    unlock?.();
  }
}
