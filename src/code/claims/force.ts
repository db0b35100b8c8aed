// Tells whether words that could make a claim do make one, by the sentence that they stand in.
import { isDenied } from "../../model/absence.ts";
import type { Claim } from "../../model/schemas/memory.ts";
import { isExample, isInPastTense, wasRun } from "./tense.ts";
import type { Range, Text } from "./text.ts";

/** "Never log in a.ts" and "never edit a.ts" take the file for granted, where "never create a.ts" does not. */
const TAKES_FOR_GRANTED = /\b(?:in|edit|modify|change|touch)\b[^,;.]{0,30}$/i;
/** A pattern that says where new files belong is right while there are none. */
const FOR_NEW_FILES = /\b(?:go(?:es)?|put|add|create|place|write|save)\b[^;.]{0,60}$/i;

/** A `mention` ties the text to a file, but does not say that it is there. `isGone`: the text calls it removed. */
export function forceOf(
  kind: Claim["kind"] | undefined,
  words: Range,
  { content, prose }: Text,
  isGone: boolean,
): "claim" | "mention" | undefined {
  const { start, end } = words;
  const lead = prose.slice(Math.max(0, start - 80), start);
  const isPast = isGone || isInPastTense(prose, start);
  const isAvoided = isDenied(content, start);
  if (kind !== "path") {
    const isReport = (kind === "script" || kind === "manager" || kind === "version") && wasRun(prose, words);
    const isPlan = kind === "glob" && FOR_NEW_FILES.test(lead);
    return isPast || isAvoided || isReport || isPlan || isExample(prose, start) ? undefined : "claim";
  }
  const path = content.slice(start, end);
  if (isAvoided && path.endsWith("/")) return undefined;
  // A file's name alone may show how files are named, or be the label of a link that says where it is.
  const isLabel = /^`?\]\((?!\s)/.test(content.slice(end, end + 4));
  if (!path.includes("/") && (isLabel || isExample(prose, start))) return undefined;
  return isPast || (isAvoided && !TAKES_FOR_GRANTED.test(lead)) ? "mention" : "claim";
}
