import pg from "pg";
import { LIMITS } from "../../dist/model/limits.js";
import { median, timed } from "../support/measure.js";
import { inBatches, MEMORIES, newChanges, startCluster } from "./cluster.js";

const ROUNDS = 3;
const LOG = { project: "int", seq: "int", memory_id: "text", entry: "text", peak: "text" };
const TEXT = { project: "int", id: "text", content: "text" };
const STATE = { version: "int", state: "text", rev: "text", owner: "text", text_hash: "text", is_anchored: "bool" };

/** One sender for each replica, each with every second batch. */
const twoAtATime = (batches, send) =>
  Promise.all(
    [0, 1].map(async (lane) => {
      for (let index = lane; index < batches.length; index += 2) await send(batches[index], lane);
    }),
  );

/** One INSERT to a table for each batch, all in one statement, with no reads, locks or checks. */
async function timeBareInserts(pool, rows, tables) {
  let place = 0;
  const inserts = Object.entries(tables).map(([table, types]) => {
    const arrays = Object.values(types).map((type) => `$${++place}::${type}[]`);
    return `into_${table} AS (INSERT INTO ${table} (${Object.keys(types)}) SELECT * FROM unnest(${arrays}))`;
  });
  const columns = Object.values(tables).flatMap(Object.keys);
  const batches = inBatches(rows, LIMITS.hubBatch).map((batch) => columns.map((name) => batch.map((row) => row[name])));
  await pool.query("CHECKPOINT");
  return timed(() => twoAtATime(batches, (values) => pool.query(`WITH ${inserts} SELECT`, values)));
}

async function oneRound(workspace, postgres, round) {
  const cluster = await startCluster(workspace, postgres, `ingest${round}`);
  const pool = new pg.Pool({ connectionString: cluster.databaseUrl });
  try {
    const headers = { authorization: `Bearer ${await cluster.token("shop")}` };
    const bodies = inBatches(newChanges(MEMORIES, round), LIMITS.hubBatch).map((changes) =>
      JSON.stringify({ changes }),
    );
    await pool.query("CHECKPOINT");
    const hub = await timed(() =>
      twoAtATime(bodies, async (body, lane) => {
        const response = await fetch(`${cluster.replicas[lane].url}/v1/projects/shop/changes`, {
          method: "POST",
          headers,
          body,
        });
        await response.json();
      }),
    );
    const { rows } = await pool.query(
      "SELECT * FROM log JOIN memories USING (project) WHERE id = memory_id ORDER BY seq",
    );
    if (rows.length !== MEMORIES) throw new Error(`The hub kept ${rows.length} of ${MEMORIES} memories.`);
    await pool.query(`CREATE TABLE bare_log (LIKE log INCLUDING ALL); CREATE TABLE bare_memories (LIKE memories INCLUDING ALL);
      CREATE TABLE texts (project int, id text, content text, PRIMARY KEY (project, id))`);
    const same = await timeBareInserts(pool, rows, { bare_log: LOG, bare_memories: { ...TEXT, ...STATE } });
    return { hub, same, least: await timeBareInserts(pool, rows, { texts: TEXT }) };
  } finally {
    await pool.end();
    await cluster.stop();
  }
}

export async function ingest(workspace, postgres) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await oneRound(workspace, postgres, round));
  const rate = (name) => Math.round((MEMORIES * 1000) / median(rounds.map((round) => round[name])));
  const against = (name, baseline, least) => ({
    name: `Ingest of 100,000 memories, against bare inserts of ${name}`,
    value: rate("hub") / rate(baseline),
    least,
    unit: "×",
    detail: `${rate("hub")} against ${rate(baseline)} a second`,
  });
  return [against("the same rows", "same", 0.334), against("their text alone, into one table", "least")];
}
