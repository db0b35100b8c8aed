// Judges the published files of a work tree or a commit, which a pull request may be changing. It needs no store.
import { Codebase } from "../../code/claims/codebase.ts";
import { doubtVerdict } from "../../code/fresh/published-doubt.ts";
import { combine, FRESH, isBroken, shownVerdict, UNANCHORED, type Verdict } from "../../code/fresh/verdict.ts";
import { changeBetween } from "../../code/git/change-range.ts";
import { isShallow } from "../../code/git/git.ts";
import { type Findings, PublishedClaims } from "../../code/published/claims.ts";
import { listAt, readListed, readWorkTree } from "../../code/published/folder.ts";
import { idIn, type Parsed, parseFile } from "../../code/published/format.ts";
import { isKedgeHome } from "../../code/published/tip.ts";
import { Versions } from "../../code/published/versions.ts";
import { nameOf } from "../../code/source.ts";
import type { ListedTree } from "../../code/tree/tree.ts";
import type { Redactor } from "../../model/redaction/redact.ts";
import type { CheckInput } from "../../model/schemas/memory.ts";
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

/** Where a change began, and the text of each file there. */
interface Base {
  commit: string;
  texts: Map<string, string | undefined>;
}

function baseOf({ top, commit = "HEAD" }: ListedTree, diff: string): Base {
  const { start } = changeBetween(top, diff, commit);
  const files = readListed(top, listAt(top, start));
  return { commit: start, texts: new Map(files.map(({ path, bytes }) => [path, bytes && decodeLines(bytes)])) };
}

/** Under `--diff` only the change's own commits and its base are looked in, so an old fault fails nobody. */
function datesOf({ path, text, memory }: Usable, versions: Versions, head: string, base?: Base) {
  const history = versions.of(path, memory.id);
  const written = history.map((version) => ({
    commit: version.commit,
    text: version.text,
    isSame: version.text === text,
  }));
  const atBase = base && {
    commit: base.commit,
    text: base.texts.get(path) ?? "",
    isSame: base.texts.get(path) === text,
  };
  const isCommitted = written.some(({ isSame }) => isSame) || atBase?.isSame;
  const all = isCommitted
    ? written
    : [{ commit: head, text: written[0]?.text ?? atBase?.text ?? "", isSame: false }, ...written];
  return { history, earlier: atBase ? [atBase, ...all.reverse()] : all };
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
  const brought = neverHeld.find((wrong) => before !== undefined && !before.includes(wordsOf(wrong)));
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
  if (!code?.hasGit || isKedgeHome(top, home)) return NOTHING;
  const tree = openTree();
  const raw = ref !== undefined && tree.commit ? readListed(top, listAt(top, tree.commit)) : readWorkTree(top);
  const base = diff === undefined ? undefined : baseOf(tree, diff);
  const ids = new Set([...(base?.texts ?? [])].map(([path, text]) => idIn(path, text ?? "")));
  if (raw.length === 0) return { ...NOTHING, ids, hasFiles: ids.size > 0 };
  const clean = (text: string): string => redact(text).text;
  const parsed = raw.map((file) => parseFile(file, redact));
  const isChanged = (at: number): boolean => {
    const { path = "", bytes } = raw[at] ?? {};
    return !base?.texts.has(path) || base.texts.get(path) !== (bytes && decodeLines(bytes));
  };
  const problems = parsed.flatMap((file, at) => (isChanged(at) ? file.problems : []));
  const files = parsed.filter((file): file is Usable => file.memory !== undefined);

  const { commit: head } = tree;
  const inHand = raw.flatMap(({ bytes }) => bytes ?? []);
  const versions = head === undefined ? undefined : new Versions(top, base ? `${base.commit}..${head}` : head, inHand);
  const dates = files.map((file) =>
    head && versions ? datesOf(file, versions, head, base) : { history: [], earlier: [] },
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
    problems: problems.map((problem) => ({ ...problem, file: clean(problem.file) })),
  };
  for (const [at, { path, text, memory }] of files.entries()) {
    const found = findings[at] as Findings;
    const [judged, words] = verdictOf(found, base && (base.texts.get(path) ?? ""));
    const doubt = !isBroken(judged) && lacksHistory && dates[at]?.history.some(({ isRoot }) => isRoot) && found.doubt;
    const verdict = doubt ? doubtVerdict(doubt) : judged;
    const { id, title } = memory;
    if (doubt && verdict.freshness === "unknown") {
      const remedy = "Run `git fetch --unshallow`, or check it out with `fetch-depth: 0`.";
      result.unchecked.push({ id, message: `${clean(path)}: ${verdict.reason}.`, remedy });
    }
    if (base && !isBroken(verdict)) continue;
    const line = text
      .slice(0, Math.max(text.indexOf(words, text.indexOf(memory.body)), text.indexOf(words), 0))
      .split("\n").length;
    result.verdicts.push({
      id,
      key: null,
      ...shownVerdict(verdict),
      file: clean(path),
      ...(verdict.reason && { title, line }),
    });
  }
  return result;
}
