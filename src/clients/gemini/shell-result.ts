const OPENING = /^(?:<untrusted_context>\n)?(?:Output: (?:\(empty\))?)?/;
/** The lines that follow a command's own output. */
const TRAILER = /^(?:(?:Exit Code|Signal|Background PIDs|Process Group PGID): |<\/untrusted_context>$)/;

/** A command that fails still has the status `success`. Only the lines after its output say how it ended. */
export function shellResult(result: string, isCutShort: unknown): { output: string; failed: boolean | undefined } {
  const lines = result.replace(OPENING, "").split("\n");
  const trailer = lines.splice(lines.findLastIndex((line) => !TRAILER.test(line)) + 1).join("\n");
  const isUnfinished = isCutShort || /^Signal: /m.test(trailer) || /^Command was .*cancelled/.test(lines[0] ?? "");
  return {
    output: lines.join("\n"),
    failed: /^Exit Code: (?!0$)/m.test(trailer) || (isUnfinished ? undefined : false),
  };
}
