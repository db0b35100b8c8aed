// Judges whether what an agent did between a failure and a success can be what fixed the error.

import { isAssignment, isFlag, isPath, programOf } from "../../model/shell.ts";
import { WRONG_CALL } from "./error-lines.ts";

/** Something that the command needs is not there, or cannot be found from where it runs. */
const MISSING =
  /not found|no such file|ENOENT|no module named|(?:cannot|can't|could ?n[o']t|unable to|failed to) (?:be )?(?:find|found|load|resolve|locate|import|read|open|spawn)|not (?:installed|set|defined|recogni[sz]ed)|missing|does(?: not|n't) exist|ImportError|KeyError|unresolved import|no \w+ (?:files?|found)|environment variable/i;
const OUTDATED = /version|out of (?:date|sync)|outdated|lock ?file|needed|not supported|unsupported|requires/i;

/** Each cause of failure that lies outside the code, with the steps that deal with it. */
const CAUSES: [error: RegExp, step: RegExp][] = [
  [
    /no module named|(?:cannot|can't|could ?n[o']t|unable to|failed to) (?:find|load|resolve) |not installed|not recogni[sz]ed as|command not found|: not found|missing go\.sum|no required module|ImportError|executable doesn't exist/i,
    /^(?!git |go build )(?:\S+ ){1,4}(?:install|i|ci|add|sync|get|tidy|download|restore|bootstrap|build|generate|codegen|develop)(?: |$)|^(?:yarn|bundle)$|\b[Aa]ctivate\b/,
  ],
  [OUTDATED, /^(?!git )(?:\S+ ){1,3}(?:install|ci|sync|tidy|lock|update|upgrade|rebuild|use)(?: |$)/],
  [/refused|(?:cannot|can't|could ?n[o']t|unable to|failed to) connect|not running/i, / (?:up|start|restart)\b/],
  [/already in use|EADDRINUSE|already allocated/i, /^(?:p?kill|taskkill|Stop-Process) | (?:stop|down)\b/],
  [
    /no such (?:table|column)|(?:relation|column|database) \S+ does not exist|migration/i,
    /migrat|\bdb[: ]|upgrade head|^createdb/,
  ],
  [/rejected\]/, /^git (?:pull|rebase|merge)\b/],
  [/permission denied|not executable/i, /^chmod /],
  [
    /formatt(?:er|ed|ing)|reformat|not sorted|un-sorted|style issues|prettier/i,
    /(?:^|[ :-])(?:fmt|format|fix|write|gofmt|black|isort|autocorrect)(?:[ :]|$)|spotlessApply/,
  ],
];

/** A fault in the code under work, which only an edit fixes. */
const IN_THE_CODE =
  /assert|\bexpected\b|^\W*FAIL|(?:Syntax|Type|Reference)Error|error TS\d|error\[E\d|^(?:\S+:)?\d+:\d+|conflict/i;
const IN_THE_WAY = /exists|not empty|corrupt|stale/i;
/** Steps that change the machine or the checkout in a way that an error can name. */
const CHANGES_NAMED =
  /^(?:mkdir|cp|ln|touch|export|unset|source|Copy-Item|New-Item) |^(?!git )(?:\S+ ){1,3}(?:install|add|get) /;
const HANDLES_FILES = /^(?:git|gh|rm|mv|cp|ln|chmod|touch|mkdir|open|kill|pkill|\w+-Item|Stop-Process|taskkill)$/;
/** Options and variables that change only what is printed. */
const ONLY_REPORTS =
  /^(?:-[vqsx]+|--(?:verbose|quiet|silent|debug|no-?capture|tb=\w+)|(?=\w*(?:DEBUG|VERBOSE|TRACE|LOG))\w*=.*)$/;

export const isMissing = (error: string): boolean => WRONG_CALL.test(error) || MISSING.test(error);

export const hasKnownCause = (error: string): boolean =>
  WRONG_CALL.test(error) || CAUSES.some(([cause]) => cause.test(error));

const termsOf = (text: string): string[] => text.toLowerCase().match(/[a-z\d][\w-]+/g) ?? [];

/** Whether the error speaks of this word of a command: of a variable or option by its name, of a file by its last part. */
export function errorMentions(error: string, word: string): boolean {
  const name =
    word
      .split("=")[0]
      ?.split("/")
      .findLast((part) => /\w/.test(part)) ?? "";
  const [terms, said] = [termsOf(name), termsOf(error)];
  return terms.length > 0 && terms.every((term) => said.includes(term));
}

/** Whether a set-up step deals with the error's cause, or with something that the error names. */
export function stepFixes(error: string, step: string[]): boolean {
  const text = step.join(" ");
  if (CAUSES.some(([cause, remedy]) => cause.test(error) && remedy.test(text))) return true;
  if (step[0]?.startsWith("$env:")) return !IN_THE_CODE.test(error) && errorMentions(error, step[0].slice(5));
  if (/^(?:rm|Remove-Item)$/.test(programOf(step)))
    return (
      IN_THE_WAY.test(error) &&
      step.slice(1).every((word) => isFlag(word) || (/^\.?\w/.test(word) && errorMentions(error, word)))
    );
  const subjects = step.slice(1).filter((word) => !isFlag(word) && !/^(?:install|add|get)$/.test(word));
  return !IN_THE_CODE.test(error) && CHANGES_NAMED.test(text) && subjects.some((word) => errorMentions(error, word));
}

/** A set-up step's first two words, which its variants have in common. */
export const gistOfStep = (step: string[]): string =>
  step
    .filter((word) => !isFlag(word) && word !== "run")
    .slice(0, 2)
    .join(" ");

/** The first place at which two commands differ. What differs later is their arguments of the day. */
function firstChange(failed: string[], worked: string[]): { at: number; removed: string[]; added: string[] } {
  let at = 0;
  while (at < failed.length && failed[at] === worked[at]) at++;
  const [before, after] = [failed.slice(at), worked.slice(at)];
  const common = before.find((word) => after.includes(word));
  const upToCommon = (words: string[]): string[] =>
    common === undefined ? words : words.slice(0, words.indexOf(common));
  return { at, removed: upToCommon(before), added: upToCommon(after) };
}

/** A command's program, subcommands and operands, without folders and version numbers. */
const aimOf = (words: string[]): string[] =>
  words
    .filter((word) => !isFlag(word) && !isAssignment(word) && word !== "run" && word !== "exec")
    .map((word) => (word.split("/").findLast(Boolean) ?? "").replace(/(?<=[a-z])\d[\d.]{0,4}$/, ""));

/** Whether the second command sets out to do what the first did. Sharing only the program, or a file, is not enough. */
function hasSameAim(error: string, failed: string[], worked: string[]): boolean {
  const [[program = "", ...rest], others] = [aimOf(failed), aimOf(worked)];
  const lost = rest.filter((word) => !others.includes(word));
  if (!others.includes(program)) return rest.length > 0 && lost.length === 0 && !HANDLES_FILES.test(programOf(worked));
  if (HANDLES_FILES.test(programOf(worked)) && programOf(worked) !== programOf(failed)) return false;
  const [subject] = rest;
  if (subject === undefined || !lost.includes(subject))
    return lost.length <= 1 || lost.every((word) => !errorMentions(error, word));
  // What is put in place of a subcommand or script is a variant of it: `test:unit` for `test`.
  return termsOf(subject).some((term) => termsOf(others.join(" ")).includes(term));
}

/**
 * What the second command has instead, if that difference answers the error. It is the same for all duplicates of this
 * remedy. `isSameTask` says that they share a purpose, if not a word.
 */
export function fixingChange(
  error: string,
  failed: string[],
  worked: string[],
  isSameTask = false,
): string | undefined {
  const [before, after] = [failed, worked].map((words) => words.filter((word) => !ONLY_REPORTS.test(word)));
  const isWrongCall = WRONG_CALL.test(error);
  // Another task of the same kind is an answer only if the first could not be started.
  if (!before || !after || !((isSameTask && isWrongCall) || hasSameAim(error, before, after))) return undefined;
  const { at, removed, added } = firstChange(before, after);
  const isInFront = before.slice(0, at).every(isAssignment);
  // Swapping one file for another only corrects a passing mistake. A file that was in another folder may be sought
  // again.
  const isNamed = (word: string): boolean =>
    errorMentions(error, word) &&
    (isPath(word) ? aimOf(before).join() === aimOf(after).join() : word !== programOf(before));
  const isSetting =
    removed.every(isFlag) && (added.length === 0 || isFlag(added[0] ?? "") || added.every(isAssignment));
  const answers =
    // Another program, a wrapper or a variable changes what the command can find.
    (isInFront && (isMissing(error) || OUTDATED.test(error))) ||
    (isSameTask && isWrongCall) ||
    (!IN_THE_CODE.test(error) && ((isSetting && !isWrongCall) || [...removed, ...added].some(isNamed)));
  if (!answers || removed.length + added.length === 0) return undefined;
  if (added.length === 0) return `without ${removed[0]}`;
  const plain = added.filter((word) => !isFlag(word) && !isPath(word));
  return (plain.length > 0 ? plain.slice(0, 2) : added.slice(0, 1)).join(" ");
}
