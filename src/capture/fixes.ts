import type { Command } from "../model/hook-event.ts";
import { oneLine, shorten } from "../model/text.ts";
import { errorLines, hidesStatus } from "../recall/error-signature.ts";
import { overridesGuard } from "./overrides.ts";
import { isSlip } from "./slips.ts";

/** A longer command is a script written for the moment. */
const COMMAND_CHARS = 400;
const ERROR_CHARS = 160;
const MOST_FAILURES = 5;
const MOST_STEPS = 3;
/** After this many other commands, a success is no longer an answer to the failure. */
const PATIENCE = 10;

/** Neither failures nor remedies. */
const ONLY_LOOKS =
  /^(ls|ll|cat|bat|head|tail|less|nl|grep|rg|find|fd|tree|pwd|echo|printf|which|type|command|wc|stat|file|diff|test|\[|sleep|ps|env|date|cd|jq|awk|sed -n|git (status|log|diff|show|branch|grep|ls-files|rev-parse|remote|blame))(\s|$)|\s(--help|--version|-h)$|^npm run$/;
const WRITES_FILE = /(?<!2)>/;
/** Changes the machine or the checkout, so that the same command may then work. */
const SETS_UP =
  /\b(install|add|sync|ci|generate|codegen|migrate|init|setup|bootstrap|rebuild|build|clean|tidy|vendor|restore|update|upgrade|fetch|pull|up|start|use|activate|login)\b|^(chmod|chown|mkdir|rm|cp|ln|touch|export|source|kill|pkill|createdb)\s/;
/** Saves work, whatever its words: `git add`, `git commit -m "update the build"`. */
const RECORDS_WORK = /^git (add|commit|push|tag)\b/;
const CANNOT_RUN = /command not found|: not found|not recogni[sz]ed as|permission denied/i;
/** The command was wrong, as opposed to the code that it ran. */
const WRONG_CALL =
  /command not found|: not found|not recogni|missing script|no rule to make|unknown (command|option|flag)|unrecogni|no such (command|option)|permission denied/i;
const WRONG_CODE =
  /assert|expected|\bfail(ed|ing)?\b.*\btests?\b|\btests?\b.*\bfail|^\W*fail(ed)? |syntaxerror|typeerror|referenceerror|error ts\d|error\[e\d/i;
const FILLERS = new Set(["run", "sudo", "npx", "exec", "m", "cd", "x"]);

/** A command that failed and has not been answered yet. Its text is already redacted. */
export interface Failure {
  command: string;
  error: string;
  /** The commands since then that set something up. */
  steps: string[];
  age: number;
  isCodeEdited: boolean;
}

export interface Fix {
  error: string;
  body: string;
  isSlip: boolean;
}

/** The failures that are still open after a command, and the fixes that it completed. */
interface Followed {
  failures: Failure[];
  fixes: Fix[];
}

/** Without what only trims its output. */
const bare = (command: string): string => oneLine(command).replace(/( 2>&1)?( \| (tail|head|cat|tee)\b[^|;&]*)*$/, "");

const partsOf = (command: string): string[] => command.split(/&&|\|\|?|;/).map((part) => part.trim());

const onlyLooks = (command: string): boolean => partsOf(command).every((part) => ONLY_LOOKS.test(part));

const setsUp = (command: string): boolean =>
  partsOf(command).some((part) => SETS_UP.test(part) && !RECORDS_WORK.test(part));

function wordsOf(command: string): string[] {
  const words =
    command
      .replace(/^(cd \S+ && |\w+=\S* )+/, "")
      .toLowerCase()
      .match(/[a-z][a-z\d]*/g) ?? [];
  return words.map((word) => word.replace(/\d+$/, "")).filter((word) => !FILLERS.has(word));
}

/** Whether the second command tries to do what the first did. Sharing only the program is not enough. */
function hasSameAim(failed: string, worked: string): boolean {
  const [program = "", ...rest] = wordsOf(failed);
  const others = wordsOf(worked);
  if (rest.length === 0) return others.includes(program);
  const shared = rest.filter((word) => others.includes(word)).length;
  return shared > 0 && shared + Number(others.includes(program)) >= (rest.length + 1) / 2;
}

/** The next command after a wrong call is a second try, unless the program could not run and the agent has moved on. */
function isSecondTry({ command, error, age }: Failure, worked: string): boolean {
  if (age > 0 || !WRONG_CALL.test(error) || worked.startsWith("git ")) return false;
  return !CANNOT_RUN.test(error) || wordsOf(command).some((word) => wordsOf(worked).includes(word));
}

function remedyOf(failure: Failure, worked: string): string | undefined {
  const { command, error, steps, isCodeEdited } = failure;
  const after = steps.map((step) => `\`${step}\``).join(", then ");
  const isWrongCall = WRONG_CALL.test(error);
  // Failing, editing and passing is ordinary work, and teaches the next session nothing.
  if (isCodeEdited && !isWrongCall && (WRONG_CODE.test(error) || steps.length === 0)) return undefined;
  if (worked === command) return after ? `It worked after ${after}.` : undefined;
  if (WRONG_CODE.test(error) && !isWrongCall && !/^\w+=/.test(worked)) return undefined;
  const isSetUp = setsUp(worked) && !setsUp(command);
  const isAnswer = !isSetUp && (hasSameAim(command, worked) || isSecondTry(failure, worked));
  return isAnswer ? `\`${worked}\` worked instead${after && `, after ${after}`}.` : undefined;
}

function causeIn(output: string): string | undefined {
  const lines = errorLines(output);
  // A traceback ends with its cause; most other tools start with theirs.
  return output.includes("Traceback (most recent call last)") ? lines.at(-1) : lines[0];
}

/** Behind a pipe, a failure shows only in the output, where much that sounds wrong is not. */
function hasHiddenFailure(failures: Failure[], output: string): boolean {
  const isFailure = (line: string): boolean => WRONG_CALL.test(line) || failures.some(({ error }) => error === line);
  return errorLines(output).some(isFailure);
}

/** The failure one command later, or nothing once too much has happened for a success to be its answer. */
function aged(failure: Failure, step?: string): Failure[] {
  const steps = step ? [...failure.steps, step] : failure.steps;
  return failure.age < PATIENCE && steps.length <= MOST_STEPS ? [{ ...failure, steps, age: failure.age + 1 }] : [];
}

function afterFailure(failures: Failure[], command: string, error: string | undefined): Followed {
  const earlier = failures.filter((failure) => failure.command !== command).flatMap((failure) => aged(failure));
  const own = error ? [{ command, error, steps: [], age: 0, isCodeEdited: false }] : [];
  return { failures: [...earlier, ...own].slice(-MOST_FAILURES), fixes: [] };
}

function afterSuccess(failures: Failure[], worked: string): Followed {
  const followed: Followed = { failures: [], fixes: [] };
  for (const failure of failures) {
    const { command, error, steps } = failure;
    const remedy = remedyOf(failure, worked);
    if (remedy) {
      const body = `\`${command}\` failed: ${shorten(error, ERROR_CHARS)}\n${remedy}`;
      followed.fixes.push({ error, body, isSlip: steps.length === 0 && isSlip(command, error, worked) });
    } else if (command !== worked) {
      followed.failures.push(...aged(failure, setsUp(worked) ? worked : undefined));
    }
  }
  return followed;
}

/** Follows one more command. */
export function followCommand(failures: Failure[], command: Command, redact: (text: string) => string): Followed {
  if (command.failed === undefined || command.text.length > COMMAND_CHARS) return { failures, fixes: [] };
  const text = bare(redact(command.text));
  const overrides = overridesGuard(oneLine(command.text));
  if (onlyLooks(text) && !(overrides && WRITES_FILE.test(text))) return { failures, fixes: [] };
  const output = command.failed || hidesStatus(command.text) ? redact(command.output) : "";
  const hasFailed = command.failed || hasHiddenFailure(failures, output);
  // Whatever works from here on may owe it to the override, which takes effect even if a later part of the command fails.
  if (overrides && (!hasFailed || partsOf(text).length > 1)) return { failures: [], fixes: [] };
  return hasFailed ? afterFailure(failures, text, causeIn(output)) : afterSuccess(failures, text);
}
