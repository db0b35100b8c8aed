// The hub's built-in database: PGlite in a folder, with the locking, fsync and erasure that PGlite lacks.
import { existsSync, fsyncSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PGlite, Transaction } from "@electric-sql/pglite";
import { CAN_SYNC_FOLDERS, PRIVATE_FOLDER, syncDirectory } from "../../platform/durable.ts";
import { takeLockOrRefuse } from "../../platform/file-lock.ts";
import { removeTree, rename } from "../../platform/os/held-files.ts";
import { syncFiles } from "../../platform/sync-files.ts";
import type { HubDatabase, Sql } from "./sql.ts";

function sqlOver(client: PGlite | Transaction): Sql {
  return {
    rows: async <Row>(statement: string, ...values: unknown[]) => (await client.query<Row>(statement, values)).rows,
    script: async (statements) => void (await client.exec(statements)),
  };
}

/** A recycled file of the write-ahead log would keep purged text. */
const SETTINGS = ["wal_sync_method=fsync", "wal_recycle=off"].flatMap((setting) => ["-c", setting]);

/** The planner's statistics hold samples of the text too. The last two steps drop the write-ahead log. */
const ERASING = [
  "DELETE FROM pg_statistic",
  "VACUUM FULL memories, candidates, verdicts, map_units, pg_statistic",
  "SELECT pg_switch_wal()",
  "CHECKPOINT",
];

/** The part of Emscripten's file system for Node that is used here. */
interface NodeFileSystem {
  stream_ops: { fsync?(stream: { nfd: number; node: { isFolder: boolean } }): void };
  tryFSOperation(operation: () => void): void;
}

/**
 * PGlite starts PostgreSQL with `-F`, which turns fsync off, and its file system drops both `fsync` and `fdatasync`.
 * Only the first can be supplied, so the write-ahead log is told to use it.
 */
async function start(cluster: string): Promise<PGlite> {
  // Imported here, so that a hub on PostgreSQL never loads PGlite.
  const { PGlite } = await import("@electric-sql/pglite");
  const { NodeFS } = await import("@electric-sql/pglite/nodefs");
  class DurableFS extends NodeFS {
    override init(...[database, options]: Parameters<InstanceType<typeof NodeFS>["init"]>) {
      return super.init(database, { ...options, preRun: [...(options.preRun ?? []), supplyFsync] });
    }
  }
  const startParams = [...PGlite.defaultStartParams.filter((word) => word !== "-F"), ...SETTINGS];
  return PGlite.create({ fs: new DurableFS(cluster), startParams });
}

function supplyFsync(emscripten: object): void {
  const { NODEFS } = emscripten as { NODEFS: NodeFileSystem };
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    if (CAN_SYNC_FOLDERS || !node.isFolder) NODEFS.tryFSOperation(() => fsyncSync(nfd));
  };
}

/** Builds the database in a draft folder and renames it, so that an interrupted start leaves no half-made one. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  removeTree(draft);
  await (await start(draft)).close();
  // PGlite copies a new database's files into place without PostgreSQL.
  const made = readdirSync(draft, { recursive: true, withFileTypes: true });
  const entries = made.filter((entry) => CAN_SYNC_FOLDERS || entry.isFile());
  await syncFiles(entries.map(({ parentPath, name }) => join(parentPath, name)));
  rename(draft, cluster);
  for (const folder of [cluster, dirname(cluster), dirname(dirname(cluster))]) syncDirectory(folder);
}

/** Takes a lock, since PGlite does not keep other processes out of its files. Throws `LOCKED` if one holds it. */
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
      async eraseDeleted() {
        for (const statement of ERASING) await database.exec(statement);
      },
      close: () => database.close().finally(unlock),
    };
  } catch (error) {
    unlock();
    throw error;
  }
}
