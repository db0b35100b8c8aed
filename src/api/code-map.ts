import { isAbsolute, posix, sep } from "node:path";
import { splitIntoBodies } from "../code/map/units.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { MapInput } from "../model/schemas/memory.ts";
import { gitPath, localPath } from "../platform/os/paths.ts";
import { buildRepoIndex, describeUnsaved } from "../recall/repo-index/build-index.ts";
import { type BuiltUnit, RepoIndex } from "../recall/repo-index/repo-index.ts";
import { isCurrent, mapProgress, markOf, readStamp } from "../recall/repo-index/stamp.ts";
import { type Project, realPath } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { placesOfWork, withRefreshLock } from "./upkeep/refresh.ts";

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
  const path = isAbsolute(dir) ? gitPath(top, realPath(localPath(dir))) : dir;
  const inside = posix.normalize(path.replaceAll(sep, "/")).replace(/\/$/, "");
  if (!isAbsolute(inside) && !/^\.\.(?:\/|$)/.test(inside)) return inside;
  throw new KedgeError(
    "INVALID_INPUT",
    `${dir} is outside the repository.`,
    "Give a directory from its top, such as src.",
  );
}

/** Rebuilds the map as far as `dir` needs. An expected failure is given back, so that what there is can still be shown. */
async function updateMap(engine: StoreEngine, project: Project, dir: string, deadline: number) {
  // A refresh that builds a large map holds the lock for long, and one directory is soon described without it.
  const waitMs = dir === "." ? Math.min(deadline - Date.now(), LIMITS.refreshMs) : 0;
  const build = () => buildRepoIndex(engine, project, { deadline, asked: dir, worked: () => placesOfWork(engine) });
  try {
    await withRefreshLock(engine, Math.max(0, waitMs), build);
    return undefined;
  } catch (error) {
    const failure = toKedgeError(error);
    if (!["READ_ONLY", "LOCKED", "IO_FAILED", "OUTSIDE_EDIT"].includes(failure.code)) throw failure;
    return failure;
  }
}

const inParts = (units: Pick<BuiltUnit, "dir" | "commit" | "lines">[]): MapUnit[] =>
  units.flatMap(({ dir, commit, lines }) =>
    splitIntoBodies(lines).map((body, index) => ({ dir, body, commit, part: index + 1 })),
  );

export async function readMap(engine: StoreEngine, project: Project, request: MapInput): Promise<CodeMap> {
  const { root } = engine.storePaths;
  const dir = directoryIn(project, request.dir ?? ".");
  const deadline = Date.now() + (request.wait_ms ?? Number.POSITIVE_INFINITY);
  const settings = await engine.read(() => engine.settings);
  const stored = () => {
    const stamp = readStamp(root, settings);
    return { stamp, units: stamp && RepoIndex.read(root, (index) => index.units(dir)) };
  };
  let { stamp, units } = stored();
  let head: { branch: string; commit: string } | null | undefined = stamp?.head;
  const notes: string[] = [];
  if (!units || !head || !isCurrent(stamp, markOf(project, settings))) {
    const failure = await updateMap(engine, project, dir, deadline);
    ({ stamp, units } = stored());
    const unsaved =
      failure?.code === "LOCKED" && dir !== "." ? await describeUnsaved(engine, project, dir, deadline) : undefined;
    [head, units] = unsaved ? [unsaved, unsaved.units] : [stamp?.head, units];
    if (!failure) notes.push(...(stamp?.notes ?? []));
    else if (!unsaved?.isWhole) notes.push(`${NOT_UPDATED} ${failure.message} ${failure.remedy}`);
  }
  const parts = inParts(units ?? []);
  const { branch = null, commit = null } = head ?? {};
  if (stamp?.pending) notes.push(...mapProgress(stamp));
  else if (branch && parts.length === 0) notes.push(`The map of ${branch} has nothing under ${dir}.`);
  return { branch, commit, units: parts, notes };
}
