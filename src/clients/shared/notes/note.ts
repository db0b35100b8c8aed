// The types for notes: what a client or another tool has written down as its own memory of a project.
import type { Kind } from "../../../model/vocabulary.ts";
import type { UserFolders } from "../profile.ts";

export interface NotePlaces extends UserFolders {
  agent: string;
  /** The top of the work tree. */
  top: string;
  sessionLog?: string | undefined;
}

/** A parsed note, not yet redacted. */
export interface Note {
  /** A name that stays the same when the note is edited, such as `.omc/wiki/caching.md`. */
  source: string;
  title?: string;
  body: string;
  kind: Kind;
  tags: string[];
  /** Its metadata as the tool wrote it, such as its dates. */
  fields?: Record<string, unknown>;
}

/** One note of a file, before the work of parsing it. */
export interface Entry {
  source: string;
  /** Differs when the note has changed. */
  text: string;
  parse(): Omit<Note, "source">;
}

/** A file or folder that holds notes. */
export interface Place {
  source: string;
  /** A folder that is trusted as it is, and the steps from there, none of which may be a link. */
  base: string;
  steps: string[];
  /** For a folder: how many levels to read, and which files to pass over. */
  folder?: { depth: number; reserved: string[] };
  split(text: string, source: string): Entry[];
}

/** Where one client keeps its own memory of a project. */
export type ClientNotes = (places: NotePlaces) => Place[];

/** Says why a note cannot be taken. The message never quotes the note. */
export class UnreadableNote extends Error {}
