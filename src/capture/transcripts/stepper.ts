import { statSync } from "node:fs";
import { basename } from "node:path";
import { systemCode } from "../../model/errors.ts";
import type { Fields } from "../../model/fields.ts";
import type { UserFolders } from "../client-homes.ts";
import type { SessionFacts } from "../events.ts";
import { Collector, MAX_RECORD_BYTES, type Outcome, STRETCH_BYTES } from "./collector.ts";
import { withPlainFile } from "./compressed.ts";
import { holdsNoSession, isWithin, type OpenFile, oldestFirst } from "./disk.ts";
import { parseFields, timeOf } from "./fields.ts";
import type { Stretch, TranscriptReader } from "./reader.ts";
import { shortHash } from "./short-hash.ts";

const LINE_FEED = 0x0a;
const SAMPLE_BYTES = 512;
const HEAD_BYTES = 2048;
const SEARCH_STEP_BYTES = 32 * 1024;

/** Where a line is, so that the cursor need not hold what it says. */
export type Span = [offset: number, length: number];

export interface Step<State> {
  out: Collector;
  /** Kept in the cursor, and empty at first. */
  state: Partial<State>;
  span: Span;
  reread(span: Span): Fields;
}

/** What is particular to one client's JSON Lines. */
interface LineFormat<State> {
  name: string;
  /** The first record to give facts is the session's header. */
  factsIn(record: Fields, path: string): SessionFacts | undefined;
  translate(record: Fields, step: Step<State>): Outcome;
  /** Takes what it can from the start of a line that is too large to parse. */
  glimpse(head: string, step: Step<State>): void;
  /** Files that may hold sessions of these folders. Those whose header names another folder are then left out. */
  candidates(folders: string[], user: UserFolders): string[];
}

interface Cursor<State> {
  offset: number;
  /** Tells this file from another that has taken its place. */
  fingerprint?: string;
  /** The offset is inside a line that is too large. */
  isSkipping?: boolean;
  header?: Span;
  state: Partial<State>;
}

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

/** Reads the lines that start within `budget` bytes of the cursor, and moves it. Says whether that was all. */
function advance<State>(
  format: LineFormat<State>,
  { path, file, cursor, out }: { path: string; file: OpenFile; cursor: Cursor<State>; out: Collector },
  budget: number,
): boolean {
  const base = cursor.offset;
  const bytes = file.read(base, budget + MAX_RECORD_BYTES + 1);
  const reread = (span: Span): Fields => parseFields(file.read(...span).toString()) ?? {};
  if (cursor.header) out.facts = format.factsIn(reread(cursor.header), path) ?? {};

  let start = 0;
  while (start < Math.min(budget, bytes.length)) {
    const feed = bytes.indexOf(LINE_FEED, start);
    const end = feed < 0 ? bytes.length : feed;
    const step: Step<State> = { out, state: cursor.state, span: [base + start, end - start], reread };
    if (cursor.isSkipping || end - start > MAX_RECORD_BYTES) {
      if (!cursor.isSkipping) {
        out.at = undefined;
        format.glimpse(bytes.toString("utf8", start, start + HEAD_BYTES), step);
        out.counts.failed++;
      }
      cursor.isSkipping = feed < 0;
    } else {
      const line = bytes.toString("utf8", start, end);
      const record = parseFields(line);
      // The client is still writing it.
      if (!record && feed < 0) return true;
      if (record) {
        const facts = cursor.header ? undefined : format.factsIn(record, path);
        if (facts) [out.facts, cursor.header] = [facts, step.span];
        out.at = timeOf(record.timestamp);
        out.counts[format.translate(record, step)]++;
      } else if (line.trim()) out.counts.failed++;
    }
    start = feed < 0 ? end : end + 1;
    cursor.offset = base + start;
  }
  return bytes.length === 0 || cursor.offset >= file.size;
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
    return { header: cursor.header && parseFields(file.read(...cursor.header).toString()) };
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

export function jsonLinesReader<State>(format: LineFormat<State>): TranscriptReader {
  return {
    name: format.name,
    read: ({ path }, cursor) => readLines(format, path, cursor),
    find(folders, user, sinceMs = 0) {
      const sessions = [...new Set(format.candidates(folders, user))].flatMap((path) => {
        try {
          // Most are old, and need not be opened.
          if (statSync(path).mtimeMs < sinceMs) return [];
          const session = identify(format, path);
          return session.started < sinceMs ? [] : session;
        } catch (error) {
          // One file that cannot be opened must not hide the others.
          if (systemCode(error)) return [];
          throw error;
        }
      });
      return oldestFirst(
        sessions.filter(({ facts }) => facts && !facts.isSubagent && (!facts.cwd || isWithin(folders, facts.cwd))),
      );
    },
    inFile(path) {
      const { session, facts } = identify(format, path);
      if (!facts) throw holdsNoSession(path, format.name);
      return [{ session, path }];
    },
  };
}
