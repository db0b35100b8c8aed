import { isUtf8 } from "node:buffer";
import type { Fields } from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import { readLines } from "../read-lines.ts";
import { failing, type Item, type Read } from "./format.ts";
import { badRecord, NOT_UTF8 } from "./record-fields.ts";
import type { Source } from "./source.ts";

/** What people save in place of JSON Lines, and the way from there. The first that fits is reported. */
const LOOKALIKES: [sign: RegExp, cause: string][] = [
  [/\0/, NOT_UTF8],
  [/^\[|^\]$/, "It is a JSON array, not JSON Lines: convert the file with `jq -c '.[]'`."],
  [/\}[ \t]*\r\s*\{/, "Its lines end in a bare carriage return: save the file with LF or CRLF."],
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

/** How to read each thing that a line holds. A blank one holds none, and a bad one is refused. */
function readsOf(bytes: Buffer | undefined, itemsOf: (fields: Fields) => Read[]): Read[] {
  try {
    if (!bytes) throw badRecord(`It is over the limit of ${LIMITS.importLineBytes / 2 ** 20} MiB a line.`);
    if (!isUtf8(bytes)) throw badRecord(NOT_UTF8);
    const text = bytes.toString().trim();
    return text ? itemsOf(parseObject(text)) : [];
  } catch (error) {
    return [failing(error)];
  }
}

/** Streams a file of one JSON object a line. `itemsOf` gives how to read each of the things that an object holds. */
export async function* readJsonLines(
  source: Pick<Source, "input">,
  itemsOf: (fields: Fields) => Read[],
): AsyncGenerator<Item> {
  for await (const lines of readLines(source.input, LIMITS.importLineBytes)) {
    for (const { number: line, bytes, end } of lines) {
      for (const read of readsOf(bytes, itemsOf)) yield { at: `line ${line}`, line, end, read };
    }
  }
}
