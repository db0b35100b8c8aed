import { statSync } from "node:fs";
import { gitList } from "../code/git.ts";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { OnProgress } from "../model/progress.ts";
import { isDeclaredAttended } from "../model/switch.ts";
import type { UserFolders } from "./client-homes.ts";
import { countCommands } from "./commands/count.ts";
import { digest } from "./digest.ts";
import type { SessionFacts } from "./events.ts";
import type { Finding } from "./finding.ts";
import { flush, rehearseFlush } from "./flush.ts";
import { enqueue } from "./pending.ts";
import { type Capture, readStretch } from "./read-session.ts";
import { completeRewind, withoutUndone } from "./rewind.ts";
import { BLANK_SESSION, type Session, Sessions } from "./sessions.ts";
import { count } from "./tally.ts";
import { isWithin } from "./transcripts/disk.ts";
import type { Transcript } from "./transcripts/reader.ts";
import { READERS } from "./transcripts/readers.ts";

export interface Backfilled {
  sessions: number;
  imported: number;
  /** What the store already held, or had retired. */
  skipped: number;
  /** Records that were broken, too large, or of a form that Kedge does not know. */
  unreadable: number;
}

interface BackfillRequest extends UserFolders {
  client: string;
  top: string;
  /** One transcript, instead of all that the client has for the project. */
  path: string | undefined;
  dryRun: boolean;
  onProgress?: OnProgress;
}

function workTrees(top: string): string[] {
  const listed = gitList(top, ["worktree", "list", "--porcelain", "-z"]) ?? [];
  return [...new Set([top, ...listed.filter((line) => line.startsWith("worktree ")).map((line) => line.slice(9))])];
}

/** The innermost work tree that holds the folder, or the first if none does. */
function workTreeOf(cwd: string | undefined, tops: string[]): string {
  const holders = tops.filter((top) => isWithin([top], cwd));
  return holders.sort((a, b) => b.length - a.length)[0] ?? tops[0] ?? "";
}

/** Reads a whole transcript, apart from any live reading of it. What both find has the same keys. */
function readWhole(capture: Capture, request: BackfillRequest, transcript: Transcript, tops: string[]) {
  const id = { agent: request.client, session: transcript.session };
  const attendance = isDeclaredAttended(request.env) ? "attended" : new Sessions(capture.state).get(id)?.attendance;
  const session: Session = { ...BLANK_SESSION, ...id, transcript: transcript.path, attendance: attendance ?? "" };
  const result = { findings: new Map<string, Finding>(), seen: 0, excluded: 0, unreadable: 0 };
  let facts: SessionFacts = {};
  // Without a time, an old session's rule would pass for the latest word, and bring back one that was replaced.
  const written = isoTime(Math.floor(statSync(transcript.path).mtimeMs));
  for (let stretch = readStretch(session); stretch; stretch = stretch.isAtEnd ? undefined : readStretch(session)) {
    facts = { ...facts, ...stretch.facts };
    session.top = workTreeOf(facts.cwd, tops);
    session.cwd = session.top;
    const { findings, runs, progress, excluded, failed } = digest(capture.storage, session, stretch.events, facts);
    if (!request.dryRun) capture.state.transaction(() => countCommands(capture.storage, capture.state, runs, findings));
    Object.assign(session, { cursor: stretch.cursor, progress: JSON.stringify(progress) });
    for (const finding of findings) result.findings.set(finding.key, { ...finding, at: finding.at ?? written });
    result.seen += stretch.events.length;
    result.excluded += excluded;
    result.unreadable += failed + stretch.counts.failed + stretch.counts.unknown;
  }
  return { ...result, findings: withoutUndone([...result.findings.values()]) };
}

function transcriptsFor(request: BackfillRequest, tops: string[]): Transcript[] {
  const { client, path } = request;
  const reader = READERS.find(({ name }) => name === client);
  if (!reader) {
    const remedy = `Choose from: ${READERS.map(({ name }) => name).join(", ")}.`;
    throw new KedgeError("INVALID_INPUT", `Kedge cannot import from ${JSON.stringify(client)}.`, remedy);
  }
  if (path === undefined) return reader.find(tops, request);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return reader.inFile(path, tops);
  const remedy = "Name one transcript, or none to read all of this project's.";
  throw new KedgeError("INVALID_INPUT", `${path} is not a file.`, remedy);
}

/** Captures a client's past sessions in this project, as its hooks would have. */
export async function backfill(capture: Capture, request: BackfillRequest): Promise<Backfilled> {
  const { storage, state } = capture;
  const { client, path, dryRun } = request;
  const tops = workTrees(request.top);
  const transcripts = transcriptsFor(request, tops);
  const total: Backfilled = { sessions: transcripts.length, imported: 0, skipped: 0, unreadable: 0 };
  const rehearsed: Finding[] = [];
  let seenInAll = 0;
  for (const [index, transcript] of transcripts.entries()) {
    const { findings, seen, excluded, unreadable } = readWhole(capture, request, transcript, tops);
    total.unreadable += unreadable;
    seenInAll += seen;
    if (dryRun) rehearsed.push(...findings);
    else {
      state.transaction(() => {
        enqueue(
          state,
          findings.map((finding) => completeRewind(state, finding)),
        );
        count(state, client, { seen, excluded });
      });
      const { kept, skipped } = await flush(capture, Infinity);
      total.imported += kept;
      total.skipped += skipped;
    }
    request.onProgress?.({ step: "Reading sessions", done: index + 1, total: transcripts.length });
  }
  if (path !== undefined && seenInAll === 0) {
    throw new KedgeError(
      "INVALID_INPUT",
      `${path} holds no ${client} session that Kedge can read.`,
      "Check the client's name after --from.",
    );
  }
  if (!dryRun) return total;
  const imported = await rehearseFlush(storage, rehearsed);
  return { ...total, imported, skipped: rehearsed.length - imported };
}
