import { createReadStream } from "node:fs";

const LINE_FEED = 0x0a;

export interface Line {
  number: number;
  /** Undefined for a line past the limit, which is never held in memory. */
  bytes: Buffer | undefined;
  /** How far into the input it ends. */
  end: number;
}

/** Splits a stream into lines of at most `maxBytes`, a chunk's worth at a time. */
export async function* readLines(source: string | AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Line[]> {
  const chunks: AsyncIterable<Buffer> = typeof source === "string" ? createReadStream(source) : source;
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
  for await (const chunk of chunks) {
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
