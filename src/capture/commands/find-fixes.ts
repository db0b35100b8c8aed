// Follows each failed command through the commands after it, until one of them shows what fixes it.

import { isFlag, isPath } from "../../model/shell.ts";
import { shorten } from "../../model/text.ts";
import { errorLines, showsTestsRan, WRONG_CALL } from "../../recall/fixes/error-lines.ts";
import {
  errorMentions,
  fixingChange,
  gistOfStep,
  hasKnownCause,
  isMissing,
  stepFixes,
} from "../../recall/fixes/remedies.ts";
import { remedyTag, signatureTag } from "../../recall/index/error-signature.ts";
import type { Step } from "./steps.ts";
import { taskOf } from "./tasks.ts";

const STEP_CHARS = 200;
const ERROR_CHARS = 160;
const MOST_FAILURES = 5;
const MOST_ERRORS = 5;
const MOST_MENDS = 2;
/** After this many other commands, a success is no longer an answer to the failure. */
const MOST_COMMANDS_BETWEEN = 8;

/** A command that failed and has not been answered yet. Its text is already redacted. */
export interface Failure {
  /** The steps of the command line, any of which may be the one that failed. */
  steps: Step[];
  /** Its error lines, the likeliest cause first. */
  errors: string[];
  /** The steps since then that deal with one of the errors. */
  mends: { error: string; step: Step }[];
  age: number;
  isCodeEdited: boolean;
  didTestsRun: boolean;
}

export interface Fix {
  body: string;
  tags: [error: string, remedy: string];
}

interface Followed {
  failures: Failure[];
  fixes: Fix[];
}

const textOf = ({ words }: Step): string => words.join(" ");
const isSame = (a: Step, b: Step): boolean => textOf(a) === textOf(b) && a.folder === b.folder;
const isShowable = (step: Step): boolean =>
  textOf(step).length <= STEP_CHARS &&
  !/(?:^|[ =])\/(?:private\/)?(?:tmp|var)\/|\/Local\/Temp\/|\$env:TEMP/i.test(textOf(step));
const placeOf = ({ folder }: Step): string => (folder ? `in \`${folder}\`` : "at the project's top");
const quoted = (step: Step): string => `\`${textOf(step)}\`${step.folder && ` ${placeOf(step)}`}`;

function fixOf(failed: Step, error: string, remedy: string, gist: string): Fix {
  const body = `${quoted(failed)} failed: ${shorten(error, ERROR_CHARS)}\n${remedy}`;
  return { body, tags: [signatureTag(error), remedyTag(gist)] };
}

/**
 * The error lines, likeliest cause first. One that names no file leads, since it is the same on another day. A
 * traceback ends with its cause, where most tools start with it.
 */
function causesIn(output: string): string[] {
  // Tests print all manner of errors on purpose, those of wrong calls among them.
  const isOwn = (line: string): boolean => hasKnownCause(line) && !WRONG_CALL.test(line);
  const lines = showsTestsRan(output) ? errorLines(output).filter(isOwn) : errorLines(output);
  if (output.includes("Traceback (most recent call last)")) lines.reverse();
  const rank = (line: string): number => (hasKnownCause(line) ? Number(line.split(" ").some(isPath)) : 2);
  return lines.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_ERRORS);
}

/** Drops the remote and branch of a `git pull`, which will differ next time. */
const generalised = (step: Step): Step =>
  textOf(step).startsWith("git pull") ? { words: ["git", "pull", ...step.words.filter(isFlag)], folder: "" } : step;

/** Of a chain, the steps that the error says most about. */
function suspectsOf(steps: Step[], [error = ""]: string[]): Step[] {
  const counts = steps.map(({ words }) => words.filter((word) => errorMentions(error, word)).length);
  return steps.filter((_, at) => counts[at] === Math.max(...counts));
}

/** The fix for a command that has now worked unchanged: the steps that ran in between. */
function fixBySteps({ mends, isCodeEdited }: Failure, retried: Step): Fix | undefined {
  const error = mends[0]?.error;
  // Failing, editing and passing is ordinary work, and teaches the next session nothing.
  if (!error || (isCodeEdited && !WRONG_CALL.test(error))) return undefined;
  const steps = mends.filter((mend) => mend.error === error).map(({ step }) => generalised(step));
  const gist = gistOfStep(steps.at(-1)?.words ?? []);
  return fixOf(retried, error, `It worked after ${steps.map(quoted).join(", then ")}.`, gist);
}

/** The fix where another command has worked, or the same one in another folder. */
function fixByChange({ errors, isCodeEdited, mends }: Failure, failed: Step, worked: Step): Fix | undefined {
  const purpose = taskOf(failed.words)?.purpose;
  const isSameTask = purpose !== undefined && purpose === taskOf(worked.words)?.purpose;
  for (const error of errors) {
    // With an edit or a set-up step as well, there is no telling which of the two did it.
    if ((isCodeEdited && !WRONG_CALL.test(error)) || mends.some((mend) => mend.error === error)) continue;
    if (textOf(failed) === textOf(worked)) {
      if (isMissing(error)) return fixOf(failed, error, `It worked ${placeOf(worked)}.`, `cd ${worked.folder}`);
      continue;
    }
    // The same program in another folder may owe its success to either change.
    if (failed.folder !== worked.folder && failed.words[0] === worked.words[0]) continue;
    const gist = fixingChange(error, failed.words, worked.words, isSameTask);
    if (gist !== undefined) return fixOf(failed, error, `${quoted(worked)} worked instead.`, gist);
  }
  return undefined;
}

/** What a step that worked does to a failure: it gives its fix, ends it without one, or leaves it open. */
function answer(failure: Failure, step: Step, beside: Step[]): Fix | "ended" | "open" {
  const last = failure.steps.at(-1);
  if (last && isSame(last, step)) return fixBySteps(failure, step) ?? "ended";
  if (failure.steps.some((failed) => isSame(failed, step)) || !isShowable(step)) return "open";
  // A step that ran again unchanged was not the one at fault.
  for (const failed of failure.steps.filter((one) => !beside.some((other) => isSame(one, other)))) {
    const fix = fixByChange(failure, failed, step);
    if (fix) return fix;
  }
  const error = failure.errors.find((line) => stepFixes(line, step.words));
  if (error && !failure.mends.some((mend) => isSame(mend.step, step)))
    failure.mends = [...failure.mends, { error, step }].slice(-MOST_MENDS);
  return "open";
}

const aged = (failures: Failure[]): Failure[] =>
  failures.filter(({ age }) => age < MOST_COMMANDS_BETWEEN).map((failure) => ({ ...failure, age: failure.age + 1 }));

/** The failures that are still open after these steps have run, and the fixes for the others. */
function answered(failures: Failure[], steps: Step[]): Followed {
  const fixes: Fix[] = [];
  const open = failures.filter((failure) =>
    steps.every((step) => {
      const result = answer(failure, step, steps);
      if (typeof result === "object") fixes.push(result);
      return result === "open";
    }),
  );
  return { failures: open, fixes };
}

export const afterSuccess = (failures: Failure[], steps: Step[]): Followed => answered(aged(failures), steps);

export function afterFailure(failures: Failure[], steps: Step[], output: string): Followed {
  const errors = causesIn(output);
  // Tests that could not be started and now run count as fixed, though some of them fail.
  const isPast = (failure: Failure): boolean =>
    !failure.didTestsRun &&
    showsTestsRan(output) &&
    !errors.some((error) => failure.errors.includes(error) || isMissing(error));
  const { fixes } = answered(failures.filter(isPast), steps);
  const isRetried = (failure: Failure): boolean => failure.steps.some((old) => steps.some((step) => isSame(old, step)));
  const others = failures.filter((failure) => !isRetried(failure) && !(fixes.length > 0 && isPast(failure)));
  const own = {
    steps: suspectsOf(steps, errors),
    errors,
    mends: [],
    age: 0,
    isCodeEdited: false,
    didTestsRun: showsTestsRan(output),
  };
  const isWorthFollowing = errors.length > 0 && steps.every(isShowable);
  return { failures: [...aged(others), ...(isWorthFollowing ? [own] : [])].slice(-MOST_FAILURES), fixes };
}
