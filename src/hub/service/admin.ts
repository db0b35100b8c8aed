// The operator's actions on a hub's database: creating, listing and revoking tokens, and configuring a project.
import * as z from "zod";
import { publicKeyOf } from "../../ledger/tree-head.ts";
import { KedgeError } from "../../model/errors.ts";
import { hubName, hubRole } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import { createRedactor } from "../../model/redaction/redact.ts";
import type { HubRole } from "../../model/vocabulary.ts";
import { randomHex, sha256Hex } from "../../platform/hash.ts";
import type { Sql } from "./sql.ts";

const TOKEN_PREFIX = "kedge_hub_";
const DEFAULT_DAYS = 90;

const memberName = hubName.refine(
  (name) => createRedactor()(name).kinds.length === 0,
  "holds a secret, and would go on the log for good",
);

export const adminSchema = z.discriminatedUnion("action", [
  z.strictObject({
    action: z.literal("create"),
    project: hubName,
    role: hubRole,
    name: memberName.optional(),
    days: z.number().positive().max(LIMITS.hubTokenDays).optional(),
  }),
  z.strictObject({ action: z.literal("list"), project: hubName.optional() }),
  z.strictObject({
    action: z.literal("revoke"),
    id: z.string().regex(/^[0-9a-f]{12}$/, "must be an id from `kedge hub token list`"),
  }),
  z.strictObject({ action: z.literal("configure"), project: hubName, review: z.boolean().optional() }),
]);
export type AdminRequest = z.infer<typeof adminSchema>;
type RequestTo<Action> = Extract<AdminRequest, { action: Action }>;

export interface TokenEntry {
  id: string;
  project: string;
  name: string;
  role: HubRole;
  expires_at: string;
  state: "valid" | "expired" | "revoked";
}

interface ProjectEntry {
  project: string;
  requires_review: boolean;
  public_key: string;
  log_size: number;
}

export interface AdminResults {
  create: TokenEntry & { token: string };
  list: { tokens: TokenEntry[] };
  revoke: TokenEntry;
  configure: ProjectEntry;
}

export const TOKEN_STATE =
  "CASE WHEN t.revoked_at IS NOT NULL THEN 'revoked' WHEN t.expires_at <= now() THEN 'expired' ELSE 'valid' END";

async function tokensWhere(sql: Sql, condition: string, value: string | null): Promise<TokenEntry[]> {
  const rows = await sql.rows<Omit<TokenEntry, "expires_at"> & { expires_at: Date }>(
    `SELECT left(t.hash, 12) AS id, p.name AS project, t.name, t.role, t.expires_at, ${TOKEN_STATE} AS state
     FROM tokens t JOIN projects p ON p.id = t.project WHERE ${condition} ORDER BY p.name, t.created_at`,
    value,
  );
  return rows.map((row) => ({ ...row, expires_at: row.expires_at.toISOString() }));
}

/** A project begins with its first token. */
async function createToken(sql: Sql, request: RequestTo<"create">): Promise<AdminResults["create"]> {
  const { project, role, days = DEFAULT_DAYS } = request;
  const seed = randomHex(32);
  await sql.rows(
    "INSERT INTO projects (name, seed, public_key) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING",
    project,
    seed,
    publicKeyOf(Buffer.from(seed, "hex")),
  );
  const token = TOKEN_PREFIX + randomHex(32);
  const hash = sha256Hex(token);
  await sql.rows(
    `INSERT INTO tokens (hash, project, name, role, expires_at)
     SELECT $1, id, $3, $4, now() + $5::float8 * interval '1 day' FROM projects WHERE name = $2`,
    hash,
    project,
    request.name ?? `${role}-${hash.slice(0, 6)}`,
    role,
    days,
  );
  const [entry] = await tokensWhere(sql, "t.hash = $1", hash);
  return { token, ...(entry as TokenEntry) };
}

async function revokeToken(sql: Sql, id: string): Promise<TokenEntry> {
  await sql.rows("UPDATE tokens SET revoked_at = now() WHERE left(hash, 12) = $1 AND revoked_at IS NULL", id);
  const [entry] = await tokensWhere(sql, "left(t.hash, 12) = $1", id);
  if (entry) return entry;
  throw new KedgeError("NOT_FOUND", `No token has the id ${id}.`, "`kedge hub token list` shows the ids.");
}

async function configure(sql: Sql, { project, review }: RequestTo<"configure">): Promise<ProjectEntry> {
  const [entry] = await sql.rows<ProjectEntry>(
    `UPDATE projects SET requires_review = coalesce($2, requires_review) WHERE name = $1
     RETURNING name AS project, requires_review, public_key, log_size`,
    project,
    review ?? null,
  );
  if (entry) return entry;
  const remedy = "A project begins with its first token: `kedge hub token create`.";
  throw new KedgeError("NOT_FOUND", `The hub has no project ${project}.`, remedy);
}

export async function administer(sql: Sql, request: AdminRequest): Promise<AdminResults[keyof AdminResults]> {
  switch (request.action) {
    case "create":
      return createToken(sql, request);
    case "list":
      return { tokens: await tokensWhere(sql, "$1::text IS NULL OR p.name = $1", request.project ?? null) };
    case "revoke":
      return revokeToken(sql, request.id);
    case "configure":
      return configure(sql, request);
  }
}
