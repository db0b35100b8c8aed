// Finds the definitions that a text plainly means, and anchors it to them with what it says of each.
import type { Anchor, Claim } from "../../model/schemas/memory.ts";
import { languageOf } from "../languages/languages.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import type { ListedTree } from "../tree/tree.ts";
import { textIn } from "../tree/tree.ts";
import { type HashedSource, symbolAnchor } from "./build.ts";
import { isClaimWord, KIND_WORDS } from "./cues.ts";
import { isAbsent, isProse, type Mention } from "./mentions.ts";
import { chooseSubjects, type Subject, subjectsIn } from "./subjects.ts";
import type { SymbolFinder } from "./symbol-finder.ts";

const MOST_ALTERNATIVES = 4;
const MOST_FILES_PARSED = 40;
const MOST_NAMES = 40;
/** A larger file is generated, and reading it would use up a stop hook's time. */
export const LARGEST_READ_CHARS = 500_000;

interface Files {
  /** The files that the text or its writer names. */
  named: string[];
  edited: string[];
}

/** The claim's name is as the text spells it, with its class or without. */
const claimOf = ({ mention, reading }: Subject): Claim => ({
  kind: reading.evidence.length === 0 && isAbsent(mention) ? "mention" : "symbol",
  name: mention.text,
});

function anchorsOf(tied: Subject[], group: number): Anchor[] {
  const firsts = tied.filter(
    (subject, index) => tied.findIndex(({ place }) => place.source.path === subject.place.source.path) === index,
  );
  // Of a method with many overrides, a few stand for all: a change to its signature is made in each.
  if (firsts.length > MOST_ALTERNATIVES && tied[0]?.reading.evidence.length === 0) return [];
  return firsts.slice(0, MOST_ALTERNATIVES).map((subject) => {
    const { place, definition, reading } = subject;
    const others = tied.filter((other) => other.place.source === place.source).map((other) => other.definition);
    return {
      ...symbolAnchor(place, [definition, ...others], reading.evidence),
      claim: claimOf(subject),
      ...(firsts.length > 1 && { group }),
    };
  });
}

export class SymbolAnchorer {
  readonly #tree: ListedTree;
  readonly #sources: ParsedSources;
  readonly #symbols: SymbolFinder;

  constructor(tree: ListedTree, sources: ParsedSources, symbols: SymbolFinder) {
    this.#tree = tree;
    this.#sources = sources;
    this.#symbols = symbols;
  }

  /** The mentions that the anchors account for are added to `explained`. */
  async anchor(files: Files, mentions: Mention[], explained: Set<Mention>): Promise<Anchor[]> {
    const groups = await this.#findSubjects(files, mentions, explained);
    return groups.flatMap(anchorsOf);
  }

  async place(path: string): Promise<HashedSource | undefined> {
    const file = this.#tree.read(path);
    return file.kind === "file" ? { source: await this.#sources.of(path, file), hash: file.hash } : undefined;
  }

  async #placeIfSmall(path: string): Promise<HashedSource | undefined> {
    const file = this.#tree.read(path);
    return file.kind === "file" && file.text().length <= LARGEST_READ_CHARS ? this.place(path) : undefined;
  }

  /** Looks in the files in hand, and then, for the names left over, in the whole project. */
  async #findSubjects({ named, edited }: Files, mentions: Mention[], explained: Set<Mention>): Promise<Subject[][]> {
    const names = mentions.filter(({ form }) => form !== "literal");
    const isClaim = ({ passage }: Mention): boolean =>
      passage.words.some((word) => isClaimWord(word) || KIND_WORDS.has(word));
    const nearby: Subject[] = [];
    for (const path of [...new Set([...named, ...edited])].slice(0, MOST_FILES_PARSED)) {
      const file = this.#tree.read(path);
      const isNamed = named.includes(path);
      const isThere = (mention: Mention): boolean =>
        (mention.form === "code" || (isNamed && !isProse(mention)) || isClaim(mention)) &&
        file.kind === "file" &&
        file.text().includes(mention.name);
      // The parser is loaded only for a file that may define one of the names.
      const place =
        file.kind === "file" &&
        languageOf(path, file.text()) &&
        names.some(isThere) &&
        (await this.#placeIfSmall(path));
      if (place) nearby.push(...subjectsIn(place, names, mentions, isNamed));
    }
    const chosen = chooseSubjects(nearby, explained);

    const hasFile = named.some((path) => this.#tree.read(path).kind === "file");
    const isWorthSearch = (mention: Mention): boolean =>
      mention.form === "code"
        ? !hasFile || !isAbsent(mention)
        : !hasFile && !isProse(mention) && (isClaim(mention) || /^[A-Z]{3,}$/.test(mention.text));
    const unexplained = names
      .filter((mention) => !explained.has(mention) && !mention.within && mention.name.length > 1)
      .filter(isWorthSearch);
    if (unexplained.length === 0) return chosen;
    const index = this.#symbols.filesByName([
      ...new Set(unexplained.flatMap(({ name, qualifiers }) => [name, ...qualifiers])),
    ]);
    const left = unexplained.filter(({ name }) => index.get(name)?.length).slice(0, MOST_NAMES);
    // A class that is used all over the project seems to be declared wherever it is called.
    const homes = new Map(
      left.map(({ name }) => {
        const paths = index.get(name) ?? [];
        const plain = paths.length > MOST_FILES_PARSED ? this.#symbols.plainlyDeclaring(name, paths) : [];
        return [name, plain.length === 1 ? plain[0] : undefined];
      }),
    );
    const far: Subject[] = [];
    for (const path of new Set([...this.#likeliest(left, index, mentions), ...homes.values()])) {
      const place = path && (await this.#placeIfSmall(path));
      if (place) far.push(...subjectsIn(place, left, mentions, false));
    }
    // Of a name that too many files define to look at them all, only a reading with evidence can be trusted.
    const isSure = ({ mention, reading, place }: Subject): boolean =>
      reading.explained.size > 0 ||
      homes.get(mention.name) === place.source.path ||
      mention.qualifiers.length > 0 ||
      (index.get(mention.name)?.length ?? 0) <= MOST_FILES_PARSED;
    return [...chosen, ...chooseSubjects(far.filter(isSure), explained)];
  }

  /** Ranks files higher if they may define rare names of the text, and if they hold its other mentions. */
  #likeliest(names: Mention[], index: Map<string, string[]>, mentions: Mention[]): string[] {
    const scores = new Map<string, number>();
    for (const { name, form } of names.flatMap((mention) => [
      mention,
      ...mention.qualifiers.map((name) => ({ ...mention, name })),
    ])) {
      const paths = index.get(name) ?? [];
      for (const path of paths) scores.set(path, (scores.get(path) ?? 0) + (form === "code" ? 4 : 1) / paths.length);
    }
    if (scores.size > MOST_FILES_PARSED) {
      const quoted = mentions.flatMap(({ form, name, qualifiers }) => (form === "word" ? [] : [name, ...qualifiers]));
      for (const [path, score] of [...scores].slice(0, 500)) {
        const text = textIn(this.#tree.read(path)) ?? "";
        scores.set(path, score + quoted.filter((word) => text.includes(word)).length);
      }
    }
    return [...scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_FILES_PARSED)
      .map(([path]) => path);
  }
}
