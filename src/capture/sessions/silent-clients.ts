import { CLIENT_NAMES } from "../../clients/names.ts";
import { SESSION_LOGS } from "../../clients/session-logs.ts";
import type { UserFolders } from "../../clients/shared/profile.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { readOffMarks } from "../boundaries/off-marks.ts";
import { Sessions } from "./sessions.ts";

export interface Gap {
  kind: "format" | "silence" | "backlog";
  message: string;
  remedy: string;
}

/** Where hooks have worked before, a session or two without them may have been run with hooks off. */
const MISSED_SESSIONS = 3;

/** The clients whose hooks should have run in this work tree, and since when. */
export interface Connection extends UserFolders {
  clients: string[];
  top: string;
  /** Kedge's home. */
  home: string;
  sinceMs: number;
}

/** A client that skips the hooks leaves nothing to count, so its own records are the only sign that it ran. */
export function missedSessions(state: Database, connection: Connection): Gap[] {
  const { clients, top, sinceMs } = connection;
  return CLIENT_NAMES.filter((name) => clients.includes(name)).flatMap((name): Gap[] => {
    const heardMs = new Sessions(state).lastSeenMs(name);
    try {
      const found = SESSION_LOGS[name].find([top], connection, { sinceMs: Math.max(sinceMs, heardMs ?? 0) });
      const missed = found.filter(({ session }) => !readOffMarks(connection.home, { agent: name, session })).length;
      if (missed < (heardMs === undefined ? 1 : MISSED_SESSIONS)) return [];
      const message = `Kedge's hooks did not run in the last ${plural(missed, `${name} session`)} here.`;
      const remedy = `Check that the client trusts this folder and has hooks on. \`kedge import --from ${name}\` captures what was missed.`;
      return [{ kind: "silence", message, remedy }];
    } catch (error) {
      if (!(error instanceof KedgeError)) throw error;
      return [{ kind: "format", message: error.message, remedy: "Update Kedge." }];
    }
  });
}
