// Ties published texts to the symbols that they described, and to the anchors that they give, as the code then was.
// Only files that have changed around those names are parsed.

import { FRONT_MATTER } from "../../clients/shared/notes/markdown.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { defaultTitle, escapeRegExp } from "../../model/text.ts";
import { anchorsAfterEdit } from "../../store/index.ts";
import { Anchorer } from "../anchor/anchorer.ts";
import { isClaimWord } from "../anchor/cues.ts";
import { declaredNames, isSource } from "../anchor/declared-names.ts";
import { readRedacted } from "../anchor/memory-text.ts";
import { isProse, type Mention, mentionsOf } from "../anchor/mentions.ts";
import { Codebase } from "../claims/codebase.ts";
import type { Held } from "../claims/kinds.ts";
import type { Text } from "../claims/text.ts";
import { anyWordOf } from "../git/words.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { readAt } from "../tree/commit-tree.ts";
import { FewFiles } from "../tree/few-files.ts";
import { type CodeFile, codeFile, textIn } from "../tree/tree.ts";

/** Of a name that more changed files than this declare, the text does not say which it means. */
const MOST_DECLARERS = 8;
const HEAD_CHARS = 300;
const BODY_CHARS = 3000;

/** A commit in which to look for what a text said, and that text's file as it was there. */
export interface Earlier {
  commit: string;
  text: string;
  /** The file has not changed since. */
  isSame: boolean;
}

export interface DatedText {
  text: Text;
  specs: string[];
  earlier: Earlier[];
}

interface Look extends DatedText {
  mentions: Mention[];
  /** The names of which the text may say something. */
  names: Mention[];
  paths: string[];
}

const wordsIn = ({ content: body }: Text) => ({ title: defaultTitle(body), body });

const pathOfSpec = (spec: string): string => spec.replace(/^\.\/|#.*|\/$/g, "");

/** Whether the code has the file of an anchor that was given, and in it the symbol's name. */
export function isThere(spec: string, code: Codebase): boolean {
  const [path, name] = [
    pathOfSpec(spec),
    spec
      .replace(/^[^#]*|\(.*/g, "")
      .split(/\W+/)
      .at(-1),
  ];
  return code.tree.read(path).kind !== "absent" && (!name || new RegExp(`\\b${name}\\b`).test(code.text(path) ?? ""));
}

function lookAt(dated: DatedText, files: Held[], changed: Set<string>): Look {
  const mentions = mentionsOf(
    dated.text,
    files.map(({ stated }) => stated),
  );
  const isDescribed = ({ args, passage }: Mention): boolean =>
    files.length > 0 ||
    args !== undefined ||
    passage.words.some(isClaimWord) ||
    mentions.some((other) => other.passage === passage && other.form === "literal");
  const names = mentions.filter((one) => one.form !== "literal" && !one.within && !isProse(one) && isDescribed(one));
  return { ...dated, mentions, names, paths: files.flatMap(({ path }) => (changed.has(path) ? path : [])) };
}

function addDeclarers(looks: Look[], changed: Set<string>, { tree }: Codebase): void {
  const far = looks.flatMap(({ names }) => names.filter(({ form }) => form === "code"));
  const declarers = new Map(far.map(({ name }): [string, string[]] => [name, []]));
  const sources = declarers.size > 0 ? [...changed].filter(isSource) : [];
  tree.prefetch(sources);
  const anyName = new RegExp(anyWordOf([...declarers.keys()]));
  for (const path of sources) {
    // Finding declarations is slow, and few lines have one of the names.
    const lines = (textIn(tree.peek(path)) ?? "").split("\n").filter((line) => anyName.test(line));
    for (const name of declaredNames(codeFile(Buffer.from(lines.join("\n"))))) declarers.get(name)?.push(path);
  }
  for (const { names, paths } of looks) {
    const lists = names.map(({ name }) => declarers.get(name) ?? []);
    paths.push(...lists.filter(({ length }) => length <= MOST_DECLARERS).flat());
  }
}

/** For each place of a name: the line or parameter list there, and which of the text's other words follow it. */
function surroundings(code: string, name: string, others: string[]): string[] {
  const next = others.map(() => -1);
  return [...code.matchAll(new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`, "g"))].map(({ index }) => {
    const head = /^[^\n(]*(?:\([^)]*\)?.*)?/.exec(code.slice(index, index + HEAD_CHARS))?.[0];
    for (const [at, word] of others.entries())
      if ((next[at] as number) < index) next[at] = (code.indexOf(word, index) + 1 || Infinity) - 1;
    return `${head} ${next.map((place) => place < index + BODY_CHARS)}`;
  });
}

function mayDiffer({ names, mentions }: Look, then: string, now = ""): boolean {
  return names.some(({ name, passage }) => {
    const others = mentions.filter((one) => one.passage === passage && !isProse(one)).map((one) => one.name);
    const before = surroundings(then, name, others);
    const kept = new Set(before.length > 0 ? surroundings(now, name, others) : []);
    return before.some((place) => !kept.has(place));
  });
}

/** `held` are the paths that each text names, and `changed` the files that may differ from any of the earlier commits. */
export async function pastSymbols(
  texts: DatedText[],
  held: Held[][],
  changed: Set<string>,
  now: Codebase,
  sources: ParsedSources,
): Promise<Anchor[][]> {
  const { top } = now.tree;
  const hasCode = [...changed].some(isSource);
  const looks = texts.map((dated, at) =>
    hasCode ? lookAt(dated, held[at] ?? [], changed) : { ...dated, mentions: [], names: [], paths: [] },
  );
  addDeclarers(looks, changed, now);
  const wanted = ({ names, paths, specs }: Look): string[] => [
    ...new Set([...(names.length > 0 ? paths : []), ...specs.map(pathOfSpec)]),
  ];
  const past = readAt(
    top,
    looks.flatMap((look) => look.earlier.flatMap(({ commit }) => wanted(look).map((path) => `${commit}:${path}`))),
  );
  const anchorIn = (commit: string | undefined, files: Map<string, CodeFile>, text: Text, carried: string[]) =>
    new Anchorer(new Codebase(new FewFiles(top, commit, files)), sources).anchor(text, { carried });

  const found: Anchor[][] = [];
  for (const look of looks) {
    const anchors: Anchor[] = [];
    for (const then of look.earlier) {
      // An edit to a file confirms the anchors that it gives, unless their code is gone.
      const specs = look.specs.filter((spec) => then.isSame || !isThere(spec, now));
      const [before, after] = [new Map<string, CodeFile>(), new Map<string, CodeFile>()];
      for (const path of wanted(look)) {
        const [old, present] = [past.get(`${then.commit}:${path}`), now.tree.read(path)];
        const isGiven = specs.some((spec) => pathOfSpec(spec) === path);
        if (old?.kind === "folder" && isGiven) anchors.push({ path, commit: then.commit });
        if (old?.kind !== "file" || (present.kind === "file" && present.hash === old.hash)) continue;
        if (isGiven || mayDiffer(look, old.text(), now.text(path))) before.set(path, old);
        if (before.has(path) && present.kind === "file") after.set(path, present);
      }
      if (before.size === 0) continue;
      const isDescribed = ({ auto, symbol, evidence }: Anchor): boolean => !auto || !!symbol || !!evidence;
      const said = then.isSame ? look.text : readRedacted(then.text.replace(FRONT_MATTER, ""), "");
      const made = (await anchorIn(then.commit, before, said, specs)).filter(isDescribed);
      if (then.isSame || made.length === 0) anchors.push(...made);
      else {
        // What the old words said still counts, as far as the new ones have neither corrected nor withdrawn it.
        const present = await anchorIn(undefined, after, look.text, []);
        const old = { ...wordsIn(said), anchors: made.filter(({ auto }) => auto) };
        const kept = anchorsAfterEdit(old, wordsIn(look.text), present).filter(({ commit }) => commit !== undefined);
        anchors.push(...made.filter(({ auto }) => !auto), ...kept);
      }
    }
    found.push(anchors);
  }
  return found;
}
