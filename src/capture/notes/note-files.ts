// Lists and reads other tools' note files. A cloned repository controls them, so no link is followed and no pipe waited
// on.
import { constants, fstatSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Place, UnreadableNote } from "../../clients/shared/notes/note.ts";
import { LIMITS } from "../../model/limits.ts";
import { withFile } from "../../platform/durable.ts";
import { decodeLines } from "../../platform/text.ts";

export interface NoteFile {
  source: string;
  path: string;
}

const LINK = "It is a symbolic link, or lies behind one.";

function* pagesIn({ source, path }: NoteFile, depth: number): Generator<NoteFile> {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const file = { source: `${source}/${entry.name}`, path: join(path, entry.name) };
    if (entry.isDirectory() && depth > 1) yield* pagesIn(file, depth - 1);
    else if (/\.md$/i.test(entry.name)) yield file;
  }
}

export function filesOf({ source, base, steps, folder }: Place): NoteFile[] {
  let path = base;
  for (const step of steps) {
    path = join(path, step);
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry) return [];
    if (entry.isSymbolicLink()) throw new UnreadableNote(LINK);
  }
  if (!folder) return [{ source, path }];
  const files: NoteFile[] = [];
  for (const file of pagesIn({ source, path }, folder.depth)) {
    if (!folder.reserved.includes(file.source.slice(source.length + 1))) files.push(file);
    if (files.length > LIMITS.notesPerPlace) throw new UnreadableNote(`It has over ${LIMITS.notesPerPlace} notes.`);
  }
  return files;
}

/** A note file's text, with line feeds, and without a byte-order mark. */
export function readNoteFile(path: string, maxBytes: number): string {
  const entry = lstatSync(path);
  if (!entry.isFile()) throw new UnreadableNote(entry.isSymbolicLink() ? LINK : "It is not a regular file.");
  // The flags hold even if the file has been swapped since.
  const bytes = withFile(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK, (fd) => {
    if (fstatSync(fd).size > maxBytes) throw new UnreadableNote(`It is over the limit of ${maxBytes / 1024} KiB.`);
    return readFileSync(fd);
  });
  const text = decodeLines(bytes);
  if (text === undefined || text.includes("\0")) throw new UnreadableNote("It is not text in UTF-8.");
  return text;
}
