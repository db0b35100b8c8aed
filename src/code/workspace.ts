// What the rest of Kedge calls to anchor memories and to judge whether they are still fresh.
import { KedgeError } from "../model/errors.ts";
import { lazy } from "../model/lazy.ts";
import { LIMITS } from "../model/limits.ts";
import type { Anchor } from "../model/schemas/memory.ts";
import { escapeRegExp, specOf } from "../model/text.ts";
import { PurgeBlocklist } from "../store/erasure/index.ts";
import { isPersonal } from "../store/home/index.ts";
import { redactUnderLabels, type StoreEngine } from "../store/index.ts";
import { Anchorer } from "./anchor/anchorer.ts";
import { pathAnchor } from "./anchor/build.ts";
import { pathOf } from "./anchor/given.ts";
import { readRedacted, textsOf, type Words, wholeText } from "./anchor/memory-text.ts";
import { NoteDates, type Origin } from "./anchor/note-dates.ts";
import { manifestAnchors, upgradeAnchors } from "./anchor/upgrade.ts";
import { Codebase } from "./claims/codebase.ts";
import { PastClaims } from "./claims/outgrown.ts";
import type { Text } from "./claims/text.ts";
import { isProjectWide } from "./fresh/claim-lines.ts";
import { Judge } from "./fresh/judge.ts";
import { PastSearches } from "./fresh/past-searches.ts";
import { withDoubt } from "./fresh/published-doubt.ts";
import { type Anchored, isOutdated, upgradeKey } from "./fresh/upgrade-key.ts";
import { UNANCHORED, type Verdict } from "./fresh/verdict.ts";
import { VerdictCache } from "./fresh/verdict-cache.ts";
import { isIgnored, withoutGit } from "./git/git.ts";
import { ParsedSources } from "./parsed-sources.ts";
import { isSha } from "./tree/changes.ts";
import { CommitTree } from "./tree/commit-tree.ts";
import { pathWithin } from "./tree/work-tree.ts";
import { IndexedWorkTree } from "./word-index/indexed-work-tree.ts";
import { recipeOf, WordIndexReader } from "./word-index/word-index.ts";

/** Where the reader's code is. */
export interface CodeRoot {
  top: string;
  cwd: string;
  hasGit: boolean;
}

interface Parts {
  code: Codebase;
  tree: IndexedWorkTree;
  searches: PastSearches;
  anchorer: Anchorer;
  past: PastClaims;
  dates: NoteDates;
  judge: Judge;
}

const NO_CODE: Verdict = {
  freshness: "unknown",
  reason: "the store was opened without its project, so its code cannot be seen",
};

const UNREAD: Verdict = { freshness: "unknown", reason: "it is new here, and `kedge refresh` will check it" };

/** In a repository with more files than this, `git status` would take a good part of a stop hook's time. */
const LARGE_PROJECT_FILES = 2000;

/** The reader's code for the length of one request, during which each file is read and parsed once. */
export class Workspace {
  readonly cache: VerdictCache;
  readonly #engine: StoreEngine;
  readonly #root: CodeRoot | undefined;
  readonly #sources = new ParsedSources();
  readonly #words: WordIndexReader;
  readonly #deadline: number;
  #parts: Parts | undefined;

  /** After `deadline`, work that needs the code throws `OutOfTime`. */
  constructor(engine: StoreEngine, root: CodeRoot | undefined, deadline = Infinity) {
    this.#deadline = deadline;
    this.cache = new VerdictCache(engine.storePaths.root);
    this.#words = new WordIndexReader(engine.storePaths.root);
    this.#engine = engine;
    this.#root = root;
  }

  get top(): string | undefined {
    return this.#root?.top;
  }

  get hasCode(): boolean {
    return this.#root !== undefined;
  }

  /** Why git cannot read the project's repository, if there is one and it cannot. */
  get gitRefusal(): KedgeError | undefined {
    return this.#root && this.#open().tree.refusal;
  }

  /** Git's refusal as a note on what was saved, if anchoring had to do without git. It starts git only then. */
  get gitWarning(): string | undefined {
    const refusal = this.#parts?.tree.hasGitFailed ? this.gitRefusal : undefined;
    return refusal && withoutGit(refusal);
  }

  /** Changes whenever a file that git does not ignore does. */
  get snapshotId(): string {
    return this.#open().searches.snapshotId;
  }

  get code(): Codebase {
    return this.#open().code;
  }

  /** The judge of the work tree, or of a commit. */
  judgeOf(ref?: string): Judge {
    if (ref === undefined) return this.#open().judge;
    return new Judge(new Codebase(new CommitTree(this.#open().tree.top, ref)), this.#sources, this.#clean, this.cache);
  }

  async verdictOf(memory: Anchored): Promise<Verdict> {
    const { unread, doubt } = memory.published ?? {};
    if (unread) return UNREAD;
    if (memory.anchors.length === 0) return withDoubt(UNANCHORED, doubt);
    return withDoubt(this.#root ? await this.judgeOf().judge(this.anchorsToJudge(memory)) : NO_CODE, doubt);
  }

  /** A memory's own anchors; or, in place of those that Kedge 0.1.0 found, the claims that its text made then. */
  anchorsToJudge(memory: Anchored): Anchor[] {
    const key = upgradeKey(memory);
    const known = key ? this.cache.upgraded(key) : memory.anchors;
    if (known || !key) return known ?? [];
    const { past } = this.#open();
    const text = this.#read(wholeText({ title: memory.title, body: memory.body ?? "" }), "");
    const old = memory.anchors.filter((anchor) => isOutdated(anchor, memory));
    const commit = old.map((anchor) => anchor.commit).find(isSha);
    const others = commit ? manifestAnchors(text, () => past.codeAt(commit)) : [];
    const anchors = [
      ...memory.anchors.filter((anchor) => !old.includes(anchor)),
      ...upgradeAnchors(old, text),
      ...others,
    ];
    this.cache.noteUpgrade(key, anchors);
    return anchors;
  }

  /** Does at once the searching that anchoring each of these would do. */
  prepare(memories: Words[]): void {
    if (!this.#root || memories.length < 2) return;
    const texts = memories.map((memory) => readRedacted(wholeText(memory), ""));
    this.#open().anchorer.prepare(texts);
  }

  /** A path that the caller gave, as the project knows it. */
  pathOf(spelling: string): string {
    const path = pathOf(this.#open().judge.tree.top, this.#root?.cwd ?? "", spelling);
    if (path !== undefined) return path;
    throw new KedgeError("INVALID_INPUT", '"file" is not inside the project.', `Name a file under ${this.#root?.top}.`);
  }

  /** Anchors a text. What was given for an earlier text is carried to where its code is now, if it is still there. */
  async anchor(memory: Words, specs: string[] = [], earlier: Anchor[] = []): Promise<Anchor[]> {
    if (!this.#root && specs.length === 0) return earlier.filter(({ auto }) => !auto);
    this.#refuseSecrets(specs);
    const { anchorer, judge } = this.#open();
    const { title, key } = memory;
    const { text: body } = redactUnderLabels(this.#engine.redact, memory.body, [title, key]);
    let text = wholeText({ title, body });
    const carried: string[] = [];
    const movedFiles = new Map<string, string>();
    for (const anchor of earlier.filter((one) => !isProjectWide(one))) {
      const { movedTo: path = anchor.path, moved_to } = await judge.judgeAnchor(anchor);
      // A folder's name may be a plain word, or the start of another path.
      const hasMoved = anchor.spelling ? moved_to !== undefined : path !== anchor.path && anchor.hash !== undefined;
      const old = anchor.formerly ?? (hasMoved && (anchor.spelling?.replace(/\/$/, "") ?? anchor.path));
      if (old) movedFiles.set(old, path);
      if (!anchor.auto) carried.push(specOf({ ...anchor, path }));
    }
    const oldPaths = new Map<string, string>();
    for (const [from, to] of movedFiles) {
      // The new path may end with the old one.
      text = text.replace(new RegExp(`(?<![\\w/-])${escapeRegExp(from)}(?![\\w-])`, "g"), () => {
        oldPaths.set(to, from);
        return to;
      });
    }
    const anchors = await anchorer.anchor(this.#read(text), { specs, carried, cwd: this.#root?.cwd });
    return this.#withoutSecrets(
      anchors.map((anchor) =>
        oldPaths.has(anchor.path) ? { ...anchor, formerly: oldPaths.get(anchor.path) } : anchor,
      ),
    );
  }

  /**
   * Anchors what an episode says, and ties it to the files that its turn edited. In a large repository, git is asked
   * for uncommitted files only if those and the indexed ones lack something that the text names.
   */
  async anchorEpisode(text: string, edited: string[]): Promise<Anchor[]> {
    const said = this.#read(text);
    const first = await this.#committedAnchorer()?.attempt(said, { edited });
    const anchors = first?.isAllFound() ? first.anchors : await this.#open().anchorer.anchor(said, { edited });
    return anchors.filter((anchor) => this.#secretsIn(textsOf(anchor)).length === 0);
  }

  /**
   * Anchors a text that was written long ago, also to what it claims that has since stopped being true. `touched` are
   * the files that its writer worked on. They count only if the text makes no claim, and then while any of them is left.
   */
  async anchorOld(source: string, touched: string[], origin: Origin = {}): Promise<Anchor[]> {
    if (!this.#root) return [];
    const { anchorer, dates, past } = this.#open();
    const text = this.#read(source, "");
    const [outgrown = []] = await past.outgrown([text], (_, words) => dates.commitsFor(text, words, origin));
    const gone = outgrown.flatMap(({ anchor }) => (anchor ? { ...anchor, group: undefined } : []));
    const anchors = [...gone, ...(await anchorer.anchor(text))];
    if (anchors.length === 0) anchors.push(...touched.flatMap((path) => this.#touched(path)));
    return this.#withoutSecrets(anchors.slice(0, LIMITS.anchors));
  }

  /** Keeps what was learnt, for the hooks. */
  close({ keep }: { keep: boolean }): void {
    if (keep) this.cache.save();
    this.cache.close();
    this.#words.close();
  }

  readonly #redact = (text: string): string => this.#engine.redact(text).text;

  /** For what is cached, which must not bring purged text back either. */
  readonly #clean = (text: string): string => this.#blocklist().blank(this.#redact(text));
  readonly #blocklist = lazy(() => new PurgeBlocklist(this.#engine));

  /** Claims are read from the redacted text, so that none holds a secret. `folder` is by default the caller's. */
  #read(text: string, folder = pathWithin(this.#root?.top ?? "", this.#root?.cwd ?? "") ?? ""): Text {
    return readRedacted(this.#redact(text), folder);
  }

  /** One of a group of alternatives: the memory is as fresh as the freshest of them. */
  #touched(path: string): Anchor[] {
    const { tree } = this.#open();
    const state = tree.read(path);
    if (state.kind === "folder" || (state.kind === "absent" && isIgnored(tree.top, path))) return [];
    const anchor = pathAnchor(path, state, { kind: "path", name: path, folder: "" });
    return [{ ...anchor, auto: true, group: 0, ...(tree.commit && { commit: tree.commit }) }];
  }

  #secretsIn(texts: string[]): string[] {
    return texts.flatMap((text) => this.#engine.redact(text).kinds);
  }

  #refuseSecrets(texts: string[]): void {
    const kinds = this.#secretsIn(texts);
    if (kinds.length === 0) return;
    const remedy = "Anchor the memory elsewhere.";
    throw new KedgeError("INVALID_INPUT", `"anchors" holds a secret (${kinds.join(", ")}).`, remedy);
  }

  /** An anchor that holds a secret is refused if it was given, and dropped if it was found. */
  #withoutSecrets(anchors: Anchor[]): Anchor[] {
    this.#refuseSecrets(anchors.filter(({ auto }) => !auto).flatMap(textsOf));
    return anchors.filter((anchor) => !anchor.auto || this.#secretsIn(textsOf(anchor)).length === 0);
  }

  readonly #committedAnchorer = lazy((): Anchorer | undefined => {
    const tree = this.#root && this.#treeAt(this.#root, true);
    return tree?.isIndexedWith(LARGE_PROJECT_FILES) ? new Anchorer(new Codebase(tree), this.#sources) : undefined;
  });

  #treeAt({ top, hasGit }: CodeRoot, assumesClean = false): IndexedWorkTree {
    const options = { reader: this.#words, recipe: recipeOf(this.#engine.settings), assumesClean };
    const tree = new IndexedWorkTree(top, hasGit, options);
    tree.deadline = this.#deadline;
    return tree;
  }

  #open(): Parts {
    if (this.#parts) return this.#parts;
    if (isPersonal(this.#engine.storePaths)) {
      const message = "A personal memory holds in every project, so it is tied to no project's code.";
      throw new KedgeError("INVALID_INPUT", message, "Name no file or anchor. `--paths` scopes a rule.");
    }
    if (!this.#root) {
      const remedy = "Run this in the project's folder; in the library, pass `cwd` as well as `path`.";
      throw new KedgeError("NOT_INITIALISED", "There is no project here whose code could be read.", remedy);
    }
    const tree = this.#treeAt(this.#root);
    const searches = new PastSearches(tree, this.cache, this.#clean);
    const code = new Codebase(tree);
    this.#parts = {
      code,
      tree,
      searches,
      anchorer: new Anchorer(code, this.#sources),
      past: new PastClaims(code, this.#redact, this.#sources),
      dates: new NoteDates(code),
      judge: new Judge(code, this.#sources, this.#clean, this.cache, searches),
    };
    return this.#parts;
  }
}
