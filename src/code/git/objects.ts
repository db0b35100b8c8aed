import { gitBytes, gitList } from "./git.ts";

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

/** Reads many blobs with two runs of git. One that is missing or over `maxBytes` is left out. */
export function readBlobs(top: string, shas: Iterable<string>, maxBytes: number): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  const asked = [...new Set(shas)].map((sha) => `${sha}\n`).join("");
  const sizes = asked && gitBytes(top, ["cat-file", "--batch-check"], asked)?.toString();
  const wanted = [...(sizes ?? "").matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) <= maxBytes);
  const output =
    wanted.length > 0 && gitBytes(top, ["cat-file", "--batch"], wanted.map(([, sha]) => `${sha}\n`).join(""));
  if (!output) return blobs;
  let at = 0;
  for (const [header, sha = "", size] of wanted) {
    at += header.length + 1;
    blobs.set(sha, output.subarray(at, at + Number(size)));
    at += Number(size) + 1;
  }
  return blobs;
}
