// Brings the commit index up to the integration branch: first the commits that are new, then ever older ones.
import { setImmediate } from "node:timers/promises";
import { gitList, isAncestor } from "../../code/git/git.ts";
import { listCommits, shallowEnds } from "../../code/history/log.ts";
import { findTip } from "../../code/map/head.ts";
import { isCorruptDatabase } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Settings } from "../../model/settings.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import type { Project } from "../../store/home/index.ts";
import { isCacheLinked, type StoreEngine } from "../../store/index.ts";
import { commitCleaner } from "./cleaner.ts";
import { CommitIndex } from "./commit-index.ts";
import { markReverted } from "./mark-reverted.ts";
import { addSymbols, readBatch, type Source } from "./read-batch.ts";
import { type Build, commitIndexFile, SCHEMA, saveBuild } from "./tables.ts";
import { addBatch, dropOldest, indexedPaths, moveFiles, readRenames, saveRenames, settlePaths } from "./write-batch.ts";

/** The commits that are read and saved at once, and so the most work that a kill can undo. */
const BATCH = 2000;
/** The first batch is small, so that the newest commits can be found at once. */
const FIRST_BATCH = 200;
const WRITE_WAIT_MS = 5000;
/** The `doc` of the commit at which a build starts. */
const BASE_DOC = LIMITS.historyCommits;

interface Job extends Source {
  db: Database;
  settings: Settings;
  /** The files at the tip. */
  files: Set<string>;
}

/** The commits between the indexed tip and `tip`. Undefined if the branch was rewritten, or they are too many for one step. */
function commitsSince(top: string, indexed: string, tip: string): string[] | undefined {
  if (indexed === tip) return [];
  const hashes = isAncestor(top, indexed, tip) ? listCommits(top, `${indexed}..${tip}`, BATCH + 1) : undefined;
  return hashes && hashes.length <= BATCH ? hashes : undefined;
}

function addNewer(job: Job, before: Build, tip: string, hashes: string[]): Build {
  const { db } = job;
  const build = { ...before, tip, added: before.added + hashes.length };
  const batch = readBatch(job, { hashes, newest: BASE_DOC + build.added, renamed: new Map() });
  addSymbols(job, batch.kept);
  db.transaction(() => {
    const older = [...readRenames(db)].map(([path, to]): [string, string] => [path, batch.renames.get(to) ?? to]);
    const renames = new Map([...batch.renames, ...older]);
    if (batch.renames.size > 0) saveRenames(db, renames);
    moveFiles(db, batch.renames);
    addBatch(db, batch);
    dropOldest(db, build.added);
    db.run("DELETE FROM gone");
    settlePaths(db, indexedPaths(db), job.files, renames);
    if (batch.reverts.length > 0) markReverted(db);
    saveBuild(db, job.settings, build);
  });
  return build;
}

/** How many of the commits up to the base are still to be read. Each newer commit takes the place of an old one. */
export const unread = ({ total, read, added }: Build): number =>
  Math.max(0, Math.min(total, LIMITS.historyCommits - added) - read);

/** One batch is always done. */
async function addOlder(job: Job, before: Build, hashes: string[], deadline: number): Promise<Build> {
  const { db } = job;
  const renamed = readRenames(db);
  let build = before;
  do {
    const some = hashes.splice(0, build.read === 0 ? FIRST_BATCH : BATCH);
    const batch = readBatch(job, { hashes: some, newest: BASE_DOC - build.read, renamed });
    const patched = batch.kept.slice(0, LIMITS.historyPatches - build.patches);
    addSymbols(job, patched);
    for (const [path, present] of batch.renames) renamed.set(path, present);
    build = { ...build, read: build.read + some.length, patches: build.patches + patched.length };
    db.transaction(() => {
      saveRenames(db, batch.renames);
      addBatch(db, batch);
      const paths = new Set([...batch.kept.flatMap((commit) => commit.paths), ...batch.renames.keys()]);
      settlePaths(db, paths, job.files, renamed);
      markReverted(db);
      saveBuild(db, job.settings, build);
    });
    // A server must go on answering meanwhile.
    await setImmediate();
  } while (hashes.length > 0 && Date.now() < deadline);
  return build;
}

async function update(engine: StoreEngine, project: Project, deadline: number): Promise<Build | undefined> {
  const { storePaths, settings } = engine;
  const { top } = project;
  const file = commitIndexFile(storePaths.root);
  const found = findTip(project, settings.integration_branch);
  if (typeof found === "string") return void Database.remove(file);
  const tip = found.commit;
  const ends = shallowEnds(project);
  const shallow = sha256Hex(ends.join());
  const before = CommitIndex.read(storePaths.root, settings, ({ build }) => build);
  const newer = before?.shallow === shallow ? commitsSince(top, before.tip, tip) : undefined;
  if (newer && before?.tip === tip && unread(before) === 0) return before;

  if (!newer) Database.remove(file);
  const files = new Set(gitList(top, ["ls-tree", "-r", "-z", "--full-tree", "--name-only", tip]));
  const db = openDatabase(file, SCHEMA, { journal: "rollback", synchronous: "NORMAL", waitMs: WRITE_WAIT_MS });
  const job: Job = { db, settings, files, top, cleaner: commitCleaner(engine), shallowEnds: ends };
  try {
    if (!before || !newer) {
      const hashes = listCommits(top, tip, LIMITS.historyCommits);
      const build = { tip, base: tip, shallow, total: hashes.length, read: 0, added: 0, patches: 0 };
      return await addOlder(job, build, hashes, deadline);
    }
    const build = before.tip === tip ? before : addNewer(job, before, tip, newer);
    if (unread(build) === 0) return build;
    return await addOlder(job, build, listCommits(top, build.base, unread(build), build.read), deadline);
  } finally {
    db.close();
  }
}

/** Saves as it goes, and returns how many commits are left at the deadline. The caller holds the refresh lock. */
export async function updateCommitIndex(engine: StoreEngine, project: Project, deadline: number): Promise<number> {
  const { root } = engine.storePaths;
  if (isCacheLinked(root)) return 0;
  const build = await update(engine, project, deadline).catch((error) => {
    if (!isCorruptDatabase(error)) throw error;
    Database.remove(commitIndexFile(root));
    return update(engine, project, deadline);
  });
  return build ? unread(build) : 0;
}
