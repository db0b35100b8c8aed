// Whether a program's arguments hold a guard's words: in order, as whole words, and each in the role that the guard means.
import { lazy } from "../../model/lazy.ts";
import { isCmdlet } from "../../model/powershell/aliases.ts";
import { shellTokens, slashedIfPath, unquoted } from "../../model/shell.ts";
import { byName, programName } from "./shell/call.ts";
import { isListed, optionsIn, type Syntax } from "./shell/options.ts";

/** The value of one of these is free text, in any program. */
const TEXT_OPTION = /^--(?:message|title|body|grep|search|description|notes|subject|comment)$/;

/**
 * The programs whose first operand says what they do, so that `git stash push` is no `git push`. Before that operand,
 * the options listed here take a value. Where none is listed, any may.
 */
const WITH_SUBCOMMANDS = byName<Syntax & { levels?: number }>({
  git: { valued: "-C -c --git-dir --work-tree --namespace" },
  "npm pnpm bun go cargo pip pip3 uv poetry kubectl helm terraform tofu": {},
  gh: { levels: 2 },
});

/** The commands whose options are known well enough to read `-uf` as `-u -f`. Their values are text or files. */
const KNOWN_OPTIONS = new Map<string, Syntax>([
  ["git commit", { valued: "-m -F -C -c -t", attached: "-u -S" }],
  ["git push", { valued: "-o" }],
  ["git tag", { valued: "-m -F -u" }],
  ["git clean", { valued: "-e" }],
  ...["git add", "git rm", "git branch", "rm"].map((command): [string, Syntax] => [command, {}]),
]);

/** Windows' programs take `/F` in any case, and Git Bash's users double its slash. */
const WINDOWS_SWITCH = /^\/?(\/[a-z]{1,3})$/i;

const LATEST_SUBCOMMAND = 64;

interface Argument {
  word: string;
  /** It is free text, or a file that looks like an option, so a guard means it only with the word before it. */
  isData?: boolean;
  /** The place of the word that it comes from, which the options of `-rf` share. */
  place: number;
}

/** A program's arguments, as guards compare them. */
interface Reading {
  args: Argument[];
  /** The places in `args` at which a subcommand may stand. */
  subcommands: number[];
  asksForHelp: boolean;
}

const isOption = (word: string): boolean => /^[-+]./.test(word);

function subcommandsIn(words: string[], { valued, levels = 1 }: Syntax & { levels?: number }): number[] {
  const places: number[] = [];
  let sure = 0;
  for (const [at, word] of words.slice(0, LATEST_SUBCOMMAND).entries()) {
    const before = words[at - 1] ?? "";
    if (isOption(word) || isListed(valued, before)) continue;
    places.push(at);
    const mayBeValue = !valued && /^-[^=]+$/.test(before) && word !== "run" && word !== "exec";
    if (!mayBeValue && ++sure === levels) break;
  }
  return places;
}

function read(program: string, typed: string[]): Reading {
  // `./a` and `a` are one file, and PowerShell's users mostly write the first.
  const words = typed.map(
    (word) => WINDOWS_SWITCH.exec(word)?.[1]?.toLowerCase() ?? word.replace(/^\.\/(?=[\w.]*\w)/, ""),
  );
  // A cmdlet takes its arguments in any order and any case.
  if (isCmdlet(program))
    return { args: words.map((word) => ({ word: word.toLowerCase(), place: 0 })), subcommands: [], asksForHelp: false };
  const syntax = WITH_SUBCOMMANDS.get(program);
  const subcommands = syntax ? subcommandsIn(words, syntax) : [];
  const verb = subcommands[0] ?? -1;
  const known = KNOWN_OPTIONS.get(syntax ? `${program} ${words[verb]}` : program);
  const args: Argument[] = [];
  let hasEnded = false;
  let isValue = false;
  let asksForHelp = words.length === 1 && words[0] === "--version";
  for (const [at, word] of words.entries()) {
    const isData: boolean = isValue || (hasEnded && !!known && isOption(word));
    const options = known && !isData && at > verb && /^-\w/.test(word) ? optionsIn(word, known) : [];
    if (options.length === 0) args.push({ word, isData, place: at });
    for (const [name, value] of options)
      args.push({ word: name, place: at }, ...(value ? [{ word: value, isData: true, place: at }] : []));
    const last = args.at(-1)?.word ?? "";
    isValue = !isData && (TEXT_OPTION.test(word) || (at > verb && isListed(known?.valued, last)));
    asksForHelp ||= !isData && !hasEnded && (word === "--help" || (!!syntax && /^-h(?:elp)?$/.test(word)));
    hasEnded ||= !isData && word === "--";
  }
  return { args, subcommands, asksForHelp };
}

/** Many guards may name one program, and each run of it is read once. */
const readings = new WeakMap<string[], Reading>();

function holds(run: Reading, wanted: Reading): boolean {
  if (run.asksForHelp && !wanted.asksForHelp) return false;
  const left = [...wanted.args];
  for (const [at, { word, isData }] of run.args.entries()) {
    const found = wanted.args.length - left.length;
    if (wanted.subcommands[found] === found && !run.subcommands.includes(at)) continue;
    // The options of one word may come in any order.
    const next = left.findIndex((arg) => arg.place === left[0]?.place && arg.word === word && (!isData || arg.isData));
    if (next >= 0) left.splice(next, 1);
  }
  return left.length === 0;
}

/** Tests a program and its arguments against a guard's `WORDS`. */
export function commandMatcher(pattern: string): (run: string[]) => boolean {
  // A command's own `$HOME` is read as `~` too.
  const [path = "", ...words] = shellTokens(pattern).map((word) =>
    unquoted(slashedIfPath(word)).replace(/^\$\{?HOME\b\}?/, "~"),
  );
  const program = programName(path);
  const wanted = lazy(() => read(program, words));
  return (run) => {
    const first = run[0] ?? "";
    if (
      !first.toLowerCase().includes(program) ||
      (path.startsWith("/") ? first !== path : programName(first) !== program)
    )
      return false;
    const reading = readings.get(run) ?? read(program, run.slice(1));
    readings.set(run, reading);
    return holds(reading, wanted());
  };
}
