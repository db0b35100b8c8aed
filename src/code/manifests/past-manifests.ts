import { memoize } from "../../model/memoize.ts";
import type { Codebase } from "../claims/codebase.ts";
import { readAt } from "../tree/commit-tree.ts";
import type { PathState } from "../tree/tree.ts";
import { textIn } from "../tree/tree.ts";
import { ownManifests } from "./files.ts";
import { FORMATS } from "./formats.ts";
import { squashed } from "./packages.ts";

const MOST_MANIFESTS = 100;

/**
 * The letters of the manifests in each commit, read in two runs of git, where listing every commit would take several
 * each. They are those at today's paths, and those with a usual name at the top.
 */
export function pastManifestLetters(commits: string[], now: Codebase): Map<string, string[]> {
  const own = ownManifests(now).filter(({ format }) => format !== "workflow" && format !== "Cargo target");
  const paths = [...Object.keys(FORMATS), ...own.slice(0, MOST_MANIFESTS).map(({ path }) => path)];
  const namesIn = (commit: string): string[] => paths.map((path) => `${commit}:${path}`);
  const files = readAt(now.tree.top, commits.flatMap(namesIn));
  const lettersOf = memoize((file: PathState | undefined) => squashed(textIn(file) ?? ""));
  return new Map(commits.map((commit) => [commit, namesIn(commit).map((name) => lettersOf(files.get(name)))]));
}
