// Builds a text's anchors: those that its writer gave, and one for each of its claims that holds.
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { specOf } from "../../model/text.ts";
import type { Stated } from "../claims/claim.ts";
import type { Codebase } from "../claims/codebase.ts";
import { claimsIn, type Held, holding, prepareTexts, wordsOf } from "../claims/kinds.ts";
import type { Text } from "../claims/text.ts";
import { NOT_CODE } from "../claims/word-search.ts";
import { languageOf } from "../languages/languages.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { Source } from "../source.ts";
import { claimAnchor, fileAnchor, pathAnchor } from "./build.ts";
import { givenSymbol, parseSpec } from "./given.ts";
import { commandMentions, type Mention, mentionsOf } from "./mentions.ts";
import { NamedFiles } from "./named-files.ts";
import { readLines } from "./reading.ts";
import { LARGEST_READ_CHARS, SymbolAnchorer } from "./symbol-anchorer.ts";
import { SymbolFinder } from "./symbol-finder.ts";

/** How many anchors a text can get that its writer did not give. */
const MOST_FOUND = 16;

export interface Given {
  /** As `path` or `path#symbol`, from `cwd`. One that names nothing is refused. */
  specs?: string[];
  cwd?: string;
  /** The same, from the top. One that names nothing is dropped. */
  carried?: string[];
  /** The files that an episode's turn edited. They need only exist. */
  edited?: string[];
}

interface Findings {
  stated: Stated[];
  held: Held[];
  mentions: Mention[];
  explained: Set<Mention>;
}

/** The kinds of claim whose words may name a symbol as well. */
const MAY_BE_SYMBOL = ["name", "setting", "dependency", "flag", "manager"];
/** Text in which nothing could be a name, nor claims to be about one, is not worth a closer look. */
const MAY_NAME_CODE =
  /[`"'_$]|[a-z\d][A-Z]|[A-Z]{2}|\w[(.]\w|\(\)|::|\b(function|method|class|const|call|invok|take|accept|param|arg|defin|declar|return)/;

/** Ties texts to one tree. One instance serves one request or batch. */
export class Anchorer {
  readonly #code: Codebase;
  readonly #finder: SymbolFinder;
  readonly #symbols: SymbolAnchorer;

  constructor(code: Codebase, sources: ParsedSources) {
    this.#code = code;
    this.#finder = new SymbolFinder(code.tree);
    this.#symbols = new SymbolAnchorer(code.tree, sources, this.#finder);
  }

  /** Does at once the searching that anchoring each of these would do. */
  prepare(texts: Text[]): void {
    prepareTexts(texts, this.#code);
    this.#finder.expect(texts.length);
  }

  async anchor(text: Text, given?: Given): Promise<Anchor[]> {
    return (await this.attempt(text, given)).anchors;
  }

  /** `isAllFound` says that the code has everything which the text plainly names. */
  async attempt(
    text: Text,
    { edited = [], ...asked }: Given = {},
  ): Promise<{ anchors: Anchor[]; isAllFound(): boolean }> {
    const stated = claimsIn(text);
    const held = holding(stated, this.#code);
    const named = new NamedFiles(stated, held, this.#code);
    const hasFiles = [named.held, named.ambiguous, edited, asked.specs, asked.carried].some((list) => list?.length);
    const taken = [...held.filter(({ claim }) => !MAY_BE_SYMBOL.includes(claim.kind)), ...named.ambiguous];
    const mentions =
      hasFiles || MAY_NAME_CODE.test(text.content)
        ? mentionsOf(
            text,
            taken.map((one) => one.stated),
          )
        : [];
    const explained = new Set<Mention>();

    const { given, givenFiles } = await this.#given(asked, mentions, explained);
    const files = [...new Set([...givenFiles, ...given.map(({ path }) => path), ...named.paths])];
    const inHand = [...files, ...named.ambiguous.flatMap(({ fits }) => fits)];
    const found = await this.#symbols.anchor({ named: inHand, edited }, mentions, explained);

    const isOwn = (path: string): boolean => givenFiles.includes(path) || edited.includes(path);
    const claimed = named.held.flatMap(({ stated, path }) => (stated.isMention || isOwn(path) ? [] : path));
    // A symbol that was found in a file narrows that file's anchor. A mention is never tested, so it replaces no claim.
    const covered = [...given, ...found].flatMap(({ path, claim }) =>
      claim?.kind === "mention" && claimed.includes(path) ? [] : path,
    );
    const left = mentions.filter((mention) => !explained.has(mention));
    for (const path of new Set([...files, ...edited])) {
      if ([path, ...(isOwn(path) ? [] : named.namesakesOf(path))].some((one) => covered.includes(one))) continue;
      found.push(
        ...(givenFiles.includes(path)
          ? await this.#givenFile(path, text, left)
          : this.#pointer(path, named.held, left)),
      );
    }
    // A folder that only says where a named file is needs no anchor of its own.
    const places = found.filter(({ path }) => ![...given, ...found].some((other) => other.path.startsWith(`${path}/`)));

    // What the writer gave is judged by its lines too, so it carries no claim.
    const own = [...given, ...places.filter(({ path }) => isOwn(path))].map(({ claim, ...anchor }) => ({
      ...anchor,
      ...(edited.includes(anchor.path) && { claim }),
    }));
    const auto = [...places.filter(({ path }) => !isOwn(path)), ...this.#otherClaims(held, text, [...given, ...found])];
    const anchors: Anchor[] = [
      ...own,
      ...auto.slice(0, MOST_FOUND).map((anchor) => ({ ...anchor, auto: true as const })),
    ];
    const commit = anchors.length > 0 && this.#code.tree.commit;
    const dated = anchors.slice(0, LIMITS.anchors).map((anchor) => {
      const spelling = anchor.spelling ?? named.spellingOf(anchor.path);
      return { ...anchor, ...(spelling && { spelling }), ...(commit && { commit }) };
    });
    return { anchors: dated, isAllFound: () => this.#isAllFound(text, { stated, held, mentions, explained }) };
  }

  #isAllFound(text: Text, { stated, held, mentions, explained }: Findings): boolean {
    const there = held.filter(({ path }) => this.#code.tree.read(path).kind !== "absent");
    const isFound = (one: Stated): boolean =>
      there.some((other) => other.stated.start < one.end && one.start < other.stated.end) ||
      [...explained].some((mention) => mention.text.includes(wordsOf(text, one)));
    const isKnown = (mention: Mention): boolean =>
      explained.has(mention) || there.some(({ claim }) => claim.kind !== "name" && claim.name === mention.text);
    return (
      stated.every((one) => one.isGuess || isFound(one)) &&
      mentions.every((mention) => mention.form !== "code" || mention.within || isKnown(mention))
    );
  }

  /** Anchors for the claims that are neither paths, nor names which the anchors in `places` already hold. */
  #otherClaims(held: Held[], text: Text, places: Anchor[]): Anchor[] {
    const names = places.flatMap(({ symbol = "", evidence = [] }) => [
      ...symbol.split("."),
      ...evidence.map((item) => item.text),
    ]);
    const anchors = held
      .filter(({ claim }) => claim.kind !== "path" && !(claim.kind === "name" && names.includes(claim.name)))
      .filter(({ claim, path }) => claim.kind !== "setting" || !places.some((one) => one.path === path && one.evidence))
      .map((one) => claimAnchor(one, text, this.#code));
    return [...new Map(anchors.map((anchor) => [specOf(anchor).toLowerCase(), anchor])).values()];
  }

  async #givenFile(path: string, text: Text, mentions: Mention[]): Promise<Anchor[]> {
    const place = await this.#symbols.place(path);
    if (!place) return [];
    // Whoever gives a file may well be quoting a command from it.
    const { evidence } = readLines(place.source.whole, [...mentions, ...commandMentions(text)], !!place.source.outline);
    return [fileAnchor(place, evidence)];
  }

  /** Anchors to the given symbols and folders. The given files get theirs once it is known what the text says of them. */
  async #given({ specs = [], carried = [], cwd }: Given, mentions: Mention[], explained: Set<Mention>) {
    const { tree } = this.#code;
    const given: Anchor[] = [];
    const givenFiles: string[] = [];
    for (const spec of new Set([...specs, ...carried])) {
      try {
        const { path, symbol } = parseSpec(tree, (specs.includes(spec) && cwd) || tree.top, spec);
        const place = await this.#symbols.place(path);
        if (place && symbol) given.push(givenSymbol(spec, place, symbol, mentions, explained));
        else if (place) givenFiles.push(path);
        else given.push({ path });
      } catch (error) {
        if (!(error instanceof KedgeError) || specs.includes(spec)) throw error;
      }
    }
    return { given, givenFiles };
  }

  /** The anchor to a file or folder that need only exist, and keep what the text quotes from it. */
  #pointer(path: string, paths: Held[], mentions: Mention[]): Anchor[] {
    const state = this.#code.tree.read(path);
    const here = paths.filter((one) => one.path === path);
    const held = here.find(({ stated }) => !stated.isMention);
    if (state.kind === "absent" || (here.length === 0 && state.kind !== "file")) return [];
    if (here.length > 0 && !held) return [pathAnchor(path, state, { kind: "mention", name: path })];
    const anchor = pathAnchor(path, state, held?.claim ?? { kind: "path", name: path, folder: "" });
    const near = mentions.filter(
      ({ passage }) => !held || (passage.start <= held.stated.start && held.stated.start < passage.end),
    );
    // A text that points to a document or a lock file quotes nothing that the file must keep.
    const mayQuote = !NOT_CODE.test(path) && near.some(({ form }) => form !== "word");
    const code = mayQuote && state.kind === "file" && state.text().length <= LARGEST_READ_CHARS && state.text();
    const quoted = code ? readLines(new Source(path, code).whole, near, !!languageOf(path, code)).evidence : [];
    // A number that stands alone is in the file by chance.
    const evidence = quoted.filter(({ text }) => !/^[\d.]+$/.test(text));
    return [{ ...anchor, ...(evidence.length > 0 && { evidence }) }];
  }
}
