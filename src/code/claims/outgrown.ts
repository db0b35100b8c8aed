// For texts that were written earlier: finds the claims that held then and fail now. Git is asked only about those that fail.

import { systemCode } from "../../model/errors.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { Anchorer } from "../anchor/anchorer.ts";
import { claimAnchor } from "../anchor/build.ts";
import type { Redact } from "../fresh/evidence.ts";
import { Judge } from "../fresh/judge.ts";
import { isBroken, type Verdict } from "../fresh/verdict.ts";
import { git } from "../git/git.ts";
import { artifactKey } from "../manifests/packages.ts";
import { pastManifestLetters } from "../manifests/past-manifests.ts";
import { ParsedSources } from "../parsed-sources.ts";
import { nameOf } from "../source.ts";
import { certainFailure } from "./certain.ts";
import type { Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { corrected, isSameInEveryManager, respelled } from "./corrections.ts";
import { claimsIn, firstHolding, holding, isCovered, prepareTests, testClaim, wordsOf } from "./kinds.ts";
import { codeAt } from "./past-tree.ts";
import { describedNames, doubtedSymbols } from "./symbol.ts";
import { isWithin, type Range, type Text } from "./text.ts";
import { wordSearchOf } from "./word-search.ts";

/** A claim that is false now. The range is that of its words. */
export interface Outgrown extends Range {
  /** Ties the text to the code as it was. A claim that never held has none. */
  anchor?: Anchor | undefined;
  /** The commit in which it held. */
  heldAt?: string | undefined;
  reason: string;
  /** What to write in place of its words. */
  correction?: string | undefined;
  movedTo?: string | undefined;
}

/** The commits in which to look for what these words claimed. */
export type WrittenAt = (text: Text, words: Stated) => string[];

interface Doubt {
  text: Text;
  stated: Stated;
  found?: Outgrown | undefined;
}

const dependencyOf = ({ stated: { readings } }: Doubt): string | undefined =>
  readings[0]?.kind === "dependency" ? readings[0].name : undefined;

export class PastClaims {
  readonly #now: Codebase;
  readonly #sources: ParsedSources;
  readonly #redact: Redact;
  readonly #judge: Judge;
  readonly #manifests = new Map<string, string[]>();
  /** The commit that was last looked in. The notes of an import come in order, so many in a row share one. */
  #then: Codebase | undefined;

  constructor(now: Codebase, redact: Redact, sources = new ParsedSources()) {
    this.#now = now;
    this.#sources = sources;
    this.#redact = redact;
    this.#judge = new Judge(now, sources, redact);
  }

  /**
   * For each text, the claims that once held and no longer do, and those that are certainly wrong.
   * No commit is opened after `deadline`. `claimsOf` may leave out the claims that are known to be as they were.
   */
  async outgrown(texts: Text[], writtenAt: WrittenAt, deadline = Infinity, claimsOf = claimsIn): Promise<Outgrown[][]> {
    const claims = texts.map((text) => claimsOf(text).filter(({ isMention }) => !isMention));
    prepareTests(
      claims.flat().flatMap(({ readings }) => readings),
      this.#now,
    );
    this.#now.once(wordSearchOf).expect(texts.flatMap(describedNames));
    const doubts = texts.map((text, at) => this.#doubtsIn(text, claims[at] ?? []));
    const dated = doubts
      .flat()
      .flatMap((doubt) => [...new Set(writtenAt(doubt.text, doubt.stated))].map((commit) => ({ doubt, commit })));
    this.#readManifests(dated.flatMap(({ doubt, commit }) => (dependencyOf(doubt) ? commit : [])));
    for (const [commit, some] of groupBy(dated, (one) => one.commit)) {
      const open = some.flatMap(({ doubt }) => (!doubt.found && this.#mayHaveHeld(doubt, commit) ? doubt : []));
      if (open.length > 0 && Date.now() < deadline) await this.#lookIn(commit, open);
    }
    return doubts.map((all) => {
      for (const doubt of all) doubt.found ??= this.#neverHeld(doubt);
      const wrong = all.filter(({ found }) => found);
      const others = wrong.map(({ stated }) => stated);
      return wrong.flatMap(({ stated, found }) => (found && !isCovered(stated, others) ? found : []));
    });
  }

  /** The commit that made the claim false, if that was one which changed its file. */
  async brokenBy(outgrown: Outgrown, commit = this.#now.tree.commit): Promise<string | undefined> {
    const { anchor, heldAt } = outgrown;
    const { top } = this.#now.tree;
    if (!anchor || !heldAt || !commit) return undefined;
    const range = ["rev-list", "--first-parent", "--reverse", `${heldAt}..${commit}`, "--", anchor.path];
    const commits = git(top, range)?.match(/\w+/g) ?? [];
    const isBrokenAt = async (ref: string): Promise<boolean> => {
      const judge = new Judge(codeAt(ref, this.#now), this.#sources, this.#redact);
      return isBroken(await judge.judgeByContent(anchor));
    };
    // The last change to the file is the likeliest, and the only one that can have deleted it.
    let [low, high] = [0, commits.length - 1];
    if (high < 0 || !(await isBrokenAt(commits[high] ?? ""))) return undefined;
    for (let at = high - 1; low < high; at = (low + high) >> 1) {
      if (await isBrokenAt(commits[at] ?? "")) high = at;
      else low = at + 1;
    }
    // Of a merge, the commit that it brought in says more.
    const [before, merged] = git(top, ["rev-parse", `${commits[high]}^@`])?.match(/\w+/g) ?? [];
    return (merged && (await this.brokenBy({ ...outgrown, heldAt: before }, merged))) || commits[high];
  }

  /** Undefined if this clone lacks the commit. */
  codeAt(commit: string): Codebase | undefined {
    try {
      if (this.#then?.tree.commit !== commit) this.#then = codeAt(commit, this.#now);
      return this.#then;
    } catch (error) {
      if (systemCode(error) === "NOT_FOUND") return undefined;
      throw error;
    }
  }

  #neverHeld({ text, stated }: Doubt): Outgrown | undefined {
    const failure = certainFailure(text, stated, this.#now);
    if (!failure) return undefined;
    const correction = corrected(wordsOf(text, stated), { claim: stated.readings[0] }, failure.correction);
    return { start: stated.start, end: stated.end, reason: this.#redact(failure.reason), correction };
  }

  #readManifests(commits: string[]): void {
    const unread = [...new Set(commits)].filter((commit) => !this.#manifests.has(commit));
    if (unread.length > 0) for (const entry of pastManifestLetters(unread, this.#now)) this.#manifests.set(...entry);
  }

  /** Most words that might name a dependency are plain English, which one look at the old manifests shows. */
  #mayHaveHeld(doubt: Doubt, commit: string): boolean {
    const name = dependencyOf(doubt);
    return !name || !!this.#manifests.get(commit)?.some((letters) => letters.includes(artifactKey(name)));
  }

  /** The claims that may have been outgrown: a likelier reading fails than any that holds. */
  #doubtsIn(text: Text, claims: Stated[]): Doubt[] {
    const held = holding(claims, this.#now);
    const taken = held.map(({ stated }) => stated);
    const doubted = claims.filter((stated) => {
      const claim = held.find((one) => one.stated === stated)?.claim;
      if (claim?.folder !== undefined || isCovered(stated, taken)) return false;
      // An identifier that the code has is not looked for among its former dependencies.
      // Making sure that a dependency is gone is slow, and waits until it is known to have been one.
      if (stated.readings[0]?.kind === "dependency") return !taken.some((other) => isWithin(stated, other));
      const likelier = stated.readings.slice(0, claim && stated.readings.indexOf(claim));
      return likelier.some((reading) => testClaim(reading, this.#now)?.holds === false);
    });
    const symbols = doubtedSymbols(text, held, this.#now).map(
      ({ name, start, end }): Stated => ({ start, end, readings: [{ kind: "symbol", name }] }),
    );
    // A name that is nowhere in the code needs no parser.
    const gone = doubted.filter((one) => !taken.includes(one)).map((one) => wordsOf(text, one));
    const isNew = ({ readings }: Stated): boolean => !gone.includes(readings[0]?.name ?? "");
    return [...doubted, ...symbols.filter(isNew)].map((stated) => ({ text, stated }));
  }

  async #lookIn(commit: string, doubts: Doubt[]): Promise<void> {
    const then = this.codeAt(commit);
    if (!then) return;
    prepareTests(
      doubts.flatMap(({ stated }) => stated.readings),
      then,
    );
    const anchorer = new Anchorer(then, this.#sources);
    for (const doubt of doubts) {
      const { text, stated } = doubt;
      const anchors = await this.#anchorsOf(doubt, then, anchorer);
      const verdicts: Verdict[] = [];
      for (const anchor of anchors) verdicts.push(await this.#judge.judgeByContent(anchor));
      const [[anchor], [verdict]] = [anchors, verdicts];
      if (!anchor || !verdict || !verdicts.every(isBroken)) continue;
      const words = wordsOf(text, stated);
      const isPath = anchor.claim?.kind === "path" && !anchor.evidence;
      const movedTo = verdict.moved_to;
      const newPath = movedTo && anchor.claim && respelled(words, anchor.claim.folder, movedTo);
      const isSafe = anchor.claim?.kind !== "manager" || isSameInEveryManager(text, stated, verdict.correction);
      const correction = isPath ? newPath : isSafe ? corrected(words, anchor, verdict.correction) : undefined;
      const { start, end } = stated;
      doubt.found = { start, end, anchor, heldAt: commit, reason: verdict.reason ?? "", correction, movedTo };
    }
  }

  /** The anchor that these words would have got then, or several that are alternatives. */
  async #anchorsOf({ text, stated }: Doubt, then: Codebase, anchorer: Anchorer): Promise<Anchor[]> {
    const [reading] = stated.readings;
    if (reading?.kind !== "symbol") {
      const held = firstHolding(stated, then);
      return held ? [{ ...claimAnchor(held, text, then), auto: true, commit: then.tree.commit }] : [];
    }
    // Parsing is slow, and of no use if the text was as far from the code then.
    const paths = holding(
      claimsIn(text).filter(({ readings }) => readings[0]?.kind === "path"),
      then,
    );
    const spans = text.spans.filter(({ start }) => start === stated.start);
    if (doubtedSymbols({ ...text, spans }, paths, then).length > 0) return [];
    const isAbout = ({ symbol, evidence = [] }: Anchor): boolean =>
      symbol ? nameOf(symbol) === reading.name : evidence.some((item) => item.text.startsWith(reading.name));
    return (await anchorer.anchor(text)).filter(isAbout);
  }
}
