// Single lines of a JSON Lines file.
import type { Fields } from "../../../model/fields.ts";
import type { OpenFile } from "./log-files.ts";
import { parseFields } from "./record-fields.ts";

export const LINE_FEED = 0x0a;
/** The longest line, images included. No model takes a larger request. */
export const MAX_LINE_BYTES = 48 * 1024 * 1024;
const SEARCH_STEP_BYTES = 32 * 1024;
/** An image or a document, in a field of its own or as a data URL. */
export const MEDIA = /("(?:data|base64)": ?"|;base64,)[A-Za-z0-9+/=]{256}[A-Za-z0-9+/=]*/g;

/** Where a line is, so that the cursor need not hold what it says. */
export type Span = [offset: number, length: number];

export const withoutMedia = (line: Buffer): string => line.toString().replace(MEDIA, "$1");

/** The records that hold `text` and start between `floor` and `end`, the last first. No other line is parsed. */
export function* recordsBefore(file: OpenFile, end: number, text: string, floor = 0): Generator<[Fields, Span]> {
  // The text may be an id from a damaged record. These would match between lines, at the same place for ever.
  if (text === "" || text.includes("\n")) return;
  for (let size = SEARCH_STEP_BYTES; end > floor && size <= 2 * MAX_LINE_BYTES; ) {
    const base = Math.max(floor, end - size);
    const bytes = file.read(base, end - base);
    const first = base === 0 ? 0 : bytes.indexOf(LINE_FEED) + 1 || bytes.length;
    for (let at = bytes.lastIndexOf(text); at >= first; ) {
      const start = bytes.lastIndexOf(LINE_FEED, at) + 1;
      const feed = bytes.indexOf(LINE_FEED, at);
      const line = bytes.subarray(start, feed < 0 ? undefined : feed);
      const record = parseFields(withoutMedia(line));
      if (record) yield [record, [base + start, line.length]];
      at = start > 0 ? bytes.lastIndexOf(text, start - 1) : -1;
    }
    if (base === floor) return;
    // Without a whole line in it, the step was too short.
    if (first === bytes.length) size *= 4;
    else end = base + first;
  }
}
