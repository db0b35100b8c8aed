// Works out in which files and folders an agent's edit, read or command took place.
import { existsSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import type { Command } from "../../model/hook-event.ts";
import { callsIn } from "../../model/powershell/calls.ts";
import type { SessionEvent } from "../../model/session-event.ts";
import { isAssignment, programOf, type ShellCall } from "../../model/shell.ts";
import { localPath, resolveLocal } from "../../platform/os/paths.ts";
import { onlyLooks } from "../commands/steps.ts";

const COMMAND_CHARS = 4000;
const MOST_WORDS = 20;
const REDIRECTION = /(?<![\d<=-])>>? ?([^\s;&|<>]+)/g;
/** Programs that only set up the shell, so that the folder they run in says nothing. */
const SETS_UP = /^(?:export|unset|source|\.|nvm)$/;

export interface Place {
  act: "edited" | "ran" | "looked";
  /** The paths that it names, and the folder that it ran in, which counts if none of them is in a repository. */
  paths: string[];
  folder?: string | undefined;
}

/** The absolute path that a shell word names. Undefined where only the shell could tell. */
function pathOf(word: string, folder: string | undefined, userHome: string): string | undefined {
  const path = word.replace(/["']|^[\w-]+=/g, "").replace(/^(?:~|\$HOME)(?=[\\/]|$)/, () => userHome);
  if (!path || /^[~-]|[$`\0\n]/.test(path)) return undefined;
  return folder || isAbsolute(localPath(path)) ? resolveLocal(sep, folder ?? "", path.replace(/\*.*/, "")) : undefined;
}

function actOf(call: ShellCall): Place["act"] {
  const editsInPlace =
    /^(?:g?sed|perl)$/.test(programOf(call.words)) && call.words.some((word) => /^-(?:[Epn]*i|-in-place)/.test(word));
  return editsInPlace ? "edited" : onlyLooks(call) ? "looked" : "ran";
}

function placesOfCommand(command: Command, cwd: string, userHome: string): Place[] {
  const text = command.text.slice(0, COMMAND_CHARS);
  let folder = pathOf(command.cwd ?? ".", cwd, userHome);
  const existing = (words: string[]): string[] =>
    words.slice(0, MOST_WORDS).flatMap((word) => {
      const path = pathOf(word, folder, userHome);
      return path && existsSync(path) ? path : [];
    });
  const calls = callsIn(text, command.shell);
  const places = calls.flatMap((call): Place | [] => {
    const program = programOf(call.words);
    if (program === "cd" || program === "pushd") {
      folder = pathOf(call.words[1] ?? "~", folder, userHome);
      return { act: "looked", paths: [], folder };
    }
    if (!program || SETS_UP.test(program)) return { act: "looked", paths: existing(call.words.filter(isAssignment)) };
    // A filter works on its input, and the program itself may be installed anywhere.
    const paths = existing(call.words.filter((word) => word.startsWith("..") || programOf([word]) !== program));
    const act = actOf(call);
    return { act, paths, folder: call.after === "|" || act === "edited" ? undefined : folder };
  });
  if (!calls.some(({ isRedirected }) => isRedirected)) return places;
  const targets = [...text.matchAll(REDIRECTION)].map(([, target = ""]) => target);
  return [...places, { act: "edited", paths: existing(targets) }];
}

/** `start` is the folder that the session began in. */
export function placesOf(event: SessionEvent, start: string, userHome: string): Place[] {
  const cwd = event.cwd ?? start;
  if (event.type === "command") return placesOfCommand(event.command, cwd, userHome);
  if (event.type !== "edit" && event.type !== "read") return [];
  return [{ act: event.type === "edit" ? "edited" : "looked", paths: [resolveLocal(sep, cwd, event.path)] }];
}

/** What `find` gives for the place's paths, or failing that for its folder. */
export function foundAt<Found>({ paths, folder }: Place, find: (path: string) => Found | undefined): Found[] {
  const found = paths.flatMap((path) => find(path) ?? []);
  return found.length > 0 || !folder ? found : [folder].flatMap((path) => find(path) ?? []);
}
