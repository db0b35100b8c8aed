// Judges the published files of a work tree or a commit, which a pull request may be changing. It needs no store.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Codebase } from "../../code/claims/codebase.ts";
import { withDoubt } from "../../code/fresh/published-doubt.ts";
import { combine, FRESH, isBroken, shownVerdict, UNANCHORED, type Verdict } from "../../code/fresh/verdict.ts";
import { changeBetween } from "../../code/git/change-range.ts";
import { isShallow } from "../../code/git/git.ts";
import { type Findings, PublishedClaims } from "../../code/published/claims.ts";
import { listAt, type RawFile, readListed, readWorkTree } from "../../code/published/folder.ts";
import {
  asCopy,
  idIn,
  lineAt,
  type Parsed,
  parseFile,
  rankAsKeeper,
  withoutIgnoredLines,
} from "../../code/published/format.ts";
import { renameFinder } from "../../code/published/renames.ts";
import { isKedgeHome } from "../../code/published/tip.ts";
import { Versions } from "../../code/published/versions.ts";
import { nameOf } from "../../code/source.ts";
import type { ListedTree } from "../../code/tree/tree.ts";
import { groupBy } from "../../model/group-by.ts";
import { PUBLISHED_FOLDER, type PublishedProblem } from "../../model/published.ts";
import type { Redactor } from "../../model/redaction/redact.ts";
import type { CheckInput } from "../../model/schemas/memory.ts";
import { escapeRegExp } from "../../model/text.ts";
import { decodeLines } from "../../platform/text.ts";
import type { Environment } from "../locate.ts";
import type { PublishedChecked } from "../memories/check.ts";

type Usable = Parsed & { memory: NonNullable<Parsed["memory"]> };

const NOTHING: PublishedChecked = {
  verdicts: [],
  memories: 0,
  anchored: 0,
  unchecked: [],
  problems: [],
  hasFiles: false,
  ids: new Set(),
};

const OUTSIDE_GIT: PublishedProblem = {
  ...{ file: PUBLISHED_FOLDER, line: 1, severity: "unusable" },
  ...{ message: "Published memories are read through git, and this is no repository.", remedy: "Check a clone." },
};

type Texts = Map<string, string | undefined>;

const textsOf = (files: RawFile[]): Texts =>
  new Map(files.map(({ path, bytes }) => [path, bytes && decodeLines(bytes)]));

/** Where a change began, and the text there of each file, under the name that it has now. */
interface Base {
  commit: string;
  texts: Texts;
  ids: string[];
  moved: Set<string>;
}

function baseOf({ top, commit = "HEAD" }: ListedTree, diff: string, now: Texts): Base {
  const { start } = changeBetween(top, diff, commit);
  const texts = textsOf(readListed(top, listAt(top, start)));
  const before = [...texts].map(([path, text = ""]) => ({ path, text, id: idIn(path, text) }));
  const renamedFrom = renameFinder(before.filter(({ path }) => !now.has(path)));
  const moved = new Set<string>();
  for (const [path, text = ""] of now) {
    if (texts.has(path)) continue;
    const renamed = renamedFrom({ id: idIn(path, text), text });
    if (!renamed) continue;
    texts.set(path, renamed.text);
    moved.add(path);
  }
  return { commit: start, texts, ids: before.map(({ id }) => id), moved };
}

function withOwnIds(parsed: Parsed[]): Parsed[] {
  const sharing = groupBy(parsed, ({ memory }) => memory?.id);
  return parsed.map((file) => {
    const id = file.memory?.id;
    return id && sharing.get(id)?.some(({ path }) => rankAsKeeper(id, path, file.path) < 0) ? asCopy(file) : file;
  });
}

/** Under `--diff` only the change's own commits and its base are looked in, so an old fault fails nobody. */
function datesOf({ path, memory }: Usable, text: string | undefined, versions: Versions, head: string, base?: Base) {
  const history = versions.of(path, memory.id);
  const dated = (commit: string, then = "") => ({ commit, text: then, isSame: then === text });
  const written = history.map((version) => dated(version.commit, version.text));
  const atBase = base && dated(base.commit, base.texts.get(path));
  const isCommitted = written.some(({ isSame }) => isSame) || atBase?.isSame;
  const all = isCommitted ? written : [dated(head, written[0]?.text ?? atBase?.text), ...written];
  return { history, earlier: atBase ? [atBase, ...all.reverse()] : all };
}

/** Whether the words stand in the text, and not as a part of longer ones. */
const says = (text: string, words: string): boolean =>
  new RegExp(`(?<![\\w/-])${escapeRegExp(words)}(?![\\w-]|[:./]\\w)`).test(text);

/** The first line that has the words and is not ignored, in the body if that has them. */
function lineOf(words: string, whole: string): number {
  const text = withoutIgnoredLines(whole);
  const body = text.startsWith("---") ? text.indexOf("\n---") : 0;
  return lineAt(text, Math.max(text.indexOf(words, body), text.indexOf(words)));
}

/** The verdict, and the words that it is about. A change answers for certainly wrong words that it has brought. */
function verdictOf({ anchors, neverHeld, hasClaims, text }: Findings, before: string | undefined): [Verdict, string] {
  const verdicts = anchors.map(({ verdict }) => verdict);
  const worst = combine(
    anchors.map(({ anchor }) => anchor),
    verdicts,
  );
  const { symbol, spelling, claim, path = "" } = anchors[verdicts.indexOf(worst)]?.anchor ?? {};
  if (isBroken(worst) || worst.reason) return [worst, symbol ? nameOf(symbol) : (spelling ?? claim?.name ?? path)];
  const wordsOf = ({ start, end }: { start: number; end: number }): string => text.content.slice(start, end);
  const brought = neverHeld.find((wrong) => before !== undefined && !says(before, wordsOf(wrong)));
  if (brought) return [{ freshness: "stale", reason: brought.reason }, wordsOf(brought)];
  return [hasClaims ? FRESH : UNANCHORED, ""];
}

export async function checkPublished(
  { project, home, code }: Environment,
  openTree: () => ListedTree,
  { ref, diff }: CheckInput,
  redact: Redactor,
): Promise<PublishedChecked> {
  const { top } = project;
  if (isKedgeHome(top, home)) return NOTHING;
  if (!code?.hasGit)
    return existsSync(join(top, PUBLISHED_FOLDER)) ? { ...NOTHING, hasFiles: true, problems: [OUTSIDE_GIT] } : NOTHING;
  const tree = openTree();
  const raw = ref !== undefined && tree.commit ? readListed(top, listAt(top, tree.commit)) : readWorkTree(top);
  const texts = textsOf(raw);
  const base = diff === undefined ? undefined : baseOf(tree, diff, texts);
  const ids = new Set(base?.ids);
  if (raw.length === 0) return { ...NOTHING, ids, hasFiles: ids.size > 0 };
  const clean = (text: string): string => redact(text).text;
  const parsed = withOwnIds(raw.map((file) => parseFile(file, redact)));
  // A name can hold a secret too, so a file that has moved answers for that.
  const isChanged = ({ file }: PublishedProblem): boolean =>
    !base?.texts.has(file) ||
    base.texts.get(file) !== texts.get(file) ||
    (base.moved.has(file) && clean(file) !== file);
  const problems = parsed.flatMap((file) => file.problems);
  const files = parsed.filter((file): file is Usable => file.memory !== undefined);

  const { commit: head } = tree;
  const inHand = raw.flatMap(({ bytes }) => bytes ?? []);
  const versions = head === undefined ? undefined : new Versions(top, base ? `${base.commit}..${head}` : head, inHand);
  const dates = files.map((file) =>
    head && versions ? datesOf(file, texts.get(file.path), versions, head, base) : { history: [], earlier: [] },
  );
  const written = files.map(({ memory }, at) => ({ ...memory, earlier: dates[at]?.earlier ?? [] }));
  const commits = written.flatMap(({ earlier }) => earlier.map(({ commit }) => commit));
  const findings = await new PublishedClaims(new Codebase(tree), clean, commits, files.length).examine(written);

  const lacksHistory = !base && isShallow(top);
  const result: PublishedChecked = {
    ...{ verdicts: [], unchecked: [], hasFiles: true, memories: files.length },
    ids: new Set([...ids, ...files.map(({ memory }) => memory.id)]),
    anchored: findings.filter(({ hasClaims, anchors, doubt }) => hasClaims || anchors.length > 0 || (base && doubt))
      .length,
    problems: [],
  };
  for (const [at, { path, text, memory }] of files.entries()) {
    const found = findings[at] as Findings;
    const [judged, words] = verdictOf(found, base && (base.texts.get(path) ?? ""));
    const isCutOff = lacksHistory && dates[at]?.history.some(({ isRoot }) => isRoot);
    const doubt = isCutOff && !isBroken(judged) ? found.doubt : undefined;
    const verdict = withDoubt(judged, doubt);
    const { id, title } = memory;
    if (doubt && verdict.freshness === "unknown") {
      const remedy = "Run `git fetch --unshallow`, or check it out with `fetch-depth: 0`.";
      result.unchecked.push({ id, message: `${clean(path)}: ${verdict.reason}.`, remedy });
    }
    for (const spec of isBroken(verdict) ? [] : found.deadSpecs) {
      const [message, remedy] = ["It has an anchor that names nothing in the code.", "Correct or remove it."];
      problems.push({ file: path, line: lineOf(spec, text), severity: "warning", message, remedy });
    }
    if (base && !isBroken(verdict)) continue;
    result.verdicts.push({
      id,
      key: null,
      ...shownVerdict(verdict),
      file: clean(path),
      ...(verdict.reason && { title, line: lineOf(words, text) }),
    });
  }
  return { ...result, problems: problems.filter(isChanged).map((one) => ({ ...one, file: clean(one.file) })) };
}
