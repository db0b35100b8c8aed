import { open } from "node:fs/promises";
import { KedgeError } from "../model/errors.ts";
import { unreadable } from "./input-file.ts";

const LINE_FEED = 0x0a;

/** A file's path, or a stream of bytes or text. */
export type ImportSource = string | AsyncIterable<Uint8Array | string>;

interface Line {
  number: number;
  /** Undefined for a line past the limit, which is never held in memory. */
  bytes: Buffer | undefined;
  /** How far into the input it ends. */
  end: number;
}

async function openFile(path: string): Promise<AsyncIterable<Buffer>> {
  const file = await open(path).catch((error) => Promise.reject(unreadable(path, error)));
  if (!(await file.stat()).isDirectory()) return file.createReadStream();
  await file.close();
  throw new KedgeError("INVALID_INPUT", `${path} is a folder.`, "Name a file.");
}

/** Splits a stream into lines of at most `maxBytes`, a chunk's worth at a time. */
export async function* readLines(source: ImportSource, maxBytes: number): AsyncGenerator<Line[]> {
  const chunks = typeof source === "string" ? await openFile(source) : source;
  let pieces: Buffer[] = [];
  let size = 0;
  let number = 0;
  let end = 0;
  const add = (piece: Buffer): void => {
    size += piece.length;
    if (size <= maxBytes) pieces.push(piece);
  };
  const finish = (): Line => {
    end += size + 1;
    const line = { number: ++number, bytes: size <= maxBytes ? Buffer.concat(pieces) : undefined, end };
    pieces = [];
    size = 0;
    return line;
  };
  for await (const data of chunks) {
    const chunk = Buffer.from(data);
    const lines: Line[] = [];
    let start = 0;
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, at));
      lines.push(finish());
      start = at + 1;
    }
    add(chunk.subarray(start));
    yield lines;
  }
  if (size > 0) yield [finish()];
}
