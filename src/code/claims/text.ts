// A text as the kinds of claim read it: its code spans, the commands in them, and the folder that it speaks from.
import { posix } from "node:path";
import { isAssignment, shellCalls, unquoted } from "../../model/shell.ts";
import { historyIn } from "./tense.ts";

/** Offsets into a text; the end is exclusive. */
export interface Range {
  start: number;
  end: number;
}

/** What stands between backticks, or one line of a shell block without its comment. */
export interface CodeSpan extends Range {
  code: string;
}

/** One program and its arguments, without quotes or the variables that are set for it. The range is its span's. */
export interface Command extends Range {
  words: string[];
  /** Where an earlier `cd` has led, from the folder that the text speaks from. */
  cd: string | undefined;
}

export interface Text {
  /** Blocks of other code than shell are samples, and are blanked, as are URLs and sections of history. Offsets stay as they were. */
  content: string;
  /** `content` with its code spans blanked too. */
  prose: string;
  /** The folder that it speaks from, such as its file's. "" is the top. */
  folder: string;
  /** The folder from which its Markdown links start. */
  linkFolder: string;
  /** What its sections of history say. */
  history: string;
  spans: CodeSpan[];
  commands: Command[];
}

const FENCED =
  /(?<![^\n])[ \t]*(```+|~~~+(?!~))[ \t]*(?![ \t])([\w-]*)(?![\w-])[^`\n]*\n([\s\S]*?)(?:^[ \t]*\1|$(?![\s\S]))/gm;
const SHELL = /^(|sh|bash|zsh|fish|shell|console|terminal|shell-?session|powershell|pwsh|cmd|bat)$/i;
const INLINE = /(?<!`)(`{1,2})(?!`)((?:[^`\n]|\n(?![^\S\n]*\n)){1,500})\1(?!`)/g;
const URL = /\b[a-z]{2,10}:\/\/[^\s`"'<>)]+/g;
const LONGEST_FOLDER = 200;
/** Each claim is looked for among the spans, so a longer text would cost too much. */
const MOST_CHARS = 20_000;
const TREE_DRAWING = /[├└│]/;

export const blanked = (text: string): string => text.replace(/[^\n]/g, " ");

/** The text with these ranges replaced by spaces. */
export function without(text: string, ranges: Range[]): string {
  let rest = "";
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    rest += text.slice(rest.length, start);
    rest += blanked(text.slice(rest.length, end));
  }
  return rest + text.slice(rest.length);
}

export const isWithin = (inner: Range, outer: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

function shellLines(block: string, offset: number): CodeSpan[] {
  return [...block.matchAll(/^([ \t]*(?:[$>] )?)([^\s#](?:\\\n|[^\n])*)/gm)].map(
    ({ 1: lead = "", 2: line = "", index }) => {
      const code = line.replace(/[ \t]#\s.*/s, "").trimEnd();
      const start = offset + index + lead.length;
      return { code, start, end: start + code.length };
    },
  );
}

/** A `cd` holds for the rest of `spans`. */
function commandsIn(spans: CodeSpan[]): Command[] {
  let cd: string | undefined;
  return spans.flatMap(({ code, start, end }) => {
    // To a shell, a placeholder such as <name> would be two redirections.
    const commands = shellCalls(code.replace(/<([\w -]{1,40})>/g, "{}")).map((call): Command => {
      const first = call.words.findIndex((word) => !isAssignment(word));
      const command = { words: first < 0 ? [] : call.words.slice(first).map(unquoted), cd, start, end };
      if (command.words[0] === "cd") cd = posix.join(cd ?? "", command.words[1] ?? "~").slice(0, LONGEST_FOLDER);
      return command;
    });
    if (code.startsWith("(")) cd = undefined;
    return commands.filter(({ words }) => words.length > 0);
  });
}

export function readText(source: string, folder: string, linkFolder = folder): Text {
  const linkless = source.slice(0, MOST_CHARS).replace(URL, blanked);
  const past = historyIn(linkless.replace(FENCED, blanked));
  const plain = without(linkless, past);
  const blocks = [...plain.matchAll(FENCED)].map(({ 0: whole, 2: language = "", 3: body = "", index }) => ({
    start: index,
    end: index + whole.length,
    lines: SHELL.test(language) && !TREE_DRAWING.test(body) && shellLines(body, index + whole.indexOf("\n") + 1),
  }));
  const inline = [...without(plain, blocks).matchAll(INLINE)].map(({ 1: ticks = "", 2: code = "", index }) => {
    const start = index + ticks.length;
    return { code, start, end: start + code.length };
  });
  const lines = blocks.flatMap((block) => block.lines || []);
  const gaps = blocks.flatMap(({ start, end, lines: kept }) =>
    [...(kept || []), { start: end }].map((next, at) => ({
      start: (kept || [])[at - 1]?.end ?? start,
      end: next.start,
    })),
  );
  const content = without(plain, gaps);
  return {
    content,
    prose: without(content, [...inline, ...lines]),
    folder,
    linkFolder,
    history: past.map(({ start, end }) => source.slice(start, end)).join(""),
    spans: [...inline, ...lines].sort((a, b) => a.start - b.start),
    commands: [
      ...inline.flatMap((span) => commandsIn([span])),
      ...blocks.flatMap((block) => commandsIn(block.lines || [])),
    ],
  };
}
