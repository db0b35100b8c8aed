// Where each client keeps its own memory. OpenCode and Cursor keep none on disk.
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { claudeHome, codexHome, geminiHome } from "../../clients/shared/client-homes.ts";
import { systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { readIfPresent } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { splitMemoryFile } from "./markdown.ts";
import type { Entry, NotePlaces, Place } from "./note.ts";
import { repositoryOf } from "./repository.ts";

/** The first of `folders` that exists. */
function memoryFolder(agent: string, folders: (string | undefined)[]): Place[] {
  const found = folders.find((path) => path !== undefined && existsSync(path));
  if (found === undefined) return [];
  const folder = { depth: LIMITS.noteFolderDepth, reserved: [] };
  return [
    { source: `${agent}/memory`, base: dirname(found), steps: [basename(found)], folder, split: splitMemoryFile },
  ];
}

/** A client's settings file that cannot be read moves nothing, and is the client's to complain of. */
function textIn(file: string, ...path: string[]): string | undefined {
  try {
    const value = path.reduce((fields, name) => fields?.[name], JSON.parse(readIfPresent(file)?.toString() ?? "{}"));
    return typeof value === "string" && value !== "" ? value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || systemCode(error)) return undefined;
    throw error;
  }
}

export const claudeSlug = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, "-");

function claudePlaces(places: NotePlaces): Place[] {
  const { env, userHome, transcript } = places;
  const config = claudeHome(places);
  // Never from the repository's own settings, or a clone could aim this at any folder.
  const moved = textIn(join(config, "settings.json"), "autoMemoryDirectory")?.replace(/^~(?=[\\/])/, () => userHome);
  if (moved && isAbsolute(moved)) return memoryFolder("claude", [moved]);
  const slug = env.CLAUDE_CODE_PROJECT_DIR_NAME || claudeSlug(repositoryOf(places).main);
  const besideTranscript = transcript && join(dirname(transcript), "memory");
  return memoryFolder("claude", [join(config, "projects", slug, "memory"), besideTranscript]);
}

function geminiPlaces(places: NotePlaces): Place[] {
  const { transcript, top } = places;
  const config = geminiHome(places);
  const slug = textIn(join(config, "projects.json"), "projects", top);
  const besideChats = transcript && join(dirname(dirname(transcript)), "memory");
  return memoryFolder("gemini", [besideChats, slug && join(config, "tmp", slug, "memory")]);
}

/** Whether a list of folders in free text names `root` or a folder inside it. */
function namesFolder(list: string, root: string): boolean {
  return list
    .split(/cwd=|;|, | and /)
    .map((folder) => folder.trim().replace(/^`|`$/g, ""))
    .some((folder) => folder === root || folder.startsWith(root + sep));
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

function codexPlaces(places: NotePlaces): Place[] {
  const base = codexHome(places);
  const split: Place["split"] = (text, source) => splitTaskGroups(places, text, source);
  return [{ source: "codex/memories/MEMORY.md", base, steps: ["memories", "MEMORY.md"], split }];
}

export function clientPlaces(places: NotePlaces): Place[] {
  if (places.agent === "claude") return claudePlaces(places);
  if (places.agent === "gemini") return geminiPlaces(places);
  return places.agent === "codex" ? codexPlaces(places) : [];
}
