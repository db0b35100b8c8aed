import type { CodeMap } from "../api/code-map.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { oneLine, shorten } from "../model/text.ts";
import { defuse, fence } from "../recall/inject/fence.ts";

/** Room for the fence, the notes and the way on. */
const FRAME_CHARS = 1200;
const NOTES_CHARS = 600;

const fits = (lines: string[]): boolean => lines.join("\n").length <= LIMITS.mcpReplyChars - FRAME_CHARS;

/** Everything if it fits. Otherwise the top directory in full, and of each one under it only the files' names. */
function linesOf({ units }: CodeMap): { lines: string[]; isWhole: boolean } {
  const heading = (dir: string): string => `- [map ${oneLine(dir)}/]`;
  const inFull = ({ dir, body }: CodeMap["units"][number]): string[] =>
    [heading(dir), ...body.split("\n").map((line) => `  ${line}`)].map(defuse);
  const whole = units.flatMap(inFull);
  const top = units[0]?.dir;
  if (fits(whole) || units.every(({ dir }) => dir === top)) return { lines: whole, isWhole: true };
  const lines = units.flatMap((unit) => {
    if (unit.dir === top) return inFull(unit);
    const names = [...unit.body.matchAll(/^- (.+?): /gm)].map(([, name]) => name);
    return unit.part === 1 ? [defuse(`${heading(unit.dir)} ${shorten(names.join(", "), 100)}`)] : [];
  });
  return { lines, isWhole: false };
}

export function describeMap(map: CodeMap, offset: number): string {
  const notes = map.notes.length > 0 ? [shorten(defuse(oneLine(map.notes.join(" "))), NOTES_CHARS)] : [];
  const { lines, isWhole } = linesOf(map);
  if (lines.length === 0) return notes.join("");
  if (offset >= lines.length) {
    throw new KedgeError(
      "INVALID_INPUT",
      '"offset" is past the end of the map.',
      "Leave it out to read from the start.",
    );
  }
  let end = offset + 1;
  while (end < lines.length && fits(lines.slice(offset, end + 1))) end++;
  const source = `Code map of ${shorten(defuse(map.branch ?? ""), 100)} at ${map.commit?.slice(0, 10)}:`;
  return [
    fence([source, ...lines.slice(offset, end)]),
    ...notes,
    ...(isWhole ? [] : ["Call map with a dir for its full entry."]),
    ...(end < lines.length ? [`There is more: call map again with offset ${end}.`] : []),
  ].join("\n");
}
