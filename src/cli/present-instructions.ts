// Formats the false lines of instruction files: for a terminal, for a pull request's comment, and as GitHub annotations.
import type { InstructionFinding, InstructionsChecked } from "../api/instructions.ts";
import type { MentionedLine } from "../api/loaded-instructions.ts";
import { groupBy } from "../model/group-by.ts";
import { oneLine, plural, shorten } from "../model/text.ts";
import { lines, markdownCell, someOf } from "./present.ts";

const QUOTE_CHARS = 120;
const QUOTED_LINES = 3;
const NO_FILES = "No instruction files were found, such as AGENTS.md or CLAUDE.md. To check another file, name it.";
const NEXT_STEP = "Correct each, or put <!-- kedge-ignore --> on a line that is right as it is.";

const countLines = (findings: MentionedLine[]): number =>
  new Set(findings.map(({ file, line }) => `${line}:${file}`)).size;

function namesOf(paths: string[]): string {
  const names = [...new Set(paths)];
  return names.length > 2 ? plural(names.length, "instruction file") : oneLine(names.join(" and "));
}

const falseLinesText = (findings: MentionedLine[]): string =>
  `${plural(countLines(findings), "false line")} in ${namesOf(findings.map(({ file }) => file))}`;

function summary({ instructions, files, unchecked }: InstructionsChecked, isDiff: boolean): string {
  if (instructions.length > 0) return `${isDiff ? "This change leaves" : "Found"} ${falseLinesText(instructions)}.`;
  if (files.length === 0) return unchecked.length > 0 ? "Nothing was checked." : NO_FILES;
  return `Found no ${isDiff ? "newly " : ""}false line in ${namesOf(files)}.`;
}

const uncheckedLines = ({ unchecked }: InstructionsChecked): string[] =>
  unchecked.map(({ message, remedy }) => oneLine(`Not checked: ${message} ${remedy}`));

/** The findings of one file that share a cause. */
const byCause = <Line extends MentionedLine>(findings: Line[]) =>
  [...groupBy(findings, ({ file, reason }) => `${file}\0${reason}`).values()] as [Line, ...Line[]][];

const since = ({ broken_by: by }: InstructionFinding): string | undefined =>
  by ? `since ${by.commit.slice(0, 8)} (${by.date}) ${shorten(oneLine(by.subject), 72)}` : undefined;

/** Lines that follow each other are a range, as in "3-7, 12". */
function lineNumbers(findings: InstructionFinding[]): string {
  const numbers = new Set(findings.map(({ line }) => line));
  const parts = [...numbers].map((line) =>
    numbers.has(line - 1) ? (numbers.has(line + 1) ? "" : `-${line}`) : `, ${line}`,
  );
  return parts.join("").slice(2);
}

/** A line and its correction. A long one is cut so that the claim shows. */
function quoted({ text, claim, corrected }: InstructionFinding): [string, string | undefined] {
  const [before, after] = [oneLine(text), corrected ? oneLine(corrected) : undefined];
  const at = before.indexOf(claim);
  const from =
    before.length > QUOTE_CHARS && at > QUOTE_CHARS / 3 ? before.lastIndexOf(" ", at - QUOTE_CHARS / 4) + 1 : 0;
  const cut = (line: string): string => shorten(`${from > 0 ? "…" : ""}${line.slice(from)}`, QUOTE_CHARS);
  return [cut(before), after && cut(after)];
}

function asText(result: InstructionsChecked, isDiff: boolean): string {
  const blocks = byCause(result.instructions).map((findings) => {
    const [first] = findings;
    const width = String(findings.at(-1)?.line).length;
    const row = (label: string | number, text: string): string =>
      `  ${String(label).padStart(Math.max(width, 3))} | ${text}`;
    const shown = findings.length > QUOTED_LINES ? [first] : findings;
    const cause = since(first);
    return lines(
      oneLine(`${first.file}:${first.line}: ${first.reason}`),
      ...shown.flatMap((finding) => {
        const [text, corrected] = quoted(finding);
        return [row(finding.line, text), corrected && row("fix", corrected)];
      }),
      shown !== findings && `  also on lines ${lineNumbers(findings.slice(1))}`,
      cause && `  ${cause}`,
      "",
    );
  });
  return lines(...blocks, summary(result, isDiff), blocks.length > 0 && NEXT_STEP, ...uncheckedLines(result));
}

function asMarkdown(result: InstructionsChecked, isDiff: boolean): string {
  const rows = byCause(result.instructions).map((findings) => {
    const [first] = findings;
    const [text, corrected = ""] = quoted(first);
    const cells = [`${first.file}:${lineNumbers(findings)}`, text, first.reason, corrected].map(markdownCell);
    return `| ${[...cells, first.broken_by?.commit.slice(0, 8) ?? ""].join(" | ")} |`;
  });
  return lines(
    `**Kedge:** ${markdownCell(summary(result, isDiff))}`,
    ...uncheckedLines(result).map((line) => `\n${markdownCell(line)}`),
    rows.length > 0 && lines("", "| Line | It says | But | Correction | Since |", "|---|---|---|---|---|", ...rows),
  );
}

/** GitHub's runner decodes these characters in a workflow command's message, and `:` and `,` too in a property. */
const asMessage = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const asProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

export function annotation(
  level: "error" | "warning",
  message: string,
  place: Record<string, string | number | undefined> = {},
): string {
  const given = Object.entries(place).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${asProperty(String(value))}`,
  );
  return `::${`${level} ${given.join(",")}`.trimEnd()}::${asMessage(message)}`;
}

/** The runner obeys its older form of command, `##[name]`, anywhere in a line that is not a command already. */
export const plainLogLine = (text: string): string => text.replaceAll("##[", "## [");

function asAnnotations(result: InstructionsChecked, isDiff: boolean): string {
  const errors = result.instructions.map((finding) => {
    const { file, line, reason, corrected } = finding;
    const message = lines(reason, corrected && `fix: ${corrected}`, since(finding));
    return annotation("error", message, { file, line, title: "False instruction" });
  });
  const warnings = uncheckedLines(result).map((line) => annotation("warning", line));
  return lines(...errors, ...warnings, plainLogLine(summary(result, isDiff)));
}

export const INSTRUCTION_FORMATS = { text: asText, markdown: asMarkdown, github: asAnnotations };
export type Format = keyof typeof INSTRUCTION_FORMATS;

const LISTED_CAUSES = 5;

/** The first causes of what was found in passing, each with its first line. */
export function falseLinesList(findings: MentionedLine[]): string | false {
  const causes = byCause(findings).map(([{ file, line, reason }, ...others]) => {
    const more = others.length > 0 ? ` (and ${plural(others.length, "more line")})` : "";
    return `${file}:${line}: ${reason}${more}`;
  });
  return findings.length > 0 && lines(falseLinesNote(findings), ...someOf(causes, LISTED_CAUSES));
}

/** The one line that other commands give to what they found in passing. */
export const falseLinesNote = (findings: MentionedLine[]): string | false =>
  findings.length > 0 && `Found ${falseLinesText(findings)}. See \`kedge check --instructions\`.`;
