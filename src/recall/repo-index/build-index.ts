// Builds the index of a repository's code map and instruction files, redoing only the directories that have changed.
import { setImmediate } from "node:timers/promises";
import { readCanon } from "../../code/canon/read.ts";
import { vocabularyOf } from "../../code/canon/statements.ts";
import { isDescribable } from "../../code/map/describe.ts";
import { findHead, type Head } from "../../code/map/head.ts";
import { asMapLine, type Directory, describeDirectory, directoriesOf } from "../../code/map/units.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { Project } from "../../store/home/index.ts";
import { cacheLinks, refuseLinks, type StoreEngine } from "../../store/index.ts";
import { inOrderOfNeed, isUnder, type WorkedIn } from "./build-order.ts";
import { type BuiltUnit, RepoIndex, repoIndexId } from "./repo-index.ts";
import { isCurrent, markOf, readStamp, recipeOf, type Stamp, writeStamp } from "./stamp.ts";

/** Files read from git at once, and so the most work that a kill can undo. */
const BATCH_FILES = 200;
/** A directory is built whole, and must fit into one refresh. Further files are only named. */
const MOST_FILES_READ = 2000;
/** How often the stamp is told how far a build is. */
const PROGRESS_MS = 1000;

/** The lines that another machine has made for these directories, by fingerprint. */
export type Borrow = (fingerprints: string[]) => Promise<Map<string, string[]>>;

interface Built {
  stamp: Stamp;
  /** The directories whose entries were made or replaced. */
  rebuilt: string[];
}

interface BuildOptions {
  deadline: number;
  borrow?: Borrow | undefined;
  /** The directory that someone waits for. The build ends with the batch that completes it. */
  asked?: string;
  worked?: () => Promise<WorkedIn | undefined>;
}

export function* batchesOf(directories: Directory[]): Generator<Directory[]> {
  let batch: Directory[] = [];
  let files = 0;
  for (const directory of directories) {
    batch.push(directory);
    files += directory.files.length;
    if (files < BATCH_FILES) continue;
    yield batch;
    [batch, files] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

export async function buildUnits(
  head: Head,
  batch: Directory[],
  clean: (text: string) => string,
  borrowed?: Awaited<ReturnType<Borrow>>,
): Promise<BuiltUnit[]> {
  const unmade = batch.filter(({ fingerprint }) => !borrowed?.has(fingerprint));
  const texts = head.read(unmade.flatMap(({ files }) => files.filter(isDescribable).slice(0, MOST_FILES_READ)));
  const units: BuiltUnit[] = [];
  for (const directory of batch) {
    const { dir, fingerprint } = directory;
    const lines =
      borrowed?.get(fingerprint)?.map((line) => asMapLine(line, clean)) ??
      (await describeDirectory(directory, texts, clean));
    units.push({ id: repoIndexId("map", dir), dir: clean(dir), fingerprint, commit: head.commit, lines });
  }
  return units;
}

export function cleanerOf(engine: StoreEngine): (text: string) => string {
  const blocklist = new PurgeBlocklist(engine);
  return (text) => blocklist.blank(engine.redact(text).text);
}

/** The entries at and under `asked` as far as there is time, without saving them, and so without the refresh lock. */
export async function describeUnsaved(engine: StoreEngine, project: Project, asked: string, deadline: number) {
  const head = findHead(project, engine.settings.integration_branch);
  if (typeof head === "string") return undefined;
  const clean = cleanerOf(engine);
  const directories = directoriesOf(head).filter(({ dir }) => isUnder(dir, asked));
  const units: BuiltUnit[] = [];
  for (const batch of batchesOf(directories)) {
    units.push(...(await buildUnits(head, batch, clean)));
    if (Date.now() >= deadline) break;
  }
  return { branch: clean(head.branch), commit: head.commit, units, isWhole: units.length === directories.length };
}

/** Brings the index up to the head, saving as it goes, and stops at `deadline`. The caller holds the refresh lock. */
export async function buildRepoIndex(
  engine: StoreEngine,
  project: Project,
  { deadline, borrow, asked = ".", worked }: BuildOptions,
): Promise<Built> {
  const { storePaths, settings } = engine;
  refuseLinks(storePaths.root, cacheLinks(storePaths.root));
  const clean = cleanerOf(engine);
  // The mark is taken first: if the branch moves meanwhile, the index then counts as behind.
  const mark = markOf(project, settings);
  const before = readStamp(storePaths.root, settings);
  const size = before && RepoIndex.read(storePaths.root, (index) => (index.isSound() ? index.size() : undefined));
  if (size === undefined) RepoIndex.discard(storePaths.root);
  if (isCurrent(before, mark) && before.head && size === before.directories) return { stamp: before, rebuilt: [] };

  const found = findHead(project, settings.integration_branch);
  const head = typeof found === "string" ? undefined : found;
  const canon = head ? readCanon(head, clean) : { files: [], warnings: [found as string] };
  const directories = head ? directoriesOf(head) : [];
  const index = RepoIndex.openForWriting(storePaths.root);
  try {
    const known = index.fingerprints();
    const touched = directories.filter(({ dir, fingerprint }) => known.get(repoIndexId("map", dir)) !== fingerprint);
    for (const { dir } of directories) known.delete(repoIndexId("map", dir));
    index.replaceCanon(canon.files);
    index.replaceUnits([...known.keys()], []);
    const stamp: Stamp = {
      recipe: recipeOf(settings),
      mark,
      head: head ? { branch: clean(head.branch), commit: head.commit, committed_at: head.committed_at } : null,
      canon: canon.files.map(({ passages: _, ...file }) => file),
      words: vocabularyOf(canon.files.flatMap(({ passages }) => passages.flatMap(({ statements }) => statements))),
      notes: canon.warnings,
      directories: directories.length,
      pending: touched.length,
      unindexed: before?.unindexed ?? 0,
      finished_ms: before?.finished_ms ?? 0,
    };
    writeStamp(storePaths.root, stamp);

    const rebuilt: string[] = [];
    const borrowed = await borrow?.(touched.map(({ fingerprint }) => fingerprint));
    let askedLeft = touched.filter(({ dir }) => isUnder(dir, asked)).length;
    let stampedMs = Date.now();
    for (const batch of batchesOf(inOrderOfNeed(touched, asked, await worked?.()))) {
      const units = await buildUnits(head as Head, batch, clean, borrowed);
      index.replaceUnits([], units);
      rebuilt.push(...units.filter(({ lines }) => lines.length > 0).map(({ dir }) => dir));
      stamp.pending -= units.length;
      askedLeft -= units.length;
      if (Date.now() >= deadline || askedLeft <= 0) break;
      if (Date.now() - stampedMs > PROGRESS_MS) {
        writeStamp(storePaths.root, stamp);
        stampedMs = Date.now();
      }
      // A server must go on answering meanwhile.
      await setImmediate();
    }
    if (touched.length > 0) writeStamp(storePaths.root, stamp);
    return { stamp, rebuilt };
  } finally {
    index.close();
  }
}
