import { readSync } from "node:fs";

const chunk = Buffer.alloc(65_536);

/** Blocks until a whole line has come down a pipe that carries one at a time. Undefined once the other end has closed. */
export function readLine(fd) {
  let line = Buffer.alloc(0);
  while (line.at(-1) !== 0x0a) {
    const size = readSync(fd, chunk);
    if (size === 0) return undefined;
    line = Buffer.concat([line, chunk.subarray(0, size)]);
  }
  return line.toString();
}
