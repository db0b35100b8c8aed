// Finds the files and symbols that a memory's text is about, and builds its anchors.
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import type { Redact } from "../fresh/evidence.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import type { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { fileAnchor, type HashedSource, symbolAnchor } from "./build.ts";
import { isClaimWord, KIND_WORDS } from "./cues.ts";
import { givenSymbol, parseSpec } from "./given.ts";
import { isProse, type Mention, mentionsIn } from "./mentions.ts";
import { type NamedFile, PathFinder, withoutFiles } from "./path-finder.ts";
import { readLines } from "./reading.ts";
import { chooseSubjects, type Subject, subjectsIn } from "./subjects.ts";
import { SymbolFinder } from "./symbol-finder.ts";

/** How much of a text is read, and how many anchors it can get that its writer did not give. */
export const READ_CHARS = 8000;
export const MOST_FOUND = 8;
const MOST_ALTERNATIVES = 4;
const MOST_FILES_PARSED = 40;
const MOST_NAMES = 40;

/** Text in which nothing could be a path or a name, nor claims to be about one, is not worth a closer look. */
const MAY_NAME_CODE =
  /[`"'_/$]|[a-z\d][A-Z]|[A-Z]{2}|\w[(.]\w|\(\)|::|file\b|\b(function|method|class|const|call|invok|take|accept|param|arg|defin|declar|return)/;

/** Ties memories to the work tree as it is now. One instance serves one request or batch. */
export class Anchorer {
  readonly #tree: ListedWorkTree;
  readonly #cwd: string;
  readonly #sources: ParsedSources;
  readonly #paths: PathFinder;
  readonly #symbols: SymbolFinder;

  constructor(tree: ListedWorkTree, sources: ParsedSources, cwd: string) {
    this.#tree = tree;
    this.#sources = sources;
    this.#cwd = cwd;
    this.#paths = new PathFinder(tree);
    this.#symbols = new SymbolFinder(tree);
  }

  /**
   * The anchors that were given, as `path` or `path#symbol`, and those that the text itself implies.
   * One of `specs` that names nothing is refused; one of `carried` is dropped.
   */
  async anchor(fullText: string, specs: string[], carried: string[], redact: Redact): Promise<Anchor[]> {
    if (specs.length + carried.length === 0 && !MAY_NAME_CODE.test(fullText.slice(0, READ_CHARS))) return [];
    const text = redact(fullText)
      .replace(/\[redacted:[^\]]*\]/g, "…")
      .slice(0, READ_CHARS);
    const named = this.#paths.find(text);
    const rest = withoutFiles(text, named);
    const mentions = mentionsIn(rest.replace(/(?<= )(#|::|:)(?=\w)/g, ""));
    const explained = new Set<Mention>();

    const given: Anchor[] = [];
    const files: NamedFile[] = [...named];
    const givenFiles: string[] = [];
    for (const spec of new Set([...specs, ...carried])) {
      try {
        const { path, symbol } = parseSpec(this.#tree, specs.includes(spec) ? this.#cwd : this.#tree.top, spec);
        const place = await this.#place(path);
        if (place && symbol) given.push(givenSymbol(spec, place, symbol, mentions, explained));
        else if (place) givenFiles.push(path);
        else given.push({ path });
        if (place) files.unshift({ paths: [path], start: 0, end: 0 });
      } catch (error) {
        if (!(error instanceof KedgeError) || specs.includes(spec)) throw error;
      }
    }

    const groups = await this.#findSubjects(files, mentions, explained);
    const found = groups.flatMap((tied, index) => this.#subjectAnchors(tied, index));
    for (const { paths } of files) {
      const [path = ""] = paths;
      const isCovered = [...given, ...found].some((anchor) => paths.includes(anchor.path));
      const place = isCovered || (paths.length > 1 && path.includes("/")) ? undefined : await this.#place(path);
      if (!place) continue;
      const reading = readLines(
        place.source.whole,
        mentions.filter((mention) => !explained.has(mention)),
        !!place.source.outline,
      );
      found.push(fileAnchor(place, reading.evidence));
    }

    for (const path of this.#paths.folders(rest)) {
      if (![...given, ...found].some((anchor) => `${anchor.path}/`.startsWith(`${path}/`))) found.push({ path });
    }

    // A symbol found in a file that the writer gave narrows that file's anchor.
    const isGiven = (anchor: Anchor): boolean => givenFiles.includes(anchor.path);
    const auto = found.filter((anchor) => !isGiven(anchor)).slice(0, MOST_FOUND);
    const anchors = [...given, ...found.filter(isGiven), ...auto.map((anchor) => ({ ...anchor, auto: true as const }))];
    const commit = anchors.length > 0 && this.#tree.commit;
    return anchors.slice(0, LIMITS.anchors).map((anchor) => ({ ...anchor, ...(commit && { commit }) }));
  }

  async #place(path: string): Promise<HashedSource | undefined> {
    const file = this.#tree.read(path);
    return file.kind === "file" ? { source: await this.#sources.of(path, file), hash: file.hash } : undefined;
  }

  /** Looks in the files that are named, and then, for the names left over, in the whole project. */
  async #findSubjects(files: NamedFile[], mentions: Mention[], explained: Set<Mention>): Promise<Subject[][]> {
    const names = mentions.filter(({ form }) => form !== "literal");
    const nearby: Subject[] = [];
    for (const path of [...new Set(files.flatMap(({ paths }) => paths))].slice(0, MOST_FILES_PARSED)) {
      const place = await this.#place(path);
      if (place) nearby.push(...subjectsIn(place, names, mentions, true));
    }
    const chosen = chooseSubjects(nearby, explained);

    const isClaim = ({ passage }: Mention): boolean =>
      passage.words.some((word) => isClaimWord(word) || KIND_WORDS.has(word));
    const isSettled = (mention: Mention): boolean => files.length > 0 && (chosen.length > 0 || mention.form === "word");
    const left = names
      .filter(
        (mention) =>
          !explained.has(mention) && !mention.within && mention.name.length > 1 && this.#symbols.mayExist(mention.name),
      )
      .filter(
        (mention) =>
          mention.form === "code" ||
          (!isSettled(mention) && !isProse(mention) && (isClaim(mention) || /^[A-Z]{3,}$/.test(mention.text))),
      )
      .slice(0, MOST_NAMES);
    if (left.length === 0) return chosen;
    const index = this.#symbols.filesByName(left.flatMap(({ name, qualifiers }) => [name, ...qualifiers]));
    const far: Subject[] = [];
    for (const path of this.#likeliest(left, index, mentions)) {
      const place = await this.#place(path);
      if (place) far.push(...subjectsIn(place, left, mentions, false));
    }
    // Of a name that too many files define to look at them all, only a reading with evidence can be trusted.
    const isSure = ({ mention, reading }: Subject): boolean =>
      reading.explained.size > 0 ||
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
        const file = this.#tree.read(path);
        scores.set(
          path,
          score + (file.kind === "file" ? quoted.filter((word) => file.text().includes(word)).length : 0),
        );
      }
    }
    return [...scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_FILES_PARSED)
      .map(([path]) => path);
  }

  #subjectAnchors(tied: Subject[], group: number): Anchor[] {
    const firsts = tied.filter(
      (subject, index) => tied.findIndex(({ place }) => place.source.path === subject.place.source.path) === index,
    );
    if (firsts.length > MOST_ALTERNATIVES) return [];
    return firsts.map(({ place, definition, reading }) => {
      const others = tied.filter((other) => other.place.source === place.source).map((other) => other.definition);
      return { ...symbolAnchor(place, [definition, ...others], reading.evidence), ...(firsts.length > 1 && { group }) };
    });
  }
}
