const wordsOf = (rule: string) => rule.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether the later rule says the same as the earlier, in nearly the same words. */
export function restates(later: string, earlier: string): boolean {
  return wordsOf(later).join(" ") === wordsOf(earlier).join(" ");
}

/** Whether the later rule replaces the earlier. */
export function corrects(later: string, earlier: string): boolean {
  const flipped = later.replace(/\b(?:always|never)\b/i, (word) => (/never/i.test(word) ? "always" : "never"));
  return flipped !== later && restates(flipped, earlier);
}
