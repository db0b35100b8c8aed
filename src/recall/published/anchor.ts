// Ties the published memories to the code, so that they are judged against a reader's tree as stored ones are.
import { Anchorer } from "../../code/anchor/anchorer.ts";
import { textsOf } from "../../code/anchor/memory-text.ts";
import { codeAt } from "../../code/claims/past-tree.ts";
import { isShallow } from "../../code/git/git.ts";
import { type Findings, PublishedClaims } from "../../code/published/claims.ts";
import { listAt, readListed } from "../../code/published/folder.ts";
import { parseFile } from "../../code/published/format.ts";
import { Versions } from "../../code/published/versions.ts";
import type { Workspace } from "../../code/workspace.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { specOf } from "../../model/text.ts";
import type { StoreEngine } from "../../store/index.ts";

/** The first batch is small, so that a caller in a hurry gets some. Larger ones share more searches. */
const BATCH = { first: 10, most: 320 };

/** Prepares to anchor memories at one commit, and gives the function that does it for a batch. */
function anchoringAt(engine: StoreEngine, workspace: Workspace, commit: string, all: Memory[]) {
  const code = codeAt(commit, workspace.code);
  const { top } = code.tree;
  const listed = new Map(listAt(top, commit).map((file) => [file.path, file]));
  const versions = new Versions(top, commit);
  const historyOf = ({ id, published }: Memory) => versions.of(published?.file ?? "", id);
  const commits = all.flatMap(historyOf).map((version) => version.commit);
  const claims = new PublishedClaims(code, (text) => engine.redact(text).text, commits, all.length);
  const anchorer = new Anchorer(code, claims.sources);
  const lacksHistory = isShallow(top);

  return async (batch: Memory[]): Promise<Memory[]> => {
    const files = readListed(
      top,
      batch.flatMap(({ published }) => listed.get(published?.file ?? "") ?? []),
    ).map((raw) => parseFile(raw, engine.redact));
    const written = batch.map((one) => {
      const { memory } = files.find((file) => file.path === one.published?.file) ?? {};
      const history = historyOf(one);
      const earlier = history.map((version) => ({ ...version, isSame: version.blob === one.rev }));
      return { claimed: memory?.claimed ?? "", specs: memory?.specs ?? [], earlier, history };
    });
    const findings = await claims.examine(written);
    anchorer.prepare(findings.map(({ text }) => text));
    const anchored: Memory[] = [];
    for (const [at, memory] of batch.entries()) {
      const [{ text, anchors: past, doubt }, { specs = [], history = [] } = {}] = [
        findings[at] as Findings,
        written[at],
      ];
      const then = past.map(({ anchor }) => anchor);
      const carried = specs.filter((spec) => !then.some((anchor) => specOf(anchor) === spec));
      const all = [...then, ...(await anchorer.anchor(text, { carried }))];
      const anchors = all.filter((anchor) => textsOf(anchor).every((part) => engine.redact(part).kinds.length === 0));
      const { file = "", commit: wrote = commit, author } = memory.published ?? {};
      const isCutOff = lacksHistory && history.some(({ isRoot }) => isRoot);
      const published = { file, commit: wrote, author, ...(isCutOff && doubt && { doubt }) };
      anchored.push({ ...memory, anchors: anchors.slice(0, LIMITS.anchors), published });
    }
    return anchored;
  };
}

/**
 * Anchors those that wait, or only the `wanted` of them, and begins no batch after `deadline`. Returns how many are
 * left. For use inside a read.
 */
export async function anchorPublished(engine: StoreEngine, workspace: Workspace, deadline: number, wanted?: number[]) {
  const { published } = engine.catalog;
  const docs = published.unanchored().filter((doc) => !wanted || wanted.includes(doc));
  const commit = docs.length > 0 && workspace.hasCode && published.head()?.commit;
  if (!commit) return docs.length;
  const waiting = docs.flatMap((doc) => published.offered(doc) ?? []);
  const anchor = anchoringAt(engine, workspace, commit, waiting);
  let size = wanted || deadline === Infinity ? BATCH.most : BATCH.first;
  do {
    published.setAnchors(commit, await anchor(waiting.splice(0, size)));
    size = Math.min(2 * size, BATCH.most);
  } while (waiting.length > 0 && Date.now() < deadline);
  return waiting.length;
}
