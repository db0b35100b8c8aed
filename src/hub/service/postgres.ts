import pg from "pg";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { HubDatabase, Sql } from "./sql.ts";

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;

/** Every failure of the database is the hub's to fix and the sender's to retry. The driver's message may quote a row. */
function failure(cause: unknown): never {
  const code = systemCode(cause);
  const isAboutRows = /^(2[23]|P0)/.test(code);
  const detail = isAboutRows ? code : (cause as Error).message || code;
  const remedy = "Try again. If it lasts, check that PostgreSQL is running and that the hub's database URL is right.";
  throw new KedgeError("HUB_FAILED", `The hub's database did not answer (${detail}).`, remedy, { cause });
}

function sqlOver(client: pg.Pool | pg.PoolClient): Sql {
  return {
    rows: async (statement, ...values) => (await client.query(statement, values).catch(failure)).rows,
    script: async (statements) => void (await client.query(statements).catch(failure)),
  };
}

export function connectToPostgres(url: string): HubDatabase {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    const remedy = "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE.";
    throw new KedgeError("INVALID_INPUT", "The database URL is not PostgreSQL's.", remedy);
  }
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "kedge-hub",
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
  });
  // A lost connection fails the statement that is using it. With no listener, it would also end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return {
    ...sqlOver(pool),
    async transaction(work) {
      const client = await pool.connect().catch(failure);
      const sql = sqlOver(client);
      let isBroken = false;
      try {
        // Without the timeout, a replica that froze would hold its project's lock for good.
        await sql.script(
          `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${LIMITS.hubRequestMs}`,
        );
        const result = await work(sql);
        await sql.script("COMMIT");
        return result;
      } catch (error) {
        await sql.script("ROLLBACK").catch(() => (isBroken = true));
        throw error;
      } finally {
        client.release(isBroken);
      }
    },
    close: () => pool.end(),
  };
}
