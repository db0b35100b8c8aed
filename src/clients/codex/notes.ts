import { sha256Hex } from "../../platform/hash.ts";
import { isInside } from "../../platform/os/paths.ts";
import type { ClientNotes, Entry, NotePlaces, Place } from "../shared/notes/note.ts";
import { repositoryOf } from "../shared/notes/repository.ts";
import { homeOf } from "../shared/profile.ts";
import { profile } from "./profile.ts";

/** Whether a list of folders in free text names `root` or a folder inside it. */
function namesFolder(list: string, root: string): boolean {
  return list
    .split(/cwd=|;|, | and /)
    .map((folder) => folder.trim().replace(/^`|`$/g, ""))
    .some((folder) => isInside(root, folder));
}

/** Codex has one memory for all projects, in task groups that each name the folders that they apply to. */
function splitTaskGroups(places: NotePlaces, text: string, file: string): Entry[] {
  const roots = [places.top, repositoryOf(places).main];
  return text.split(/^(?=# )/m).flatMap((group) => {
    const title = /^# Task Group:(.*)/.exec(group)?.[1]?.trim();
    const folders = /^applies_to:(.*)/m.exec(group)?.[1]?.split("reuse_rule=")[0] ?? "";
    if (!title || !roots.some((root) => namesFolder(folders, root))) return [];
    // Without the heading, and the lines that only point to Codex's own files.
    const body = group.replace(/^(# |applies_to:|### rollout_summary_files|- rollout_summaries\/).*\n*/gm, "").trim();
    const source = `${file}#${sha256Hex(title).slice(0, 12)}`;
    return [{ source, text: body, parse: () => ({ title, body, kind: "fact" as const, tags: [] }) }];
  });
}

export const codex: ClientNotes = (places) => {
  const base = homeOf(profile, places);
  const split: Place["split"] = (text, source) => splitTaskGroups(places, text, source);
  return [{ source: "codex/memories/MEMORY.md", base, steps: ["memories", "MEMORY.md"], split }];
};
