// Reads what the user said to Codex's questions and plans.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { answerText } from "../shared/session-log/answers.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import { contentText, objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { isApproval } from "./plan-prompts.ts";

export interface AnswerState {
  /** The call that waits for the user's answers. */
  asked: Span | undefined;
  /** The plan that has been proposed since the last prompt. */
  plan: Span | undefined;
}

const NOTE = /^user_note: /;

function readAnswers(call: Fields, output: Fields, { out }: Step<AnswerState>): void {
  const given = fieldsOf(parseFields(contentText(output.output) ?? "")?.answers);
  for (const question of objectsIn(parseFields(textOf(call.arguments) ?? "")?.questions)) {
    const { answers } = fieldsOf(given[textOf(question.id) ?? ""]);
    if (question.isSecret || !Array.isArray(answers)) continue;
    const parts = answers.map((part) => textOf(part)?.replace(NOTE, ""));
    out.answer(textOf(question.question) ?? "", answerText(question, parts));
  }
}

/** Takes a call or a call's output, and ignores any that is not of a question or a plan. */
export function readExchange(item: Fields, step: Step<AnswerState>): void {
  const { state, span, reread } = step;
  if (item.name === "request_user_input" && item.type === "function_call") state.asked = span;
  // A new thread is handed the last one's plan as the output of a call that it never made.
  else if (item.name === "proposed_plan" && item.namespace === "agent") state.plan = span;
  else if (state.asked && item.type === "function_call_output") {
    const call = fieldsOf(reread(state.asked).payload);
    if (call.call_id !== item.call_id) return;
    state.asked = undefined;
    readAnswers(call, item, step);
  }
}

/** The user accepts a plan with the prompt that follows it. Any other prompt asks for something else. */
export function readApproval(prompt: string, { out, state, reread }: Step<AnswerState>): void {
  const proposal = state.plan && isApproval(prompt) ? fieldsOf(reread(state.plan).payload) : {};
  state.plan = undefined;
  out.plan(contentText(fieldsOf(proposal.item).text ?? proposal.output) ?? "");
}
