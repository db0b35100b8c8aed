import type { Readable } from "node:stream";

/** Calls back with each line and its ending. `node:readline` would also split at a U+2028 inside a JSON string. */
export function eachLine(input: Readable, onLine: (line: string) => void): Promise<void> {
  let line = "";
  input.setEncoding("utf8").on("data", (chunk: string) => {
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf("\n", start) + 1 || chunk.length;
      line += chunk.slice(start, end);
      if (chunk[end - 1] !== "\n") break;
      onLine(line);
      line = "";
    }
  });
  return new Promise((done) => input.on("end", done).on("error", () => done()));
}
