// Spots a sentence that mentions code as removed or to be avoided. Such a sentence stays true when the code is missing.
const REMOVE = "(?:remov|delet|dropp?|renam|replac|retir|mov|deprecat|migrat)";
/** A word that does not end its clause. A list of code spans counts as one clause. */
const WORD = "(?:[^\\s,;]*[^\\s,;:.!?]|`[^`\\s]+`,)";
const OPENING = " +(?:[`'\"(*]*[`'\"])?[^\\s`'\"]*$";

const DENIAL =
  "not|never|no|nor|avoid|without|instead of|rather than|\\w+n['’]t|stop using|prefer (?:\\S+ to|(?:\\S+ ){1,4}over)|nunca|não|nicht|nie|kein\\w*|jamais|не|никогда";
const DENIED_AFTER = new RegExp(
  `(?:^|[\\s(*])(?:${DENIAL})\\**(?: +(?!(?:but|so|because|is|are|[-–—]) )${WORD}){0,5}${OPENING}|(?:不要|不再|禁止|别)[^，。；]{0,20}$`,
  "i",
);
const BANNED_BEFORE = /^\S* (?:is|are) (?:banned|forbidden|not (?:allowed|used))\b/i;
/** What follows "to", "with" or "by" is the successor, which is there. */
const REMOVED_AFTER = new RegExp(
  `(?:^|[\\s(*])(?:${REMOVE}(?:e|ed|ing)?|replaces|formerly|previously|originally|used to|no longer)(?: +(?!(?:to|into|with|by|now|but|so|because|use|run|call|see|[-–—]) )${WORD}){0,6}${OPENING}`,
  "i",
);
const REMOVED_BEFORE = new RegExp(
  `^\\S*(?: +(?:in +\\S+|\`[^\`\\s]+\`,?|and|is|are|was|were|has|have|been|got|now|will|be))* +\\(?(?:${REMOVE}ed|gone|goes away|can go|used to|no longer exists?|(?:does|do)(?: not|n't) exist)\\b`,
  "i",
);
/** "Don't forget X" and "never commit without X" ask for X. */
const DENIED_TWICE =
  /(?:\bnever|\bnot?|n['’]t)\b[^,;.:]{0,160}\b(?:forget|skip|omit|without|unless|until|before)\b[^,;.]{0,160}$|\bto avoid\b.{0,160}\b(?:run|use)\b[^,;.]{0,160}$/i;
const CONTEXT_CHARS = 160;

/** A line that goes on in lower case was only wrapped. */
const leadUpTo = (text: string, index: number): string =>
  text.slice(Math.max(0, index - CONTEXT_CHARS), index).replace(/(?<=\w)\n(?=[a-z`])/g, " ");

/** Whether a text speaks of what starts at `index` as something to avoid, or as not being there. */
export function isDenied(text: string, index: number): boolean {
  const lead = leadUpTo(text, index);
  const isBanned = BANNED_BEFORE.test(text.slice(index, index + CONTEXT_CHARS));
  return isBanned || (DENIED_AFTER.test(lead) && !DENIED_TWICE.test(lead));
}

/** Whether a text speaks of what starts at `index` as gone, or as going. */
export const isRemoved = (text: string, index: number): boolean =>
  REMOVED_AFTER.test(leadUpTo(text, index)) || REMOVED_BEFORE.test(text.slice(index, index + CONTEXT_CHARS));

export const speaksOfAbsence = (text: string, index: number): boolean =>
  isDenied(text, index) || isRemoved(text, index);
