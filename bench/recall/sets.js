import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";

const LAYOUT = "SET/GROUP/memories.jsonl.gz and queries.jsonl.gz";

function readLines(file) {
  const lines = gunzipSync(readFileSync(file)).toString().split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** Every labelled group in or below a folder. Each is a store of its own, with the queries that are run against it. */
export function readGroups(folder) {
  const files = folder && existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  const groups = files.filter((file) => basename(file) === "memories.jsonl.gz").sort();
  if (groups.length === 0) {
    console.error(`No labelled data in ${folder ?? "(no folder given)"}. Name a folder that holds ${LAYOUT}.`);
    process.exit(2);
  }
  return groups.map((file) => {
    const path = dirname(join(folder, file));
    return {
      set: basename(dirname(path)),
      name: basename(path),
      memories: readLines(join(path, "memories.jsonl.gz")),
      queries: readLines(join(path, "queries.jsonl.gz")),
    };
  });
}

/** Recall at 5 and 10, and the reciprocal rank at 10, of the keys that one query returned. */
export function scoreQuery(keys, relevant) {
  const right = keys.slice(0, 10).map((key) => relevant.includes(key));
  const recall = (depth) => right.slice(0, depth).filter(Boolean).length / relevant.length;
  return [recall(5), recall(10), right.includes(true) ? 1 / (right.indexOf(true) + 1) : 0];
}
