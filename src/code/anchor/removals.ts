// What git remembers of code that has been taken out.
import { gitUpTo } from "../git/git.ts";
import { languageOf } from "../languages/languages.ts";
import type { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { codeFile } from "../tree/tree.ts";
import { declaredNames } from "./declared-names.ts";

/** Limits on the history that is read. It is read newest first, so only the oldest is lost. */
const HISTORY_BYTES = 32 * 1024 * 1024;
const PATCHED_COMMITS = 1000;

const LOG = ["-c", "core.quotePath=false", "log", "--no-renames", "--no-merges", "--no-show-signature", "--no-color"];

/** Each path that was deleted, with the last commit that held it. */
export function deletedFiles({ top }: ListedWorkTree): Map<string, string> {
  const deleted = new Map<string, string>();
  const listing = gitUpTo(top, [...LOG, "--diff-filter=D", "--name-only", "--format=/%P"], HISTORY_BYTES);
  let parent = "";
  for (const line of listing.split("\n")) {
    if (line.startsWith("/")) parent = line.slice(1);
    else if (line && !deleted.has(line)) deleted.set(line, parent);
  }
  return deleted;
}

/** Each name whose declaration a recent commit removed and that no source file has now, with its last file. */
export function removedNames(tree: ListedWorkTree): Map<string, string> {
  const names = new Map<string, string>();
  const patch = ["-p", "-U0", "--no-prefix", "--no-ext-diff", "--no-textconv", "--diff-filter=DM", "--format="];
  const patches = gitUpTo(tree.top, [...LOG, ...patch, `-${PATCHED_COMMITS}`], HISTORY_BYTES);
  for (const diff of patches.split(/^diff --git /m)) {
    const path = /^--- ([^\t\n]+)/m.exec(diff)?.[1];
    if (!path || !languageOf(path)) continue;
    const removed = diff.match(/(?<=^-)(?!-- ).*/gm)?.join("\n") ?? "";
    for (const name of declaredNames(codeFile(Buffer.from(removed)))) if (!names.has(name)) names.set(name, path);
  }
  for (const path of names.size > 0 ? tree.paths() : []) {
    const file = languageOf(path) && tree.peek(path);
    if (file?.kind === "file") for (const [word] of file.text().matchAll(/[\w$]+/g)) names.delete(word);
  }
  return names;
}
