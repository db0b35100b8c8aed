import { systemCode } from "../model/errors.ts";
import type { Site } from "../store/site.ts";
import { boundaryOf } from "./boundaries/boundary.ts";
import { ownTurns, verdictOn } from "./boundaries/own-turns.ts";
import { readStretch } from "./read-session.ts";
import { factsOf, type Session } from "./sessions.ts";

/** Whether the session's turn in hand is another repository's so far. Its MCP server stays with the store that it began with. */
export function worksElsewhere(site: Site, session: Session): boolean {
  if (!session.in_turn) return false;
  try {
    const stretch = readStretch(session);
    const boundary = { ...boundaryOf(site, session, { ...factsOf(session), ...stretch?.facts }), wasOff: () => false };
    const { places } = ownTurns(stretch?.events ?? [], undefined, boundary);
    return places ? verdictOn(places, boundary) === "elsewhere" : boundary.sideOf(session.cwd) === "other";
  } catch (error) {
    // A transcript that cannot be opened is the stop hook's to report.
    if (!systemCode(error)) throw error;
    return false;
  }
}
