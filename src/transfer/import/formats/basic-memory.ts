// basic-memory's notes. Each fact becomes a memory, so that one can go stale alone, and the rest of its note another.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { listOf } from "../../../capture/notes/markdown.ts";
import type { Note } from "../../../capture/notes/note.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Kind } from "../../../model/vocabulary.ts";
import type { Format, Item } from "../format.ts";
import { type ImportedNote, isMarkdownName, itemsOfFile, listNotes, type NoteFile, noteAsIncoming } from "../notes.ts";
import type { Source } from "../source.ts";
import { parseNote } from "./markdown.ts";

const NAME = "basic-memory";
const SAMPLED_NOTES = 20;

/** Neither a checkbox nor a link. */
const FACT = /^[ \t]*[-*+] +\[(?![xX -]\])([^[\]()\n]{1,100})\] +(\S.*)$/;
const HASH_TAG = /(?<=^|\s)#(\p{L}[\p{L}\d_/-]*)/gu;
const KIND_OF_CATEGORY = new Map<string, Kind>([
  ["decision", "decision"],
  ["preference", "preference"],
  ["solution", "fix"],
  ["fix", "fix"],
]);

function factOf(note: Note, category: string, words: string): ImportedNote {
  const text = words.replace(HASH_TAG, "").replace(/ {2,}/g, " ").trim();
  const hashTags = [...words.matchAll(HASH_TAG)].map(([, tag]) => tag);
  return {
    body: text && note.title ? `${note.title}: ${text}` : text,
    kind: KIND_OF_CATEGORY.get(category.toLowerCase()) ?? "fact",
    tags: listOf([category, ...hashTags, ...note.tags]),
    fields: note.fields ?? {},
  };
}

function splitNote(note: Note): ImportedNote[] {
  const facts: ImportedNote[] = [];
  let isFenced = false;
  const rest = note.body.split("\n").filter((line) => {
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    const [, category, words = ""] = (!isFenced && FACT.exec(line)) || [];
    if (category) facts.push(factOf(note, category.trim(), words));
    return !category;
  });
  const body = rest
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  const saysMore = /^[ \t]*[^#\s]/m.test(body);
  return saysMore || facts.length === 0 ? [{ ...note, body }, ...facts] : facts;
}

function* read(source: Source): Generator<Item> {
  for (const file of listNotes(source.path)) {
    yield* itemsOfFile(file, (text) =>
      splitNote(parseNote(source, file, text)).map((note) => () => noteAsIncoming(note, file, NAME)),
    );
  }
}

/** Static sites have permalinks too, but neither facts nor wiki links. */
function looksLikeOne({ path }: NoteFile): boolean {
  const stats = statSync(path);
  const text = stats.isFile() && stats.size <= LIMITS.bodyBytes ? readFileSync(path, "utf8") : "";
  const signs = [
    /^permalink:/m.test(text),
    text.split(/[\r\n]/).some((line) => FACT.test(line)),
    /^[-*] +\w+ \[\[/m.test(text),
    /^type: *note\b/m.test(text),
  ];
  return signs.filter(Boolean).length >= 2;
}

export const basicMemory: Format = {
  name: NAME,
  usualPlaces: ({ env, userHome }) => [env.BASIC_MEMORY_HOME || join(userHome, NAME)],
  recognises({ path, name, isFolder }) {
    if (isFolder && (name === NAME || existsSync(join(path, `.${NAME}`)))) return true;
    const notes = isFolder || isMarkdownName(name) ? listNotes(path).filter(({ skip }) => !skip) : [];
    const sample = notes.slice(0, SAMPLED_NOTES);
    return sample.filter(looksLikeOne).length > sample.length / 4;
  },
  read,
};
