// Which parts of a session's log were written while Kedge was off. They are positions, and hold no text.
// The marks for `KEDGE=off` are kept in Kedge's home, and one project's in its store's state folder.

import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../../clients/shared/session-log/log-files.ts";
import type { SessionLogFile } from "../../clients/shared/session-log/reader.ts";
import { parseFields } from "../../clients/shared/session-log/record-fields.ts";
import type { HookEvent } from "../../model/hook-event.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from "../../platform/durable.ts";
import { rename } from "../../platform/os/held-files.ts";
import { type Range, statePath } from "../../store/home/index.ts";
import type { SessionId } from "../sessions/sessions.ts";

const NAME_CHARS = 200;

export interface OffMarks {
  ranges: Range[];
  /** Up to this position, it is known what was off. */
  settled: number;
  source?: SessionLogFile | undefined;
}

/** A file of one session's own, which hooks can find without a database. */
export const sessionFile = (folder: string, { agent, session }: SessionId): string =>
  join(folder, `${`${agent}-${session}`.replace(/[^\w-]/g, "_").slice(0, NAME_CHARS)}.json`);

export const isInRanges = (ranges: Range[], position: number | undefined): boolean =>
  position !== undefined && ranges.some(([from, to]) => position >= from && (to === null || position < to));

/** A file that is damaged still says that the session was off, so all of it counts. */
function marksIn(file: string): OffMarks | undefined {
  const text = readIfPresent(file)?.toString();
  if (text === undefined) return undefined;
  const { ranges, settled, source } = parseFields(text) ?? {};
  const isSound = Array.isArray(ranges) && ranges.every(Array.isArray) && typeof settled === "number";
  return isSound ? ({ ranges, settled, source } as OffMarks) : { ranges: [[0, null]], settled: 0 };
}

export const readOffMarks = (folder: string, id: SessionId): OffMarks | undefined =>
  marksIn(sessionFile(statePath({ state: folder }, "off"), id));

/** The client's sessions that have marks, each with the time of its last. */
export function markedSessions(folder: string, agent: string): { ms: number; read(): OffMarks | undefined }[] {
  const names = namesIn(statePath({ state: folder }, "off")).filter(
    (name) => name.startsWith(`${agent}-`) && name.endsWith(".json"),
  );
  return names
    .map((name) => join(folder, "off", name))
    .map((file) => ({ ms: statSync(file).mtimeMs, read: () => marksIn(file) }));
}

/** The file is not synced to disk, and nor is the session log: a hook with Kedge off must cost next to nothing. */
export function writeOffMarks(folder: string, id: SessionId, marks: OffMarks): void {
  const file = sessionFile(statePath({ state: folder }, "off"), id);
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  const temp = `${file}.${process.pid}.tmp`;
  writeFileSync(temp, JSON.stringify(marks), PRIVATE_FILE);
  rename(temp, file);
}

function withRange(ranges: Range[], from: number, to: number | null): Range[] {
  const joined = ranges.filter(([, end]) => end === null || end >= from);
  return [
    ...ranges.filter((range) => !joined.includes(range)),
    [Math.min(from, ...joined.map(([start]) => start)), to],
  ];
}

/** After a hook that ran with Kedge on. `position` is undefined where the client has not named its session log. */
export function markOn(marks: OffMarks, position: number | undefined): OffMarks {
  if (position === undefined || position < marks.settled) return marks;
  return { ranges: marks.ranges.map(([from, to]) => [from, to ?? position]), settled: position };
}

/** After a hook that ran with Kedge off. A start leaves its range open, in case the client is killed. */
export function markOff(marks: OffMarks, position: number | undefined, event: HookEvent): OffMarks {
  const { ranges, settled } = marks;
  const [from = settled, to] = ranges.at(-1) ?? [];
  if (event.kind === "session-start" || event.kind === "prompt") {
    if (event.kind === "session-start" && event.source !== "startup" && position === undefined) return marks;
    const isNew = event.kind === "session-start" && event.source === "startup";
    return { settled, ranges: withRange(ranges, isNew ? settled : (position ?? settled), null) };
  }
  if (event.kind === "session-end" && to !== null && to !== settled) return marks;
  if (position === undefined || position < settled) return { settled, ranges: withRange(ranges, settled, null) };
  // A turn whose start was not seen may have begun anywhere since the last hook.
  const isStartSeen = to === null && (from < position || event.kind === "session-end");
  return { settled: position, ranges: withRange(ranges, isStartSeen ? from : settled, position) };
}
