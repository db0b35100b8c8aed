import { basename } from "node:path";
import { repositoryOf } from "../../clients/shared/notes/repository.ts";
import { remoteAddress } from "../../code/git/remote.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { Source } from "./source.ts";

const SHOWN = 20;

/** What another tool may have called this project: its folder, or its remote with or without the owner. */
function ownNames({ machine: { top } }: Source): string[] {
  if (top === undefined) return [];
  const { main, commonDir } = repositoryOf({ top });
  const remote = (commonDir && remoteAddress(commonDir))?.split("/").slice(-2) ?? [];
  return [basename(main), basename(top), remote.join("-"), remote.join("/"), remote.at(-1) ?? ""].filter(Boolean);
}

/** Of a source's projects, takes the one that was asked for, or this one, or the only one. */
export function chooseProject(source: Source, projects: Iterable<string>, own = ownNames(source)): string | undefined {
  const names = [...new Set(projects)].sort();
  const named = (wanted: string): string | undefined =>
    names.find((name) => name === wanted) ?? names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const asked = source.project;
  const only = names.length === 1 ? names[0] : undefined;
  source.taken = asked === undefined ? (own.map(named).find(Boolean) ?? only) : named(asked);
  if (source.taken !== undefined || names.length === 0) return source.taken;
  const shown = names.slice(0, SHOWN).map((name) => shorten(oneLine(source.redact(name)), 100));
  const remedy = `Choose one with --project: ${shown.join(", ")}${names.length > SHOWN ? ", …" : "."}`;
  const fault =
    asked === undefined ? `holds ${names.length} projects, and none has this one's name` : "has no such project";
  throw source.refusal(fault, remedy);
}
