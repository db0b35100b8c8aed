import { git, gitBytes, gitList } from "./git.ts";

const FEW_BLOBS = 50;

export interface TreeEntry {
  type: "file" | "link" | "submodule";
  sha: string;
}

/** Everything in a commit, by path. Undefined if the commit's objects are not here. */
export function listTree(top: string, commit: string): Map<string, TreeEntry> | undefined {
  const lines = gitList(top, ["ls-tree", "-r", "-z", "--full-tree", commit]);
  const entries = lines?.map((line): [string, TreeEntry] => {
    const tab = line.indexOf("\t");
    const [mode, , sha = ""] = line.slice(0, tab).split(" ");
    return [line.slice(tab + 1), { type: mode === "160000" ? "submodule" : mode === "120000" ? "link" : "file", sha }];
  });
  return entries && new Map(entries);
}

const asInput = (names: string[]): string => names.map((name) => `${name}\n`).join("");

interface GitObject {
  sha: string;
  type: string;
  size: number;
}

/** The object that each name, such as a sha or `commit:path`, stands for, in one run of git. */
export function describeObjects(top: string, names: string[]): (GitObject | undefined)[] {
  if (names.length === 0) return [];
  // A line break would make two names of one.
  const asked = names.map((name) => (name.includes("\n") ? "" : name));
  const answers = git(top, ["cat-file", "--batch-check"], asInput(asked))?.split("\n") ?? [];
  return names.map((_, at) => {
    const [, sha, type, size] = /^(\w+) (\w+) (\d+)$/.exec(answers[at] ?? "") ?? [];
    return sha && type ? { sha, type, size: Number(size) } : undefined;
  });
}

/** Undefined if git fails, or would print more than `outputBytes`. */
function readBatch(top: string, shas: string[], outputBytes?: number): Map<string, Buffer> | undefined {
  const output = shas.length > 0 ? gitBytes(top, ["cat-file", "--batch"], asInput(shas), outputBytes) : Buffer.alloc(0);
  if (!output) return undefined;
  const blobs = new Map<string, Buffer>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [sha = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
    if (type === "blob") blobs.set(sha, output.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}

/** Reads many blobs at once. One that is missing or over `maxBytes` is left out. */
export function readBlobs(top: string, shas: Iterable<string>, maxBytes: number): Map<string, Buffer> {
  const asked = [...new Set(shas)];
  // A few blobs seldom add up to the limit for one, and then git need not be asked for their sizes.
  const few = asked.length <= FEW_BLOBS && readBatch(top, asked, maxBytes);
  if (few) return few;
  const wanted = describeObjects(top, asked).flatMap((it) =>
    it?.type === "blob" && it.size <= maxBytes ? it.sha : [],
  );
  return readBatch(top, wanted) ?? new Map();
}
