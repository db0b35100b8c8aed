import { basename, posix, win32 } from "node:path";
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { Workspace } from "../../code/workspace.ts";
import type { Anchor, RememberRequest } from "../../model/schemas/memory.ts";
import { foldName } from "../../platform/os/paths.ts";
import { realPath } from "../../store/home/index.ts";
import type { SourceInfo } from "./format.ts";

const ABSOLUTE_PATH = /(?<![\w./:-])(?:[A-Za-z]:|~)?[\\/][^\s`"'()<>]+/g;

/** A path on the machine where the record was written, as a path in the project. Undefined if it lay outside. */
function inProject(spelling: string, top: string | undefined, folder: string | undefined): string | undefined {
  const path = posix.normalize(spelling.replaceAll("\\", "/"));
  // Windows takes both systems' absolute paths for absolute.
  if (!win32.isAbsolute(path) && !path.startsWith("~")) return path.split("/", 1)[0] === ".." ? undefined : path;
  const here = top && `${top.replaceAll("\\", "/")}/`;
  if (here && foldName(path).startsWith(foldName(here))) return path.slice(here.length);
  const at = path.indexOf(`/${folder}/`);
  return folder && at >= 0 ? path.slice(at + folder.length + 2) || undefined : undefined;
}

/** Ties another tool's record to today's code. Another store's memory keeps the anchors that it had. */
export async function anchorRecord(
  workspace: Workspace,
  top: string | undefined,
  { title = "", body, created_at }: RememberRequest,
  { anchors, file, touched = [], folder = top && basename(top) }: SourceInfo,
): Promise<Anchor[]> {
  if (anchors) return anchors;
  const text = `${title}\n\n${body}`.replace(ABSOLUTE_PATH, (path) => inProject(path, top, folder) ?? path);
  return workspace.anchorOld(
    text.trimStart(),
    touched.flatMap((path) => inProject(path, top, folder) ?? []),
    { file: top && file && pathWithin(top, realPath(file)), created_at },
  );
}
