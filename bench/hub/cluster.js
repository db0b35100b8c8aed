import { hubProgram } from "../../dist/hub/http/serve.js";
import { defaultTitle } from "../../dist/model/text.js";
import { newMemoryId, newRevision } from "../../dist/store/memories/new-ids.js";
import { serveHub } from "../../test/support/hub-process.js";
import { createCorpus } from "../support/corpus.js";

export const MEMORIES = 100_000;

/** Two replicas on a new database. */
export async function startCluster({ root }, postgres, name) {
  const databaseUrl = postgres.createDatabase(name);
  const serve = (port) => serveHub(root, ["--database-url", databaseUrl], port);
  const replicas = await Promise.all([serve(), serve()]);
  const token = async (project) =>
    (await hubProgram.administer({ databaseUrl }, "create", { project, role: "writer" })).token;
  return { databaseUrl, replicas, serve, token, stop: () => Promise.all(replicas.map((replica) => replica.stop())) };
}

export function newChanges(count, seed) {
  return createCorpus(seed)
    .memories(count)
    .map(({ kind, body, created_at }) => ({
      op: "put",
      base: 0,
      memory: {
        ...{ id: newMemoryId(), rev: newRevision(), parents: [], kind, title: defaultTitle(body), body, created_at },
        ...{ tags: [], anchors: [], agent: "codex", origin: "agent", audience: "project", status: "active" },
      },
    }));
}

export const inBatches = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));
