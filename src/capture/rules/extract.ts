const STANDING = /\b(?:(?:we|i) (?:always|never|prefer)|from now on|going forward)\b|^(?:always|never(?! mind))\b/i;

/** The rules in a prompt that should hold in later sessions, in the user's own words. */
export function extractRules(prompt: string): string[] {
  return prompt
    .split(/(?<=[.!?])\s+|\n/)
    .filter((sentence) => STANDING.test(sentence) && !sentence.endsWith("?"))
    .map((sentence) => sentence.replace(/^(?:no,|remember that) /i, "").trim());
}
