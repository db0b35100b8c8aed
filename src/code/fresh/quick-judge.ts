// Judges whether anchors are still fresh from hashes, cached verdicts and plain text, quickly enough for a hook.
import type { Anchor } from "../../model/schemas/memory.ts";
import { languageOf } from "../languages/languages.ts";
import { changeSince } from "../sketch.ts";
import { nameOf, Source } from "../source.ts";
import type { Tree } from "../tree/tree.ts";
import { assessRegion, STALE_SHARE, verdictFromPathState } from "./assess.ts";
import { hasSameLines, isProjectWide } from "./claim-lines.ts";
import type { Redact } from "./evidence.ts";
import { findUnchanged } from "./find-unchanged.ts";
import { withDoubt } from "./published-doubt.ts";
import { type Anchored, upgradeKey } from "./upgrade-key.ts";
import { combine, FRESH, moved, subjectOf, type Verdict } from "./verdict.ts";
import type { VerdictCache } from "./verdict-cache.ts";

/** Comments found by pattern can differ a little from the parser's, so a count this near the limit settles nothing. */
const MARGIN = 0.05;

/** Judges an anchor with no parser. Undefined where text alone cannot tell. */
export function checkAsText(anchor: Anchor, source: Source, redact: Redact): Verdict | undefined {
  const { path, whole } = source;
  if (isProjectWide(anchor)) return hasSameLines(anchor, source) ? FRESH : undefined;
  if (!anchor.symbol) {
    const isClose =
      !anchor.evidence &&
      languageOf(path, whole.code) &&
      Math.abs(changeSince(anchor.sketch ?? "", whole.stream).share - STALE_SHARE) < MARGIN;
    return isClose ? undefined : assessRegion(anchor, path, whole, redact);
  }
  const region = findUnchanged(anchor, source);
  if (!region) return undefined;
  // The head is unchanged, so what rests on it holds.
  const evidence = anchor.evidence?.filter(({ kind }) => kind === "calls" || kind === "uses" || kind === "line");
  const verdict = assessRegion({ ...anchor, evidence, declared: undefined }, path, region, redact);
  return verdict.freshness === "stale" ? undefined : verdict;
}

/** Lexing more than this would take a hook past its time. */
const TEXT_CHARS = 400_000;

/** Judges within a hook's time: by content hash, then the cache, then the text. It starts no git and no parser. */
export class QuickJudge {
  /** Whether anything was withheld for want of a full check. */
  needsFullCheck = false;
  readonly #tree: Tree;
  readonly #cache: VerdictCache;
  readonly #redact: Redact;
  readonly #sources = new Map<string, Source>();
  #charsLeft = TEXT_CHARS;

  constructor(tree: Tree, cache: VerdictCache, redact: Redact) {
    this.#tree = tree;
    this.#cache = cache;
    this.#redact = redact;
  }

  judge(memory: Anchored): Verdict {
    const { unread, doubt } = memory.published ?? {};
    this.needsFullCheck ||= unread === true;
    if (unread) return { freshness: "stale", reason: null, unsettled: true };
    const key = upgradeKey(memory);
    const upgraded = key && this.#cache.upgraded(key);
    this.needsFullCheck ||= key !== undefined && !upgraded;
    const anchors = upgraded || memory.anchors;
    const verdict = combine(
      anchors,
      anchors.map((anchor) => this.#judgeAnchor(anchor)),
    );
    this.needsFullCheck ||= verdict.unsettled === true;
    return withDoubt(verdict.reason ? { ...verdict, reason: this.#redact(verdict.reason) } : verdict, doubt);
  }

  #judgeAnchor(anchor: Anchor): Verdict {
    const here = this.#at(anchor, anchor.path);
    if (!here.missing) return here;
    for (const path of this.#cache.destinations(anchor)) {
      const there = this.#at(anchor, path);
      if (!there.missing) return moved(anchor, path, there);
    }
    return here;
  }

  #at(anchor: Anchor, path: string): Verdict {
    const state = this.#tree.read(path);
    const plain = verdictFromPathState(anchor, path, state);
    // Only a full check sees that a folder has been emptied.
    const isSettled = plain && !plain.missing;
    if (isSettled && !(state.kind === "folder" && anchor.claim)) return plain;
    const own = this.#cache.getInTree(this.#tree.top, anchor, path, state);
    const cached = own ?? this.#cache.get(anchor, path, state);
    // Code that is missing from its file has not yet been looked for in this work tree.
    if (!own && cached?.missing && path === anchor.path) return { ...cached, unsettled: true };
    if (cached && (cached.stamp === undefined || cached.stamp === this.#tree.stamp)) return cached;
    this.needsFullCheck ||= cached?.freshness === "stale";
    if (isSettled) return plain;
    if (plain || state.kind !== "file") return { freshness: "stale", reason: null, ...plain, unsettled: true };
    const source = this.#sourceOf(path, state.text());
    const missing = !!anchor.symbol && !state.text().includes(nameOf(anchor.symbol));
    const reason = `${subjectOf(anchor, path)} ${missing ? "is no longer there" : "has changed"}`;
    return (
      (source && checkAsText(anchor, source, this.#redact)) ?? { freshness: "stale", reason, unsettled: true, missing }
    );
  }

  #sourceOf(path: string, text: string): Source | undefined {
    if (!this.#sources.has(path) && text.length <= this.#charsLeft) {
      this.#charsLeft -= text.length;
      this.#sources.set(path, new Source(path, text));
    }
    return this.#sources.get(path);
  }
}
