// Shared memories as one Markdown file: a comment with each one's fields, then its title as a heading, then its body.
import type { Retirement, SharedLine } from "../../model/schemas/transfer.ts";

export const MARK = "<!-- kedge ";

const ESCAPED_MARK = /^(\\*<!-- kedge )/gm;

const commentOf = (fields: object): string => `${MARK}${JSON.stringify(fields).replaceAll(">", "\\u003e")} -->\n`;

/** A retirement is only a comment. A line of a body that looks like the mark gets one more backslash. */
export function renderSection(line: SharedLine | Retirement): string {
  if ("retired" in line) return `${commentOf(line)}\n`;
  const { title, body, ...fields } = line;
  return `${commentOf(fields)}## ${title}\n\n${body.replace(ESCAPED_MARK, "\\$1")}\n\n`;
}

/** The fields of the section that these lines are, the mark first. It throws a SyntaxError if the mark is damaged. */
export function parseSection([mark = "", ...lines]: string[]): Record<string, unknown> {
  const fields: unknown = JSON.parse(mark.trimEnd().slice(MARK.length, -"-->".length));
  const text = lines.join("\n").trim();
  if (text === "") return { ...(fields as object) };
  const [heading = "", title] = /^##[ \u00a0]+(.*)\n*/.exec(text) ?? [];
  const body = text.slice(heading.length).replace(/^\\(\\*<!-- kedge )/gm, "$1");
  return { ...(fields as object), title: title?.trim(), body };
}
