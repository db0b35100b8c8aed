// Finds what a session added to other tools' notes. With no notes it loads nothing, not even node:crypto.

import { partFor } from "../../clients/names.ts";
import { CLIENT_NOTES } from "../../clients/notes.ts";
import { type Entry, type Note, type NotePlaces, type Place, UnreadableNote } from "../../clients/shared/notes/note.ts";
import { systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { visible } from "../../model/text.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { filesOf, type NoteFile, readNoteFile } from "./note-files.ts";
import { omcPlaces } from "./oh-my-claudecode.ts";

interface NoteFailure {
  source: string;
  cause: string;
}

interface ChangedNotes {
  notes: Note[];
  /** Each is reported once, when it first appears. */
  failures: NoteFailure[];
  /** What to compare with next time. */
  snapshot: string;
}

type EntryOrFailure = Entry | NoteFailure;

/** By the hash of each place's name, the hashes of what was found there. */
type Snapshot = Record<string, string[]>;

const snapshotHash = (text: string): string => sha256Hex(text).slice(0, 16);
const isFailure = (found: object): found is NoteFailure => "cause" in found;
const hashOf = (found: EntryOrFailure): string =>
  snapshotHash(`${found.source}\0${isFailure(found) ? found.cause : found.text}`);

function attempt<Result>(source: string, read: () => Result[]): (Result | NoteFailure)[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableNote) return [{ source, cause: error.message }];
    if (!systemCode(error)) throw error;
    return [{ source, cause: `It cannot be read (${systemCode(error)}).` }];
  }
}

function entriesIn(place: Place, { source, path }: NoteFile): Entry[] {
  const maxBytes = place.folder ? LIMITS.bodyBytes + LIMITS.frontMatterChars : LIMITS.fileBytes;
  const entries = place.split(readNoteFile(path, maxBytes), source);
  if (entries.length > LIMITS.notesPerPlace) throw new UnreadableNote(`It has over ${LIMITS.notesPerPlace} notes.`);
  return entries;
}

function* survey(places: NotePlaces): Generator<{ place: Place; contents: EntryOrFailure[] }> {
  const ownPlaces = partFor(CLIENT_NOTES, places.agent)?.(places) ?? [];
  for (const place of [...ownPlaces, ...omcPlaces(places)]) {
    const contents = attempt(place.source, () =>
      filesOf(place).flatMap((file) => attempt(file.source, () => entriesIn(place, file))),
    );
    if (contents.length > 0) yield { place, contents };
  }
}

function excessIn({ source, title = "", body, tags }: Note): string | undefined {
  if (source.length > LIMITS.pathChars) return `Its name is over the limit of ${LIMITS.pathChars} characters.`;
  if (Buffer.byteLength(body) > LIMITS.bodyBytes) return `It is over the limit of ${LIMITS.bodyBytes / 1024} KiB.`;
  if (title.length > LIMITS.titleChars) return `Its title is over the limit of ${LIMITS.titleChars} characters.`;
  if (tags.length > LIMITS.tags) return `It has over ${LIMITS.tags} tags.`;
  const hasLongTag = tags.some((tag) => tag.length > LIMITS.tagChars);
  return hasLongTag ? `A tag is over the limit of ${LIMITS.tagChars} characters.` : undefined;
}

function notesOf({ source, parse }: Entry): Note[] {
  const note = { source, ...parse() };
  const excess = excessIn(note);
  if (excess) throw new UnreadableNote(excess);
  return /\S/.test(visible(note.body)) ? [note] : [];
}

/** What the notes are now, as hashes: neither their names nor their text. */
export function snapshotNotes(places: NotePlaces): string {
  const snapshot: Snapshot = {};
  for (const { place, contents } of survey(places)) snapshot[snapshotHash(place.source)] = contents.map(hashOf);
  return JSON.stringify(snapshot);
}

/** The notes that are new or edited since `snapshot`, which came from here or from `snapshotNotes`. */
export function changedNotes(places: NotePlaces, snapshot: string): ChangedNotes {
  const before: Snapshot = JSON.parse(snapshot);
  const after = { ...before };
  const results: (Note | NoteFailure)[] = [];
  for (const { place, contents } of survey(places)) {
    const name = snapshotHash(place.source);
    const known = new Set(before[name]);
    const hashes = contents.map(hashOf);
    for (const [index, found] of contents.entries()) {
      const hash = hashes[index] as string;
      if (known.has(hash)) continue;
      known.add(hash);
      results.push(...(isFailure(found) ? [found] : attempt(found.source, () => notesOf(found))));
    }
    // A file that was caught half written must not make its old notes look new afterwards.
    const kept = contents.some(isFailure) ? [...hashes, ...known] : hashes;
    after[name] = [...new Set(kept)].slice(0, 2 * LIMITS.notesPerPlace);
  }
  const notes = results.filter((result): result is Note => !isFailure(result));
  return { notes, failures: results.filter(isFailure), snapshot: JSON.stringify(after) };
}
