import { isAbsolute, posix, relative, sep } from "node:path";
import { splitIntoBodies } from "../code/map/units.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { MapInput } from "../model/schemas/memory.ts";
import { plural } from "../model/text.ts";
import { buildRepoIndex } from "../recall/repo-index/build-index.ts";
import { RepoIndex } from "../recall/repo-index/repo-index.ts";
import { isCurrent, markOf, readStamp } from "../recall/repo-index/stamp.ts";
import { type Project, realPath } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { withRefreshLock } from "./upkeep/refresh.ts";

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

/** Rebuilds the map. An expected failure becomes a note, so that the map built earlier can still be shown. */
async function updateMap(engine: StoreEngine, project: Project, waitMs: number | undefined): Promise<string[]> {
  const deadline = Date.now() + (waitMs ?? Number.POSITIVE_INFINITY);
  try {
    const build = () => buildRepoIndex(engine, project, deadline);
    return (await withRefreshLock(engine, waitMs ?? LIMITS.refreshMs, build)).notes;
  } catch (error) {
    const failure = toKedgeError(error);
    if (!["READ_ONLY", "LOCKED", "IO_FAILED", "OUTSIDE_EDIT"].includes(failure.code)) throw failure;
    return [`${NOT_UPDATED} ${failure.message} ${failure.remedy}`];
  }
}

export async function readMap(engine: StoreEngine, project: Project, request: MapInput): Promise<CodeMap> {
  const { root } = engine.storePaths;
  const dir = directoryIn(project, request.dir ?? ".");
  const settings = await engine.read(() => engine.settings);
  const stored = () => {
    const stamp = readStamp(root, settings);
    return { stamp, units: stamp && RepoIndex.read(root, (index) => index.units(dir)) };
  };
  let { stamp, units } = stored();
  const notes: string[] = [];
  if (!units || !stamp?.head || !isCurrent(stamp, markOf(project, settings))) {
    notes.push(...(await updateMap(engine, project, request.wait_ms)));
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
