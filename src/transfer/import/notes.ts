// What the formats that are folders of Markdown have in common.
import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { sourceKey } from "../../capture/finding.ts";
import { readNoteFile } from "../../capture/notes/files.ts";
import type { Note } from "../../capture/notes/note.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { unreadable } from "../lines.ts";
import { fieldsOf, incoming, textOf, timeOf } from "./fields.ts";
import { type Incoming, type Item, type Skip, skipped } from "./format.ts";
import type { Source } from "./source.ts";

export interface NoteFile {
  path: string;
  /** From the folder that is being imported. */
  name: string;
  /** Set if it is not a note, and says why. */
  skip?: string | undefined;
}

/** One that is only a part of its file has no source of its own, and is known by its words. */
export type ImportedNote = Omit<Note, "source"> & { source?: string };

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
    const entries = entriesOf(join(top, folder)).sort((a, b) => (a.name < b.name ? -1 : 1));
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

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw unreadable(folder, error);
  }
}

/** The items of one file. One that cannot be read or split is a single item, which is refused. */
export function itemsOfFile(file: NoteFile, split: (text: string) => Item["read"][]): Item[] {
  const at = file.name;
  if (file.skip) return [skipped(at, file.skip)];
  try {
    return split(readNoteFile(file.path, LIMITS.fileBytes)).map((read) => ({ at, read }));
  } catch (error) {
    const read = (): never => {
      throw error;
    };
    return [{ at, read }];
  }
}

/** The name by which a note is known again: as capture knows it, where that reads the same file. */
export function identityOf({ machine: { top } }: Source, { path }: NoteFile): string {
  return (top !== undefined && pathWithin(top, path)) || path;
}

/** A note that states no date is dated by its file. */
export function noteAsIncoming(note: ImportedNote, file: NoteFile, agent?: string): Incoming | Skip {
  const { source, title, body, kind, tags, fields = {} } = note;
  const stated = { ...fields, ...fieldsOf(fields.metadata) };
  const dates = ["created_at", "created", "date", "timestamp", "modified", "updated"].map((name) => stated[name]);
  const created_at = timeOf(...dates) ?? modifiedAt(file);
  const session = textOf(stated.originSessionId);
  return incoming(
    { key: source && sourceKey("note", source), title, body, kind, tags, agent, session, created_at },
    { record: file.name },
  );
}

/** Archives and package managers set a file's time to 1970 or so. */
function modifiedAt({ path }: NoteFile): string | undefined {
  const { mtime } = statSync(path);
  return mtime.getUTCFullYear() > 1990 ? mtime.toISOString() : undefined;
}
