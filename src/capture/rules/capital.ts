import { isOrder } from "./english.ts";
import { asTyped } from "./typed.ts";

/** Any other first word may be a name, such as "pnpm", whose case matters. */
const PLAIN_START = /^(?:we|our|the|all|every|any|you|please|from|going|in|for|when|whenever|if|let's)[ ,]/;

/** Gives a rule that was cut from the middle of a sentence the capital with which the user began that sentence. */
export function withCapital(rule: string, prompt: string): string {
  const [before = ""] = asTyped(prompt).split(rule, 1);
  const cutOff = before.split(/[.!?]\s|\n/).at(-1) ?? "";
  const isWord = PLAIN_START.test(rule) || (/^[a-z']+[ ,]/.test(rule) && isOrder(rule));
  return isWord && /^\P{L}*\p{Lu}/u.test(cutOff) ? rule.charAt(0).toUpperCase() + rule.slice(1) : rule;
}
