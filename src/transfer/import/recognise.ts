import { existsSync, readdirSync } from "node:fs";
import { KedgeError, systemCode } from "../../model/errors.ts";
import type { ImportFormat } from "../../model/schemas/transfer.ts";
import type { Format } from "./format.ts";
import { autoMemory } from "./formats/auto-memory.ts";
import { basicMemory } from "./formats/basic-memory.ts";
import { claudeMem } from "./formats/claude-mem.ts";
import { kedgeMarkdown } from "./formats/kedge-markdown.ts";
import { markdown } from "./formats/markdown.ts";
import { mem0 } from "./formats/mem0.ts";
import { omc } from "./formats/oh-my-claudecode.ts";
import { plain } from "./formats/plain.ts";
import { serverMemory } from "./formats/server-memory.ts";
import { store } from "./formats/store.ts";
import { type Machine, Source } from "./source.ts";

/** The first format that recognises a source reads it, so the more particular come first. */
const FORMATS = [plain, kedgeMarkdown, store, omc, claudeMem, serverMemory, mem0, autoMemory, basicMemory, markdown];

const STREAMED: ImportFormat[] = ["jsonl", "kedge-markdown", "server-memory"];

/** Another tool's memories on this machine. */
export interface FoundSource {
  format: ImportFormat;
  path: string;
}

function unrecognised(source: Source): KedgeError {
  const { head, isFolder } = source;
  if (head.startsWith("PK\x03\x04")) {
    return source.refusal(
      "is a zip",
      "Use `kedge restore` for an archive of Kedge's. Unpack any other, and import that.",
    );
  }
  if (/^.{0,3}\0.\0/s.test(head)) return source.refusal("is not UTF-8", "Save it as UTF-8.");
  if (/^\s*(```|\/\/|#).*\n\s*[[{]/.test(head)) {
    return source.refusal("has a comment or a Markdown fence around its JSON", "Remove those lines.");
  }
  if (/^\s*[[{]\s*[{"]/.test(head) && head.includes('"body"')) {
    return source.refusal("is JSON, not JSON Lines", "Put each object on one line, as `jq -c '.[]'` does.");
  }
  const remedy = `Name its format with --from: ${FORMATS.map(({ name }) => name).join(", ")}.`;
  return source.refusal(
    isFolder ? "is a folder that holds nothing Kedge can import" : "is in no format that Kedge knows",
    remedy,
  );
}

export function formatOf(source: Source, name: ImportFormat | undefined): Format {
  const fitting = FORMATS.find((format) => (name ? format.name === name : format.recognises(source)));
  // An unrecognised .jsonl or empty file is read as JSON Lines, so that each bad line gets its own error.
  const format =
    fitting ?? (source.isFile && (/\.(jsonl|ndjson)$/i.test(source.name) || !source.head.trim()) ? plain : undefined);
  if (!format) throw unrecognised(source);
  if (source.isStream && !STREAMED.includes(format.name)) {
    throw source.refusal(`is a stream, and ${format.name} cannot be read from one`, "Name the file or folder.");
  }
  return format;
}

function holds(format: Format, path: string, machine: Machine): boolean {
  try {
    const source = existsSync(path) && new Source(path, machine);
    if (!source || source.isStream) return false;
    // A client makes its folder for notes before it has any.
    return (source.isFile || readdirSync(path).length > 0) && format.recognises(source);
  } catch (error) {
    if (error instanceof KedgeError || systemCode(error)) return false;
    throw error;
  }
}

/** Looks in each tool's usual places. It reads no database. */
export function findSources(machine: Machine): FoundSource[] {
  return FORMATS.flatMap((format) =>
    (format.usualPlaces?.(machine) ?? [])
      .filter((path) => holds(format, path, machine))
      .map((path) => ({ format: format.name, path })),
  );
}
