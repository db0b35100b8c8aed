import { LIMITS } from "../../model/limits.ts";
import { readLines } from "../lines.ts";
import { badRecord, type Fields } from "./fields.ts";
import type { Item } from "./format.ts";
import type { Source } from "./source.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const NOT_UTF8 = "It is not UTF-8: save the file as UTF-8.";

/** What people save in place of JSON Lines, and the way from there. The first that fits is reported. */
const LOOKALIKES: [sign: RegExp, cause: string][] = [
  [/\0/, NOT_UTF8],
  [/^\[|^\]$/, "It is a JSON array, not JSON Lines: convert the file with `jq -c '.[]'`."],
  [/\}\s*\r\s*\{/, "Its lines end in a bare carriage return: save the file with LF or CRLF."],
  [/^\{.*\},$/, "It ends in a comma: remove that."],
  [/^(```|#|\/\/)/, "It is a comment or a Markdown fence: remove the line."],
  [/^\{$|^\},?$|^"[^"]*":/, "It is part of an object that spans lines: put each on one line, as `jq -c` does."],
];

function parseObject(text: string): Fields {
  try {
    if (text.startsWith("{")) return JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
  }
  throw badRecord(LOOKALIKES.find(([sign]) => sign.test(text))?.[1] ?? "It is not one JSON object on one line.");
}

/** The line's object, or why it has none. Undefined if it is blank. */
function parseLine(bytes: Buffer | undefined): { fields: Fields } | { error: unknown } | undefined {
  if (!bytes) return { error: badRecord(`It is over the limit of ${LIMITS.importLineBytes / 2 ** 20} MiB a line.`) };
  try {
    const text = utf8.decode(bytes).trim();
    return text ? { fields: parseObject(text) } : undefined;
  } catch (error) {
    return { error: error instanceof TypeError ? badRecord(NOT_UTF8) : error };
  }
}

/** Streams a file of one JSON object a line. `itemsOf` gives how to read each of the things that an object holds. */
export async function* readJsonLines(
  source: Source,
  itemsOf: (fields: Fields) => Item["read"][],
): AsyncGenerator<Item> {
  for await (const lines of readLines(source.input, LIMITS.importLineBytes)) {
    for (const { number: line, bytes, end } of lines) {
      const parsed = parseLine(bytes);
      if (!parsed) continue;
      const refuse = (): never => {
        throw "error" in parsed && parsed.error;
      };
      for (const read of "fields" in parsed ? itemsOf(parsed.fields) : [refuse])
        yield { at: `line ${line}`, line, end, read };
    }
  }
}
