// The labelled parts of a decision that was captured from a session's own words.
import type { Memory } from "../../model/schemas/memory.ts";
import { oneLine } from "../../model/text.ts";
import { excerptOf } from "../excerpt.ts";

const LABELS = {
  settled: "Settled",
  since: "Since then",
  why: "Why",
  told: "The user said",
  rejected: "Rejected",
  asked: "It began with",
};

const LABEL = /^(?:Settled|Since then|Why|The user said|Rejected|It began with|Asked|Concluded|Files): /gm;
const TURNS_NAMED = 4;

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
  const { settled, since, why, told, asked } = decisionParts(body);
  return [settled, since, why, told, asked].join("\n\n");
}

/** A captured decision or episode without its labels, which would otherwise match every prompt that has such a word. */
export const withoutLabels = (body: string): string => body.replace(LABEL, "");

function outcomeAndReason(body: string, size: number): string {
  const { settled, why, told } = decisionParts(body);
  const reason = why || told;
  const outcome = excerptOf(settled, [], reason ? size * 0.6 : size);
  const rest = excerptOf(reason, [], size - outcome.length);
  return decisionBody({ ...decisionParts(""), settled: outcome, [why ? "why" : "told"]: rest });
}

/** The whole of a captured decision with the ids of its last turns, or else its outcome and reason. */
export function decisionGist({ body, extra }: Memory, size: number): string {
  const turns = extra?.turns?.slice(-TURNS_NAMED) ?? [];
  const text = body.length <= size ? body : outcomeAndReason(body, size);
  return turns.length > 0 ? `${text} (Turns: ${turns.join(", ")})` : text;
}
