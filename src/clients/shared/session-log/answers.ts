import type { Fields } from "../../../model/fields.ts";
import { objectsIn, textOf } from "./record-fields.ts";

/**
 * An answer in words that stand alone. `parts` are the labels that the user chose and the text that they typed. A label
 * is given with its option's description, since that is what the user agreed to.
 */
export function answerText(question: Fields, parts: unknown[]): string {
  const options = objectsIn(question.options);
  const texts = new Set(parts.flatMap((part) => textOf(part)?.trim() || []));
  const described = [...texts].map((text) => {
    const description = textOf(options.find(({ label }) => textOf(label)?.trim() === text)?.description);
    return description ? `${text}: ${description}` : text;
  });
  return described.join("\n");
}

/** The parts of an answer that a client has joined with commas: its options' labels, then what the user typed. */
export function splitChoices(question: Fields, joined: string): string[] {
  const labels = objectsIn(question.options).flatMap(({ label }) => textOf(label) || []);
  labels.sort((a, b) => b.length - a.length);
  const chosen: string[] = [];
  let rest = joined;
  while (question.multiSelect && !labels.includes(rest)) {
    const label = labels.find((one) => rest.startsWith(`${one}, `) && !chosen.includes(one));
    if (!label) break;
    chosen.push(label);
    rest = rest.slice(label.length + 2);
  }
  return [...chosen, rest];
}
