// Finds the runs of routine tasks, such as tests or a linter, in a command line, and how each came out.

import { isFlag } from "../../model/shell.ts";
import { ANY_ARGUMENTS, type TaskRun } from "../../recall/commands/runs.ts";
import { errorLines, WRONG_CALL } from "../../recall/fixes/error-lines.ts";
import type { Outcome, Step } from "./steps.ts";
import { isWellKnown, taskOf } from "./tasks.ts";

const COMMAND_CHARS = 120;
/** Steps without which the rest of their command line would not find its tools. */
const PREPARES = /^(?:source|\.|export|(?:nvm|fnm|conda) (?:use|activate))(?: |$)/;
/** The same in PowerShell, whose older version has no `&&`. */
const PREPARES_POWERSHELL = /^\$env:|^\S*\/activate(?:\.ps1)?$/i;
const POWERSHELL_SETTING = /^\$env:(\w+=)(["']?)(.*)\2$/i;
/** Scratch copies and other people's code. */
const IGNORED_FOLDER = /(?:^|\/)(?:\.|(?:tmp|temp|worktrees|node_modules|vendor)(?:\/|$))/;
/** An option or variable that is named for a secret. A short secret has no form that redaction could know. */
const NAMES_SECRET =
  /^(?:--?[\w-]*(?:token|secret|passw|api-?key)|(?=\w*=)\w*(?:token|secret|pass|key|auth|credential))/i;
/** No quoted text, expansion or redaction mark, and no address or path of one machine. */
const isPlain = (word: string): boolean =>
  !NAMES_SECRET.test(word) && /^[\w@./:=,+*-]+$/.test(word) && !/(?:^|[=:,])\/|\.\.\/|^[a-z]:\//i.test(word);

const lineOf = (words: string[]): string => words.join(" ").replaceAll(" ; ", "; ");

type Seen = Omit<TaskRun, "agent" | "session" | "at_ms">;

/** A task that reports faults in the code has not stopped working. One that is no longer there has. */
function resultOf({ words }: Step, outcome: Outcome, output: string, isAlone: boolean): Seen["result"] | undefined {
  if (outcome !== "failed") return outcome === "worked" ? outcome : undefined;
  const refusals = errorLines(output).filter((line) => WRONG_CALL.test(line));
  const said = refusals.join(" ").split(/[^\w:./-]+|:(?!\w)/);
  if (words.some((word) => !isFlag(word) && word !== "run" && said.includes(word))) return "gone";
  return isAlone ? "failed" : undefined;
}

export function taskRunsIn(steps: Step[], outcome: Outcome, output: string, isExposed: boolean): Seen[] {
  const prefix: string[] = [];
  return steps.flatMap((step) => {
    const { words, folder } = step;
    if (PREPARES.test(words.join(" "))) prefix.push(...words, "&&");
    else if (PREPARES_POWERSHELL.test(words.join(" "))) prefix.push(...words, ";");
    const task = taskOf(words);
    const result = task && resultOf(step, outcome, output, steps.length === 1);
    if (!task || !result || IGNORED_FOLDER.test(folder)) return [];
    const head = [...prefix, ...words.slice(0, task.length)];
    if (
      ![...head, folder || "."].every(
        (word) => word === "&&" || word === ";" || isPlain(word.replace(POWERSHELL_SETTING, "$1$3")),
      )
    )
      return [];
    const rest = words.slice(task.length);
    const isShown = rest.every(isPlain) && [...head, ...rest].join(" ").length <= COMMAND_CHARS;
    const [stem, command] = [lineOf(head), lineOf([...head, ...(isShown ? rest : [ANY_ARGUMENTS])])];
    if (stem.length > COMMAND_CHARS) return [];
    const is_trusted = Number(!isExposed || (!folder && isWellKnown([...prefix, ...words])));
    const is_stem_trusted = Number(!isExposed || (!folder && isWellKnown(head)));
    return { purpose: task.purpose, name: task.name, stem, command, folder, result, is_trusted, is_stem_trusted };
  });
}
