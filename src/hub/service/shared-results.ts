// What shared work found at the integration head: verdicts, the code map and the canon.

import type { HubVerdict, Report, SharedUnit } from "../../model/hub/messages.ts";
import type { OutputOf } from "../../model/hub/routes.ts";
import { redact, unpack } from "./content.ts";
import type { Member } from "./members.ts";
import { columns, type Sql } from "./sql.ts";

type ReportOn<Job> = Extract<Report, { job: Job }>;

const PAGE_ROWS = 200;

const clean = (text: string): string => redact(text.toWellFormed()).text;

/** A verdict is about one revision, and says nothing of the next. */
export const CURRENT_VERDICTS = `verdicts v JOIN memories m
  ON m.project = v.project AND m.id = v.memory_id AND m.rev = v.rev AND m.state = 'active' WHERE v.project = $1`;

/** Replaces the verdicts. `since` is kept only along one line of history, so it starts again after a force-push. */
export async function saveVerdicts(sql: Sql, { project }: Member, report: ReportOn<"verify">): Promise<void> {
  const byId = new Map(report.verdicts.map((verdict) => [verdict.id, verdict]));
  const verdicts = [...byId.values()].map((verdict) => ({ ...verdict, reason: JSON.stringify(clean(verdict.reason)) }));
  const kept = report.is_descendant ? [...byId.keys()] : [];
  await sql.rows(
    "DELETE FROM verdicts WHERE project = $1 AND memory_id NOT IN (SELECT unnest($2::text[]))",
    project,
    kept,
  );
  await sql.rows(
    `INSERT INTO verdicts AS v (project, memory_id, rev, freshness, reason)
     SELECT $1, given.* FROM unnest($2::text[], $3::text[], $4::text[], $5::text[]) AS given (id, rev, freshness, reason)
     JOIN memories m ON m.project = $1 AND m.id = given.id AND m.rev IS NOT NULL
     ON CONFLICT (project, memory_id) DO UPDATE SET rev = excluded.rev, freshness = excluded.freshness,
       reason = excluded.reason, since = CASE WHEN v.freshness = excluded.freshness THEN v.since ELSE now() END`,
    project,
    ...columns(verdicts, "id", "rev", "freshness", "reason"),
  );
}

export async function listVerdicts(sql: Sql, { project }: Member, after: string): Promise<OutputOf<"verdicts">> {
  const rows = await sql.rows<Omit<HubVerdict, "title" | "since"> & { content: string; since: Date }>(
    `SELECT m.id, v.rev, v.freshness, v.reason, v.since, m.content FROM ${CURRENT_VERDICTS}
     AND v.memory_id > $2 ORDER BY v.memory_id LIMIT ${PAGE_ROWS}`,
    project,
    after,
  );
  const verdicts = rows.map(({ content, reason, since, ...verdict }) => ({
    ...verdict,
    title: unpack(content).memory.title,
    reason: JSON.parse(reason),
    since: since.toISOString(),
  }));
  return { verdicts, next: rows[PAGE_ROWS - 1]?.id ?? null };
}

export async function saveCodeMap(sql: Sql, { project }: Member, report: ReportOn<"codemap">): Promise<void> {
  const units = report.units.map(({ fingerprint, commit, lines }) => ({
    fingerprint,
    unit: JSON.stringify({ fingerprint, commit, lines: lines.map(clean) } satisfies SharedUnit),
  }));
  const statements = report.canon.flatMap(({ path, statements }) =>
    [...new Set(statements)].map((statement) => ({ statement, path: JSON.stringify(clean(path)) })),
  );
  await sql.rows(
    "INSERT INTO map_units SELECT $1, * FROM unnest($2::text[], $3::text[]) ON CONFLICT DO NOTHING",
    project,
    ...columns(units, "fingerprint", "unit"),
  );
  await sql.rows(
    `WITH canon AS (DELETE FROM canon WHERE project = $1)
     DELETE FROM map_units WHERE project = $1 AND fingerprint NOT IN (SELECT unnest($2::text[]))`,
    project,
    report.fingerprints,
  );
  const insert = "INSERT INTO canon SELECT $1, * FROM unnest($2::text[], $3::text[])";
  await sql.rows(insert, project, ...columns(statements, "statement", "path"));
}

export async function describedFingerprints(sql: Sql, { project }: Member): Promise<string[]> {
  const rows = await sql.rows<{ fingerprint: string }>("SELECT fingerprint FROM map_units WHERE project = $1", project);
  return rows.map(({ fingerprint }) => fingerprint);
}

export async function findUnits(sql: Sql, { project }: Member, fingerprints: string[]): Promise<SharedUnit[]> {
  const statement = "SELECT unit FROM map_units WHERE project = $1 AND fingerprint = ANY($2::text[])";
  return (await sql.rows<{ unit: string }>(statement, project, fingerprints)).map(({ unit }) => JSON.parse(unit));
}
