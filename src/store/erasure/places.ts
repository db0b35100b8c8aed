// Every place where Kedge may keep a memory's text, and how a purge erases it there.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isCorruptDatabase } from "../../model/errors.ts";
import { ifPresent, PRIVATE_FOLDER, readIfPresent, replaceFile, syncDirectory } from "../../platform/durable.ts";
import { removeFile, removeTree } from "../../platform/os/held-files.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { openState, stateFile } from "../db/state.ts";
import { removeState, type StateFile, statePath } from "../home/state-files.ts";
import { isPersonal, realPath, type StorePaths, storesWithState } from "../home/store-paths.ts";
import { purgeMarker } from "../memories/memory-file.ts";
import { capturedPath, eraseCaptured } from "../quarantine/quarantine-folder.ts";
import { settleAll } from "../transcripts/retention.ts";
import { blankQueuedTurns } from "../transcripts/turn-queue.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { installingFolder } from "../write/install-ledger.ts";
import { memoryTemp } from "../write/materialise.ts";
import { cacheFile } from "../write/path-checks.ts";
import { REPLACED, readStoreFile } from "../write/store-files.ts";
import { isDistinctive } from "./distinctive.ts";
import type { Remains } from "./remains.ts";
import { rewriteSessionTexts } from "./session-texts.ts";

/** Somewhere that Kedge keeps a memory's text, or traces of it. `erase` may be run again after a kill at any point. */
interface Place {
  name: string;
  /** The file of the state folder that it clears, if it clears one. */
  stateFile?: StateFile;
  isOnlyForPersonal?: true;
  erase(engine: EngineParts, purged: Remains[]): void;
}

const blank = (text: string, purged: Remains[]): string =>
  purged.reduce((rest, { passages }) => passages.blank(rest), text);

/** Runs `erase` on a database, if there is one, and then clears its free pages. A damaged one is removed whole. */
function eraseInDatabase({ waitMs }: EngineParts, file: string, erase: (db: Database) => void): void {
  if (!existsSync(file)) return;
  const db = Database.open(file, waitMs);
  try {
    db.transaction(() => erase(db));
    db.compact();
  } catch (error) {
    if (!isCorruptDatabase(error)) throw error;
    // Windows cannot remove an open file.
    db.close();
    Database.remove(file);
  } finally {
    db.close();
  }
}

/** Removes what has a purged memory's id in its name from a folder of the store, unless the ledger knows the file. */
function removeNamed({ storePaths, catalog }: EngineParts, folder: string, purged: Remains[]): void {
  const full = join(storePaths.root, folder);
  const names = realPath(full) === full ? (ifPresent(() => readdirSync(full)) ?? []) : [];
  const copies = names.filter(
    (name) => purged.some(({ entry }) => name.includes(entry.id)) && !catalog.files.at(`${folder}/${name}`),
  );
  for (const name of copies) removeTree(join(full, name));
  if (copies.length > 0) syncDirectory(full);
}

/** A table that a kill kept from being made holds nothing. */
const hasTable = (db: Database, name: string): boolean => !!db.get("SELECT 1 FROM sqlite_schema WHERE name = ?", name);

/** Deletes the counted commands that hold purged text or that a purged text quotes, and the counts of a purged fix. */
function eraseRuns(db: Database, purged: Remains[]): void {
  const sql = "SELECT DISTINCT stem, command, folder FROM task_runs";
  for (const { stem, command, folder } of db.all<Record<"stem" | "command" | "folder", string>>(sql)) {
    const isPurged = ({ passages, texts }: Remains): boolean =>
      passages.foundIn(`${command} ${folder}`).length > 0 ||
      (isDistinctive(stem) && texts.some((text) => text.includes(stem)));
    if (purged.some(isPurged)) db.run("DELETE FROM task_runs WHERE command = ? AND folder = ?", command, folder);
  }
  const tags = JSON.stringify(purged.flatMap(({ revisions }) => revisions.flatMap((memory) => memory.tags)));
  const isTagged = "IN (SELECT value FROM json_each(:tags))";
  db.run(`DELETE FROM fix_sightings WHERE error ${isTagged} AND remedy ${isTagged}`, { tags });
}

/** Takes purged text out of the log of injections. A row stays, so that the page can say that something was purged. */
function eraseInjectedLines(db: Database, purged: Remains[]): void {
  for (const { entry } of purged) {
    const blanks = "line = '', words = '', text_hash = '', path = '', in_context = 0";
    db.run(`UPDATE injections SET ${blanks} WHERE memory_id = ?`, entry.id);
  }
  // One memory's line can quote another, as where work left off does.
  for (const { line } of db.all<{ line: string }>("SELECT DISTINCT line FROM injections WHERE line <> ''")) {
    const isQuoted = ({ entry, passages }: Remains): boolean =>
      line.includes(entry.id) || passages.blank(line) !== line;
    if (purged.some(isQuoted)) db.run("UPDATE injections SET line = '', words = '' WHERE line = ?", line);
  }
  // The words that brought a line may be from a part of the text that the line left out.
  for (const { words } of db.all<{ words: string }>("SELECT DISTINCT words FROM injections WHERE words <> ''")) {
    const holds = ({ texts }: Remains): boolean =>
      texts.some((text) => words.split(" ").some((word) => text.toLowerCase().includes(word.toLowerCase())));
    if (purged.some(holds)) db.run("UPDATE injections SET words = '' WHERE words = ?", words);
  }
}

function eraseState({ storePaths, log, waitMs }: EngineParts, purged: Remains[]): void {
  const db = openState(storePaths, log.info, waitMs);
  try {
    db.transaction(() => {
      for (const { entry, sources, texts } of purged) {
        for (const table of ["left_off", "left_out", "usage", "citations", "recurrences", "notices", "told"]) {
          db.run(`DELETE FROM ${table} WHERE memory_id = ?`, entry.id);
        }
        for (const body of texts) db.run("DELETE FROM pending WHERE finding ->> 'body' = ?", body);
        for (const key of sources) {
          db.run("DELETE FROM pending WHERE key = ?", key);
          const isItsTurn = "nullif(progress, '') ->> '$.turn.key' = ?";
          db.run(`UPDATE sessions SET progress = json_remove(progress, '$.turn') WHERE ${isItsTurn}`, key);
        }
      }
      // A session keeps its earlier turns in other cuts than any memory has, so their words might not be recognised.
      const sessions = JSON.stringify(
        purged.flatMap(({ revisions }) => revisions.flatMap(({ session }) => session ?? [])),
      );
      db.run(
        `UPDATE sessions SET progress = json_remove(progress, '$.subjects', '$.turn.told', '$.turn.steering', '$.turn.offer', '$.turn.plan')
         WHERE progress <> '' AND session IN (SELECT value FROM json_each(?))`,
        sessions,
      );
      eraseInjectedLines(db, purged);
      eraseRuns(db, purged);
      rewriteSessionTexts(db, (text) => blank(text, purged));
      blankQueuedTurns(storePaths, db, (text) => blank(text, purged));
    });
    db.compact();
  } finally {
    db.close();
  }
}

function eraseLogs({ storePaths }: EngineParts, purged: Remains[]): void {
  const log = statePath(storePaths, "kedge.log");
  for (const file of [log, `${log}.1`]) {
    const text = readIfPresent(file)?.toString() ?? "";
    const clean = text.replace(/.+/g, (line) => blank(line, purged));
    if (clean !== text) replaceFile(file, clean, { temp: `${log}.tmp` });
  }
}

/** The other stores whose sessions may have been shown this store's memories. */
export const projectsShown = (storePaths: StorePaths): StorePaths[] =>
  isPersonal(storePaths) ? storesWithState(storePaths.home).filter((other) => !isPersonal(other)) : [];

function eraseInProjects(engine: EngineParts, purged: Remains[]): void {
  for (const storePaths of projectsShown(engine.storePaths)) {
    const project = { ...engine, storePaths };
    if (existsSync(stateFile(storePaths))) eraseState(project, purged);
    eraseLogs(project, purged);
  }
}

/**
 * The ids of the purged memories' quarantined changes, and of new files that copy them. A change to another memory is
 * left alone.
 */
export function quarantinedCopies({ storePaths: { root }, catalog }: EngineParts, purged: Remains[]): string[] {
  const isCopy = (changeId: string): boolean => {
    const path = capturedPath(root, changeId);
    const text = path ? String(readStoreFile(root, path)) : "";
    const id = /^id:.*/m.exec(text)?.[0] ?? "";
    return purged.some(({ entry, passages }) => `${path} ${id}`.includes(entry.id) || passages.wholeIn(text));
  };
  return catalog.reviews
    .list({ all: true })
    .filter(({ change_id, id }) => (id === null ? isCopy(change_id) : purged.some(({ entry }) => entry.id === id)))
    .map(({ change_id }) => change_id);
}

/** The files of the dreams that quote a purged memory. They can be removed whole, since a dream can be run again. */
export function dreamsQuoting({ storePaths: { root } }: EngineParts, purged: Remains[]): string[] {
  const folder = join(root, "dreams");
  const entries =
    realPath(folder) === folder ? ifPresent(() => readdirSync(folder, { recursive: true, withFileTypes: true })) : [];
  const files = (entries ?? []).filter((one) => one.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return files.filter((file) => {
    const text = readFileSync(file, "utf8");
    return purged.some(({ entry, passages }) => text.includes(entry.id) || passages.foundIn(text).length > 0);
  });
}

/** A published file may hold the text too. The next read of the branch leaves it out. */
function eraseInCatalog({ catalog }: EngineParts): void {
  try {
    catalog.published.clear();
  } catch (error) {
    if (!isCorruptDatabase(error)) throw error;
    catalog.discard();
  }
  catalog.compact();
}

function eraseFiles(engine: EngineParts, purged: Remains[]): void {
  const { root } = engine.storePaths;
  for (const folder of new Set(purged.flatMap(({ paths }) => paths.map(dirname)))) removeNamed(engine, folder, purged);
  for (const { entry, lastHash } of purged) {
    const file = join(root, entry.path);
    mkdirSync(dirname(file), PRIVATE_FOLDER);
    if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) removeTree(file);
    replaceFile(file, purgeMarker(lastHash, entry.purged), { temp: memoryTemp(root) });
  }
}

/**
 * New code that stores text adds its place here, above the last two. Those go last because a retry reads the text from
 * them.
 */
export const PLACES: Place[] = [
  { name: "pending work, session progress and the injection log", stateFile: "state.sqlite", erase: eraseState },
  {
    name: "the distiller's queue",
    stateFile: "distiller.sqlite",
    erase: (engine, purged) =>
      eraseInDatabase(engine, statePath(engine.storePaths, "distiller.sqlite"), (db) => {
        if (!hasTable(db, "episodes")) return;
        for (const { entry } of purged) db.run("DELETE FROM episodes WHERE id = ?", entry.id);
      }),
  },
  {
    name: "what sync keeps of it",
    stateFile: "sync.sqlite",
    erase: (engine, purged) =>
      eraseInDatabase(engine, statePath(engine.storePaths, "sync.sqlite"), (db) => {
        if (!hasTable(db, "links")) return;
        for (const { entry } of purged) {
          // The link itself stays, so that the purge is sent on.
          db.run("UPDATE links SET link = json_remove(link, '$.prints', '$.offer') WHERE id = ?", entry.id);
          db.run("DELETE FROM deferred WHERE id = ?", entry.id);
        }
      }),
  },
  {
    name: "cached verdicts",
    erase: (engine) =>
      eraseInDatabase(engine, cacheFile(engine.storePaths.root, "verdicts.sqlite"), (db) => {
        for (const table of ["verdicts", "upgrades", "moves", "searches", "snapshots", "sweeps"])
          if (hasTable(db, table)) db.run(`DELETE FROM ${table}`);
      }),
  },
  {
    name: "the code map, canon, the word index and the commit index",
    erase({ storePaths }) {
      removeFile(cacheFile(storePaths.root, "digest.json"));
      removeFile(cacheFile(storePaths.root, "instructions.json"));
      Database.remove(cacheFile(storePaths.root, "digest.sqlite"));
      Database.remove(cacheFile(storePaths.root, "words.sqlite"));
      Database.remove(cacheFile(storePaths.root, "commits.sqlite"));
    },
  },
  { name: "Kedge's transcripts that hold it", erase: settleAll },
  {
    name: "dreams that quote it",
    erase(engine, purged) {
      for (const file of dreamsQuoting(engine, purged)) removeFile(file);
    },
  },
  {
    name: "the personal rules that an interrupted restore had unpacked",
    stateFile: "personal.zip",
    isOnlyForPersonal: true,
    erase: ({ storePaths }) => {
      for (const project of projectsShown(storePaths)) removeState(project, "personal.zip");
    },
  },
  {
    name: "what an interrupted restore had unpacked",
    stateFile: "unpacked",
    erase({ storePaths }) {
      for (const folder of [statePath(storePaths, "unpacked"), installingFolder(storePaths.root)]) removeTree(folder);
    },
  },
  { name: "the log", stateFile: "kedge.log", erase: eraseLogs },
  {
    name: "each project's pending work, session progress, injection log and log",
    isOnlyForPersonal: true,
    erase: eraseInProjects,
  },
  { name: "displaced files", erase: (engine, purged) => removeNamed(engine, REPLACED, purged) },
  {
    name: "quarantined files",
    erase(engine, purged) {
      for (const changeId of quarantinedCopies(engine, purged)) eraseCaptured(engine.storePaths.root, changeId);
    },
  },
  { name: "the search index", erase: eraseInCatalog },
  { name: "the memory's file", erase: eraseFiles },
  {
    name: "every revision",
    erase({ catalog, revisions }, purged) {
      const hashes = purged.flatMap((remains) => remains.hashes);
      const shared = new Set(catalog.files.hashesAmong(hashes));
      revisions.erase(hashes.filter((hash) => !shared.has(hash)));
    },
  },
];

export const placesIn = (storePaths: StorePaths): Place[] =>
  PLACES.filter(({ isOnlyForPersonal }) => !isOnlyForPersonal || isPersonal(storePaths));
