// Which failures repeat an earlier session's. This owes nothing to Kedge's own idea of an error, which is under test.

const ERROR_WORD = /\b(error|fail(ed|ure)?|fatal|panic|cannot|denied|not found|no such|unknown|undefined|invalid)\b/i;
/** A bare "FAIL" or "Error:" is the same for every cause. */
const SHORTEST_CHARS = 20;

export const errorLineOf = (output) =>
  output.split("\n").find((line) => line.trim().length >= SHORTEST_CHARS && ERROR_WORD.test(line));

/** The commands that exited with a failure whose first error line, numbers aside, an earlier session had too. */
export function repeatedErrors(sessions) {
  const firstSeenIn = new Map();
  return sessions.flatMap((session) =>
    session.events.filter(({ failed, output }) => {
      const error = failed && errorLineOf(output)?.replaceAll(session.root, "").replace(/\d+/g, "0").trim();
      if (error && !firstSeenIn.has(error)) firstSeenIn.set(error, session);
      return error && firstSeenIn.get(error) !== session;
    }),
  );
}
