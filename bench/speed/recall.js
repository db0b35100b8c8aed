import { join } from "node:path";
import { connect } from "../../dist/platform/sqlite/driver.js";
import { installedModel } from "../../dist/recall/semantic/load-model.js";
import { plainBm25 } from "../recall/plain-bm25.js";
import { scoreQuery } from "../recall/sets.js";
import { median, percentile, ratio, speedUp, timed } from "../support/measure.js";

const TARGET_SIZE = 100_000;
const WARM_UP = 20;
const RERANKED_QUERIES = 20;

/** The cases take turns on each query. Gives each one's times, and its mean recall at 10. */
async function race(cases, queries) {
  const results = Object.fromEntries(Object.keys(cases).map((name) => [name, { ms: [], recall: 0 }]));
  for (const [index, { query, relevant }] of [...queries.slice(-WARM_UP), ...queries].entries()) {
    for (const [name, search] of Object.entries(cases)) {
      let keys;
      const ms = await timed(async () => {
        keys = await search(query);
      });
      if (index < WARM_UP) continue;
      results[name].ms.push(ms);
      results[name].recall += scoreQuery(keys, relevant)[1] / queries.length;
    }
  }
  return results;
}

const searchBy = (store, method) => async (query) => {
  const result = await store.recall({ query, method });
  if (result.method !== method) throw new Error(`Recall was ${result.method} instead of ${method}.`);
  return result.hits.map(({ key }) => key);
};

export async function lexicalRecall({ workspace, store, size, memories, queries }) {
  const fts = plainBm25(memories, join(workspace.root, `plain-${size}.sqlite`));
  const { plain, kedge } = await race({ plain: fts, kedge: searchBy(store, "lexical") }, queries);
  const isTarget = size === TARGET_SIZE;
  const detail = `${kedge.recall.toFixed(3)} against ${plain.recall.toFixed(3)}, ${queries.length} queries`;
  return [
    speedUp(
      "Lexical recall, p95, against a plain FTS5 OR",
      percentile(kedge.ms, 95),
      percentile(plain.ms, 95),
      isTarget ? 5 : undefined,
    ),
    {
      name: "Recall at 10 lost against it",
      value: plain.recall - kedge.recall,
      limit: isTarget ? 0.01 : undefined,
      unit: "",
      detail,
    },
  ];
}

/** Embedding all the filler would take hours, and a search costs the same on copies of the labelled part's vectors. */
export function lendVectors(store) {
  const db = connect(join(store.path, "index/.cache/search.sqlite"));
  db.exec(`INSERT OR IGNORE INTO vectors SELECT m.doc, v.model, v.signs, v.bytes
    FROM memories m JOIN vectors v ON v.doc = 1 + m.doc % (SELECT max(doc) FROM vectors)`);
  db.close();
}

export async function hybridRecall({ workspace, store, size, queries }) {
  const model = await installedModel(join(workspace.root, ".kedge"));
  const embed = (query) => model.embed(query).then(() => []);
  const times = await race({ embed, lexical: searchBy(store, "lexical"), hybrid: searchBy(store, "hybrid") }, queries);
  const floor = median(times.embed.ms) + median(times.lexical.ms);
  const { reranked } = await race({ reranked: searchBy(store, "reranked") }, queries.slice(0, RERANKED_QUERIES));
  return [
    ratio(
      "Hybrid recall, against embedding the query and one lexical recall",
      median(times.hybrid.ms),
      floor,
      size === TARGET_SIZE ? 4 : undefined,
    ),
    ratio("Reranked recall, against the same", median(reranked.ms), floor),
  ];
}
