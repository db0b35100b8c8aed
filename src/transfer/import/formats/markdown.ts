// Any folder of Markdown notes or architecture decision records. Each file becomes a memory.
import { join } from "node:path";
import { parsePage } from "../../../capture/notes/markdown.ts";
import type { Note } from "../../../capture/notes/note.ts";
import { LIMITS } from "../../../model/limits.ts";
import { oneLine, shorten } from "../../../model/text.ts";
import { textOf } from "../fields.ts";
import type { Format, Incoming, Item, Skip } from "../format.ts";
import { identityOf, isMarkdownName, itemsOfFile, listNotes, type NoteFile, noteAsIncoming } from "../notes.ts";
import type { Source } from "../source.ts";

const ADR_FOLDERS = ["docs/adr", "docs/adrs", "doc/adr", "docs/decisions", "docs/architecture/decisions", "adr"];
const HEADER_CHARS = 2000;

/** As `Status: …`, in bold or in a list, or as a section of that name. */
function headerField(body: string, name: string): string | undefined {
  const field = new RegExp(`^(?:[-*] +)?\\**${name}\\**:\\** *(.+)|^#{2,3} +${name}:? *\\n+(?:[-*] +)?(.+)`, "im");
  const [, inline, section] = field.exec(body.slice(0, HEADER_CHARS)) ?? [];
  return textOf((inline ?? section)?.replace(/<!--.*|[*_`]/g, ""));
}

/** A page, titled by its first heading or its file unless its front matter says otherwise. */
export function parseNote(source: Source, file: NoteFile, text: string): Note {
  const page = parsePage(text);
  const heading = /^# +(.+)/.exec(page.body)?.[1];
  const name = heading ?? file.name.replace(/^.*\/|\.\w+$/g, "").replace(/[-_]+/g, " ");
  return {
    ...page,
    title: page.title ?? textOf(shorten(oneLine(name), LIMITS.titleChars)),
    source: identityOf(source, file),
  };
}

function readNote(source: Source, file: NoteFile, text: string): Incoming | Skip {
  const note = parseNote(source, file, text);
  const { body, fields = {} } = note;
  const status = textOf(fields.status) ?? headerField(body, "status");
  const isDecision =
    /(^|[\\/])(adrs?|decisions)[\\/][^\\/]+$|[\\/]adr[-_ ]?\d[^\\/]*$/i.test(file.path) ||
    (!!status && /^#{2,3} +Decision/im.test(body));
  if (isDecision && /(^|[/_-])template\.\w+$/i.test(file.name)) return { skip: "template" };
  const retired = isDecision && /^(superseded|superceded|deprecated|rejected|withdrawn)\b/i.exec(status ?? "")?.[1];
  if (retired) return { skip: `${retired.toLowerCase()} decision` };
  const date = headerField(body, "date");
  const dated = { ...(date && /\d{4}|\d\/\d/.test(date) && { date }), ...fields };
  return noteAsIncoming({ ...note, kind: isDecision ? "decision" : note.kind, fields: dated }, file);
}

function* read(source: Source): Generator<Item> {
  for (const file of listNotes(source.path)) yield* itemsOfFile(file, (text) => [() => readNote(source, file, text)]);
}

export const markdown: Format = {
  name: "markdown",
  usualPlaces: ({ top }) => (top ? ADR_FOLDERS.map((folder) => join(top, folder)) : []),
  recognises: ({ isFolder, name, path }) =>
    isFolder ? listNotes(path).some(({ skip }) => !skip) : isMarkdownName(name),
  read,
};
