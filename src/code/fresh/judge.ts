// Judges anchors against one tree, with the parser and git, and leaves what it learns for the hooks.
import type { Anchor, Claim } from "../../model/schemas/memory.ts";
import type { Codebase } from "../claims/codebase.ts";
import { testClaim } from "../claims/kinds.ts";
import { ignoredAmong, isShallow } from "../git/git.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { Source } from "../source.ts";
import { CommitTree } from "../tree/commit-tree.ts";
import type { ListedTree, PathState } from "../tree/tree.ts";
import { assess, verdictFromPathState } from "./assess.ts";
import { hasSameLines, isProjectWide } from "./claim-lines.ts";
import type { Redact } from "./evidence.ts";
import { NOT_IN_HISTORY, type PastVersions, pastVersions } from "./merged.ts";
import { MoveFinder } from "./move-finder.ts";
import { branchHolding, unmergedBranches } from "./other-branch.ts";
import type { PastSearches } from "./past-searches.ts";
import { wasTrackedAnyway } from "./tracked-anyway.ts";
import { combine, FRESH, moved, ONLY_ON_BRANCH, subjectOf, type Verdict } from "./verdict.ts";
import type { VerdictCache } from "./verdict-cache.ts";

/** Tells a hook to look where the claim has been found to hold since. */
const ELSEWHERE: Verdict = { freshness: "stale", reason: null, missing: true, unsettled: true };

const branchesOf = ({ tree }: Codebase): string[] => (tree.commit ? unmergedBranches(tree.top) : []);

const isAsItWas = (anchor: Anchor, state: PathState): boolean =>
  state.kind === "file" && hasSameLines(anchor, new Source(anchor.path, state.text()));

export class Judge {
  readonly tree: ListedTree;
  readonly #code: Codebase;
  readonly #cache: VerdictCache | undefined;
  readonly #redact: Redact;
  readonly #sources: ParsedSources;
  readonly #moves: MoveFinder;
  readonly #pasts = new Map<string, PastVersions>();
  readonly #missingPaths = new Map<string, Verdict | undefined>();
  readonly #ignored = new Map<string, boolean>();
  #isShallow: boolean | undefined;

  constructor(code: Codebase, sources: ParsedSources, redact: Redact, cache?: VerdictCache, searches?: PastSearches) {
    this.tree = code.tree;
    this.#code = code;
    this.#sources = sources;
    this.#cache = cache;
    this.#redact = redact;
    this.#moves = new MoveFinder(code.tree, sources, searches);
  }

  async judge(anchors: Anchor[]): Promise<Verdict> {
    const verdicts: Verdict[] = [];
    for (const anchor of anchors) verdicts.push(await this.judgeAnchor(anchor));
    return combine(anchors, verdicts);
  }

  /** In a commit, an anchor is stale only if it held somewhere in that commit's history. */
  async judgeAnchor(anchor: Anchor): Promise<Verdict> {
    const verdict = await this.judgeByContent(anchor);
    if (verdict.freshness !== "stale" || !(this.tree instanceof CommitTree)) return verdict;
    const key = `${anchor.commit} ${anchor.path}`;
    const past = this.#pasts.get(key) ?? pastVersions(this.tree, anchor);
    this.#pasts.set(key, past);
    for (const state of past.versions) if (await this.#heldIn(anchor, state)) return verdict;
    this.#isShallow ??= isShallow(this.tree.top);
    const notInHistory = !past.isWhole ? "unreadable" : this.#isShallow ? "shallow" : "unmerged";
    const reason = `${subjectOf(anchor, anchor.path)}, as this memory knows it, ${NOT_IN_HISTORY[notInHistory]}`;
    return { freshness: "unknown", reason, notInHistory };
  }

  /** The verdict of this tree alone, whatever its history. */
  async judgeByContent(anchor: Anchor): Promise<Verdict> {
    const state = this.tree.read(anchor.path);
    if (anchor.claim && isProjectWide(anchor)) return this.#judgeClaim(anchor, anchor.claim, state);
    const isClaimedFolder = state.kind === "folder" && anchor.claim?.kind === "path";
    const seen: PathState = isClaimedFolder && this.#isEmptied(anchor.path) ? { kind: "absent" } : state;
    const here = await this.#assess(anchor, anchor.path, seen);
    if (!here.missing) {
      if (isClaimedFolder && this.#cache?.getInTree(this.tree.top, anchor, anchor.path, state))
        this.#tellHooks(anchor, anchor.path, here);
      return here;
    }
    const path = await this.#moves.destination(anchor);
    const there = path === undefined ? undefined : await this.#judgeMoved(anchor, path);
    const isStillClaimed = (!there || there.moved_to) && (await this.#stillHolds(anchor));
    const verdict = isStillClaimed ? FRESH : (!there && this.#explainAbsence(anchor, seen)) || here;
    // Tells the hooks that the search has been made, so that they do not ask for it again.
    this.#tellHooks(anchor, anchor.path, verdict, verdict !== here || isClaimedFolder);
    if (path === undefined || !there || isStillClaimed) return verdict;
    this.#noteMove(anchor, path);
    return there;
  }

  /** Those of the paths that git ignores. Asking for many at once spares a git process for each. */
  ignoredAmong(paths: string[]): string[] {
    const unknown = [...new Set(paths)].filter((path) => !this.#ignored.has(path));
    const ignored = new Set(unknown.length > 0 && this.tree.commit ? ignoredAmong(this.tree.top, unknown) : []);
    for (const path of unknown) this.#ignored.set(path, ignored.has(path));
    return paths.filter((path) => this.#ignored.get(path));
  }

  /** A folder is often left behind with nothing in it, or with nothing but what git ignores. */
  #isEmptied(folder: string): boolean {
    return testClaim({ kind: "path", name: `./${folder}`, folder: "" }, this.#code)?.holds === false;
  }

  async #judgeMoved(anchor: Anchor, path: string): Promise<Verdict> {
    const { reason, moved_to, ...verdict } = moved(
      anchor,
      path,
      await this.#assess(anchor, path, this.tree.read(path)),
    );
    return {
      ...verdict,
      reason: reason && this.#redact(reason),
      ...(moved_to && { moved_to: this.#redact(moved_to) }),
    };
  }

  /** Hooks read the work tree, so a commit has nothing to tell them. A verdict that rests on other files is stamped. */
  #tellHooks(anchor: Anchor, path: string, found: Verdict, isStamped = true): void {
    const { top, stamp } = this.tree;
    if (!this.#cache || stamp === undefined) return;
    const [state, verdict] = [this.tree.read(path), isStamped ? { ...found, stamp } : found];
    const isNews = JSON.stringify(this.#cache.getInTree(top, anchor, path, state)) !== JSON.stringify(verdict);
    if (isNews) this.#cache.setInTree(top, anchor, path, state, verdict);
  }

  /** A path is stored as it is, so one that holds a secret or purged text is not. */
  #noteMove(anchor: Anchor, path: string): void {
    if (this.#redact(path) === path) this.#cache?.noteMove(anchor, path);
  }

  async #heldIn(anchor: Anchor, state: PathState): Promise<boolean> {
    if (!isProjectWide(anchor)) return (await this.#assess(anchor, anchor.path, state)).freshness !== "stale";
    if (verdictFromPathState(anchor, anchor.path, state) === FRESH) return true;
    return isAsItWas(anchor, state);
  }

  async #judgeClaim(anchor: Anchor, claim: Claim, state: PathState): Promise<Verdict> {
    const plain = verdictFromPathState(anchor, anchor.path, state);
    if (plain && plain.freshness !== "stale") return plain;
    // A search for a word reads the whole project, so it is spared where the word's own lines have not changed.
    const isWord = claim.kind === "name" || claim.kind === "flag";
    const isSpared = isWord && isAsItWas(anchor, state);
    const result = isSpared ? undefined : testClaim(await this.#inPresentFolder(claim), this.#code);
    let verdict = FRESH;
    if (result?.holds === false) {
      const { reason, correction } = result;
      verdict = this.#explainAbsence(anchor, state) ?? { freshness: "stale", reason: this.#redact(reason), correction };
    }
    const path = result?.holds ? result.path : anchor.path;
    if (path !== anchor.path) {
      this.#tellHooks(anchor, anchor.path, ELSEWHERE);
      this.#noteMove(anchor, path);
    }
    this.#tellHooks(anchor, path, { ...verdict, correction: undefined });
    return verdict;
  }

  /** A package's scripts go with it when its folder is renamed. */
  async #inPresentFolder(claim: Claim): Promise<Claim> {
    const { kind, folder } = claim;
    if (kind === "glob" || !folder || this.tree.read(folder).kind !== "absent") return claim;
    return { ...claim, folder: (await this.#moves.destination({ path: folder })) ?? folder };
  }

  /** Whether what the text claims of a missing file or symbol holds all the same, of a namesake. */
  async #stillHolds(anchor: Anchor): Promise<boolean> {
    const { claim, evidence, spelling } = anchor;
    if (!claim || evidence) return false;
    if (claim.kind === "path") return testClaim(claim, this.#code)?.holds !== false;
    const isUnplaced = spelling === undefined && /^\w+$/.test(claim.name) && /.[A-Z_]/.test(claim.name);
    if (!isUnplaced) return false;
    const used = testClaim({ kind: "name", name: claim.name }, this.#code);
    return (used?.holds === true && used.path !== anchor.path) || this.#moves.hasNamesake(anchor);
  }

  /** A path that is absent may be on another branch, or have become build output, which comes and goes. */
  #explainAbsence({ path, auto, claim, commit }: Anchor, state: PathState): Verdict | undefined {
    if (state.kind !== "absent" || !this.tree.commit) return undefined;
    const isPointer = auto === true && claim?.kind === "path";
    const key = `${isPointer && commit} ${path}`;
    if (this.#missingPaths.has(key)) return this.#missingPaths.get(key);
    const { top } = this.tree;
    const branch = !(this.tree instanceof CommitTree) && branchHolding(top, this.#code.once(branchesOf), path);
    const reason = this.#redact(path + ONLY_ON_BRANCH + branch);
    const onBranch: Verdict | undefined = branch ? { freshness: "stale", reason, missing: true } : undefined;
    const isOutput = isPointer && this.ignoredAmong([path]).length > 0 && !wasTrackedAnyway(top, path, commit);
    this.#missingPaths.set(key, isOutput ? FRESH : onBranch);
    return this.#missingPaths.get(key);
  }

  async #assess(anchor: Anchor, path: string, state: PathState): Promise<Verdict> {
    const plain = verdictFromPathState(anchor, path, state);
    const known = plain ?? this.#cache?.get(anchor, path, state);
    if (known || state.kind !== "file") return known ?? { freshness: "unknown", reason: null };
    const found = assess(
      path === anchor.path ? anchor : { ...anchor, namesakes: "included" },
      await this.#sources.of(path, state),
      this.#redact,
    );
    // A reason quotes today's code, which may hold a secret.
    const verdict = { ...found, reason: found.reason && this.#redact(found.reason) };
    this.#cache?.set(anchor, path, state, verdict);
    return verdict;
  }
}
