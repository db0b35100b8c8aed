// Ties an episode to the files that it edited and the code that it names. This runs at the end of nearly every turn,
// so it loads no parser: its anchors rest on lines, not on symbols.

import { fileAnchor } from "../../code/anchor/build.ts";
import { declarationIn } from "../../code/anchor/declaration.ts";
import { evidenceIn, isName } from "../../code/anchor/episode-evidence.ts";
import { type Mention, mentionsIn } from "../../code/anchor/mentions.ts";
import { PathFinder, withoutFiles } from "../../code/anchor/path-finder.ts";
import { SymbolFinder } from "../../code/anchor/symbol-finder.ts";
import { Source } from "../../code/source.ts";
import type { ListedWorkTree } from "../../code/tree/listed-work-tree.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { proseIn } from "../extract/episode.ts";
import type { Finding } from "../extract/finding.ts";

/** The most source that is read for one episode. A generated file would use up a stop hook's time. */
const READ_CHARS = 300_000;
const MOST_NAMED = 8;
/** A name that more files declare does not say which is meant. */
const MOST_NAMESAKES = 2;

/** One instance serves a batch of episodes from one work tree. */
export class EpisodeAnchorer {
  readonly #tree: ListedWorkTree;
  readonly #paths: PathFinder;
  readonly #symbols: SymbolFinder;
  #sources = new Map<string, Source>();
  #charsLeft = READ_CHARS;

  constructor(tree: ListedWorkTree) {
    this.#tree = tree;
    this.#paths = new PathFinder(tree);
    this.#symbols = new SymbolFinder(tree);
  }

  /** Anchors only to what is there now, so that a report of a removal is not stale from the start. */
  anchor({ body, files: edited = [] }: Finding): Anchor[] {
    this.#sources = new Map();
    this.#charsLeft = READ_CHARS;
    const { named, mentions } = this.#read(proseIn(body), edited);
    const inHand = [...new Set([...edited, ...named])];
    const said = new Map(inHand.map((path) => [path, mentions]));
    for (const [path, { passage }] of this.#declarers(mentions, inHand)) {
      const near = mentions.filter((mention) => mention.passage === passage);
      if (!inHand.includes(path)) said.set(path, [...(said.get(path) ?? []), ...near]);
    }
    const anchors = [...said].slice(0, Math.min(edited.length + MOST_NAMED, LIMITS.anchors));
    return anchors.flatMap(([path, near]) => {
      const file = this.#tree.read(path);
      if (file.kind !== "file") return [];
      const { hash } = file;
      const source = this.#sourceOf(path);
      const anchor = source ? fileAnchor({ source, hash }, evidenceIn(source, near)) : { path, hash };
      return edited.includes(path) ? anchor : { ...anchor, auto: true as const };
    });
  }

  #read(prose: string, edited: string[]): { named: string[]; mentions: Mention[] } {
    // Most replies name no other files than these, and then git need not list the project.
    const isEdited = (word: string): boolean => edited.some((path) => `/${path}`.endsWith(`/${word}`));
    const text = prose.replace(/[\w./-]*\w/g, (word) => (isEdited(word) ? " " : word));
    const files = this.#paths.find(text);
    const named = files.flatMap(({ paths }) => (paths.length === 1 ? paths : []));
    return { named, mentions: mentionsIn(withoutFiles(text, files)) };
  }

  /** The files that declare those of the mentioned names that no edited or named file declares. */
  #declarers(mentions: Mention[], inHand: string[]): [path: string, mention: Mention][] {
    const declares = (path: string, name: string): boolean => {
      const source = this.#sourceOf(path);
      return source !== undefined && declarationIn(source, name) !== undefined;
    };
    const names = mentions.filter(isName);
    const settled = names.filter(({ name }) => inHand.some((path) => declares(path, name)));
    const left = names.filter(({ passage }) => !settled.some((other) => other.passage === passage));
    if (left.length === 0) return [];
    const index = this.#symbols.filesByName(left.map(({ name }) => name));
    return left.flatMap((mention) => {
      // `Math.round` is not this project's `round`.
      const owner = mention.qualifiers.at(-1);
      const paths = (index.get(mention.name) ?? []).filter(
        (path) => declares(path, mention.name) && (!owner || path.includes(owner) || declares(path, owner)),
      );
      return paths.length > MOST_NAMESAKES ? [] : paths.map((path): [string, Mention] => [path, mention]);
    });
  }

  #sourceOf(path: string): Source | undefined {
    const file = this.#tree.read(path);
    if (!this.#sources.has(path) && file.kind === "file" && file.text().length <= this.#charsLeft) {
      this.#charsLeft -= file.text().length;
      this.#sources.set(path, new Source(path, file.text()));
    }
    return this.#sources.get(path);
  }
}
