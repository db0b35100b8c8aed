// Feeds a JSON Lines session log to a client's translator line by line, and copes with broken or oversized lines.
import type { Fields } from "../../../model/fields.ts";
import { type SessionEvent, type SessionFacts, startsTurn } from "../../../model/session-event.ts";
import type { ClientName } from "../../names.ts";
import type { UserFolders } from "../profile.ts";
import { Collector, MAX_RECORD_BYTES, type Outcome, STRETCH_BYTES } from "./collector.ts";
import { LINE_FEED, MAX_LINE_BYTES, MEDIA, recordsBefore, type Span, withoutMedia } from "./json-lines.ts";
import type { OpenFile } from "./log-files.ts";
import { parseFields, timeOf } from "./record-fields.ts";

const HEAD_CHARS = 2048;
const MAX_SEARCH_BYTES = 64 * 1024 * 1024;

export interface Step<State> {
  path: string;
  out: Collector;
  /** Kept in the cursor, and empty at first. */
  state: Partial<State>;
  span: Span;
  reread(span: Span): Fields;
  /** The earlier records that hold this text, the last first. */
  recordsBefore(text: string, end?: number): Iterable<[Fields, Span]>;
  /** The events from this offset up to the present line. A rewind needs them, and the cursor cannot hold them. */
  replay(offset: number): SessionEvent[];
}

/** What is particular to one client's JSON Lines. */
export interface LineFormat<State> {
  name: ClientName;
  /** The first record to give facts is the session's header. */
  factsIn(record: Fields, path: string): SessionFacts | undefined;
  /** The folder that the session is in from this record on, if the record names it. */
  folderIn?(record: Fields): string | undefined;
  translate(record: Fields, step: Step<State>): Outcome;
  /** Tells of a rewind that this record shows, before it is translated. */
  findRewind?(record: Fields, step: Step<State>): void;
  /** Whether the agent's turn may be over with this record. */
  endsTurn(record: Fields): boolean;
  /** Takes what it can from the ends of a line that cannot be read. False if it is plainly not a prompt. */
  salvage(ends: string, step: Step<State>): boolean;
  /** Files that may hold sessions of these folders. Those whose header names another folder are then left out. */
  candidates(folders: string[], user: UserFolders): string[];
}

export interface Cursor<State> {
  offset: number;
  /** Tells this file from another that has taken its place. */
  fingerprint?: string;
  /** The offset is inside a line that is too large. */
  isSkipping?: boolean;
  header?: Span;
  /** The last record to name the session's folder, while that is not the header's. */
  folder?: Span | undefined;
  /** Between turns: `lost` once a record that may have been the next prompt could not be read. */
  pause?: "clean" | "lost" | undefined;
  state: Partial<State>;
}

export const recordAt = (file: OpenFile, span: Span): Fields => parseFields(withoutMedia(file.read(...span))) ?? {};

interface Reading<State> {
  path: string;
  file: OpenFile;
  cursor: Cursor<State>;
  out: Collector;
  isReplay?: boolean;
}

function stepAt<State>(format: LineFormat<State>, reading: Reading<State>, span: Span): Step<State> {
  const { path, file, cursor, out } = reading;
  return {
    path,
    out,
    state: cursor.state,
    span,
    reread: (other) => recordAt(file, other),
    recordsBefore: (text, end = span[0]) => recordsBefore(file, end, text, Math.max(0, end - MAX_SEARCH_BYTES)),
    replay(offset) {
      const again = { path, file, cursor: { offset, state: {} }, out: new Collector(), isReplay: true };
      for (let isAtEnd = false; !isAtEnd && again.cursor.offset < span[0]; ) {
        isAtEnd = advance(format, again, Math.min(STRETCH_BYTES, span[0] - again.cursor.offset));
      }
      return again.out.events;
    },
  };
}

function translate<State>(
  format: LineFormat<State>,
  reading: Reading<State>,
  record: Fields,
  step: Step<State>,
): Outcome {
  const { path, cursor, out } = reading;
  try {
    const facts = cursor.header ? undefined : format.factsIn(record, path);
    if (facts) [out.facts, cursor.header] = [facts, step.span];
    const cwd = format.folderIn?.(record);
    if (cwd) [out.cwd, cursor.folder] = [cwd, cwd === out.facts.cwd ? undefined : step.span];
    if (!reading.isReplay) format.findRewind?.(record, step);
    return format.translate(record, step);
  } catch (error) {
    // Trouble with the disk may pass. Any other would return at every read, and hold up all that follows.
    if (error instanceof Error && "syscall" in error) throw error;
    return "failed";
  }
}

/** One line. `record` is undefined if it is broken or too large. */
function take<State>(
  format: LineFormat<State>,
  reading: Reading<State>,
  span: Span,
  line: string,
  record?: Fields,
): void {
  const { cursor, out } = reading;
  const step = stepAt(format, reading, span);
  const known = out.events.length;
  out.at = timeOf(record?.timestamp);
  out.position = span[0];
  const outcome = record ? translate(format, reading, record, step) : "failed";
  out.counts[outcome]++;
  const ends = (): string => line.slice(0, HEAD_CHARS) + line.slice(HEAD_CHARS).slice(-HEAD_CHARS);
  const mayBePrompt = outcome === "failed" && out.events.length === known && format.salvage(ends(), step);

  const told = out.events.slice(known).filter(({ type }) => type !== "rewind");
  // The agent is at work again, so what was lost was its prompt.
  if (cursor.pause === "lost" && told.length > 0 && !told.some(startsTurn)) {
    out.events.splice(known, 0, { type: "prompt", text: "", cwd: told[0]?.cwd, position: span[0] });
  }
  if (told.length > 0) cursor.pause = undefined;
  else if (mayBePrompt && cursor.pause) cursor.pause = "lost";
  if (record && format.endsTurn(record)) cursor.pause ??= "clean";
}

/** The line at `offset`, which starts `bytes`. One that holds images is read beyond them. */
function lineAt(file: OpenFile, offset: number, bytes: Buffer): { line: Buffer; isWhole: boolean } {
  const mayGoOn = !bytes.includes(LINE_FEED) && bytes.toString("latin1").search(MEDIA) >= 0;
  const from = mayGoOn ? file.read(offset, MAX_LINE_BYTES) : bytes;
  const feed = from.indexOf(LINE_FEED);
  return { line: feed < 0 ? from : from.subarray(0, feed), isWhole: feed >= 0 };
}

/** Reads the lines that start within `budget` bytes of the cursor, and moves it. Says whether that was all. */
export function advance<State>(format: LineFormat<State>, reading: Reading<State>, budget: number): boolean {
  const { path, file, cursor, out } = reading;
  const base = cursor.offset;
  const bytes = file.read(base, budget + MAX_RECORD_BYTES + 1);
  if (cursor.header) out.facts = { ...out.facts, ...format.factsIn(recordAt(file, cursor.header), path) };
  if (cursor.folder) out.cwd = format.folderIn?.(recordAt(file, cursor.folder));

  while (cursor.offset - base < Math.min(budget, bytes.length)) {
    const { line, isWhole } = lineAt(file, cursor.offset, bytes.subarray(cursor.offset - base));
    if (!cursor.isSkipping) {
      const text = withoutMedia(line);
      const isTooLarge = line.length >= MAX_LINE_BYTES || Buffer.byteLength(text) > MAX_RECORD_BYTES;
      const record = isTooLarge ? undefined : parseFields(text);
      // The client is still writing this line.
      if (!record && !isWhole && !isTooLarge) return true;
      if (text.trim()) take(format, reading, [cursor.offset, line.length], text, record);
      cursor.isSkipping = isTooLarge;
    }
    cursor.isSkipping &&= !isWhole;
    cursor.offset += line.length + Number(isWhole);
  }
  return bytes.length === 0 || cursor.offset >= file.size;
}
