import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileAnchor } from "../code/anchor/build.ts";
import { Source } from "../code/source.ts";
import { WorkTree } from "../code/tree/work-tree.ts";
import { Workspace } from "../code/workspace.ts";
import type { Anchor } from "../model/schemas.ts";
import type { Storage } from "../store/storage.ts";
import type { Finding } from "./finding.ts";

/** Sketching takes time in proportion, and a generated file would use up a stop hook's. */
const SKETCHED_CHARS = 300_000;

/** The files as they are now. No parser is loaded, since this runs at the end of nearly every turn. */
function touchedFiles({ top, files = [] }: Finding): Anchor[] {
  const tree = new WorkTree(top);
  let charsLeft = SKETCHED_CHARS;
  return files.flatMap((path) => {
    const file = tree.read(path);
    if (file.kind !== "file") return [];
    if (file.text().length > charsLeft) return [{ path, hash: file.hash }];
    charsLeft -= file.text().length;
    return [fileAnchor({ source: new Source(path, file.text()), hash: file.hash }, [])];
  });
}

/** A fix is about the machine and its tools, and has none. */
export async function anchorFinding(storage: Storage, finding: Finding): Promise<Anchor[]> {
  const { type, top } = finding;
  if (type === "episode") return touchedFiles(finding);
  // Searching the project for a plain word is not worth a stop hook's time.
  if (type === "fix" || (type === "rule" && !/[`_]|[a-z][A-Z]|\w\(/.test(finding.body))) return [];
  const workspace = new Workspace(storage, { top, cwd: top, hasGit: existsSync(join(top, ".git")) });
  try {
    const anchors = await workspace.anchor(finding);
    // A rule says what the code should be, so the code's departing from it must not silence it.
    const symbols = anchors
      .filter(({ symbol }) => symbol)
      .map(({ evidence: _evidence, declared: _declared, ...anchor }) => anchor);
    return type === "rule" ? symbols : anchors;
  } finally {
    workspace.close({ keep: true });
  }
}
