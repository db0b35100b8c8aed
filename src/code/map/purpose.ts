// Finds the comment or paragraph that says what a file is for.
import { oneLine } from "../../model/text.ts";
import type { Outline } from "../syntax/outline.ts";

const LEGAL =
  /\bcopyright\b|©|\bSPDX-|@license|\blicen[cs]ed (?:under|to)\b|\b(?:MIT|BSD|ISC|Apache|GPL|Public)\b.{0,12}\blicen[cs]e|all rights reserved|permission is hereby|\bwarrant(?:y|ies)\b|LICEN[CS]E file|with the License/i;
/** The further paragraphs of a comment that holds a licence. */
const LEGAL_CLAUSE =
  /licen[cs]|redistribut|permission|software|liab(?:le|ility)|\bnotice\b|conditions|endorse|is part of|rights|^\d\.|https?:|\w@\w/i;
const PRAGMA =
  /^(?:!|-\*-|<reference|(?:es|ts|js)lint\b|jshint\b|globals? |(?:biome|prettier|deno-\w+)-ignore|(?:istanbul|c8) |go:\w|\+build|(?:type|pylint|mypy|pyright|ruff|flake8|fmt|isort|rubocop|vim|(?:en)?coding|frozen_string_literal|typed|authors?) ?[:=]|noqa|shellcheck |clang-format|(?:end)?region\b|copyright\b|©|\(c\) |SPDX-|\w+ licen[cs]ed\.?$)/i;
/** Tags, notes to self, and the headings that some projects put above each part of every file. */
const NOT_PROSE =
  /^(?:[@<]|TODO|FIXME|Exposes? `|(?:module )?(?:dependencies|requirements|imports?|exports?|variables|helpers|constants|typedefs)\.?$)/i;
const TITLE_CHARS = 30;
const PREAMBLE_LINE =
  /^\s*(?:["']use |<\?php|#|(?:import|from|package|using|use|namespace|require|require_relative|set|declare|extern)\b|(?:const|let|var)\b.*\brequire\(|(?:[\w$][\w$ ]*)?,?$|[})])/;

function withoutMarks(comment: string): string {
  return comment
    .replace(/^(?:\/\*+!?|[ru]?"""|[ru]?'''|=begin)|(?:\*\/|"""|'''|=end)\s*$/g, "")
    .replace(/^[ \t]*(?:\/\/[/!]?|#+|\*+)?[ \t]*/gm, "")
    .replace(/<\/?(?:summary|p)>|[-=~*#]{4,}|[@\\](?:fileoverview|file|overview|brief|description)\b/g, "")
    .replace(/\{@\w+ ([^}]{0,400})\}/g, "$1");
}

/** The first paragraph that says something about the code, with the next if it is only a title. */
function proseOf(comment: string): string | undefined {
  const isLegal = LEGAL.test(comment);
  const paragraphs = withoutMarks(comment)
    .split(/\n\s*\n|\n(?=[ \t]*@)/)
    .map((paragraph) => paragraph.split("\n").filter((line) => !PRAGMA.test(line.trim())))
    .map((lines) => oneLine(lines.join(" ")).replace(/:\w+:(?=`)/g, ""))
    .filter((paragraph) => /\S \S|[^\0-\x7f]{2}/.test(paragraph) && !NOT_PROSE.test(paragraph))
    .filter((paragraph) => !(isLegal && (LEGAL.test(paragraph) || LEGAL_CLAUSE.test(paragraph))));
  const [first, second] = paragraphs;
  return first && second && first.length < TITLE_CHARS && !/[.!?。]$/.test(first) ? `${first}: ${second}` : first;
}

/** Line comments that follow one another are one comment. */
function blocksOf(text: string, { comments }: Outline): { start: number; end: number }[] {
  const blocks: { start: number; end: number }[] = [];
  for (const [start, end] of comments) {
    const last = blocks.at(-1);
    const isLine = /^(?:\/\/|#)/.test(text.slice(start, start + 2));
    const goesOn = last && isLine && text.startsWith(text.slice(start, start + 1), last.start);
    if (goesOn && text[last.start + 1] !== "*" && /^.\n[ \t]*$|^\n[ \t]*$/.test(text.slice(last.end - 1, start)))
      last.end = end;
    else blocks.push({ start, end });
  }
  return blocks;
}

interface Purpose {
  text: string;
  /** The export that it speaks of, where the file has no comment of its own. */
  subject?: string | undefined;
}

/** A file's opening comment, or else the comment on the first of `exports` that has one. */
export function purposeOf(text: string, outline: Outline, exports: Outline["definitions"]): Purpose | undefined {
  const blocks = blocksOf(text, outline);
  const isAbove = (end: number, start: number): boolean =>
    end <= start &&
    /^\n?(?:[ \t]*(?:@|#?\[).*\n)*[\w \t.=]*$/.test(text.slice(end, Math.min(start, end + 400))) &&
    start - end < 400;
  const firstDefinition = outline.definitions[0]?.span[0] ?? text.length;

  let at = 0;
  let code = "";
  for (const { start, end } of blocks) {
    const between = text.slice(at, start).split("\n");
    if (!between.every((line) => PREAMBLE_LINE.test(line))) break;
    code += text.slice(at, start);
    // After the imports, a comment that touches code speaks of that code.
    const isFirst = start < firstDefinition && !/^(?:import|from|use|using)\b/m.test(code);
    const standsAlone = /^[ \t]*\n[ \t]*\n/.test(text.slice(text[end - 1] === "\n" ? end - 1 : end, end + 80));
    const prose = (isFirst || standsAlone) && between.at(-1)?.trim() === "" && proseOf(text.slice(start, end));
    if (prose) return { text: prose };
    at = end;
  }
  for (const { name, span, headEnd } of exports) {
    const isDocstring = (start: number): boolean =>
      start >= headEnd - 1 && start < span[1] && /^[\s:]*[ru]?["']{3}/.test(text.slice(headEnd, start + 4));
    const block = blocks.find(({ start, end }) => isAbove(end, span[0]) || isDocstring(start));
    const comment = block ? text.slice(block.start, block.end) : "";
    const prose = !/@(?:api )?(?:private|internal|deprecated)/.test(comment) && proseOf(comment);
    if (prose) return { text: prose, subject: name };
  }
  return undefined;
}

/** A document's title and first paragraph. */
export function documentPurpose(text: string): string {
  const blocks = text
    .replace(/^---\n.*?\n---\n/s, "")
    .slice(0, 8000)
    .replace(/^```.*?(?:^```|$(?!.))/gms, "")
    .split(/\n\s*\n|\n(?<=^#.{0,1000}\n)/m);
  const paragraph = blocks.find(
    (block) => /^\s*(?:[^\s#<[!|=:.*-]|\*\*|\[[^!]).* /.test(block) && !/\n[=-]{3}/.test(block),
  );
  const title = /^\s*#+ (.*)/.exec(
    blocks.slice(0, paragraph ? blocks.indexOf(paragraph) : undefined).find((block) => /^\s*#+ /.test(block)) ?? "",
  )?.[1];
  return oneLine(
    [title, paragraph]
      .filter(Boolean)
      .join(": ")
      .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1"),
  );
}
