// Which failures repeat an earlier session's. This owes nothing to Kedge's own idea of an error, which is under test.

const ERROR_WORD = /\b(error|fail(ed|ure)?|fatal|panic|cannot|denied|not found|no such|unknown|undefined|invalid)\b/i;
/**
 * A pipe into `tail` hides a command's exit status, and Codex often records none. Tests that pass log errors too, so
 * an error counts only if the output starts with it, or if a runner gives its verdict.
 */
const SHOWS_FAILURE = /^\s*(error|fatal): |(^|\n)(--- FAIL|FAIL\b|error\[)|ERROR task failed|exited with code [1-9]/;
/** A runner's echo of its command, or a numbered line of source. */
const QUOTED_LINE = /^\s*([$>] |\d+ [|│])/;
/** A bare "FAIL" or "Error:" is the same for every cause. */
const SHORTEST_CHARS = 20;

export const isFailure = ({ kind, failed, output }) => kind === "command" && (failed || SHOWS_FAILURE.test(output));

export const errorLineOf = (output) =>
  output
    .split("\n")
    .find((line) => line.trim().length >= SHORTEST_CHARS && ERROR_WORD.test(line) && !QUOTED_LINE.test(line));

/** The failures whose first error line, numbers and paths aside, an earlier session had too. */
export function repeatedErrors(sessions) {
  const firstSeenIn = new Map();
  return sessions.flatMap((session) =>
    session.events.filter(isFailure).filter(({ output }) => {
      const words = errorLineOf(output)?.trim().split(/\s+/);
      const error = words?.map((word) => (word.includes("/") ? "PATH" : word.replace(/\d+/g, "0"))).join(" ");
      if (error && !firstSeenIn.has(error)) firstSeenIn.set(error, session);
      return error && firstSeenIn.get(error) !== session;
    }),
  );
}
