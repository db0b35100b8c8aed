// Makes a whole session-log reader from what is particular to one client's JSON Lines.
import { statSync } from "node:fs";
import { basename, sep } from "node:path";
import { systemCode } from "../../../model/errors.ts";
import { decompress } from "../../../platform/zstd.ts";
import { Collector, STRETCH_BYTES } from "./collector.ts";
import { holdsNoSession, isWithin, notASessionLog, type OpenFile, oldestFirst, withOpenFile } from "./log-files.ts";
import type { SessionLogReader, Stretch } from "./reader.ts";
import { parseFields, timeOf } from "./record-fields.ts";
import { shortHash } from "./short-hash.ts";
import { advance, type Cursor, type LineFormat, recordAt } from "./stepper.ts";

/** A client may compress its older session logs, as Codex does, and unpack one again when it is resumed. */
const ZSTD_MARK = "28b52ffd";
/** The decoder cannot stream, so this bounds its memory. */
const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;

/** A file is read in many stretches, and is unpacked once for them all. */
let latest: { version: string; content: Buffer } | undefined;

function unpacked(path: string, file: OpenFile): OpenFile {
  const version = `${path} ${file.size} ${statSync(path).mtimeMs}`;
  const known = latest?.version === version ? latest.content : undefined;
  const content = known ?? (file.size <= MAX_UNPACKED_BYTES && decompress(file.read(0, file.size), MAX_UNPACKED_BYTES));
  if (!content) throw notASessionLog(`${path} is damaged, or larger than 256 MiB when unpacked.`);
  // A long-lived server must not hold the unpacked file for ever.
  if (!known) setImmediate(() => (latest = undefined)).unref();
  latest = { version, content };
  return { size: content.length, read: (offset, length) => content.subarray(offset, offset + length) };
}

/** Opens a session log as its plain bytes, also if it has been compressed since its path was noted. */
function withPlainFile<Result>(path: string, use: (file: OpenFile) => Result): Result | undefined {
  const open = (name: string) =>
    withOpenFile(name, (file) => use(file.read(0, 4).toString("hex") === ZSTD_MARK ? unpacked(name, file) : file));
  return open(path) ?? open(`${path}.zst`);
}

const SAMPLE_BYTES = 512;
const SEARCH_STEP_BYTES = 32 * 1024;

function fingerprint(file: OpenFile, offset: number): string {
  const length = Math.min(offset, SAMPLE_BYTES);
  return shortHash(Buffer.concat([file.read(0, length), file.read(offset - length, length)]));
}

function resume<State>(file: OpenFile, stored: string | undefined): Cursor<State> {
  const cursor = parseFields(stored ?? "") as Cursor<State> | undefined;
  const isSameFile =
    cursor?.state && cursor.offset <= file.size && cursor.fingerprint === fingerprint(file, cursor.offset);
  return isSameFile ? cursor : { offset: 0, state: {} };
}

function readLines<State>(format: LineFormat<State>, path: string, stored: string | undefined): Stretch {
  const out = new Collector();
  const stretch = withPlainFile(path, (file) => {
    const cursor = resume<State>(file, stored);
    const isAtEnd = advance(format, { path, file, cursor, out }, STRETCH_BYTES);
    return out.stretch(JSON.stringify({ ...cursor, fingerprint: fingerprint(file, cursor.offset) }), isAtEnd);
  });
  return stretch ?? out.stretch(stored ?? "", true);
}

/** Reads no further than the header. */
function identify<State>(format: LineFormat<State>, path: string) {
  const out = new Collector();
  const found = withPlainFile(path, (file) => {
    const cursor: Cursor<State> = { offset: 0, state: {} };
    let isAtEnd = false;
    while (!isAtEnd && !cursor.header && cursor.offset < STRETCH_BYTES) {
      isAtEnd = advance(format, { path, file, cursor, out }, SEARCH_STEP_BYTES);
    }
    return { header: cursor.header && recordAt(file, cursor.header) };
  });
  if (!found) throw holdsNoSession(path, format.name);
  const time = timeOf(found.header?.timestamp ?? found.header?.startTime);
  return {
    session: out.facts.id ?? basename(path, ".jsonl"),
    path,
    started: time ? Date.parse(time) : statSync(path).mtimeMs,
    facts: found.header && out.facts,
  };
}

/** Searching the bytes is much faster than reading the records. */
function namesFolder(path: string, folders: string[]): boolean | undefined {
  const names = folders.map((folder) => JSON.stringify(basename(folder)).slice(1, -1));
  return withPlainFile(path, (file) => {
    for (let offset = 0; offset < file.size; offset += STRETCH_BYTES) {
      const bytes = file.read(offset, STRETCH_BYTES + SAMPLE_BYTES);
      if (names.some((name) => bytes.includes(name))) return true;
    }
    return false;
  });
}

export function jsonLinesReader<State>(format: LineFormat<State>): SessionLogReader {
  return {
    read: ({ path }, cursor) => readLines(format, path, cursor),
    find(folders, user, { sinceMs = 0, withVisitors, onUnreadable } = {}) {
      const near = new Set(format.candidates(folders, user));
      const far = withVisitors ? format.candidates([sep], user) : [];
      const sessions = [...new Set([...near, ...far])].flatMap((path) => {
        try {
          // Most are old, and need not be opened.
          if (statSync(path).mtimeMs < sinceMs) return [];
          const session = identify(format, path);
          const { facts } = session;
          if (!facts || facts.isSubagent || session.started < sinceMs) return [];
          const isBegunHere = facts.cwd ? isWithin(folders, facts.cwd) : near.has(path);
          return isBegunHere || (withVisitors && facts.cwd && namesFolder(path, folders)) ? session : [];
        } catch (error) {
          // One file that cannot be opened must not hide the others.
          if (!systemCode(error)) throw error;
          if (near.has(path)) onUnreadable?.(path);
          return [];
        }
      });
      return oldestFirst(sessions);
    },
    inFile(path) {
      const { session, facts } = identify(format, path);
      if (!facts) throw holdsNoSession(path, format.name);
      return [{ session, path }];
    },
  };
}
