// The commands of whoever runs a hub: `kedge hub serve`, `token` and `project`. They need its database, and no store.
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { environmentOf } from "../../api/locate.ts";
import type { AdminResults, TokenEntry } from "../../hub/service/admin.ts";
import type { DatabaseLocation } from "../../hub/service/hub-program.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { HUB_ROLES } from "../../model/vocabulary.ts";
import type { Invocation } from "../invocation.ts";
import { examples } from "../options.ts";
import { table } from "../present.ts";
import { portOf, whenStopped } from "../serving.ts";

const DEFAULT_PORT = 7421;

type DatabaseFlags = Partial<DatabaseLocation>;

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("It must be a number above 0.");
}

const withDatabaseOptions = (command: Command): Command =>
  command
    .option("--database-url <url>", "a PostgreSQL database (default: $KEDGE_HUB_DATABASE_URL, or the embedded one)")
    .option("--data-dir <folder>", "where the embedded database is (default: hub in Kedge's home)");

function databaseOf({ env, location }: Invocation, { databaseUrl, dataDir }: DatabaseFlags): DatabaseLocation {
  if (databaseUrl !== undefined && dataDir !== undefined) {
    throw new KedgeError("INVALID_INPUT", "A hub has one database.", "Give --database-url or --data-dir, not both.");
  }
  // An unset variable in a script must not quietly start an empty hub.
  if (databaseUrl === "")
    throw new KedgeError("INVALID_INPUT", "--database-url is empty.", "Give a postgres:// address.");
  if (dataDir) return { dataDir: resolve(dataDir) };
  return {
    databaseUrl: databaseUrl || env.KEDGE_HUB_DATABASE_URL || undefined,
    dataDir: join(environmentOf(location).home, "hub"),
  };
}

async function administer<Action extends keyof AdminResults>(
  run: Invocation,
  action: Action,
  { databaseUrl, dataDir, ...fields }: DatabaseFlags & Record<string, unknown>,
): Promise<AdminResults[Action]> {
  ownerOnly(run.caller, "manage a hub");
  const database = databaseOf(run, { databaseUrl, ...(dataDir !== undefined && { dataDir }) });
  return (await run.servers.hub()).administer(database, action, fields);
}

export function addServe(hub: Command, run: Invocation): void {
  const command = withDatabaseOptions(hub.command("serve"))
    .summary("run a hub")
    .description("Run a hub until you stop it. Its log goes to stderr, one JSON object to a line.")
    .option("--port <port>", "0 takes a free one", portOf, DEFAULT_PORT)
    .option("--host <address>", "listen here instead of on loopback; put TLS in front of it")
    .option(
      "--rate-limit <requests>",
      `for each token, in a minute (default: ${LIMITS.hubRequestsPerMinute})`,
      positive,
    )
    .action(
      run.action(
        async ({
          port,
          host,
          rateLimit,
          ...flags
        }: DatabaseFlags & { port: number; host?: string; rateLimit?: number }) => {
          const writeLog = (line: string): void => void process.stderr.write(line);
          const options = { ...databaseOf(run, flags), port, host, requestsPerMinute: rateLimit, writeLog };
          const { url, close } = await (await run.servers.hub()).serve(options);
          // The report is printed now, and the open port keeps the process alive.
          whenStopped(close);
          return { fields: { url, pid: process.pid }, text: () => `The hub is listening on ${url}` };
        },
      ),
    );
  examples(command, "kedge hub serve", "kedge hub serve --database-url postgres://kedge@db/kedge --host 0.0.0.0");
}

function tokensText(tokens: TokenEntry[]): string {
  const rows = tokens.map(({ id, project, name, role, state, expires_at }) => [
    id,
    project,
    name,
    role,
    state,
    expires_at.slice(0, 10),
  ]);
  return rows.length > 0
    ? table([["id", "project", "name", "role", "state", "expires"], ...rows])
    : "There are no tokens.";
}

export function addTokens(hub: Command, run: Invocation): void {
  const token = hub.command("token").description("create, list and revoke tokens");
  withDatabaseOptions(token.command("create"))
    .description("make a token, and with a project's first token the project")
    .requiredOption("--project <name>", "the one project that it opens")
    .addOption(new Option("--role <role>", "what it may do").choices(HUB_ROLES).makeOptionMandatory())
    .option("--name <name>", "who it is, as the log and other members will see it")
    .option("--days <days>", "how long it lasts (default: 90)", positive)
    .action(
      run.action(async (flags: DatabaseFlags) => {
        const made = await administer(run, "create", flags);
        const notes = `Token ${made.id}, for ${made.name}, lasts until ${made.expires_at.slice(0, 10)}. It is not shown again.`;
        return { fields: made, text: () => made.token, ...(!run.isJson && { notes }) };
      }),
    );
  withDatabaseOptions(token.command("list"))
    .description("list the tokens, without their secrets")
    .option("--project <name>", "only this project's")
    .action(
      run.action(async (flags: DatabaseFlags) => {
        const fields = await administer(run, "list", flags);
        return { fields, text: () => tokensText(fields.tokens) };
      }),
    );
  withDatabaseOptions(token.command("revoke"))
    .description("end a token at once, on every replica")
    .argument("<id>", "from `kedge hub token list`")
    .action(
      run.action(async (id: string, flags: DatabaseFlags) => {
        const fields = await administer(run, "revoke", { ...flags, id });
        return { fields, text: () => `Revoked ${fields.name}'s token for ${fields.project}.` };
      }),
    );
  examples(token, "kedge hub token create --project shop --role writer --name ci");
}

export function addProject(hub: Command, run: Invocation): void {
  const command = withDatabaseOptions(hub.command("project"))
    .description("show a project's key, or say whether it requires review")
    .argument("<name>")
    .option("--review", "hold every writer's memory for a curator")
    .option("--no-review", "publish deliberate memories at once")
    .action(
      run.action(async (project: string, flags: DatabaseFlags) => {
        const fields = await administer(run, "configure", { ...flags, project });
        const review = fields.requires_review ? "required" : "only of captured material";
        return {
          fields,
          text: () =>
            table([
              ["project", project],
              ["review", review],
              ["key", fields.public_key],
              ["log", fields.log_size],
            ]),
        };
      }),
    );
  examples(command, "kedge hub project shop --review");
}
