// The hub's process: what it opens, in which order it closes, and how its operator's commands reach its database.
import { systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { validate } from "../../model/schemas/validate.ts";
import { type AdminRequest, type AdminResults, administer, adminSchema } from "../service/admin.ts";
import { openEmbedded } from "../service/embedded.ts";
import type { DatabaseLocation, HubOptions, HubProgram, RunningHub } from "../service/hub-program.ts";
import { migrate } from "../service/migrations.ts";
import { connectToPostgres } from "../service/postgres.ts";
import type { HubDatabase } from "../service/sql.ts";
import { dropOldUsage } from "../service/usage.ts";
import { askRunningHub, openAdminPort, removeAdminPort } from "./admin-port.ts";
import { createApp } from "./app.ts";
import { LOOPBACK, listen } from "./listen.ts";
import { Observer } from "./observer.ts";

const HOUSEKEEPING_MS = 10 * 60_000;
/** Another process may be making the embedded database, which takes some seconds. */
const OPENING_MS = 60_000;
const LOCK_WAIT_MS = 200;

async function runHousekeeping(database: HubDatabase, { databaseUrl }: DatabaseLocation): Promise<void> {
  await dropOldUsage(database);
  // PGlite has no background workers to vacuum and checkpoint.
  if (!databaseUrl) for (const chore of ["VACUUM ANALYZE", "CHECKPOINT"]) await database.script(chore);
}

async function serve(options: HubOptions): Promise<RunningHub> {
  const { databaseUrl, dataDir, host = LOOPBACK, port, requestsPerMinute = LIMITS.hubRequestsPerMinute } = options;
  const observer = new Observer(options.writeLog);
  const database = databaseUrl ? connectToPostgres(databaseUrl) : await openEmbedded(dataDir, LIMITS.lockWaitMs);
  const held: (() => unknown)[] = [() => database.close()];
  let isStopping = false;
  const close = async (): Promise<void> => {
    isStopping = true;
    for (const release of held.splice(0).reverse()) await release();
  };
  try {
    if (!databaseUrl) removeAdminPort(dataDir);
    observer.log("migrated", { database: databaseUrl ? "postgresql" : "embedded", ...(await migrate(database)) });
    if (!databaseUrl) held.push(await openAdminPort(database, dataDir));
    const complain = (error: unknown): void => observer.log("housekeeping", { code: systemCode(error) }, "error");
    const chores = setInterval(() => runHousekeeping(database, options).catch(complain), HOUSEKEEPING_MS);
    held.push(() => clearInterval(chores));
    const app = createApp({ database, observer, requestsPerMinute, isStopping: () => isStopping });
    const listener = await listen(app, host, port);
    held.push(listener.close);
    observer.log("listening", { url: listener.url });
    return {
      url: listener.url,
      async close() {
        observer.log("stopping");
        await close();
        observer.log("stopped");
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function runOn(database: HubDatabase, request: AdminRequest): Promise<unknown> {
  try {
    await migrate(database);
    return await administer(database, request);
  } finally {
    await database.close();
  }
}

async function runEmbedded(folder: string, request: AdminRequest): Promise<unknown> {
  for (const deadline = Date.now() + OPENING_MS; ; ) {
    const database = await openEmbedded(folder, LOCK_WAIT_MS).catch((error) => {
      if (systemCode(error) !== "LOCKED" || Date.now() > deadline) throw error;
    });
    const answer = await (database ? runOn(database, request) : askRunningHub(folder, request));
    if (answer) return answer;
  }
}

export const hubProgram: HubProgram = {
  serve,
  async administer<Action extends keyof AdminResults>(
    { databaseUrl, dataDir }: DatabaseLocation,
    action: Action,
    fields: object,
  ) {
    const request = validate(adminSchema, { action, ...fields });
    const answer = databaseUrl ? runOn(connectToPostgres(databaseUrl), request) : runEmbedded(dataDir, request);
    return (await answer) as AdminResults[Action];
  },
};
