import { systemCode } from "../../model/errors.ts";
import type { StorePaths } from "../../store/home/index.ts";
import { readStretch } from "../sessions/read-session.ts";
import { factsOf, type Session } from "../sessions/sessions.ts";
import { boundaryOf } from "./boundary.ts";
import { ownTurns, verdictOn } from "./own-turns.ts";

/**
 * Whether the current turn has so far worked in another repository. An MCP server stays with the store that it began
 * with.
 */
export function worksElsewhere(storePaths: StorePaths, session: Session): boolean {
  if (!session.in_turn) return false;
  try {
    const stretch = readStretch(session);
    const boundary = {
      ...boundaryOf(storePaths, session, { ...factsOf(session), ...stretch?.facts }),
      wasOff: () => false,
    };
    const { places } = ownTurns(stretch?.events ?? [], undefined, boundary);
    return places ? verdictOn(places, boundary) === "elsewhere" : boundary.sideOf(session.cwd) === "other";
  } catch (error) {
    // A session log that cannot be opened is the stop hook's to report.
    if (!systemCode(error)) throw error;
    return false;
  }
}
