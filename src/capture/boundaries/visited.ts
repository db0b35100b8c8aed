// Finds the other projects that a session has worked in. A hook is told only where it is now, so this reads its log.

import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { partFor } from "../../clients/names.ts";
import { SESSION_LOGS } from "../../clients/session-logs.ts";
import { namesIn } from "../../clients/shared/session-log/log-files.ts";
import { DAY_MS } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, readIfPresent } from "../../platform/durable.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import type { Project } from "../../store/home/index.ts";
import type { SessionId } from "../sessions/sessions.ts";
import { foundAt, placesOf } from "./event-places.ts";
import { sessionFile } from "./off-marks.ts";
import { Repositories } from "./repositories.ts";

const MOST_STRETCHES = 4;
/** How long a cursor is kept. Losing one only means that its session log is read again. */
const KEPT_MS = 30 * DAY_MS;

const cursorsFolder = (home: string): string => join(home, "cache", "sessions");

function readOn(home: string, userHome: string, id: SessionId, path: string): Project[] {
  const reader = partFor(SESSION_LOGS, id.agent);
  const repositories = new Repositories(home, userHome);
  const file = sessionFile(cursorsFolder(home), id);
  const before = readIfPresent(file)?.toString();
  const visited = new Map<string, Project>();
  let cursor = before;
  for (let steps = 0; reader && steps < MOST_STRETCHES; steps++) {
    const stretch = reader.read({ session: id.session, path }, cursor);
    const { cwd: start, isSubagent } = stretch.facts;
    if (!start || isSubagent) break;
    for (const event of stretch.events) {
      const places = [{ act: "looked" as const, paths: [event.cwd ?? start] }, ...placesOf(event, start, userHome)];
      for (const project of places.flatMap((place) => foundAt(place, (one) => repositories.workedIn(one)))) {
        if (project.pointer) visited.set(project.pointer.store, project);
      }
    }
    cursor = stretch.cursor;
    if (stretch.isAtEnd) break;
  }
  if (cursor && cursor !== before) {
    mkdirSync(cursorsFolder(home), PRIVATE_FOLDER);
    writeFileSync(file, cursor, PRIVATE_FILE);
  }
  return [...visited.values()];
}

/** The projects with a store that the session has been in since this was last asked. */
export function projectsVisited(
  { home, userHome }: { home: string; userHome: string },
  { transcript, ...id }: SessionId & { transcript?: string | undefined },
): Project[] {
  // The store of the project that the session is in reports a session log that cannot be read.
  return (transcript && unlessSystemError(() => readOn(home, userHome, id, transcript))) || [];
}

export function dropOldCursors(home: string): void {
  for (const name of namesIn(cursorsFolder(home))) {
    const file = join(cursorsFolder(home), name);
    const writtenMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenMs > KEPT_MS) removeFile(file);
  }
}
