// oh-my-claudecode's folder. Its plans, logs and state are not memories.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { GENERATED_PAGES, omcPlaces, splitProjectMemory } from "../../../capture/notes/oh-my-claudecode.ts";
import { splitPage } from "../../../clients/shared/notes/markdown.ts";
import type { Format, Item, Read } from "../format.ts";
import { identityOf, itemsOfFile, listNotes, type NoteFile, noteAsIncoming } from "../note-files.ts";
import type { Source } from "../source.ts";

const PROJECT_MEMORY = "project-memory.json";

function reasonToSkip({ name, skip }: NoteFile): string | undefined {
  if (name === PROJECT_MEMORY) return undefined;
  if (!name.startsWith("wiki/")) return "working state, not a memory";
  return GENERATED_PAGES.includes(name.slice("wiki/".length)) ? "generated page" : skip;
}

function* read(source: Source): Generator<Item> {
  const inner = join(source.path, ".omc");
  for (const file of listNotes(existsSync(inner) ? inner : source.path)) {
    yield* itemsOfFile({ ...file, skip: reasonToSkip(file) }, (text) => {
      const isPage = file.name !== PROJECT_MEMORY;
      const entries = (isPage ? splitPage : splitProjectMemory)(text, identityOf(source, file));
      const reads = entries.map(
        ({ source, parse }): Read =>
          () =>
            noteAsIncoming({ source, ...parse() }, file, "claude"),
      );
      return isPage ? reads : [...reads, () => ({ skip: "scan of the code, which the code map makes afresh" })];
    });
  }
}

export const omc: Format = {
  name: "omc",
  usualPlaces({ top, ...machine }) {
    const places = top === undefined ? [] : omcPlaces({ ...machine, top, agent: "claude" });
    const holding = places.filter(({ base, steps }) => existsSync(join(base, ...steps)));
    return holding.slice(0, 1).map(({ base, steps: [folder = ""] }) => join(base, folder));
  },
  recognises({ name, path, isFolder }) {
    return name === PROJECT_MEMORY || (isFolder && (name === ".omc" || existsSync(join(path, PROJECT_MEMORY))));
  },
  read,
};
