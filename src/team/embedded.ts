import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { PGlite, Transaction } from "@electric-sql/pglite";
import { PRIVATE_FOLDER } from "../store/home.ts";
import { takeLockOrRefuse } from "../store/lock.ts";
import type { HubDatabase, Sql } from "./sql.ts";

function sqlOver(client: PGlite | Transaction): Sql {
  return {
    rows: async <Row>(statement: string, ...values: unknown[]) => (await client.query<Row>(statement, values)).rows,
    script: async (statements) => void (await client.exec(statements)),
  };
}

/** A hub on PostgreSQL never loads it. */
const start = async (cluster: string): Promise<PGlite> => (await import("@electric-sql/pglite")).PGlite.create(cluster);

/** Made beside its place, so that a start that is interrupted leaves no half of a database. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await start(draft)).close();
  renameSync(draft, cluster);
}

/** PGlite keeps no other process out of its files, so this does. Throws `LOCKED` if one is in. */
export async function openEmbedded(folder: string, waitMs: number): Promise<HubDatabase> {
  mkdirSync(folder, PRIVATE_FOLDER);
  const remedy = "Stop it, or give another --data-dir. Replicas need PostgreSQL: see --database-url.";
  const unlock = await takeLockOrRefuse(join(folder, "lock"), waitMs, `Another hub is using ${folder}.`, remedy);
  try {
    const cluster = join(folder, "database");
    if (!existsSync(cluster)) await createCluster(cluster);
    const database = await start(cluster);
    return {
      ...sqlOver(database),
      transaction: (work) => database.transaction((transaction) => work(sqlOver(transaction))),
      close: () => database.close().finally(unlock),
    };
  } catch (error) {
    unlock();
    throw error;
  }
}
