import { existsSync } from "node:fs";
import { join } from "node:path";
import { ListedWorkTree } from "../../code/tree/listed-work-tree.ts";
import { Workspace } from "../../code/workspace.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import type { StoreEngine } from "../../store/engine.ts";
import type { Finding } from "../extract/finding.ts";
import { EpisodeAnchorer } from "./anchor-episode.ts";

/** By work tree, so that a batch lists and searches each only once. */
export type Anchorers = Map<string, EpisodeAnchorer>;

const hasGit = (top: string): boolean => existsSync(join(top, ".git"));

function anchorEpisode(engine: StoreEngine, finding: Finding, anchorers: Anchorers): Anchor[] {
  const { top } = finding;
  const anchorer = anchorers.get(top) ?? new EpisodeAnchorer(new ListedWorkTree(top, hasGit(top)));
  anchorers.set(top, anchorer);
  const isClean = (text: string): boolean => engine.redact(text).kinds.length === 0;
  return anchorer
    .anchor(finding)
    .filter(({ path, evidence = [] }) => isClean(path) && evidence.every(({ text }) => isClean(text)));
}

/** A fix is about the machine and its tools, and has none. */
export async function anchorFinding(engine: StoreEngine, finding: Finding, anchorers: Anchorers): Promise<Anchor[]> {
  const { type, top } = finding;
  if (type === "episode") return anchorEpisode(engine, finding, anchorers);
  // Searching the project for a plain word is not worth a stop hook's time.
  if (type === "fix" || type === "rewind" || (type === "rule" && !/[`_]|[a-z][A-Z]|\w\(/.test(finding.body))) return [];
  const workspace = new Workspace(engine, { top, cwd: top, hasGit: hasGit(top) });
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
