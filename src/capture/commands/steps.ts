// What a command line did: the steps that do more than look around, where each ran, and how the whole came out.

import { posix } from "node:path";
import type { Command } from "../../model/hook-event.ts";
import { callsIn } from "../../model/powershell/calls.ts";
import { programOf, type ShellCall, withSlashes } from "../../model/shell.ts";
import { visible } from "../../model/text.ts";
import { foldName, localPath } from "../../platform/os/paths.ts";
import { showsFailure } from "../../recall/fixes/error-lines.ts";

/** A longer argument is a message, a query or a script, written for the moment. */
const WORD_CHARS = 100;

const ONLY_LOOKS =
  /^(?:ls|ll|cat|bat|head|tail|less|nl|e?grep|rg|find|fd|tree|pwd|echo|printf|which|type|command|wc|stat|file|diff|test|\[\[?|sleep|ps|lsof|date|jq|awk|sed|sort|uniq|cut|tr|tee|du|true|set|man)(?: |$)|^git (?:status|log|diff|show|branch|grep|ls-files|rev-parse|merge-base|remote|blame)(?: |$)| (?:--help|--version|-h)$|^(?:npm run|env)$/;
const CONTROL_FLOW = /^(?:if|for|while|until|case|function|\{)$/;
/** Filters that pass on what they keep unchanged, so that an error is still to be seen. */
const TRIMS = /^(?:tail|head|cat|tee)$/;
const IN_BACKGROUND = /^Command (?:is )?running in (?:the )?background/i;
const WRAPPER = /^(?:time|env|g?timeout \d+\w?) (?!-)/;

export interface Step {
  words: string[];
  /** From the project's top, which is "". */
  folder: string;
}

export type Outcome = "worked" | "failed" | "unknown";

/** The project's top, and the folder in which a command line starts. */
export interface Folders {
  top: string;
  cwd: string;
}

const slashed = (path: string): string => `/${withSlashes(localPath(path))}`.replace(/^\/\//, "/");

/** The folder after `cd target`. Undefined where only the shell could tell. */
function folderAfter(folder: string | undefined, target: string): string | undefined {
  const path = localPath(target.replace(/["']/g, ""));
  if (/^[~-]|[$`]/.test(path)) return undefined;
  return /^(?:[a-z]:)?[\\/]/i.test(path) ? slashed(path) : folder && posix.join(folder, path);
}

/** The folder as a path from the project's top. Undefined outside the project. */
function fromTop(top: string, folder: string | undefined): string | undefined {
  const start = slashed(top);
  // Windows finds the top however its letters are typed.
  const typed = folder && foldName(folder).startsWith(foldName(start)) ? folder.slice(0, start.length) : start;
  const within = folder && posix.relative(typed, folder);
  return within?.split("/")[0] === ".." ? undefined : within;
}

function wordsOf({ words }: ShellCall): string[] {
  const wrapper = WRAPPER.exec(words.join(" "))?.[0].trim().split(" ") ?? [];
  // Where in the work tree git runs seldom matters.
  return (words[0] === "git" && words[1] === "-C" ? words.toSpliced(1, 2) : words)
    .slice(wrapper.length)
    .map((word) => (word.length > WORD_CHARS || word.includes("\n") ? '"…"' : visible(word)));
}

export const onlyLooks = (call: ShellCall): boolean =>
  !programOf(call.words) || ONLY_LOOKS.test(wordsOf(call).join(" "));

/** `calls` begin with the first step. An exit code is a step's own only if nothing but `&&` comes after it. */
function outcomeOf({ failed, output }: Command, calls: ShellCall[]): Outcome {
  const later = calls.slice(1);
  // Which of `a || b` gave the result cannot be told.
  if (later.some((call) => call.after === "&" || (call.after === "||" && !onlyLooks(call)))) return "unknown";
  if (failed !== undefined && later.every(({ after }) => after === "&&")) return failed ? "failed" : "worked";
  // Some clients' logs hold no results at all.
  if (failed === undefined && !output) return "unknown";
  if (showsFailure(output)) return "failed";
  const isUnseen =
    calls.some(({ isRedirected }) => isRedirected) ||
    later.some(({ after, words }) => after === "|" && !TRIMS.test(programOf(words)));
  if (failed) return isUnseen ? "unknown" : "failed";
  return isUnseen || IN_BACKGROUND.test(output) ? "unknown" : "worked";
}

/** A script with loops or branches has no steps, and nor has work outside the project. */
export function stepsOf(command: Command, { top, cwd }: Folders): { steps: Step[]; outcome: Outcome } {
  const calls = callsIn(command.text, command.shell);
  const steps: Step[] = [];
  let current = folderAfter(slashed(top), cwd);
  const pushed: (string | undefined)[] = [];
  let first: number | undefined;
  let isFilter = false;
  for (const [at, call] of calls.entries()) {
    const [program = "", target = "~"] = call.words;
    isFilter &&= call.after === "|";
    if (program === "pushd") pushed.push(current);
    if (program === "cd" || program === "pushd") current = folderAfter(current, target);
    else if (program === "popd") current = pushed.pop();
    else if (CONTROL_FLOW.test(program)) return { steps: [], outcome: "unknown" };
    else if (!isFilter && !onlyLooks(call)) {
      const folder = fromTop(top, current);
      if (folder === undefined) return { steps: [], outcome: "unknown" };
      steps.push({
        words: wordsOf(call).map((word) => word.replaceAll(withSlashes(top), posix.relative(`/${folder}`, "/") || ".")),
        folder,
      });
      first ??= at;
      isFilter = true;
    }
  }
  return { steps, outcome: first === undefined ? "unknown" : outcomeOf(command, calls.slice(first)) };
}
