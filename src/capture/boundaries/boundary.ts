// Tells, for one session and one store, which places and times are the store's own.
import { existsSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { isWithin } from "../../clients/shared/session-log/log-files.ts";
import { parseTime } from "../../model/dates.ts";
import type { SessionEvent, SessionFacts } from "../../model/session-event.ts";
import { userHomeOf } from "../../platform/os/home.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import type { Project, StorePaths } from "../../store/home/index.ts";
import type { Session } from "../sessions/sessions.ts";
import { capturePauses } from "./capture-pauses.ts";
import { type CopyCheck, offPromptCheck } from "./forks.ts";
import { isInRanges, readOffMarks } from "./off-marks.ts";
import { Repositories } from "./repositories.ts";

/** In this store's project, or in another repository. A path that is in none has no side. */
export type Side = "own" | "other";

export interface Boundary {
  userHome: string;
  /** The folder that the session began in. */
  start: string;
  startSide: Side | undefined;
  sideOf(path: string): Side | undefined;
  /** In a folder of the user's that is no project, and is not on the way to this one. */
  isInPlainFolder(path: string): boolean;
  wasOff(event: SessionEvent): boolean;
  /** Hooks are following the session, and may have saved part of a turn before it was known whose it is. */
  isLive: boolean;
}

/** What `import --from` knows of a session log. */
interface Imported {
  userHome: string;
  /** The time of events that have none. */
  written: string;
  /** The session began outside the project, and was found by a search. */
  isFound: boolean;
  /** Treat the folder that the session began in as this project. */
  isTakenAsProject: boolean;
  /** Shared by all the session logs of one import, so that each marked session is read once. */
  isCopy: CopyCheck;
}

export function boundaryOf(
  storePaths: StorePaths,
  session: Session,
  facts: SessionFacts,
  imported?: Imported,
): Boundary {
  const userHome = imported?.userHome ?? userHomeOf(process.env);
  const repositories = new Repositories(storePaths.home, userHome);
  const start = resolveLocal(sep, facts.cwd ?? session.top);
  const own = repositories.of(session.top);
  const store = basename(storePaths.root);
  // Hooks use a store that was named directly for whatever the session does.
  const takesAll = !imported && existsSync(session.top) && own?.pointer?.store !== store;
  // The project may have moved since, or the session log come from another machine.
  const isStartOwn = imported?.isTakenAsProject || (!imported?.isFound && !existsSync(start));
  const isOwn = ({ pointer, git }: Project): boolean =>
    pointer
      ? [store, own?.pointer?.store].includes(pointer.store)
      : git !== undefined && git.commonDir === own?.git?.commonDir;
  const sideOf = (path: string): Side | undefined => {
    if (takesAll) return "own";
    const project = repositories.of(path);
    if (isStartOwn && isWithin([start], path) && project?.top === repositories.of(start)?.top) return "own";
    return project && isOwn(project) ? "own" : repositories.workedIn(path) && "other";
  };
  const isInPlainFolder = (path: string): boolean =>
    !sideOf(path) && !isWithin([path], session.top) && repositories.isInPlainFolder(path);
  const marked = [storePaths.home, storePaths.state].flatMap((folder) => readOffMarks(folder, session)?.ranges ?? []);
  const times = [...((!takesAll && own?.pointer?.off) || []), ...capturePauses(storePaths)];
  const isCopy = imported?.isCopy ?? offPromptCheck(storePaths, session.agent);
  // A prompt that a fork copied is older than its file, so newer prompts need no look at other sessions' marks.
  const madeMs = () => statSync(session.transcript, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  const mayBeCopy = ({ type, at = "" }: SessionEvent): boolean =>
    type === "prompt" && (!session.progress || (parseTime(at) ?? Infinity) < madeMs());
  const wasOff = (event: SessionEvent): boolean =>
    isInRanges(marked, event.position) ||
    (times.length > 0 && isInRanges(times, parseTime(event.at ?? imported?.written ?? ""))) ||
    (mayBeCopy(event) && isCopy(event));
  return { userHome, start, startSide: sideOf(start), sideOf, isInPlainFolder, wasOff, isLive: !imported };
}
