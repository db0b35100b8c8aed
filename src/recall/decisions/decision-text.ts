// The labelled parts of a decision that was captured from a session's own words.
import { oneLine } from "../../model/text.ts";

const LABELS = { settled: "Settled", why: "Why", told: "The user said", rejected: "Rejected", asked: "It began with" };

export type DecisionText = Record<keyof typeof LABELS, string>;

/** Each part is one line, so that none can pass for another. The outcome is first, since a list shows only that. */
export const decisionBody = (parts: DecisionText): string =>
  Object.entries(LABELS)
    .flatMap(([part, label]) => {
      const text = oneLine(parts[part as keyof DecisionText]).replace(`${label}: `, "");
      return text ? `${label}: ${text}` : [];
    })
    .join("\n");

export function decisionParts(body: string): DecisionText {
  const lines = body.split("\n");
  const textOf = (label: string): string =>
    lines.find((line) => line.startsWith(`${label}: `))?.slice(label.length + 2) ?? "";
  return Object.fromEntries(Object.entries(LABELS).map(([part, label]) => [part, textOf(label)])) as DecisionText;
}

/** What a decision says of the code, without its labels and what was rejected. */
export function standingText(body: string): string {
  const { settled, why, told, asked } = decisionParts(body);
  return [settled, why, told, asked].join("\n\n");
}
