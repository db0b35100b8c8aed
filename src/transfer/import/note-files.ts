// What the import formats that are folders of Markdown share: listing the files, dating a note, and making its items.

import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { sourceKey } from "../../capture/extract/finding.ts";
import { readNoteFile } from "../../capture/notes/note-files.ts";
import type { Note } from "../../clients/shared/notes/note.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import { isoTime, parseTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { reading } from "../input-file.ts";
import { failing, type Incoming, type Item, type Read, type Skip, skipped } from "./format.ts";
import { badRecord, incoming, textOf, timeOf } from "./record-fields.ts";
import type { Source } from "./source.ts";

const DATE_FIELDS = ["created_at", "created", "date", "timestamp", "modified", "updated"];

function readDate(name: string, value: string | number): string {
  // A Zettelkasten's 202403051030, and a remark after the date.
  const plain = String(value).replace(
    /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d))?$/,
    (_, year, month, day, hour = "00", minute = "00") => `${year}-${month}-${day}T${hour}:${minute}`,
  );
  const ms = parseTime(value) ?? parseTime(plain) ?? parseTime(plain.split(/ \(| - |;/, 1)[0] ?? "");
  if (ms !== undefined) return isoTime(ms);
  throw badRecord(`Its "${name}" is not a date that can be read only one way: write it as 2026-01-31.`);
}

/** The first date that a note states, or else its file's. A value with no digit, such as "TBD", states none. */
function dateOfNote(fields: Fields, path: string): string | undefined {
  for (const name of DATE_FIELDS) {
    const value = timeOf(fields[name]);
    if (value !== undefined && /\d/.test(String(value))) return readDate(name, value);
  }
  const { mtime } = statSync(path);
  // Archives and package managers set a file's time to 1970 or so.
  return mtime.getUTCFullYear() > 1990 ? mtime.toISOString() : undefined;
}

export interface NoteFile {
  path: string;
  /** The path from the folder that is being imported. */
  name: string;
  /** Set if it is not a note, and says why. */
  skip?: string | undefined;
}

/** A file that is split sets `isPart` on all that it gives. A part is known by its words, and the rest by the file. */
export type ImportedNote = Note & { isPart?: boolean };

export const noteKeyOf = ({ source }: Note): string => sourceKey("note", source);

export const isMarkdownName = (name: string): boolean => /\.(md|markdown)$/i.test(name);

function reasonToSkip(entry: Dirent): string | undefined {
  if (entry.name.startsWith(".")) return "hidden file or folder";
  if (entry.isSymbolicLink()) return "symbolic link";
  if (entry.isDirectory()) return entry.name === "node_modules" ? "folder of dependencies" : undefined;
  return isMarkdownName(entry.name) ? undefined : "not a Markdown file";
}

/** Everything under a folder in the order of its names, or the file itself. No link is followed. */
export function listNotes(top: string): NoteFile[] {
  if (!statSync(top).isDirectory()) return [{ path: top, name: basename(top) }];
  const files: NoteFile[] = [];
  let seen = 0;
  const visit = (folder: string): void => {
    const path = join(top, folder);
    const entries = reading(path, () => readdirSync(path, { withFileTypes: true })).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    );
    seen += entries.length;
    if (seen > LIMITS.importFolderEntries) {
      const message = `${top} holds over ${plural(LIMITS.importFolderEntries, "file")}, which is the limit.`;
      throw new KedgeError("TOO_LARGE", message, "Name the folder that holds the notes.");
    }
    for (const entry of entries) {
      const [name, skip] = [folder + entry.name, reasonToSkip(entry)];
      if (entry.isDirectory() && !skip) visit(`${name}/`);
      else files.push({ path: join(top, name), name, skip });
    }
  };
  visit("");
  return files;
}

/** The items of one file. One that cannot be read or split is a single item, which is refused. */
export function itemsOfFile(file: NoteFile, split: (text: string) => Read[]): Item[] {
  const at = file.name;
  if (file.skip) return [skipped(at, file.skip)];
  try {
    return split(readNoteFile(file.path, LIMITS.fileBytes)).map((read) => ({ at, read }));
  } catch (error) {
    return [{ at, read: failing(error) }];
  }
}

/** The name by which a note is known again: as capture knows it, where that reads the same file. */
export function identityOf({ machine: { top } }: Source, { path }: NoteFile): string {
  return (top !== undefined && pathWithin(top, path)) || path;
}

export function noteAsIncoming(note: ImportedNote, file: NoteFile, agent?: string): Incoming | Skip {
  const { title, body, kind, tags, fields = {}, isPart } = note;
  const stated = { ...fields, ...fieldsOf(fields.metadata) };
  const [noteKey, session] = [noteKeyOf(note), textOf(stated.originSessionId)];
  const input = { title, body, kind, tags, agent, session, created_at: dateOfNote(stated, file.path) };
  return incoming(
    { ...input, key: isPart ? undefined : noteKey },
    { record: file.name, partOf: isPart === undefined ? undefined : noteKey },
  );
}
