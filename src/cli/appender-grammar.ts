// `append` and `verify` stand in for CyberOS's memory-append.mjs, so scripts written for it must read the same.
import { KedgeError } from "../model/errors.ts";

const COMMANDS = ["append", "verify"];
const OWN_FLAGS = ["--actor", "--now", "--dry-run"];
const SHARED_FLAGS = ["--json", "--store", "--home", "-h", "--help"];
const TAKES_VALUE = ["--actor", "--now", "--store", "--home"];

export interface AppenderLine {
  /** The same line in the order that Commander needs. */
  args: string[];
  /** A bad flag, which is reported on stderr even under `--json`. */
  refusal: KedgeError | undefined;
}

/** Reads a line whose flags may come anywhere, even before the command. Undefined for every other command. */
export function readAppenderLine(line: string[]): AppenderLine | undefined {
  const words: string[] = [];
  const flags: string[] = [];
  let problem: string | undefined;
  for (const rest = [...line]; rest.length > 0; ) {
    const word = rest.shift() as string;
    if (TAKES_VALUE.includes(word)) {
      if (rest.length === 0) problem ??= `${word} needs a value.`;
      flags.push(`${word}=${rest.shift()}`);
    } else if ([...OWN_FLAGS, ...SHARED_FLAGS].includes(word) || /^--(store|home)=/.test(word)) flags.push(word);
    else if (word.startsWith("--")) problem ??= `Unknown option ${word.replace(/=.*/s, "=…")}.`;
    else words.push(word);
  }
  const [command = "", ...operands] = words;
  if (!COMMANDS.includes(command)) return undefined;
  const isUsed = (flag: string): boolean => command === "append" || !OWN_FLAGS.some((own) => flag.startsWith(own));
  const remedy = `See \`kedge ${command} --help\`. A value follows its option after a space.`;
  return {
    args: [command, ...flags.filter(isUsed), "--", ...operands],
    refusal: problem === undefined ? undefined : new KedgeError("INVALID_INPUT", problem, remedy),
  };
}

export function withSortedKeys(fields: object): object {
  return Object.fromEntries(Object.entries(fields).sort(([left], [right]) => (left < right ? -1 : 1)));
}
