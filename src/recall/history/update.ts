// Brings the commit index up to the integration branch: first the commits that are new, then ever older ones.
import { setImmediate } from "node:timers/promises";
import { cannotRead, isAncestor } from "../../code/git/git.ts";
import { listTree } from "../../code/git/objects.ts";
import { readGraph, withoutMerges } from "../../code/history/graph.ts";
import { type LoggedCommit, readCommits, shallowEnds } from "../../code/history/log.ts";
import { findTip } from "../../code/map/head.ts";
import { isCorruptDatabase } from "../../model/errors.ts";
import { lazy } from "../../model/lazy.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Settings } from "../../model/settings.ts";
import { takeLockOrRefuse } from "../../platform/file-lock.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import { type Project, statePath } from "../../store/home/index.ts";
import { isCacheLinked, type StoreEngine } from "../../store/index.ts";
import { commitCleaner } from "./cleaner.ts";
import { readCommitIndex } from "./commit-index.ts";
import { markOutgrown } from "./mark-outgrown.ts";
import { markReverted } from "./mark-reverted.ts";
import { readBatch, type Source } from "./read-batch.ts";
import { type Build, buildOf, commitIndexFile, SCHEMA, saveBuild, unread } from "./tables.ts";
import { addBatch, dropOldest, indexedPaths, moveFiles, readRenames, saveRenames, settlePaths } from "./write-batch.ts";

/** The commits that are read and saved at once, and so the most work that a kill can undo. */
const BATCH = 2000;
/** The first batch is small, so that the newest commits can be found at once. */
const FIRST_BATCH = 200;
/** The commits that are listed, with room for a merge of each. */
const GRAPH_COMMITS = 2 * LIMITS.historyCommits;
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
  if (!isAncestor(top, indexed, tip)) return undefined;
  const hashes = withoutMerges(readGraph(top, `${indexed}..${tip}`, GRAPH_COMMITS));
  return hashes.length <= BATCH ? hashes : undefined;
}

async function addNewer(job: Job, before: Build, tip: string, hashes: string[]): Promise<Build> {
  const { db } = job;
  const build = { ...before, tip, added: before.added + hashes.length };
  const commits = await readCommits(job.top, hashes);
  const run = { commits, newest: BASE_DOC + build.added, renamed: new Map(), patches: LIMITS.historyPatches };
  const batch = await readBatch(job, run);
  db.transaction(() => {
    const older = [...readRenames(db)].map(([path, to]): [string, string] => [path, batch.renames.get(to) ?? to]);
    const renames = new Map([...batch.renames, ...older]);
    if (batch.renames.size > 0) saveRenames(db, renames);
    moveFiles(db, batch.renames);
    addBatch(db, batch);
    dropOldest(db, BASE_DOC + build.added - LIMITS.historyCommits);
    db.run("DELETE FROM gone");
    settlePaths(db, indexedPaths(db), job.files, renames);
    markOutgrown(db, job, tip, run.newest);
    if (batch.reverts.length > 0) markReverted(db);
    saveBuild(db, job.settings, build);
  });
  return build;
}

/** One batch is always done. */
async function addOlder(job: Job, before: Build, hashes: string[], deadline: number): Promise<Build> {
  const { db } = job;
  const renamed = readRenames(db);
  let build = before;
  /** Git reads ahead while a batch is cleaned and saved. */
  const readAhead = (): Promise<LoggedCommit[]> => {
    const reading = readCommits(job.top, Date.now() < deadline ? hashes.splice(0, BATCH) : []);
    // A failure is met when the result is awaited.
    reading.catch(() => {});
    return reading;
  };
  let commits = await readCommits(job.top, hashes.splice(0, build.read === 0 ? FIRST_BATCH : BATCH));
  let ahead = readAhead();
  while (commits.length > 0) {
    const run = {
      commits,
      newest: BASE_DOC - build.read,
      renamed,
      patches: Math.max(0, LIMITS.historyPatches - build.kept),
    };
    const batch = await readBatch(job, run);
    for (const [path, present] of batch.renames) renamed.set(path, present);
    build = { ...build, read: build.read + commits.length, kept: build.kept + batch.kept.length };
    commits = await ahead;
    ahead = readAhead();
    // Git starts once its input has been sent.
    await setImmediate();
    db.transaction(() => {
      saveRenames(db, batch.renames);
      addBatch(db, batch);
      const paths = new Set([...batch.kept.flatMap((commit) => commit.paths), ...batch.renames.keys()]);
      settlePaths(db, paths, job.files, renamed);
      markOutgrown(db, job, build.tip, run.newest);
      markReverted(db);
      saveBuild(db, job.settings, build);
    });
  }
  return build;
}

/** Where the integration branch is, and how much of it this clone has. */
interface Target {
  top: string;
  tip: string;
  ends: string[];
  shallow: string;
}

async function update(engine: StoreEngine, { top, tip, ends, shallow }: Target, deadline: number): Promise<Build> {
  const { storePaths, settings } = engine;
  const file = commitIndexFile(storePaths.root);
  const found = readCommitIndex(engine, ({ build }) => build);
  const newer = found?.shallow === shallow ? commitsSince(top, found.tip, tip) : undefined;
  if (!newer) Database.remove(file);
  const files = new Set((listTree(top, tip) ?? cannotRead(top, "the history")).keys());
  const db = openDatabase(file, SCHEMA, { journal: "rollback", synchronous: "NORMAL", waitMs: WRITE_WAIT_MS });
  try {
    const graphAt = (commit: string) => lazy(() => readGraph(top, commit, GRAPH_COMMITS));
    const job: Job = {
      db,
      settings,
      files,
      top,
      cleaner: commitCleaner(engine),
      shallowEnds: ends,
      graph: graphAt(tip),
    };
    // Read again, since a purge may have removed the file meanwhile.
    const before = buildOf(db, settings);
    if (!before || !newer) {
      const hashes = withoutMerges(job.graph()).slice(0, LIMITS.historyCommits);
      const build = { tip, base: tip, shallow, total: hashes.length, read: 0, added: 0, kept: 0 };
      return await addOlder(job, build, hashes, deadline);
    }
    const build = before.tip === tip ? before : await addNewer(job, before, tip, newer);
    if (unread(build) === 0) return build;
    const graph = graphAt(build.base);
    const hashes = withoutMerges(graph()).slice(build.read, build.read + unread(build));
    return await addOlder({ ...job, graph }, build, hashes, deadline);
  } finally {
    db.close();
  }
}

/**
 * Saves as it goes, and returns how many commits are left at the deadline. It waits `waitMs` for another process that
 * is at this work. With nothing to do, it takes no lock and writes nothing.
 */
export async function updateCommitIndex(
  engine: StoreEngine,
  project: Project,
  deadline: number,
  waitMs: number,
): Promise<number> {
  const { storePaths, settings } = engine;
  const file = commitIndexFile(storePaths.root);
  if (isCacheLinked(storePaths.root)) return 0;
  const found = findTip(project, settings.integration_branch);
  if (typeof found === "string") {
    Database.remove(file);
    return 0;
  }
  const ends = shallowEnds(project);
  const target = { top: project.top, tip: found.commit, ends, shallow: sha256Hex(ends.join()) };
  const built = readCommitIndex(engine, ({ build }) => build);
  if (built?.tip === target.tip && built.shallow === target.shallow && unread(built) === 0) return 0;

  const busy = "Another process is indexing the commits.";
  const unlock = await takeLockOrRefuse(statePath(storePaths, "commits.lock"), waitMs, busy, "Try again shortly.");
  return update(engine, target, deadline)
    .catch((error) => {
      if (!isCorruptDatabase(error)) throw error;
      Database.remove(file);
      return update(engine, target, deadline);
    })
    .then(unread)
    .finally(unlock);
}
