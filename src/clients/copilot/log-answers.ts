// Reads the user's answers to Copilot's questions, and the plans that they approve.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { Collector } from "../shared/session-log/collector.ts";
import { objectsIn, textOf } from "../shared/session-log/record-fields.ts";

/** A form records a choice by its value, and the user saw its label. */
function labelOf(field: Fields, value: unknown): string {
  const options = objectsIn(field.oneOf ?? fieldsOf(field.items).anyOf);
  const named = Array.isArray(field.enum) && [field.enumNames].flat()[field.enum.indexOf(value)];
  const label = options.find((option) => option.const === value)?.title ?? named;
  return textOf(label) ?? (typeof value === "boolean" ? (value ? "Yes" : "No") : String(value));
}

function readForm({ message, content, requestedSchema }: Fields, out: Collector): void {
  const fields = fieldsOf(fieldsOf(requestedSchema).properties);
  const answers = Object.entries(fieldsOf(content));
  for (const [name, value] of answers) {
    const field = fieldsOf(fields[name]);
    const question = answers.length > 1 ? textOf(field.description ?? field.title) : undefined;
    const labels = [value].flat().map((one) => labelOf(field, one));
    out.answer(question ?? textOf(message) ?? "", labels.join("\n"));
  }
}

/** Autopilot, or a program that drives the CLI, may answer in the user's place. */
export function readResponse({ actor, response: recorded }: Fields, out: Collector): void {
  if (actor === "host_automation") return;
  const response = fieldsOf(recorded);
  const { responseKind: kind, question, answer, approved, planContent, summary, feedback } = response;
  if (kind === "ask_user") readForm(response, out);
  else if (kind === "user_input") out.answer(textOf(question) ?? "", textOf(answer) ?? "");
  else if (kind === "exit_plan_mode" && approved) out.plan(textOf(planContent) || (textOf(summary) ?? ""));
  else if (kind === "exit_plan_mode") out.prompt(textOf(feedback) ?? "", { isMidTurn: true });
}
