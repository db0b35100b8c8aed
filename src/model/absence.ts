// Spots a sentence that mentions code as removed or to be avoided. Such a sentence stays true when the code is missing.
const REMOVED = "(?:remov|delet|dropp|renam|replac|retir|mov)ed";
const ABSENT_AFTER = new RegExp(
  `\\b(?:${REMOVED}|formerly|previously|used to|instead of|not|never|no|avoid|\\w+n't)(?: +[^\\s,;]+){0,5} +[\`'"]?$`,
  "i",
);
const ABSENT_BEFORE = new RegExp(
  `^\\S*(?: +(?:in +\\S+|is|are|was|were|has|have|been|got|now))* +(?:${REMOVED}|gone|no longer exists?|(?:does|do)(?: not|n't) exist)\\b`,
  "i",
);
const CONTEXT_CHARS = 160;

/** Whether a sentence speaks of what starts at `index` as gone, or as something to avoid. */
export const speaksOfAbsence = (sentence: string, index: number): boolean =>
  ABSENT_AFTER.test(sentence.slice(Math.max(0, index - CONTEXT_CHARS), index)) ||
  ABSENT_BEFORE.test(sentence.slice(index, index + CONTEXT_CHARS));
