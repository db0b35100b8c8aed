// Values in a column that is headed by a secret's name: in Markdown, CSV, a database client's output or an INSERT.
import type { Label } from "./secret-names.ts";
import { allMatches, type Span } from "./spans.ts";
import { shapeOf } from "./suspect-words.ts";

const INSERT = /\(([\w\s,"`]{1,400})\)\s*VALUES\s*\(([^\n]{1,1000})/gi;
const HEADING_CHARS = 32;

interface Cell {
  start: number;
  end: number;
}

function cellsOf(row: string, offset: number, separator: RegExp): Cell[] {
  let start = offset;
  return row.split(separator).flatMap((part, at) => {
    const cell = { start, end: start + part.length };
    start = cell.end;
    // The separator is captured, so every other part is one.
    return at % 2 === 0 ? cell : [];
  });
}

function secretIn(text: string, cell: Cell | undefined, { kind, strength }: Label): Span[] {
  const [, lead = "", value = ""] =
    (cell &&
      /^([\s"'`*{]{0,80})([^\s"'`]*[^\s"'`*);}])[\s"'`*);}]*$/.exec(
        text.slice(cell.start, Math.min(cell.end, cell.start + 400)),
      )) ??
    [];
  const shape = shapeOf(value);
  if (!cell || !shape || (shape !== "random" && strength === "faint")) return [];
  if (kind !== "password" && ["plain", "chosen", "strong", "digits"].includes(shape)) return [];
  return [{ start: cell.start + lead.length, end: cell.start + lead.length + value.length, kind }];
}

export function findInColumns(text: string, labels: readonly Label[]): Span[] {
  if (labels.length === 0) return [];
  const headings = new Map(labels.filter(({ strength }) => strength !== "login").map((label) => [label.end, label]));
  if (headings.size === 0) return [];
  const headingOf = ({ start, end }: Cell): Label | undefined => {
    const words = text.slice(start, end).replace(/[\s"`*]{1,80}$/, "");
    return words.trimStart().length <= HEADING_CHARS ? headings.get(start + words.length) : undefined;
  };
  const spans: Span[] = [];
  let table: { separator: RegExp; columns: (Label | undefined)[] } | undefined;
  for (const { 0: row, index } of allMatches(/[^\n]+/g, text)) {
    const cells = table ? cellsOf(row, index, table.separator) : [];
    if (table && cells.length === table.columns.length) {
      for (const [at, label] of table.columns.entries()) if (label) spans.push(...secretIn(text, cells[at], label));
    } else if (!/^[\s|+:=\u2500-\u257f-]*$/.test(row)) {
      const separator = [/(\|+|│)/, /(\t)/, /(,)/, /(;)/, /(?<=\S)( {2,})/].find((one) => one.test(row));
      const columns = separator ? cellsOf(row, index, separator).map(headingOf) : [];
      table = separator && columns.some(Boolean) ? { separator, columns } : undefined;
    }
  }
  for (const { 0: whole, 1: names = "", 2: values = "", index } of allMatches(INSERT, text)) {
    const cells = cellsOf(values, index + whole.length - values.length, /(,)/);
    for (const [at, label] of cellsOf(names, index + 1, /(,)/)
      .map(headingOf)
      .entries())
      if (label) spans.push(...secretIn(text, cells[at], label));
  }
  return spans;
}
