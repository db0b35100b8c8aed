// Tells which claims some stretch of history could have made false. A word that no change has taken away is as it was,
// so it needs no search of the code, and no old commit need be opened for it.

import type { Claim } from "../../model/schemas/memory.ts";
import type { Stated } from "../claims/claim.ts";
import { NOT_CODE } from "../claims/word-search.ts";
import { git, gitBytes } from "../git/git.ts";
import { manifestAt } from "../manifests/formats.ts";
import { artifactKey, squashed } from "../manifests/packages.ts";
import { CommitTree } from "../tree/commit-tree.ts";
import type { ListedTree } from "../tree/tree.ts";

/** Past this, testing every claim is the cheaper way. */
const MOST_PATCH_BYTES = 64 * 1024 * 1024;
const PATCH = ["-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-prefix"];

export type MayHaveFailed = (stated: Stated) => boolean;

/** What some patches have taken away, without case or punctuation. */
interface Removed {
  /** The words of the removed lines. */
  words: Set<string>;
  /** Those of the manifests' lines run together, since a package's name may be any part of one. */
  manifests: string;
  /** The names of the deleted files, with and without their endings, and of their folders. */
  names: Set<string>;
}

function removedIn(patch: string): Removed {
  const [words, names, manifests] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const file of `\n${patch}`.split("\ndiff --git ")) {
    const [header = "", mode = ""] = file.split("\n", 2);
    // With no renames, the header has the same path twice.
    const path = header.slice(Math.ceil(header.length / 2)).replace(/"$/, "");
    if (mode.startsWith("deleted file"))
      for (const name of path.split("/")) names.add(name).add(name.replace(/(?<=.)\.\w+$/, ""));
    const lines = NOT_CODE.test(path) && !manifestAt(path) ? "" : (file.match(/\n-.*/g) ?? []).join("");
    if (manifestAt(path)) manifests.push(squashed(lines));
    for (const pattern of [/\w+/g, /\w[\w-]*/g]) for (const word of lines.match(pattern) ?? []) words.add(word);
  }
  return {
    words: new Set([...words].map(squashed)),
    names: new Set([...names].map(squashed)),
    manifests: manifests.join(" "),
  };
}

function mayHaveFailed({ kind, name, tool }: Claim, { words, names, manifests }: Removed): boolean {
  // Git prints other letters in a way of its own.
  if (/[^ -~]/.test(name)) return true;
  const last = squashed(name.replace(/\/$/, "").split("/").at(-1) ?? "");
  if (kind === "path") return names.has(last) || last === "";
  if (kind === "dependency") return manifests.includes(artifactKey(name));
  if (kind === "script" && tool === undefined) return manifests.includes(last) || names.has(last);
  const isWord = kind === "name" || kind === "flag" || kind === "setting";
  return !isWord || words.has(last) || words.has(last.replace(/^no/, "")) || names.has(last);
}

/**
 * For claims that were made in commits from `floor` on. `mostCommits` bounds the history that is worth reading.
 * Undefined where any claim may have failed.
 */
export function removalsSince(tree: ListedTree, floor: string, mostCommits: number): MayHaveFailed | undefined {
  const { top, commit = "HEAD" } = tree;
  const range = `${floor}..${commit}`;
  if (!(Number(git(top, ["rev-list", "--count", range])) <= mostCommits)) return undefined;
  // The log has what came and went meanwhile. The difference has what a merge or the work tree took away.
  const patches = [
    ["log", "--format=", ...PATCH, range, "--"],
    ["diff", ...PATCH, floor, ...(tree instanceof CommitTree ? [commit] : []), "--"],
  ].map((args) => gitBytes(top, args, undefined, MOST_PATCH_BYTES)?.toString("latin1"));
  if (patches.includes(undefined)) return undefined;
  const removed = removedIn(patches.join("\n"));
  return ({ readings }) => readings.some((claim) => mayHaveFailed(claim, removed));
}
