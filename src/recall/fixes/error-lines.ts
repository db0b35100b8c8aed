// Finds what went wrong in a command's output.

import { oneLine, shorten, visible } from "../../model/text.ts";

const MOST_LINES = 30;
const LINE_CHARS = 240;
/** "Permission denied" alone is the error of too many causes. */
const FEWEST_WORDS = 3;

const SOUNDS_WRONG =
  /\berror|error\b|exception\b|\bERR\b|ERR_|fatal|panic|\bfail|cannot|can't|could ?n[o']t|unable|must |\bnot (?:set|found|recogni|supported|installed|defined|permitted|allowed|a |sorted|running|(?:properly )?formatted)|\bno (?:such|module|rule|match)|denied|refused|rejected\]|declined|unknown|unrecogni|unsupported|invalid|illegal|missing|require[sd]\b|needed|are pending|excludes? all|\bno \w+ (?:\w+ )?found|does(?: not|n't) |already in use|timed out|out of (?:date|sync|memory)|would (?:have|be |reformat)|issues found/i;
/** Quoted source, diffs, stack frames and the names of tests, all of which may speak of errors without being one. */
const IS_QUOTED =
  /^[>\d ]*[│|]|^[+>$#✓✔√{}"] ?|^- |^(?:at|throw|raise|import|if|return|ok|i|PASS) |^File "|^=== |^--- PASS|^\(pass\)| PASSED\b|\.\.\. ok$|[{;]$/;
/** What a task runner puts before each line. */
const TASK_LABELS = /^(?:\[[\w:.-]+\] )+/;
const IS_ASIDE = /^(?:\S+ )?\W?(?:warn(?:ing)?|hint|note|help|info|debug)\b|\bwarning:/i;
/** The complaint of a program that only led up to the command, or filtered its output. */
const IS_BYSTANDERS =
  /^(?:\S{1,20}: ?){0,2}(?:line \d+: )?(?:cd|ls|cat|grep|rg|sed|find|head|tail|(?:Get|Select)-\w+ ?|Set-Location ?):/;
/** What a tool prints after every kind of failure. */
const SUMS_UP =
  /complete log|to see a list|^traceback|exit(?:ed with)? (?:code|status)|lifecycle|(?:command|task|build|tests?|script|hook) failed|^make.*error \d+$|^npm (?:error|err!)(?: (?:code|errno|syscall|path|workspace|location|command) .*| npm \w+)?$|\b\d+ (?:errors?|fail(?:ed|ures?)?|problems?)\b|^\W*fail \d+$|some errors|failed to push some refs|could not read from remote|could not compile|aborting due to|ld returned \d|subprocess-exited-with-error|error originates from a subprocess|errors? during collection/i;

/** The program, script, subcommand or option does not exist as it was called. */
export const WRONG_CALL =
  /command not found|: not found$|not recogni[sz]ed as|missing script|NO_SCRIPT|no rule to make|(?:unknown|unrecogni[sz]ed|no such|invalid|unexpected) (?:sub)?(?:command|option|flag|argument|task)|(?:script|command|task) (?:\S+ )?not found|no task \S+ found|(?:does not|doesn't) contain recipe|know how to build task|provided but not defined/i;

const COUNTS_FAILURES =
  /(?<![\w.])[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|problems?|issues|offenses)\b|(?:Failures|Errors): [1-9]|^\W{0,4}FAIL|exit(?:ed with)? (?:code|status):? [1-9]|ELIFECYCLE|ERR_PNPM|^npm (?:error|ERR!)|BUILD FAIL|(?:task|command) failed|^not ok |^make\S* \*\*\*/m;
const COUNTS_PASSES = /\b\d+ pass(?:ed|ing)?\b|\b0 fail|^ok\s|BUILD SUCCESS/m;
const STARTS_ERROR =
  /^(?:\S{1,40} )?\W{0,2}(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic|Traceback)\b|^(?:E +)?[\w.:]{0,80}(?:Error|Exception)\b|^\S{1,200}:\d+:\d+: (?!warn|note)|^\S{1,200} (?:- )?error\b|^ {0,4}[×✖✗] |^Diff in |: (?:Permission denied|No such file or directory)$|\((?:\w+::)*\w*(?:Error|NotFound)\)$/m;

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours start with one
const withoutColours = (output: string): string => output.replace(/\x1b\[[\d;]*\w/g, "");

const linesOf = (output: string): string[] =>
  withoutColours(output)
    .split(/[\r\n]+/)
    .map((line) => oneLine(visible(line.slice(0, 4 * LINE_CHARS))))
    .filter(Boolean);

/** The lines of a failed command's output that say what went wrong, in order. If it printed only one line, that one. */
export function errorLines(output: string): string[] {
  const lines = [...new Set(linesOf(output))];
  const isErrorLine = (line: string): boolean =>
    (lines.length === 1 || SOUNDS_WRONG.test(line) || WRONG_CALL.test(line)) &&
    line.split(" ").length >= FEWEST_WORDS &&
    ![IS_QUOTED, IS_ASIDE, IS_BYSTANDERS, SUMS_UP].some((pattern) => pattern.test(line.replace(TASK_LABELS, "")));
  return lines
    .filter(isErrorLine)
    .slice(0, MOST_LINES)
    .map((line) => shorten(line, LINE_CHARS));
}

/** For a command whose exit code is unknown or hidden. Tests that pass often log errors, so their count decides first. */
export function showsFailure(output: string): boolean {
  const plain = withoutColours(output);
  if (COUNTS_FAILURES.test(plain)) return true;
  if (COUNTS_PASSES.test(plain)) return false;
  return STARTS_ERROR.test(plain) || errorLines(plain).some((line) => WRONG_CALL.test(line));
}

/** Whether a test suite got as far as running tests, whatever became of them. */
export const showsTestsRan = (output: string): boolean =>
  /\b[1-9]\d* (?:pass(?:ed|ing)?|failed|failing|examples)\b|^(?:ok\s|--- FAIL)|Tests run: [1-9]/m.test(
    withoutColours(output),
  );
