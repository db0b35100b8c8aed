import { programName as nameIn } from "../../../model/shell.ts";
import type { Files } from "./files.ts";
import type { Stream } from "./text.ts";

/** One start of a program. */
export interface Call {
  args: string[];
  stdin: Stream;
  /** Undefined after a change to a folder that cannot be told. */
  cwd: string | undefined;
  files: Files;
}

/** How a program starts others. */
export interface Launcher {
  /** `settings` are variables for the program, each as `NAME=VALUE`. */
  run(words: string[], folder?: string, settings?: string[]): Stream;
  /** Runs shell text. `args` become `$1` and so on. */
  script(text: string, args?: string[]): Stream;
  powershell(text: string, folder?: string): Stream;
}

/** A program's name as the tables have it. Windows and macOS find a program in any case. */
export const programName = (word: string): string => nameIn(word).toLowerCase();

/** A table by program. A key may hold several names, parted by spaces. */
export const byName = <T>(rows: Record<string, T>): Map<string, T> =>
  new Map(Object.entries(rows).flatMap(([names, row]) => names.split(" ").map((name) => [name, row] as const)));
