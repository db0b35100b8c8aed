import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../../model/limits.ts";
import { MARK, parseSection } from "../../export/shared-markdown.ts";
import { readLines } from "../../read-lines.ts";
import type { Format, Incoming, Item, Retired, Skip } from "../format.ts";
import { badRecord, NOT_UTF8 } from "../record-fields.ts";
import type { Source } from "../source.ts";
import { readSharedLine } from "./plain.ts";

interface Section {
  line: number;
  end: number;
  lines: string[];
  fault?: string;
}

function readSection({ lines, fault }: Section): Incoming | Retired | Skip {
  if (fault) throw badRecord(fault);
  if (!lines[0]?.startsWith(MARK)) return { skip: "text before the first memory" };
  try {
    return readSharedLine(parseSection(lines));
  } catch (error) {
    throw error instanceof SyntaxError ? badRecord("The comment that holds its fields is damaged.") : error;
  }
}

const itemOf = (section: Section): Item => ({
  at: `line ${section.line}`,
  line: section.line,
  end: section.end,
  read: () => readSection(section),
});

export async function* readSections(source: Pick<Source, "input">): AsyncGenerator<Item> {
  let section: Section | undefined;
  let start = 0;
  const decoder = new TextDecoder();
  for await (const lines of readLines(source.input, LIMITS.importLineBytes)) {
    for (const { number, bytes, end } of lines) {
      const text = decoder.decode(bytes).replace(/\r$/, "");
      if (section && text.startsWith(MARK)) yield itemOf(section);
      if (text.startsWith(MARK) || (!section && text.trim()))
        [section, start] = [{ line: number, end, lines: [] }, end];
      if (!section) continue;
      section.end = end;
      if (!bytes || end - start > LIMITS.importLineBytes) section.fault = "It is far over the limit of a memory.";
      else if (isUtf8(bytes)) section.lines.push(text);
      else section.fault = NOT_UTF8;
    }
  }
  if (section) yield itemOf(section);
}

export const kedgeMarkdown: Format = {
  name: "kedge-markdown",
  recognises: ({ head }) => head.startsWith(`${MARK}{`) || head.includes(`\n${MARK}{"`),
  read: readSections,
};
