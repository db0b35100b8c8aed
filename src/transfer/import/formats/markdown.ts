// Any folder of Markdown notes or architecture decision records. Each file becomes a memory.
import { join } from "node:path";
import { parsePage } from "../../../clients/shared/notes/markdown.ts";
import type { Note } from "../../../clients/shared/notes/note.ts";
import { LIMITS } from "../../../model/limits.ts";
import { oneLine } from "../../../model/text.ts";
import type { Format, Item, Read } from "../format.ts";
import {
  identityOf,
  isMarkdownName,
  itemsOfFile,
  listNotes,
  type NoteFile,
  noteAsIncoming,
  noteKeyOf,
} from "../note-files.ts";
import { textOf } from "../record-fields.ts";
import type { Source } from "../source.ts";

const ADR_FOLDERS = ["docs/adr", "docs/adrs", "doc/adr", "docs/decisions", "docs/architecture/decisions", "adr"];
const HEADER_CHARS = 2000;
const TEMPLATE = /(^|\/)((adr|madr|decision|0+|x+|n+)[-_])*template\.\w+$/i;
/** At the start of a line or a sentence of the status, so not "supersedes" or "replaces the rejected ADR 2". */
const RETIRED = /(?:^|[.,;(] *)[^\p{L}\n]*(supersed?ed|superceded|deprecated|rejected|withdrawn|obsolete)\b/imu;

/** As `Status: …`, in bold, in a list or in a table, or all of a section of that name. */
function headerField(body: string, name: string): string | undefined {
  const header = body
    .slice(0, HEADER_CHARS)
    .replace(/<!--.*?-->|~~.*?~~|[*_`]/gs, "")
    .replace(/[\t\u00a0]/g, " ");
  const inline = new RegExp(`^[-| ]*${name} *[:|] *(\\S.*)`, "im").exec(header);
  const section = new RegExp(`(?:^|\\n)#{2,3} +${name}:? *\\n([^#]*)`, "i").exec(header);
  return textOf(inline?.[1]?.replace(/ *\|.*/, ""), section?.[1]);
}

/** A page, titled by its first heading or its file unless its front matter says otherwise. */
export function parseNote(source: Source, file: NoteFile, text: string): Note {
  const page = parsePage(text);
  const heading = /^#[ \u00a0]+(.+)/.exec(page.body)?.[1];
  const name = oneLine(heading ?? file.name.replace(/^.*\/|\.\w+$/g, ""));
  // The title is neither cut nor respelled, which could hide a secret from redaction.
  const title = page.title ?? (name.length <= LIMITS.titleChars ? textOf(name) : undefined);
  return { ...page, title, source: identityOf(source, file) };
}

function readNote(source: Source, file: NoteFile, text: string): Read[] {
  const note = parseNote(source, file, text);
  const { body, fields = {} } = note;
  const status = textOf(fields.status) ?? headerField(body, "status");
  const isDecision =
    /(^|[\\/])(adrs?|decisions)[\\/][^\\/]+$|[\\/]adr[-_ ]?\d[^\\/]*$/i.test(file.path) ||
    (!!status && /^#{2,3}[ \u00a0]+Decision/im.test(body));
  if (isDecision && TEMPLATE.test(file.name)) return [() => ({ skip: "template" })];
  const retired = isDecision && RETIRED.exec(status ?? "")?.[1];
  if (retired) return [() => ({ skip: `${retired.toLowerCase()} decision` }), () => ({ noteKey: noteKeyOf(note) })];
  const date = headerField(body, "date")?.split("\n", 1)[0];
  const dated = { ...(date && /\d{4}|\d\/\d/.test(date) && { date }), ...fields };
  return [() => noteAsIncoming({ ...note, kind: isDecision ? "decision" : note.kind, fields: dated }, file)];
}

function* read(source: Source): Generator<Item> {
  for (const file of listNotes(source.path)) yield* itemsOfFile(file, (text) => readNote(source, file, text));
}

export const markdown: Format = {
  name: "markdown",
  usualPlaces: ({ top }) => (top ? ADR_FOLDERS.map((folder) => join(top, folder)) : []),
  recognises: ({ isFolder, name, path }) =>
    isFolder ? listNotes(path).some(({ skip }) => !skip) : isMarkdownName(name),
  read,
};
