// Reads what the user said to Claude Code's questions and plans.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { answerText, splitChoices } from "../shared/session-log/answers.ts";
import type { Collector } from "../shared/session-log/collector.ts";
import { objectsIn, textOf } from "../shared/session-log/record-fields.ts";

export const QUESTION_TOOL = "AskUserQuestion";
export const PLAN_TOOL = "ExitPlanMode";

const CLOSING = /\. (?:You can now continue with|Read the answers carefully) [^\n"]{1,200}$/;
const AFTER_ANSWER = /" (?:selected preview:\n|(?:user )?notes: )|"$/;
const NOTES = / (?:user )?notes: /;

/** A question's answer and notes, from the result's text: `"QUESTION"="ANSWER" notes: NOTES, "NEXT"="…`. */
function saidIn(output: string, question: string, all: string[]): [answer?: string, notes?: string] {
  const opening = (text: string): string => `"${text}"="`;
  const start = output.indexOf(opening(question));
  if (start < 0) return [];
  const rest = output.slice(start + opening(question).length).replace(CLOSING, "");
  const ends = all.map((other) => rest.indexOf(`, ${opening(other)}`)).filter((index) => index >= 0);
  const said = rest.slice(0, Math.min(rest.length, ...ends));
  const end = said.search(AFTER_ANSWER);
  return end < 0 ? [] : [said.slice(0, end), said.slice(end).split(NOTES)[1] ?? ""];
}

/** `details` is the record's `toolUseResult`. A log that has been shared may have only the text that the model got. */
export function readAnswers(input: Fields, output: string, details: Fields, out: Collector): void {
  // The user was away, and the client went on without them.
  if (details.afkTimeoutMs) return;
  const questions = objectsIn(input.questions);
  const texts = questions.map(({ question }) => textOf(question) ?? "");
  for (const [index, question] of questions.entries()) {
    const text = texts[index] ?? "";
    const [answer, notes] = details.answers
      ? [fieldsOf(details.answers)[text], fieldsOf(fieldsOf(details.annotations)[text]).notes]
      : saidIn(output, text, texts);
    const chosen = Array.isArray(answer) ? answer : splitChoices(question, textOf(answer) ?? "");
    out.answer(text, answerText(question, [...chosen, notes]));
  }
}

/** The result has the plan as the user left it. A teammate's plan goes to another agent, and is worded otherwise. */
export function readPlan(input: Fields, output: string, details: Fields, out: Collector): void {
  if (output.startsWith("User has approved")) out.plan(textOf(details.plan ?? input.plan) ?? "");
}
