import { oneLine, shorten } from "../model/text.ts";
import { errorLines } from "../recall/error-signature.ts";
import type { Command } from "./events.ts";

/** A longer command is a script written for the moment. */
const COMMAND_CHARS = 400;
const MOST_FAILURES = 5;
const MOST_STEPS = 3;
/** After this many other commands, a success is no longer an answer to the failure. */
const PATIENCE = 10;

const ONLY_LOOKS =
  /^(ls|ll|cat|bat|head|tail|less|nl|grep|rg|find|fd|tree|pwd|echo|printf|which|type|command|wc|stat|file|diff|test|\[|sleep|ps|env|date|cd|jq|awk|sed -n|git (status|log|diff|show|branch|grep|ls-files|rev-parse|remote|blame))(\s|$)|\s(--help|--version|-h)$|^npm run$/;
const SETS_UP =
  /\b(install|add|sync|ci|generate|codegen|migrate|init|setup|bootstrap|rebuild|build|clean|tidy|vendor|restore|update|upgrade|fetch|pull|up|start|use|activate|login)\b|^(sudo )?(chmod|chown|mkdir|rm|cp|ln|touch|export|source|kill|pkill|createdb)\s/;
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
}

/** Without what only trims its output. */
const bare = (command: string): string => oneLine(command).replace(/( 2>&1)?( \| (tail|head|cat|tee)\b[^|;&]*)*$/, "");

const onlyLooks = (command: string): boolean =>
  command.split(/&&|\|\|?|;/).every((part) => ONLY_LOOKS.test(part.trim()));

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

function remedyOf({ command, error, steps, age, isCodeEdited }: Failure, worked: string): string | undefined {
  const after = steps.map((step) => `\`${step}\``).join(", then ");
  const isWrongCall = WRONG_CALL.test(error);
  // Failing, editing and passing is ordinary work, and teaches the next session nothing.
  if (isCodeEdited && !isWrongCall && (WRONG_CODE.test(error) || steps.length === 0)) return undefined;
  if (worked === command) return after ? `It worked after ${after}.` : undefined;
  if (WRONG_CODE.test(error) && !isWrongCall && !/^\w+=/.test(worked)) return undefined;
  const isSetUp = SETS_UP.test(worked) && !SETS_UP.test(command);
  const isAnswer =
    !isSetUp && (hasSameAim(command, worked) || (isWrongCall && age === 0 && !worked.startsWith("git ")));
  return isAnswer ? `\`${worked}\` worked instead${after && `, after ${after}`}.` : undefined;
}

/** Follows one more command: updates the open failures, and returns the fixes that it completes. */
export function followCommand(
  failures: Failure[],
  command: Command,
  redact: (text: string) => string,
): { failures: Failure[]; fixes: Fix[] } {
  if (command.failed === undefined || command.text.length > COMMAND_CHARS) return { failures, fixes: [] };
  const text = bare(redact(command.text));
  if (onlyLooks(text)) return { failures, fixes: [] };
  const older = (failure: Failure, steps = failure.steps): Failure[] =>
    failure.age < PATIENCE && steps.length <= MOST_STEPS ? [{ ...failure, steps, age: failure.age + 1 }] : [];

  if (command.failed) {
    const output = redact(command.output);
    const lines = errorLines(output);
    // A traceback ends with its cause; most other tools start with theirs.
    const error = output.includes("Traceback (most recent call last)") ? lines.at(-1) : lines[0];
    const earlier = failures.filter((failure) => failure.command !== text).flatMap((failure) => older(failure));
    const own = error ? [{ command: text, error, steps: [], age: 0, isCodeEdited: false }] : [];
    return { failures: [...earlier, ...own].slice(-MOST_FAILURES), fixes: [] };
  }

  const open: Failure[] = [];
  const fixes: Fix[] = [];
  for (const failure of failures) {
    const remedy = remedyOf(failure, text);
    if (remedy)
      fixes.push({
        error: failure.error,
        body: `\`${failure.command}\` failed: ${shorten(failure.error, 160)}\n${remedy}`,
      });
    else if (failure.command !== text)
      open.push(...older(failure, SETS_UP.test(text) ? [...failure.steps, text] : failure.steps));
  }
  return { failures: open, fixes };
}
