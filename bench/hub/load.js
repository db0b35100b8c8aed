import { createHash } from "node:crypto";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { openStore } from "../../dist/index.js";
import { ratio, takeTurns, timed } from "../support/measure.js";
import { inBatches, MEMORIES, newChanges, startCluster } from "./cluster.js";
import { Machine } from "./machine.js";

const MACHINES = 200;
const BATCH = 50;
const EMPTY_SYNCS = 101;

function insist(isMet, failure) {
  if (!isMet) throw new Error(failure);
}

/** A replica is killed a third of the way in, and PostgreSQL crashes half way. */
async function doHarm(cluster, postgres, machines) {
  const until = async (share) => {
    while (machines.reduce((sum, { acknowledged }) => sum + acknowledged.size, 0) < share * MEMORIES)
      await setTimeout(20);
  };
  await until(1 / 3);
  await cluster.replicas[0].stop("SIGKILL");
  await until(1 / 2);
  postgres.crash();
  await setTimeout(1000);
  postgres.start();
  await until(2 / 3);
  cluster.replicas[0] = await cluster.serve(cluster.replicas[0].port);
}

async function requireConvergence({ databaseUrl }, machines) {
  const pool = new pg.Pool({ connectionString: databaseUrl });
  const { rows } = await pool.query("SELECT seq, memory_id AS id FROM log ORDER BY seq").finally(() => pool.end());
  const acknowledged = new Map(machines.flatMap((machine) => [...machine.acknowledged]));
  insist(
    acknowledged.size === MEMORIES && rows.length === MEMORIES,
    `The log has ${rows.length} entries for ${acknowledged.size} memories.`,
  );
  insist(
    rows.every(({ id, seq }) => acknowledged.get(id) === seq),
    "An entry is not where the hub said that it was.",
  );
  const digest = createHash("sha256")
    .update(rows.map(({ seq, id }) => `${seq} ${id}\n`).join(""))
    .digest("hex");
  insist(
    machines.every((machine) => machine.digest === digest),
    "A machine did not pull every row once and in order.",
  );
}

async function emptySyncs({ root }, cluster) {
  const [{ url, log }] = cluster.replicas;
  const headers = { authorization: `Bearer ${await cluster.token("small")}` };
  await fetch(`${url}/v1/projects/small/changes`, {
    method: "POST",
    headers,
    body: JSON.stringify({ changes: newChanges(1000, 2) }),
  });
  const [stores, firstMs] = [{}, {}];
  for (const [project, size] of Object.entries({ small: 1000, shop: MEMORIES })) {
    const store = await openStore({ home: join(root, project), path: join(root, project, "store"), env: {} });
    await store.hub.join({ url, project, token: await cluster.token(project) });
    firstMs[project] = await timed(async () =>
      insist((await store.hub.sync()).pulled === size, `${project} is not whole.`),
    );
    stores[project] = store;
  }
  await setTimeout(500);
  const before = log.length;
  const ms = await takeTurns({ small: () => stores.small.hub.sync(), shop: () => stores.shop.hub.sync() }, EMPTY_SYNCS);
  await setTimeout(500);
  for (const store of Object.values(stores)) await store.close();
  const syncs = 2 * (EMPTY_SYNCS + 1);
  return [
    {
      name: "Requests in an empty sync",
      value: (log.length - before) / syncs,
      limit: 1,
      unit: "",
      detail: `${syncs} syncs`,
    },
    ratio("An empty sync at 100,000 memories, against one at 1,000", ms.shop, ms.small, 1.2),
    ratio("A real store's first sync of 100,000 memories, against one of 1,000", firstMs.shop, firstMs.small),
  ];
}

export async function load(workspace, postgres) {
  const cluster = await startCluster(workspace, postgres, "load");
  try {
    const urls = cluster.replicas.map(({ url }) => url);
    const machines = [];
    for (let index = 0; index < MACHINES; index++) {
      machines.push(new Machine(index % 2 ? urls : urls.toReversed(), await cluster.token("shop")));
    }
    const shares = inBatches(newChanges(MEMORIES, 1), MEMORIES / MACHINES);
    const write = async (machine, index) => {
      for (const changes of inBatches(shares[index], BATCH)) {
        await machine.push(changes);
        await machine.pullPage();
      }
    };
    const writeMs = await timed(() => Promise.all([...machines.map(write), doHarm(cluster, postgres, machines)]));
    const pullMs = await timed(() =>
      Promise.all(
        machines.map(async (machine) => {
          while (await machine.pullPage());
        }),
      ),
    );
    await requireConvergence(cluster, machines);
    const retries = machines.reduce((sum, machine) => sum + machine.retries, 0);
    insist(retries > 0, "No request met a failure, so nothing was tested.");
    const detail = `${retries} requests retried; writing took ${Math.round(writeMs / 1000)} s and catching up ${Math.round(pullMs / 1000)} s`;
    const converged = {
      name: "Machines that hold all 100,000 entries, each once",
      value: machines.length,
      unit: "",
      detail,
    };
    return [converged, ...(await emptySyncs(workspace, cluster))];
  } finally {
    await cluster.stop();
  }
}
