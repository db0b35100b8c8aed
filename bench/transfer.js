import { join } from "node:path";
import { openStore } from "../dist/index.js";
import { sha256Hex } from "../dist/platform/hash.js";
import { createCorpus } from "./support/corpus.js";
import { megabytes, ratio, timed } from "./support/measure.js";

const QUERIES = 100;

/** Hashes of every id, of every memory's history, and of the hits of some queries. */
async function fieldHashesOf(workspace, cwd) {
  const store = await openStore({ cwd, env: workspace.env });
  const ids = (await store.list({ all: true })).map(({ id }) => id);
  const histories = [];
  for (const id of ids) histories.push(sha256Hex(JSON.stringify(await store.history(id))));
  const corpus = createCorpus(9);
  const hits = [];
  for (let query = 0; query < QUERIES; query++) {
    hits.push(
      (await store.recall({ query: corpus.words(4) })).hits.map(({ id, score }) => [id, score.toFixed(3)]).join(),
    );
  }
  await store.close();
  if (!hits.some(Boolean)) throw new Error("No query found anything, so equal hits would show nothing.");
  return { ids, histories, hits };
}

/** A tenth of the memories have a second revision. */
async function roundTrip(workspace, count) {
  const [source, restored, imported] = ["source", "restored", "imported"].map((name) =>
    workspace.project(`${name}-${count}`),
  );
  const memories = createCorpus(2).memories(count);
  const revised = memories
    .filter((_, index) => index % 10 === 0)
    .map((memory) => ({ ...memory, body: `${memory.body} Revised.` }));
  workspace.kedge(["config", "share_kinds", '["fact", "decision", "fix", "preference"]'], { cwd: source });
  workspace.kedge(["import", workspace.jsonLines("memories.jsonl", [...memories, ...revised])], { cwd: source });
  const [zip, lines] = ["zip", "jsonl"].map((ending) => join(workspace.root, `${count}.${ending}`));
  const steps = {
    "Full export": [source, "export", "--full", zip],
    Restore: [restored, "restore", zip, "--accept-integrity"],
    "Export for sharing": [source, "export", lines],
    "Import of that export": [imported, "import", lines],
  };
  const figures = {};
  for (const [name, [cwd, ...args]] of Object.entries(steps)) {
    // Reads every file, so that the small store is not the only one in the page cache.
    workspace.kedge(["status"], { cwd });
    let peak;
    const ms = await timed(() => {
      peak = workspace.kedgeMemory(args, { cwd });
    });
    figures[name] = { ms, peak };
  }
  const [before, after] = [await fieldHashesOf(workspace, source), await fieldHashesOf(workspace, restored)];
  const shared = JSON.parse(workspace.kedge(["list", "--json"], { cwd: imported })).memories.map(({ id }) => id);
  const differing = (ours, theirs) => ours.filter((value, index) => value !== theirs[index]).length;
  const differences = Object.keys(before).map((part) => [
    `${part} after a restore`,
    differing(before[part], after[part]),
    before[part].length,
  ]);
  return { figures, differences: [...differences, ["ids after an import", differing(before.ids, shared), count]] };
}

export async function transfer(workspace) {
  const [small, large] = [await roundTrip(workspace, 10_000), await roundTrip(workspace, 100_000)];
  return [
    ...Object.entries(large.figures).flatMap(([name, { ms, peak }]) => [
      ratio(`${name}: 100,000 against 10,000`, ms, small.figures[name].ms, 12),
      megabytes(`${name}: 100,000`, peak, 400),
    ]),
    ...large.differences.map(([what, value, total]) => ({
      name: `Differing ${what}`,
      value,
      limit: 0,
      unit: "",
      detail: `of ${total}`,
    })),
  ];
}
