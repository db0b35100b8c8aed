// Finds what published texts claimed when they were written, and some later code has outgrown. A text has no stored
// anchors, so its claims are tested now, and history is asked only about those that fail.
import type { Anchor } from "../../model/schemas/memory.ts";
import { readRedacted } from "../anchor/memory-text.ts";
import type { Stated } from "../claims/claim.ts";
import type { Codebase } from "../claims/codebase.ts";
import { claimsIn, holding, wordsOf } from "../claims/kinds.ts";
import { type Outgrown, PastClaims, type WrittenAt } from "../claims/outgrown.ts";
import type { Text } from "../claims/text.ts";
import type { Redact } from "../fresh/evidence.ts";
import { Judge } from "../fresh/judge.ts";
import type { Doubt } from "../fresh/published-doubt.ts";
import { isBroken, type Verdict } from "../fresh/verdict.ts";
import { git, isShallow } from "../git/git.ts";
import { ParsedSources } from "../parsed-sources.ts";
import { type Earlier, isThere, pastSymbols } from "./past-symbols.ts";
import { type MayHaveFailed, removalsSince } from "./removals.ts";

export interface WrittenText {
  claimed: string;
  specs: string[];
  /** Newest first. */
  earlier: Earlier[];
}

export interface Findings {
  text: Text;
  /** Whether it says anything that the code can refute. */
  hasClaims: boolean;
  /** Made in earlier commits: those that are broken now, and all that its writer gave whose files have changed. */
  anchors: { anchor: Anchor; verdict: Verdict }[];
  /** The claims that are certainly wrong, but were not seen to hold in any of those commits. */
  neverHeld: Outgrown[];
  /** The anchors that its writer gave, and that name nothing. */
  deadSpecs: string[];
  /** The first claim that fails now and was not seen to hold. With all of the history, that is a mere example. */
  doubt: Doubt | undefined;
}

const MOST_VERSIONS = 8;
/** Fewer texts than this are tested sooner than the changes are read. */
const MANY_TEXTS = 50;

const isPlain = ({ isGuess, readings }: Stated): boolean => !isGuess && readings[0]?.kind !== "dependency";

function commonAncestor(top: string, commits: string[]): string | undefined {
  let [floor, ...others] = new Set(commits);
  // A command line has a limit.
  while (floor && others.length > 0)
    floor = git(top, ["merge-base", "--octopus", floor, ...others.splice(0, 500)])?.trim();
  return floor;
}

/** The first few and the last. */
const ends = <Item>(items: Item[], first = 1): Item[] => [...new Set([...items.slice(0, first), ...items.slice(-1)])];

export class PublishedClaims {
  readonly sources = new ParsedSources();
  readonly #now: Codebase;
  readonly #past: PastClaims;
  readonly #judge: Judge;
  /** The files that may differ from any of the earlier commits. */
  readonly #changed: Set<string>;
  readonly #mayHaveFailed: MayHaveFailed | undefined;

  /** `commits` are all those in which any of the texts will be looked for, and `count` is how many texts there are. */
  constructor(now: Codebase, redact: Redact, commits: string[], count: number) {
    const { tree } = now;
    const floor = commonAncestor(tree.top, commits);
    this.#changed = new Set(floor === undefined ? tree.paths() : (tree.changesSince(floor)?.changed ?? tree.paths()));
    // What a shallow clone's first commit lacks may have been removed before it.
    const isWorthReading = floor !== undefined && count >= MANY_TEXTS && !isShallow(tree.top);
    this.#mayHaveFailed = isWorthReading ? removalsSince(tree, floor, count) : undefined;
    this.#now = now;
    this.#past = new PastClaims(now, redact, this.sources);
    this.#judge = new Judge(now, this.sources, redact);
  }

  async examine(written: WrittenText[]): Promise<Findings[]> {
    const dated = written.map(({ claimed, specs, earlier }) => ({ text: readRedacted(claimed, ""), specs, earlier }));
    const earlierOf = new Map(dated.map(({ text, earlier }) => [text, earlier]));
    const failing = new Map<Text, string>();
    // An edit clears no claim that the text still makes, so the first version with those words counts too.
    const writtenAt: WrittenAt = (text, stated) => {
      const earlier = earlierOf.get(text) ?? [];
      if (isPlain(stated) && !failing.has(text)) failing.set(text, wordsOf(text, stated));
      const saying = earlier.filter((version) => version.text.includes(wordsOf(text, stated)));
      return [...earlier.slice(0, 1), ...ends(saying)].map(({ commit }) => commit);
    };
    const stated = new Map(dated.map(({ text }) => [text, claimsIn(text)]));
    const tested = new Map(
      dated.map(({ text, earlier }) => {
        // New words are tested whatever the code has done, since they may be wrong from the start.
        const isAsItWas = this.#mayHaveFailed && earlier[0]?.isSame;
        return [text, stated.get(text)?.filter((one) => !isAsItWas || this.#mayHaveFailed?.(one)) ?? []];
      }),
    );
    const gone = await this.#past.outgrown([...tested.keys()], writtenAt, Infinity, (text) => tested.get(text) ?? []);
    const pathsOf = (text: Text) => stated.get(text)?.filter(({ readings }) => readings[0]?.kind === "path") ?? [];
    const named = dated.map(({ text }) => holding(pathsOf(text), this.#now));
    const fewer = dated.map((one) => ({ ...one, earlier: ends(one.earlier, MOST_VERSIONS) }));
    const symbols = await pastSymbols(fewer, named, this.#changed, this.#now, this.sources);

    const findings: Findings[] = [];
    for (const [at, { text, specs }] of dated.entries()) {
      const outgrown = gone[at] ?? [];
      const made = [
        ...outgrown.flatMap(({ anchor }) => (anchor ? { ...anchor, group: undefined } : [])),
        ...(symbols[at] ?? []),
      ];
      const neverHeld = outgrown.filter(({ anchor }) => !anchor);
      const [certain, words] = [neverHeld[0]?.reason, failing.get(text)];
      const reason = certain ?? (words && `\`${words}\` is not in the code`);
      const deadSpecs = specs.filter((spec) => !isThere(spec, this.#now));
      findings.push({
        text,
        deadSpecs,
        hasClaims: specs.length > deadSpecs.length || this.#hasClaims(stated.get(text) ?? [], tested.get(text) ?? []),
        anchors: await this.#worthKeeping(made),
        neverHeld,
        doubt: reason ? { reason, isCertain: certain !== undefined } : undefined,
      });
    }
    return findings;
  }

  /** A claim that was not tested counts, unless its words may well be plain English. */
  #hasClaims(stated: Stated[], tested: Stated[]): boolean {
    const made = stated.filter(({ isMention }) => !isMention);
    return made.some((one) => isPlain(one) && !tested.includes(one)) || holding(tested, this.#now).length > 0;
  }

  /** Anchors of one group are alternatives for one name, and are broken only if all are. */
  async #worthKeeping(anchors: Anchor[]): Promise<Findings["anchors"]> {
    const judged: Findings["anchors"] = [];
    for (const anchor of anchors) judged.push({ anchor, verdict: await this.#judge.judgeByContent(anchor) });
    const isAlternative = (a: Anchor, b: Anchor): boolean =>
      a === b || (a.group !== undefined && a.group === b.group && a.commit === b.commit);
    return judged
      .filter(
        ({ anchor }) =>
          !anchor.auto || judged.every((one) => !isAlternative(anchor, one.anchor) || isBroken(one.verdict)),
      )
      .map(({ anchor: { group: _, ...anchor }, verdict }) => ({ anchor, verdict }));
  }
}
