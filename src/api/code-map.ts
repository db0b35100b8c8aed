import { isAbsolute, posix, relative, sep } from "node:path";
import { splitIntoBodies } from "../code/map/units.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { MapInput } from "../model/schemas.ts";
import { plural } from "../model/text.ts";
import { buildDigest } from "../recall/digest/build.ts";
import { Digest } from "../recall/digest/digest.ts";
import { isCurrent, markOf, readStamp } from "../recall/digest/stamp.ts";
import type { Project } from "../store/project.ts";
import { realPath } from "../store/site.ts";
import type { Storage } from "../store/storage.ts";
import { withRefreshLock } from "./refresh.ts";

export interface MapUnit {
  /** From the top of the repository, which is ".". */
  dir: string;
  body: string;
  /** The head at which it was last built. */
  commit: string;
  /** Counts from 1. A directory whose entry is over the body limit has several parts. */
  part: number;
}

export interface CodeMap {
  branch: string | null;
  commit: string | null;
  units: MapUnit[];
  /** Why the map is empty, behind or unfinished, if it is. */
  notes: string[];
}

const NOT_UPDATED = "The map could not be brought up to date.";

/** True where a map is empty because it could not be built, and not because there is nothing to show. */
export const hasFailed = ({ units, notes }: CodeMap): boolean =>
  units.length === 0 && notes.some((note) => note.startsWith(NOT_UPDATED));

function directoryIn({ top }: Project, dir: string): string {
  const path = isAbsolute(dir) ? relative(top, realPath(dir)) : dir;
  const inside = posix.normalize(path.replaceAll(sep, "/")).replace(/\/$/, "");
  if (!/^\.\.(?:\/|$)/.test(inside)) return inside;
  throw new KedgeError(
    "INVALID_INPUT",
    `${dir} is outside the repository.`,
    "Give a directory from its top, such as src.",
  );
}

/** What cannot be built now is no reason to withhold what was built before. */
async function catchUp(storage: Storage, project: Project, waitMs: number | undefined): Promise<string[]> {
  const deadline = Date.now() + (waitMs ?? Number.POSITIVE_INFINITY);
  try {
    const build = () => buildDigest(storage, project, deadline);
    return (await withRefreshLock(storage, waitMs ?? LIMITS.refreshMs, build)).notes;
  } catch (error) {
    const failure = toKedgeError(error);
    if (!["READ_ONLY", "LOCKED", "IO_FAILED", "OUTSIDE_EDIT"].includes(failure.code)) throw failure;
    return [`${NOT_UPDATED} ${failure.message} ${failure.remedy}`];
  }
}

export async function readMap(storage: Storage, project: Project, request: MapInput): Promise<CodeMap> {
  const { root } = storage.site;
  const dir = directoryIn(project, request.dir ?? ".");
  const settings = await storage.read(() => storage.settings);
  const stored = () => {
    const stamp = readStamp(root, settings);
    return { stamp, units: stamp && Digest.read(root, (digest) => digest.units(dir)) };
  };
  let { stamp, units } = stored();
  const notes: string[] = [];
  if (!units || !stamp?.head || !isCurrent(stamp, markOf(project, settings))) {
    notes.push(...(await catchUp(storage, project, request.wait_ms)));
    ({ stamp, units } = stored());
  }
  const parts = (units ?? []).flatMap(({ dir, commit, lines }) =>
    splitIntoBodies(lines).map((body, index) => ({ dir, body, commit, part: index + 1 })),
  );
  const { branch = null, commit = null } = stamp?.head ?? {};
  if (stamp?.pending) notes.push(`${plural(stamp.pending, "directory is", "directories are")} still to be built.`);
  else if (branch && parts.length === 0) notes.push(`The map of ${branch} has nothing under ${dir}.`);
  return { branch, commit, units: parts, notes };
}
