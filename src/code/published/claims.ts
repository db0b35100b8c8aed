// Finds what published texts claimed when they were written, and some later code has outgrown. A text has no stored
// anchors, so its claims are tested now, and history is asked only about those that fail.
import type { Anchor } from "../../model/schemas/memory.ts";
import { readRedacted } from "../anchor/memory-text.ts";
import type { Codebase } from "../claims/codebase.ts";
import { claimsIn, holding, wordsOf } from "../claims/kinds.ts";
import { type Outgrown, PastClaims, type WrittenAt } from "../claims/outgrown.ts";
import type { Text } from "../claims/text.ts";
import type { Redact } from "../fresh/evidence.ts";
import { Judge } from "../fresh/judge.ts";
import type { Doubt } from "../fresh/published-doubt.ts";
import { isBroken, type Verdict } from "../fresh/verdict.ts";
import { ParsedSources } from "../parsed-sources.ts";
import { type Earlier, pastSymbols } from "./past-symbols.ts";

export interface WrittenText {
  claimed: string;
  specs: string[];
  /** Newest first. */
  earlier: Earlier[];
}

export interface Findings {
  text: Text;
  /** Whether any claim of its holds now, or it gives an anchor. */
  hasClaims: boolean;
  /** Made in earlier commits: those that are broken now, and all that its writer gave whose files have changed. */
  anchors: { anchor: Anchor; verdict: Verdict }[];
  /** The claims that are certainly wrong, but were not seen to hold in any of those commits. */
  neverHeld: Outgrown[];
  /** The first claim that fails now and was not seen to hold. With all of the history, that is a mere example. */
  doubt: Doubt | undefined;
}

const MOST_VERSIONS = 8;

/** The first few and the last. */
const ends = <Item>(items: Item[], first = 1): Item[] => [...new Set([...items.slice(0, first), ...items.slice(-1)])];

export class PublishedClaims {
  readonly sources = new ParsedSources();
  readonly #now: Codebase;
  readonly #past: PastClaims;
  readonly #judge: Judge;

  constructor(now: Codebase, redact: Redact) {
    this.#now = now;
    this.#past = new PastClaims(now, redact, this.sources);
    this.#judge = new Judge(now, this.sources, redact);
  }

  /** `oldest` is the first of all the earlier commits. */
  async examine(written: WrittenText[], oldest: string | undefined): Promise<Findings[]> {
    const dated = written.map(({ claimed, specs, earlier }) => ({ text: readRedacted(claimed, ""), specs, earlier }));
    const earlierOf = new Map(dated.map(({ text, earlier }) => [text, earlier]));
    const failing = new Map<Text, string>();
    // An edit clears no claim that the text still makes, so the first version with those words counts too.
    const writtenAt: WrittenAt = (text, stated) => {
      const earlier = earlierOf.get(text) ?? [];
      const isPlain = !stated.isGuess && stated.readings[0]?.kind !== "dependency";
      if (isPlain && !failing.has(text)) failing.set(text, wordsOf(text, stated));
      const saying = earlier.filter((version) => version.text.includes(wordsOf(text, stated)));
      return [...earlier.slice(0, 1), ...ends(saying)].map(({ commit }) => commit);
    };
    const gone = await this.#past.outgrown([...earlierOf.keys()], writtenAt);
    const held = dated.map(({ text }) => holding(claimsIn(text), this.#now));
    const changed = new Set(oldest === undefined ? [] : this.#now.tree.changesSince(oldest)?.changed);
    const fewer = dated.map((one) => ({ ...one, earlier: ends(one.earlier, MOST_VERSIONS) }));
    const symbols = await pastSymbols(fewer, held, changed, this.#now, this.sources);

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
      findings.push({
        text,
        hasClaims: held[at]?.length !== 0 || specs.length > 0,
        anchors: await this.#worthKeeping(made),
        neverHeld,
        doubt: reason ? { reason, isCertain: certain !== undefined } : undefined,
      });
    }
    return findings;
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
