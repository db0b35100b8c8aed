// What a few programs print, where that can be told without running them. It may be a script, a patch or a list of files.
import { basename, dirname } from "node:path/posix";
import { isInside } from "../../../platform/os/paths.ts";
import { byName, type Call } from "./call.ts";
import { parseOptions } from "./options.ts";
import { plain, type Stream, UNKNOWN, UNKNOWN_STREAM } from "./text.ts";

const unescaped = (text: string): string => text.replace(/\\[n0]/g, "\n").replaceAll("\\t", "\t");
const asLines = (lines: string[]): string => `${lines.join("\n")}\n`;
const expanded = ({ files, cwd }: Call, words: string[]): string[] => words.flatMap((word) => files.expand(cwd, word));

/** The files among some words, and for each folder a file in it whose name cannot be told. */
export const filesAmong = (call: Call, words: string[]): string[] =>
  expanded(call, words).map((word) =>
    call.files.isFolder(call.files.locate(call.cwd, word)) ? `${word}/${UNKNOWN}` : word,
  );

function echo(call: Call): string {
  const [first = "", ...rest] = call.args;
  const hasOptions = /^-[neE]+$/.test(first);
  const text = expanded(call, hasOptions ? rest : call.args).join(" ");
  return `${hasOptions && first.includes("e") ? unescaped(text) : text}\n`;
}

function printf(call: Call): string {
  const [format = "", ...values] = expanded(call, call.args[0] === "--" ? call.args.slice(1) : call.args);
  let text = "";
  let used = 0;
  do {
    text += unescaped(call.files.budget.counted(format)).replace(/%[sbdq]/g, () => values[used++] ?? "");
  } while (used > 0 && used < values.length);
  return text;
}

function grep(call: Call): string {
  const valued = "-e -f -g -t -m -A -B -C --include --exclude --exclude-dir --glob --type";
  const { operands, has } = parseOptions(call.args, { valued });
  return has("-l --files-with-matches") ? asLines(filesAmong(call, operands.slice(has("-e -f") ? 0 : 1))) : UNKNOWN;
}

function git(call: Call): string {
  const [verb, ...rest] = parseOptions(call.args).operands;
  if (verb === "rev-parse" && call.args.includes("--show-toplevel")) {
    return call.cwd && isInside(call.files.top, call.cwd) ? call.files.top : UNKNOWN;
  }
  return verb === "ls-files" && rest.length > 0 ? asLines(filesAmong(call, rest)) : UNKNOWN;
}

const lastOperand = ({ args }: Call): string => plain(parseOptions(args).operands.at(-1) ?? UNKNOWN);

const PRINTERS = byName<(call: Call) => string>({
  echo,
  printf,
  git,
  "grep rg": grep,
  pwd: ({ cwd }) => cwd ?? UNKNOWN,
  mktemp: ({ args }) => (args.every((word) => /^-[dqu]+$/.test(word)) ? `/tmp/${UNKNOWN}` : UNKNOWN),
  "which command": lastOperand,
  "realpath readlink": (call) => call.files.locate(call.cwd, lastOperand(call)) ?? UNKNOWN,
  dirname: (call) => (lastOperand(call).startsWith(UNKNOWN) ? UNKNOWN : dirname(lastOperand(call))),
  basename: ({ args: [path = UNKNOWN, ending] }) => basename(plain(path), ending),
  ls: (call) =>
    asLines(
      expanded(call, parseOptions(call.args).operands).map((word) =>
        call.files.isFolder(call.files.locate(call.cwd, word)) ? UNKNOWN : word,
      ),
    ),
  "tee sort uniq": ({ stdin }) => stdin(),
});

export function outputOf(program: string, call: Call): Stream {
  const { files, cwd, args, stdin } = call;
  if (program === "cat") {
    const names = parseOptions(args).operands;
    const streams = names.map((name) => (name === "-" ? stdin : files.reader(files.locate(cwd, name))));
    return names.length > 0 ? () => streams.map((stream) => files.budget.counted(stream())).join("") : stdin;
  }
  const print = PRINTERS.get(program);
  return print ? () => files.budget.nested(() => files.budget.counted(print(call))) : UNKNOWN_STREAM;
}
