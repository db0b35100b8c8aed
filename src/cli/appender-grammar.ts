// `append` and `verify` stand in for CyberOS's memory-append.mjs, so scripts written for it must read the same.
import type { Command, Option } from "commander";
import { KedgeError } from "../model/errors.ts";

const COMMANDS = ["append", "verify"];
const HELP = ["-h", "--help"];

interface AppenderLine {
  /** The same line in the order that Commander needs. */
  args: string[];
  /** A bad flag, which is reported on stderr even under `--json`. */
  refusal: KedgeError | undefined;
}

/** Reads a line whose flags may come anywhere, even before the command. Undefined for every other command. */
export function readAppenderLine(program: Command, line: string[]): AppenderLine | undefined {
  const commands = program.commands.filter((command) => COMMANDS.includes(command.name()));
  const known = [program, ...commands].flatMap(({ options }) => options);
  const words: string[] = [];
  const flags: { option?: Option; text: string }[] = [];
  let problem: string | undefined;
  for (const rest = [...line]; rest.length > 0; ) {
    const word = rest.shift() as string;
    const option = known.find(({ long }) => long === word);
    if (option) {
      if (option.required && rest.length === 0) problem ??= `${word} needs a value.`;
      flags.push({ option, text: option.required ? `${word}=${rest.shift()}` : word });
    } else if (HELP.includes(word) || /^--(store|home)=/.test(word)) flags.push({ text: word });
    else if (word.startsWith("--")) problem ??= `Unknown option ${word.replace(/=.*/s, "=…")}.`;
    else words.push(word);
  }
  const [name, ...operands] = words;
  const command = commands.find((each) => each.name() === name);
  if (!command) return undefined;
  // memory-append.mjs takes every flag with either command, and ignores those that mean nothing to it.
  const used = flags.filter(({ option }) => !option || [...program.options, ...command.options].includes(option));
  const remedy = `See \`kedge ${name} --help\`. A value follows its option after a space.`;
  return {
    args: [command.name(), ...used.map(({ text }) => text), "--", ...operands],
    refusal: problem === undefined ? undefined : new KedgeError("INVALID_INPUT", problem, remedy),
  };
}

export function withSortedKeys(fields: object): object {
  return Object.fromEntries(Object.entries(fields).sort(([left], [right]) => (left < right ? -1 : 1)));
}
