// Compares prompts and saved rules with the labelled prompts.
import { oneLine } from "./text.js";

/** A quoted sentence may hold a little more or less than the span that was labelled. */
const LEAST_OVERLAP = 0.8;
const FEWEST_WORDS = 3;

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

function overlaps(first, second) {
  const [fewer, more] = [wordsOf(first), wordsOf(second)].sort((a, b) => a.size - b.size);
  const shared = [...fewer].filter((word) => more.has(word)).length;
  return shared >= Math.max(LEAST_OVERLAP * fewer.size, Math.min(FEWEST_WORDS, more.size));
}

export const isBorderline = ({ note }) => note?.startsWith("borderline") === true;

/** In a rule that the user typed, any lines after the first are the agent's wording. */
export const quoteOf = ({ body, extra }) => (extra?.typed ? body.split("\n")[0] : body);

/** `labelled` has the prompts of the session that the rule came from. */
export function verdictOn(text, labelled) {
  if (labelled.some(({ rules }) => rules.some((span) => overlaps(text, span)))) return "right";
  return labelled.some((label) => isBorderline(label) && overlaps(text, label.prompt)) ? "borderline" : "junk";
}

/** The sessions mark where an image was, and the labels do not. */
const plain = (prompt) => oneLine(prompt.replaceAll("[image removed]", ""));

/** Each of a session's prompt events that has a label, with it. A label may start with the editor's context. */
export function withLabels(events, labelled) {
  const left = [...labelled];
  return events.flatMap((event) => {
    if (event.kind !== "prompt") return [];
    const text = plain(event.text);
    const isIt = ({ prompt }) => (prompt.startsWith("<") ? plain(prompt).endsWith(text) : plain(prompt) === text);
    const index = left.findIndex(isIt);
    return index < 0 ? [] : [{ event, label: left.splice(index, 1)[0] }];
  });
}
