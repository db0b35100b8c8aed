// Calls fsync on many files at once.
import { closeSync, fsync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import { IS_WINDOWS } from "./os/system.ts";

/** With fewer files than this, starting a worker thread takes longer than the syncs. */
const MANY = 64;
/** Windows syncs only what is open for writing. */
const FLAGS = IS_WINDOWS ? "r+" : "r";

// Many at once, so that the file system can share one flush among them.
const SYNC_IN_PARALLEL = `
  import("node:worker_threads").then(async ({ workerData: { paths, flags } }) => {
    const { openSync, fsync, closeSync } = await import("node:fs");
    const queue = paths.values();
    const next = () => {
      const { done, value } = queue.next();
      if (done) return;
      const fd = openSync(value, flags);
      fsync(fd, (error) => {
        closeSync(fd);
        if (error) throw error;
        next();
      });
    };
    for (let lane = 0; lane < 32; lane++) next();
  });`;

/** Opens the file synchronously, so that the sync has begun by the time the caller goes on. */
async function syncOne(path: string): Promise<void> {
  const fd = openSync(path, FLAGS);
  await promisify(fsync)(fd).finally(() => closeSync(fd));
}

/** Makes files and folders durable on other threads, while this one goes on working. */
export async function syncFiles(paths: string[]): Promise<void> {
  if (paths.length < MANY) {
    await Promise.all(paths.map(syncOne));
    return;
  }
  const { Worker }: typeof import("node:worker_threads") = createRequire(import.meta.url)("node:worker_threads");
  const worker = new Worker(SYNC_IN_PARALLEL, { eval: true, execArgv: [], workerData: { paths, flags: FLAGS } });
  await new Promise((done, fail) => worker.on("error", fail).on("exit", done));
}
