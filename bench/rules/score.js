import { readFileSync } from "node:fs";

export const SETS = ["dev", "held-out"];
export const TARGET = { precision: 0.9, recall: 0.75 };

/** The share of each other's text that a found rule and a label must hold to count as the same rule. */
export const OVERLAP = 0.7;

/** A set has one prompt a line, with ⏎ for a line break and each rule between ⟦ and ⟧. */
export function readSet(name) {
  const lines = readFileSync(new URL(`${name}.txt`, import.meta.url), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => ({
    prompt: line.replace(/[⟦⟧]/g, "").replaceAll("⏎", "\n"),
    labels: [...line.matchAll(/⟦(.*?)⟧/g)].map((match) => match[1]),
  }));
}

function isSameRule(prompt, found, label) {
  const [foundAt, labelAt] = [prompt.indexOf(found), prompt.indexOf(label)];
  const shared = Math.min(foundAt + found.length, labelAt + label.length) - Math.max(foundAt, labelAt);
  return foundAt >= 0 && shared >= OVERLAP * Math.max(found.length, label.length);
}

/** Counts rules, not prompts: one that is cut badly is both wrong and missed. */
export function score(set, extractRules) {
  const [wrong, missed] = [[], []];
  let right = 0;
  for (const { prompt, labels } of set) {
    const found = extractRules(prompt);
    const isFound = (label) => found.some((rule) => isSameRule(prompt, rule, label));
    right += labels.filter(isFound).length;
    missed.push(...labels.filter((label) => !isFound(label)));
    wrong.push(...found.filter((rule) => !labels.some((label) => isSameRule(prompt, rule, label))));
  }
  return { right, wrong, missed, precision: right / (right + wrong.length), recall: right / (right + missed.length) };
}
