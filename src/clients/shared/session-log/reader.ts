import type { SessionEvent, SessionFacts } from "../../../model/session-event.ts";
import type { UserFolders } from "../profile.ts";

/** Where one session's record is. */
export interface SessionLogFile {
  session: string;
  path: string;
}

/** The result of one read: the events in a part of a session log, a few megabytes at most. */
export interface Stretch {
  events: SessionEvent[];
  /** The facts about the session that this stretch gave. */
  facts: SessionFacts;
  /** Where to go on, and what must be remembered to go on. It is stored, so it is small and holds no user text. */
  cursor: string;
  /** False if there is more to read now. */
  isAtEnd: boolean;
  /** Records of a known kind, used or not; records of no known kind; and those that are broken or too large. */
  counts: { understood: number; unknown: number; failed: number };
}

export interface FindOptions {
  /** Only the sessions begun after this. */
  sinceMs?: number;
  /** Also the sessions begun elsewhere that hold one of the folders' names, and so may have worked there. */
  withVisitors?: boolean;
  /** Is told of each file that cannot be read, which may be any project's. */
  onUnreadable?: (path: string) => void;
}

/** Translates one client's session logs. It holds no rules about what is worth keeping. */
export interface SessionLogReader {
  /** Reads on from `cursor`, a few megabytes at most. A file that is absent gives an empty stretch. */
  read(sessionLog: SessionLogFile, cursor: string | undefined): Stretch;
  /** The past sessions that were begun in or below one of these folders, oldest first. */
  find(folders: string[], user: UserFolders, options?: FindOptions): SessionLogFile[];
  /** The sessions in a file that the user has named. Of a file that holds many projects, those of `folders`. */
  inFile(path: string, folders?: string[]): SessionLogFile[];
}
