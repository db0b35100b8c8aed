import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { type CanonFile, loadingOf } from "../../code/canon/loading.ts";
import { repeatedFile } from "../../code/canon/repeats.ts";
import { ROUTES_FILE } from "../../code/canon/routes.ts";
import { appliesTo } from "../../code/canon/scope.ts";
import { usesOnly } from "../../code/canon/statements.ts";
import { globMatcher } from "../../code/glob.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { termsOf } from "../index/terms.ts";
import { type Found, findLines, subjectTerms } from "./find.ts";
import { type Line, RepoIndex } from "./repo-index.ts";
import type { Stamp } from "./stamp.ts";

const LONGEST_PATH = 200;

/** Brackets and parentheses may belong to a path, as in `app/[id]/(shop)`, or to the sentence, so both are tried. */
function pathsIn(prompt: string): string[] {
  const words = [/[\w@./-]+/g, /(?:[\w@./-]|(?<=\/)(?:\[{1,2}[\w.-]+\]{1,2}|\([\w.-]+\)))+/g]
    .flatMap((pattern) => prompt.match(pattern) ?? [])
    .filter((word) => /\.\w|\//.test(word) && word.length <= LONGEST_PATH);
  return [...new Set(words.map((word) => word.replace(/\.$/, "")))];
}

/** No glob reaches across `./` or `../`. */
const afterDots = (path: string): string => path.replace(/^(?:.*\/)?\.\.?\/|^\//, "");

/** A trigger is a path, a pattern of paths, or words that must occur in a row. */
function triggerTest(prompt: string): (trigger: string) => boolean {
  const words = ` ${termsOf(prompt).join(" ")} `;
  const paths = pathsIn(prompt).map(afterDots);
  const isSaid = (terms: string[]): boolean => terms.length > 0 && words.includes(` ${terms.join(" ")} `);
  // The prompt may give the path from the root of the disk.
  const fitsPath = (glob: string): boolean => paths.length > 0 && paths.some(globMatcher(`**/${afterDots(glob)}`));
  return (trigger) => {
    if (trigger.includes("*")) return fitsPath(trigger);
    return isSaid(termsOf(trigger)) || (trigger.includes("{") && fitsPath(trigger));
  };
}

/** Whether a passage is worth injecting unasked. It must speak to the prompt: a long one has most words of any short line. */
function isStrong({ matched }: Found, promptTerms: number): boolean {
  const shared = matched.filter(isTopical).length;
  const share = matched.length / promptTerms;
  return shared >= 2 && (share >= 0.6 || (shared >= 3 && share >= 0.5));
}

/**
 * Canon, the repository's instruction files, as one client meets it: what it loads by itself, and what it would miss.
 */
export class ClientCanon {
  readonly #root: string;
  readonly #loaded: string[];
  readonly #unseen: string[];
  readonly #words: string;
  readonly #files: CanonFile[];
  readonly #top: string;
  readonly #inHand: () => string[];

  /** `inHand` gives the folder and files that the agent is working in. */
  constructor(root: string, stamp: Stamp | undefined, client: string, top: string, inHand: () => string[] = () => []) {
    const { loaded, unseen } = loadingOf(client, stamp?.canon ?? [], (path) => existsSync(join(top, path)));
    this.#root = root;
    this.#files = stamp?.canon ?? [];
    this.#top = top;
    this.#inHand = inHand;
    this.#loaded = loaded;
    this.#unseen = unseen;
    this.#words = stamp?.words ?? "";
  }

  /** Whether the client's context already says all of `text`. */
  isLoaded(text: string): boolean {
    if (this.#loaded.length === 0 || !usesOnly(this.#words, text)) return false;
    const repeated = RepoIndex.read(this.#root, (index) =>
      repeatedFile(text, (statement) => index.filesSaying(statement).filter((file) => this.#loaded.includes(file))),
    );
    return repeated !== undefined;
  }

  /** The routes that the prompt triggers, then the best passage that the client would miss, if it matches strongly. */
  calledFor(prompt: string): Line[] {
    if (this.#unseen.length === 0) return [];
    const fromTop = (path: string) => relative(this.#top, resolve(this.#top, path)).replaceAll(sep, "/");
    const paths = [...this.#inHand(), ...pathsIn(prompt).map((path) => path.replace(/^@/, ""))].map(fromTop);
    // A route's author has said when it applies.
    const files = this.#unseen.filter((file) => file !== ROUTES_FILE && appliesTo(file, this.#files, paths));
    const find = (index: RepoIndex): Line[] => {
      const isHit = this.#unseen.includes(ROUTES_FILE) && triggerTest(prompt);
      const routes = isHit ? index.routes().filter(({ triggers }) => triggers.some(isHit)) : [];
      const terms = subjectTerms(prompt);
      const found = files.length > 0 ? findLines(index, ["canon"], terms, files) : [];
      return [...routes, ...found.filter((line) => isStrong(line, terms.length)).slice(0, 1)];
    };
    return RepoIndex.read(this.#root, find)?.filter(({ text }) => !this.isLoaded(text)) ?? [];
  }
}
