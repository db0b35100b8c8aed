// Reads the notes of oh-my-claudecode (OMC): its wiki and its project memory.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { kindOf, splitPage } from "../../clients/shared/notes/markdown.ts";
import { type Entry, type NotePlaces, type Place, UnreadableNote } from "../../clients/shared/notes/note.ts";
import { repositoryOf } from "../../clients/shared/notes/repository.ts";
import { remotesIn } from "../../code/git/remote-config.ts";
import type { Fields } from "../../model/fields.ts";
import { sha256Hex } from "../../platform/hash.ts";

export const GENERATED_PAGES = ["index.md", "log.md", "environment.md"];

function parseProjectMemory(text: string): Fields {
  try {
    return { ...JSON.parse(text) };
  } catch (cause) {
    throw new UnreadableNote("It is not valid JSON.", { cause });
  }
}

function entriesOf(memory: Fields, list: string, textField: string, file: string): Entry[] {
  const items = memory[list] ?? [];
  if (!Array.isArray(items)) throw new UnreadableNote(`Its "${list}" is not a list.`);
  return items.map((item: Fields | null, index) => {
    const said = item?.[textField];
    const parse: Entry["parse"] = () => {
      if (typeof said !== "string") throw new UnreadableNote(`An entry of "${list}" has no "${textField}".`);
      const category = typeof item?.category === "string" ? item.category.trim() : "";
      const kind = list === "userDirectives" ? "preference" : kindOf(category);
      return { body: said.trim(), kind, tags: category ? [category] : [], fields: { ...item } };
    };
    // An entry is identified by its words, since a rescan reorders and restamps entries. One without words has only its
    // place.
    const text = typeof said === "string" ? said.trim() : `${list} ${index}`;
    return { source: `${file}#${sha256Hex(text).slice(0, 12)}`, text, parse };
  });
}

/** Only the directives and notes. The rest of the file is what a scan of the code finds again. */
export function splitProjectMemory(text: string, source: string): Entry[] {
  const memory = parseProjectMemory(text);
  return [
    ...entriesOf(memory, "userDirectives", "directive", source),
    ...entriesOf(memory, "customNotes", "content", source),
  ];
}

/** Under OMC_STATE_DIR, a project's folder is named for its root and a hash of its origin, or of its path. */
function centralFolder(places: NotePlaces, base: string): string | undefined {
  const { main, commonDir } = repositoryOf(places);
  const origin = commonDir && remotesIn(commonDir).find(({ name }) => name === "origin")?.url;
  return [main, places.top]
    .map((root) => `${basename(root).replace(/[^\w-]/g, "_")}-${sha256Hex(origin || root).slice(0, 16)}`)
    .find((name) => existsSync(join(base, name)));
}

export function omcPlaces(places: NotePlaces): Place[] {
  const moved = places.env.OMC_STATE_DIR;
  const base = resolve(places.top, moved ?? "");
  const root = moved ? centralFolder(places, base) : ".omc";
  if (root === undefined) return [];
  const folder = { depth: 1, reserved: GENERATED_PAGES };
  return [
    { source: ".omc/wiki", base, steps: [root, "wiki"], folder, split: splitPage },
    { source: ".omc/project-memory.json", base, steps: [root, "project-memory.json"], split: splitProjectMemory },
  ];
}
