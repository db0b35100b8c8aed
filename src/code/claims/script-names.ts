// Reads a command as the table of runners says: which scripts it names, and where it would look for them.
import { posix } from "node:path";
import type { Claim } from "../../model/schemas/memory.ts";
import type { Stated } from "./claim.ts";
import { type Invocation, invocationsIn, type Word } from "./invocations.ts";
import { isAmong, RUNNERS, type Runner } from "./runners.ts";
import { isWithin, type Text } from "./text.ts";

const NAME = /^\w(?:[\w:.+-]{0,100}\w)?$/;
/** Words that may stand for any name, or show that the line is a sentence. */
const MAY_BE_NO_NAME =
  /^[A-Z][A-Z_-]*$|(?:^|[:_-])(?:foo|bar|xxx|xyz|my|your|some|name)(?:$|[:_-])|^(?:.|\w*[a-z]Name|script|target|task|recipe|command|cmd|something)$/;
const ENGLISH = /^(?:sure|an?|the|it|this|that|is|are|as|for|in|of|on|with|your?)$/;
/** Programs that every machine has, or that no project of a user's is. */
const COMMON_PROGRAMS =
  "apt awk bash brew bundle cat cd chmod cp curl docker echo export find gh git grep kubectl ls mkdir mv node npx pip " +
  "python python3 rm ruby sed sh source touch";
const SENTENCE_CHARS = 200;
/** These two read prose, where code is blank. "In" may be about anything, unless it stands by the command or opens the sentence. */
const PLACE_AFTER = /^(?:[^.;\n]{1,160}? from(?: within| inside)?| {1,160}` (?:in|inside|within)) /;
const PLACE_BEFORE = /\b(?:From|In|Inside|Within) (?=[^.;\n]{1,160}$)/;
const FOLDER = /^(?:the )?`?([\w@.-]{1,60}(?:\/(?:[\w@./-]{0,140}\w)?|(?=`? (?:folder|directory))))/;

interface Arguments {
  /** Those that are no option, nor an option's value. */
  plain: Word[];
  /** The values of the runner's `options`. */
  values: Word[];
  folder?: string;
  package?: string;
  file?: string;
  isEverywhere?: boolean;
  /** An option stands before the name, and may be one that takes it as its value. */
  isUnsure?: boolean;
}

const tailOf = ({ text, end }: Word, from: number): Word => ({
  text: text.slice(from),
  start: end - text.length + from,
  end,
});

function readArguments(args: Word[], runner: Runner): Arguments {
  const read: Arguments = { plain: [], values: [] };
  const { options, folderOptions, packageOptions, fileOptions, valueOptions } = runner;
  const withValue = [options, folderOptions, packageOptions, fileOptions, valueOptions].join(" ");
  const rest = args.values();
  for (const word of rest) {
    const isNamed = read.plain.length > (runner.verbs ? 1 : 0);
    // What follows a script's name is the script's own, except to npm.
    if (word.text === "--" || (isNamed && !options && !runner.takesMany && runner.programs !== "npm")) break;
    const [head = ""] = /^--[^=]+=?|^-[A-Z]|^[^=]*=?/.exec(word.text) ?? [];
    const option = head.replace(/=$/, "");
    if (option && isAmong(option, withValue)) {
      const value = word.text === option ? rest.next().value : tailOf(word, head.length);
      if (!value) break;
      if (isAmong(option, options)) read.values.push(value);
      if (isAmong(option, folderOptions)) read.folder = value.text;
      if (isAmong(option, packageOptions)) read.package = value.text;
      if (isAmong(option, fileOptions)) read.file = value.text;
    } else if (isAmong(option, runner.everywhereOptions)) read.isEverywhere = true;
    else if (/^-./.test(option)) read.isUnsure ||= !isNamed;
    else if (!head.endsWith("=") && !/^\d+$/.test(option)) read.plain.push(word);
  }
  return read;
}

function namesIn({ plain, values }: Arguments, runner: Runner, isProse: boolean): Word[] {
  const pieces = ({ text, start }: Word, pattern: RegExp): Word[] =>
    // Exempt from the pattern check: it only adds flags to a pattern that is checked where it is written.
    [...text.matchAll(new RegExp(pattern, "dg"))].map(({ 1: piece = "", indices }) => {
      const [from = 0, to = 0] = indices?.[1] ?? [];
      return { text: piece, start: start + from, end: start + to };
    });
  if (runner.verbs && !isAmong(plain[0]?.text ?? "", runner.verbs)) return [];
  const given = plain.slice(runner.verbs ? 1 : 0, runner.takesMany && !isProse ? undefined : runner.verbs ? 2 : 1);
  if (ENGLISH.test(given[0]?.text ?? "")) return [];
  return (runner.options ? values.flatMap((value) => pieces(value, /([^, ]+)/)) : given)
    .flatMap((word) => (runner.part && word.text.length < 200 ? pieces(word, runner.part) : word))
    .filter(({ text }) => NAME.test(text) && !isAmong(text, runner.builtIn) && isAmong(text, runner.only ?? text))
    .filter(({ text }) => !/\.(?:[cm]?[jt]sx?|py|sh|rb|dll|o)$/.test(text));
}

/** Where a command that changes to `place` runs. People write such a path from their file's folder, or from the top. */
export function foldersFor(place: string | undefined, folder: string): (string | undefined)[] {
  if (place === undefined) return [folder, undefined];
  const folders = [posix.join(folder, place), posix.join(place)].map((path) => path.replace(/^\.\/?$|\/$/, ""));
  return /^[/~]|[$*{]/.test(place) ? [] : [...new Set(folders)].filter((path) => !/^\.\.(?:\/|$)/.test(path));
}

function readingsOf(claim: Claim, runner: Runner, read: Arguments, cd: string | undefined, from: string): Claim[] {
  const isOnePackage = read.package !== undefined && /^[\w@./-]+$/.test(read.package) && !read.package.includes("..");
  if (isOnePackage) return [{ ...claim, tool: `${claim.tool} --in ${read.package}` }];
  if (runner.looks === "anywhere" || read.isEverywhere || read.package !== undefined) return [claim];
  const tool = read.file ? `${claim.tool} --file ${read.file}` : claim.tool;
  const place = cd === undefined || read.folder === undefined ? (read.folder ?? cd) : posix.join(cd, read.folder);
  return foldersFor(place ?? (read.file && "."), from).map((folder) => ({
    ...claim,
    tool,
    ...(folder !== undefined && { folder }),
  }));
}

/** The folder in which the sentence says to run a command: "Run X from web/", or "In web/, run X". */
function folderSaid({ content, prose }: Text, { start }: Word): string | undefined {
  const from = Math.max(0, start - SENTENCE_CHARS);
  const after = PLACE_AFTER.exec(prose.slice(start, start + SENTENCE_CHARS));
  const before = PLACE_BEFORE.exec(prose.slice(from, start));
  const at = after ? start + after[0].length : before ? from + before.index + before[0].length : undefined;
  return at === undefined ? undefined : FOLDER.exec(content.slice(at, at + SENTENCE_CHARS))?.[1];
}

function statedBy({ program, args, cd, isProse, isInstalled }: Invocation, text: Text): Stated[] {
  const runners = Object.entries(RUNNERS).filter(([, { programs }]) => isAmong(program.text, programs));
  if (runners.length === 0) {
    const mayBeOwn = /^[a-z][a-z\d-]+$/.test(program.text) && (args.length > 0 || program.text.includes("-"));
    if (!mayBeOwn || isProse || isInstalled || isAmong(program.text, COMMON_PROGRAMS)) return [];
    return [
      { start: program.start, end: program.end, readings: [{ kind: "script", name: program.text }], isGuess: true },
    ];
  }
  // Words are less sure than a `cd`, so the text's own folder stays a reading.
  const places = [...new Set([cd ?? folderSaid(text, program), cd])];
  return runners.flatMap(([tool, runner]) => {
    const read = readArguments(args, runner);
    const [first] = read.plain.slice(runner.verbs ? 1 : 0);
    return namesIn(read, runner, isProse).flatMap((word) => {
      const claim: Claim = { kind: "script", name: word.text, tool };
      const readings = places.flatMap((place) => readingsOf(claim, runner, read, place, text.folder));
      const isFirst = !runner.options && first !== undefined && isWithin(word, first);
      const isGuess = isProse || (!runner.options && (read.isUnsure || !isFirst)) || MAY_BE_NO_NAME.test(word.text);
      // A later name stands alone, because what comes between it and the program may make claims of its own.
      const start = isFirst ? program.start : word.start;
      return readings.length > 0 ? { start, end: word.end, readings, ...(isGuess && { isGuess }) } : [];
    });
  });
}

export const findScripts = (text: Text): Stated[] =>
  invocationsIn(text).flatMap((invocation) => statedBy(invocation, text));
