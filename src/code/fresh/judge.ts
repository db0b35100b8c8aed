import type { Anchor } from "../../model/schemas/memory.ts";
import { isShallow } from "../git/git.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { CommitTree } from "../tree/commit-tree.ts";
import type { ListedTree, PathState } from "../tree/tree.ts";
import { assess, verdictFromPathState } from "./assess.ts";
import type { Redact } from "./evidence.ts";
import { NOT_IN_HISTORY, type PastVersions, pastVersions } from "./merged.ts";
import { MoveFinder } from "./move-finder.ts";
import { combine, moved, subjectOf, type Verdict } from "./verdict.ts";
import type { VerdictCache } from "./verdict-cache.ts";

/** Judges anchors against one tree, with the parser and git, and leaves what it learns for the hooks. */
export class Judge {
  readonly tree: ListedTree;
  readonly #cache: VerdictCache;
  readonly #redact: Redact;
  readonly #sources: ParsedSources;
  readonly #moves: MoveFinder;
  readonly #pasts = new Map<string, PastVersions>();
  #isShallow: boolean | undefined;

  constructor(tree: ListedTree, sources: ParsedSources, cache: VerdictCache, redact: Redact) {
    this.tree = tree;
    this.#sources = sources;
    this.#cache = cache;
    this.#redact = redact;
    this.#moves = new MoveFinder(tree, sources);
  }

  async judge(anchors: Anchor[]): Promise<Verdict> {
    const verdicts: Verdict[] = [];
    for (const anchor of anchors) verdicts.push(await this.judgeAnchor(anchor));
    return combine(anchors, verdicts);
  }

  async judgeAnchor(anchor: Anchor): Promise<Verdict> {
    const verdict = await this.#wherever(anchor);
    if (verdict.freshness !== "stale" || !(this.tree instanceof CommitTree)) return verdict;
    const key = `${anchor.commit} ${anchor.path}`;
    const past = this.#pasts.get(key) ?? pastVersions(this.tree, anchor);
    this.#pasts.set(key, past);
    for (const state of past.versions) {
      if ((await this.#assess(anchor, anchor.path, state)).freshness !== "stale") return verdict;
    }
    this.#isShallow ??= isShallow(this.tree.top);
    const notInHistory = !past.isWhole ? "unreadable" : this.#isShallow ? "shallow" : "unmerged";
    const reason = `${subjectOf(anchor, anchor.path)}, as this memory knows it, ${NOT_IN_HISTORY[notInHistory]}`;
    return { freshness: "unknown", reason, notInHistory };
  }

  async #wherever(anchor: Anchor): Promise<Verdict> {
    const state = this.tree.read(anchor.path);
    const here = await this.#assess(anchor, anchor.path, state);
    if (!here.missing) return here;
    // Tells the hooks that the search has been made, so that they do not ask for it again.
    if (state.kind !== "file" && !this.#cache.get(anchor, anchor.path, state))
      this.#cache.set(anchor, anchor.path, state, here);
    const path = await this.#moves.destination(anchor);
    if (path === undefined) return here;
    this.#cache.noteMove(anchor, path);
    return moved(anchor, path, await this.#assess(anchor, path, this.tree.read(path)));
  }

  async #assess(anchor: Anchor, path: string, state: PathState): Promise<Verdict> {
    const known = verdictFromPathState(anchor, path, state) ?? this.#cache.get(anchor, path, state);
    if (known || state.kind !== "file") return known ?? { freshness: "unknown", reason: null };
    const found = assess(
      path === anchor.path ? anchor : { ...anchor, namesakes: "included" },
      await this.#sources.of(path, state),
      this.#redact,
    );
    // A reason quotes today's code, which may hold a secret.
    const verdict = { ...found, reason: found.reason && this.#redact(found.reason) };
    this.#cache.set(anchor, path, state, verdict);
    return verdict;
  }
}
