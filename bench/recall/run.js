// usage: npm run bench:recall -- DIR [--model [--from FOLDER]]
// How well the public library recalls labelled data, beside plain BM25.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { installModel, openStore } from "../../dist/index.js";
import { networkEnv } from "../../test/support/network.js";
import { createWorkspace } from "../support/workspace.js";
import { plainBm25 } from "./plain-bm25.js";
import { readGroups, scoreQuery } from "./sets.js";

const options = { model: { type: "boolean" }, from: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const groups = readGroups(positionals[0]);
const workspace = createWorkspace();
const results = new Map();

async function measure({ set, queries }, method, search) {
  const row = `${set.padEnd(12)}${method.padEnd(16)}`;
  if (!results.has(row)) results.set(row, []);
  for (const { query, relevant } of queries) results.get(row).push(scoreQuery(await search(query), relevant));
}

try {
  const model =
    (values.model || values.from) &&
    (await installModel({ from: values.from, env: { ...networkEnv(), ...workspace.env } }));
  const methods = ["lexical", ...(model ? ["hybrid"] : []), ...(model?.reranker ? ["reranked"] : [])];
  for (const [index, group] of groups.entries()) {
    await measure(group, "plain BM25", plainBm25(group.memories));
    const store = await openStore({ path: join(workspace.root, `store-${index}`), env: workspace.env });
    await store.import(workspace.jsonLines("memories.jsonl", group.memories));
    if (model) await store.embed();
    for (const method of methods) {
      await measure(group, `Kedge ${method}`, async (query) =>
        (await store.recall({ query, method })).hits.map(({ key }) => key),
      );
    }
    await store.close();
  }
} finally {
  workspace.remove();
}

console.log(`${"set".padEnd(12)}${"method".padEnd(16)}queries   recall@5  recall@10     MRR@10`);
for (const [row, scores] of results) {
  const means = [0, 1, 2].map((column) => scores.reduce((sum, score) => sum + score[column], 0) / scores.length);
  console.log(
    `${row}${String(scores.length).padStart(7)}${means.map((mean) => mean.toFixed(3).padStart(11)).join("")}`,
  );
}
