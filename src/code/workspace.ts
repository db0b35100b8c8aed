// What the rest of Kedge calls to anchor memories and to judge whether they are still fresh.
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Anchor } from "../model/schemas/memory.ts";
import { hasOwnTitle, specOf } from "../model/text.ts";
import type { StoreEngine } from "../store/index.ts";
import { Anchorer } from "./anchor/anchorer.ts";
import { DepartedCode } from "./anchor/departed.ts";
import { pathOf } from "./anchor/given.ts";
import { Judge } from "./fresh/judge.ts";
import { UNANCHORED, type Verdict } from "./fresh/verdict.ts";
import { VerdictCache } from "./fresh/verdict-cache.ts";
import { withoutGit } from "./git/git.ts";
import { ParsedSources } from "./parsed-sources.ts";
import { CommitTree } from "./tree/commit-tree.ts";
import { ListedWorkTree } from "./tree/listed-work-tree.ts";

/** Where the reader's code is. */
export interface CodeRoot {
  top: string;
  cwd: string;
  hasGit: boolean;
}

interface Parts {
  tree: ListedWorkTree;
  anchorer: Anchorer;
  departed: DepartedCode;
  judge: Judge;
}

const NO_CODE: Verdict = {
  freshness: "unknown",
  reason: "the store was opened without its project, so its code cannot be seen",
};

function textsOf({ path, symbol = "", evidence = [], declared }: Anchor): string[] {
  return [path, symbol, declared?.text ?? "", ...evidence.map(({ text }) => text)];
}

/** The reader's code for the length of one request, during which each file is read and parsed once. */
export class Workspace {
  readonly cache: VerdictCache;
  readonly #engine: StoreEngine;
  readonly #root: CodeRoot | undefined;
  readonly #sources = new ParsedSources();
  #parts: Parts | undefined;

  constructor(engine: StoreEngine, root: CodeRoot | undefined) {
    this.cache = new VerdictCache(engine.storePaths.root);
    this.#engine = engine;
    this.#root = root;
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

  /** The judge of the work tree, or of a commit. */
  judgeOf(ref?: string): Judge {
    if (ref === undefined) return this.#open().judge;
    return new Judge(new CommitTree(this.#open().judge.tree.top, ref), this.#sources, this.cache, this.#redact);
  }

  async verdictOf(anchors: Anchor[]): Promise<Verdict> {
    if (anchors.length === 0) return UNANCHORED;
    return this.#root ? this.judgeOf().judge(anchors) : NO_CODE;
  }

  /** A path that the caller gave, as the project knows it. */
  pathOf(spelling: string): string {
    const path = pathOf(this.#open().judge.tree.top, this.#root?.cwd ?? "", spelling);
    if (path !== undefined) return path;
    throw new KedgeError("INVALID_INPUT", '"file" is not inside the project.', `Name a file under ${this.#root?.top}.`);
  }

  /** Anchors a text. What was given for an earlier text is carried to where its code is now, if it is still there. */
  async anchor(
    memory: { title?: string | undefined; body: string },
    specs: string[] = [],
    earlier: Anchor[] = [],
  ): Promise<Anchor[]> {
    if (!this.#root && specs.length === 0) return earlier.filter(({ auto }) => !auto);
    this.#refuseSecrets(specs);
    const { anchorer, judge } = this.#open();
    const { title, body } = memory;
    let text = title && hasOwnTitle({ title, body }) ? `${title}\n\n${body}` : body;
    const carried: string[] = [];
    const movedFiles = new Map<string, string>();
    for (const anchor of earlier) {
      const { movedTo: path = anchor.path } = await judge.judgeAnchor(anchor);
      // A folder's name may be a plain word, or the start of another path.
      if (path !== anchor.path && anchor.hash !== undefined) movedFiles.set(anchor.path, path);
      if (!anchor.auto) carried.push(specOf({ ...anchor, path }));
    }
    for (const [from, to] of movedFiles) text = text.replaceAll(from, () => to);
    return this.#withoutSecrets(await anchorer.anchor(text, specs, carried, this.#redact));
  }

  /**
   * Anchors a text that was written long ago, also to what it names that is no longer here. `touched` are the files
   * that its writer worked on. They count only if the text names no code, and then while any of them is left.
   */
  async anchorOld(text: string, touched: string[]): Promise<Anchor[]> {
    if (!this.#root) return [];
    const { departed } = this.#open();
    const found = await this.anchor({ body: text });
    const anchors = [...found, ...departed.namedIn(this.#redact(text), found)];
    if (anchors.length === 0) anchors.push(...departed.anyOf(touched));
    return this.#withoutSecrets(anchors.slice(0, LIMITS.anchors));
  }

  /** Keeps what was learnt, for the hooks. */
  close({ keep }: { keep: boolean }): void {
    if (keep) this.cache.save();
    this.cache.close();
  }

  readonly #redact = (text: string): string => this.#engine.redact(text).text;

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

  #open(): Parts {
    if (this.#parts) return this.#parts;
    if (!this.#root) {
      const remedy = "Run this in the project's folder; in the library, pass `cwd` as well as `path`.";
      throw new KedgeError("NOT_INITIALISED", "There is no project here whose code could be read.", remedy);
    }
    const tree = new ListedWorkTree(this.#root.top, this.#root.hasGit);
    this.#parts = {
      tree,
      anchorer: new Anchorer(tree, this.#sources, this.#root.cwd),
      departed: new DepartedCode(tree),
      judge: new Judge(tree, this.#sources, this.cache, this.#redact),
    };
    return this.#parts;
  }
}
