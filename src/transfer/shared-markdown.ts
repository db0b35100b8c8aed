// Shared memories as one Markdown file: a comment with each one's fields, then its title as a heading, then its body.
import type { SharedLine } from "../model/transfer-schemas.ts";

export const MARK = "<!-- kedge ";

const ESCAPED_MARK = /^(\\*<!-- kedge )/gm;

/** A line of a body that looks like the mark gets one more backslash. */
export function renderSection({ title, body, ...fields }: SharedLine): string {
  const json = JSON.stringify(fields).replaceAll(">", "\\u003e");
  return `${MARK}${json} -->\n## ${title}\n\n${body.replace(ESCAPED_MARK, "\\$1")}\n\n`;
}

/** The fields of the section that these lines are, the mark first. It throws a SyntaxError if the mark is damaged. */
export function parseSection([mark = "", ...lines]: string[]): Record<string, unknown> {
  const fields: unknown = JSON.parse(mark.trimEnd().slice(MARK.length, -"-->".length));
  const text = lines.join("\n").trim();
  const [heading = "", title] = /^##[ \u00a0]+(.*)\n*/.exec(text) ?? [];
  const body = text.slice(heading.length).replace(/^\\(\\*<!-- kedge )/gm, "$1");
  return { ...(fields as object), title: title?.trim(), body };
}
