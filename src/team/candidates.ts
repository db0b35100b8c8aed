// A curator's inbox.
import { repeatedFile } from "../code/canon/repeats.ts";
import { sentenceKeys, statementKey } from "../code/canon/statements.ts";
import { KedgeError } from "../model/errors.ts";
import type { InputOf, OutputOf } from "../model/hub-routes.ts";
import type { SharedMemory } from "../model/hub-schemas.ts";
import { textHash } from "../store/memory-file.ts";
import { newRevision } from "../store/names.ts";
import { seal, sealedAs, unseal } from "./content.ts";
import { LogWriter } from "./log-writer.ts";
import type { Member } from "./members.ts";
import type { HubDatabase, Sql } from "./sql.ts";

const PAGE_ROWS = 100;

interface Listed {
  name: string;
  sender: string;
  created_at: Date;
  content: string;
  published: string | null;
  behind: boolean;
}

async function filesByStatement(sql: Sql, project: number, bodies: string[]): Promise<Map<string, string[]>> {
  const hashes = bodies.flatMap((body) => [statementKey(body), ...sentenceKeys(body)]).map(textHash);
  const rows = await sql.rows<{ statement: string; paths: string[] }>(
    "SELECT statement, array_agg(path) AS paths FROM canon WHERE project = $1 AND statement = ANY($2::text[]) GROUP BY 1",
    project,
    hashes,
  );
  return new Map(rows.map(({ statement, paths }) => [statement, paths.map((path) => JSON.parse(path))]));
}

export async function listCandidates(sql: Sql, { project }: Member, after: string): Promise<OutputOf<"candidates">> {
  const rows = await sql.rows<Listed>(
    `SELECT c.name, c.sender, c.created_at, c.content, m.content AS published,
       c.conflict_of IS NOT NULL OR coalesce(m.version, 0) <> c.base AS behind
     FROM candidates c LEFT JOIN memories m ON m.project = c.project AND m.id = coalesce(c.conflict_of, c.id)
     WHERE c.project = $1 AND c.name > $2 AND c.content IS NOT NULL ORDER BY c.name LIMIT ${PAGE_ROWS}`,
    project,
    after,
  );
  const listed = rows.map(({ name, sender, created_at, content, published, behind }) => ({
    id: name,
    by: sender,
    at: created_at.toISOString(),
    memory: unseal(content).memory,
    replaces: published === null ? undefined : unseal(published).memory.body,
    behind,
  }));
  const bodies = listed.map(({ memory }) => memory.body);
  const files = await filesByStatement(sql, project, bodies);
  const repeats = (body: string): string | undefined => repeatedFile(body, (key) => files.get(textHash(key)) ?? []);
  return {
    candidates: listed.map((candidate) => ({ ...candidate, repeats: repeats(candidate.memory.body) })),
    next: rows[PAGE_ROWS - 1]?.name ?? null,
  };
}

async function revise(log: LogWriter, id: string, changes: Partial<SharedMemory>, by?: string): Promise<boolean> {
  const content = await log.content(id);
  if (!content) return false;
  const { memory, author } = unseal(content);
  log.put(seal({ ...memory, ...changes, rev: newRevision(), parents: [memory.rev] }, by ?? author));
  return true;
}

async function accept(log: LogWriter, content: string): Promise<void> {
  const { memory, author } = unseal(content);
  const { id, conflict_of, supersedes = [], title, body, tags, anchors, agent, origin } = memory;
  await log.load([id, ...supersedes, ...(conflict_of ? [conflict_of] : [])]);
  if (conflict_of && (await revise(log, conflict_of, { title, body, tags, anchors, agent, origin }, author))) {
    log.remove("forget", id);
    return;
  }
  log.put(seal({ ...memory, status: "active", conflict_of: undefined }, author));
  for (const old of supersedes) {
    if (old !== id && log.row(old)?.state === "active")
      await revise(log, old, { status: "superseded", superseded_by: id });
  }
}

/** Its author's machine still shows the rejected edit. Announcing the published text again puts that right. */
async function reject(log: LogWriter, content: string): Promise<void> {
  const { id, conflict_of } = unseal(content).memory;
  await log.load([id]);
  const published = await log.content(id);
  if (published) log.put(sealedAs(published));
  else if (conflict_of || log.row(id)?.state === "forgotten") log.remove("forget", id);
}

export function decideCandidates(database: HubDatabase, member: Member, request: InputOf<"decide">): Promise<string[]> {
  const names = [...new Set(request.ids)];
  const isAccepted = request.decision === "accept";
  return LogWriter.run(database, member, async (log) => {
    const these = "project = $1 AND name = ANY($2::text[]) AND content IS NOT NULL";
    const statement = `SELECT name, content FROM candidates WHERE ${these} ORDER BY created_at, name`;
    const rows = await log.sql.rows<{ name: string; content: string }>(statement, member.project, names);
    const missing = names.find((name) => !rows.some((row) => row.name === name));
    if (missing) {
      const message = `${missing} is not waiting on the hub, so nothing was decided.`;
      throw new KedgeError("NOT_FOUND", message, "`kedge inbox --hub` shows what is.");
    }
    for (const { content } of rows) await (isAccepted ? accept : reject)(log, content);
    // A rejected text's hash stays, so that the next runner to learn it does not ask again.
    const settle = isAccepted ? "DELETE FROM candidates" : "UPDATE candidates SET content = NULL";
    await log.sql.rows(`${settle} WHERE ${these}`, member.project, names);
    return names;
  });
}
