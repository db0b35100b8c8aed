// Which memories the team uses, by ids and hashes alone.
import type { Citations, HubFigures, UsageEvent } from "../../model/hub/messages.ts";
import { LogWriter } from "./log-writer.ts";
import type { Member } from "./members.ts";
import { columns, type HubDatabase, type Sql } from "./sql.ts";

const KEPT_DAYS = 90;
const MOST_USED = 20;

const isKnown = (id: string): string =>
  `EXISTS (SELECT FROM memories m WHERE m.project = $1 AND m.id = ${id} AND m.state <> 'purged')`;

/** Inserts events in the order of their ids, so that two senders of one spool cannot deadlock. */
export async function countUsage(sql: Sql, { project }: Member, events: UsageEvent[]): Promise<number> {
  const counted = await sql.rows(
    `INSERT INTO usage (project, event, memory_id, use, session)
     SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::text[]) AS given (event, id, use, session)
     WHERE ${isKnown("given.id")} ORDER BY given.event ON CONFLICT DO NOTHING RETURNING event`,
    project,
    ...columns(events, "event", "id", "use", "session"),
  );
  return counted.length;
}

/** The latest reading of a pull request replaces the one before, until it is merged. */
export function cite(database: HubDatabase, member: Member, citations: Citations): Promise<number> {
  const { pull_request, number, state, ids } = citations;
  return LogWriter.run(database, member, async ({ sql }) => {
    const condition = "project = $1 AND pull_request = $2";
    const values = [member.project, pull_request];
    const merged = await sql.rows(`SELECT FROM citations WHERE ${condition} AND is_merged`, ...values);
    if (merged.length > 0 && state !== "merged") return merged.length;
    await sql.rows(`DELETE FROM citations WHERE ${condition}`, ...values);
    const counted = await sql.rows(
      `INSERT INTO citations SELECT DISTINCT $1::int, $2::text, $3::int, given.id, $4::bool
       FROM unnest($5::text[]) AS given (id) WHERE ${isKnown("given.id")} RETURNING memory_id`,
      ...values,
      number,
      state === "merged",
      state === "closed" ? [] : ids,
    );
    return counted.length;
  });
}

export async function confirmCitations(sql: Sql, { project }: Member, numbers: number[]): Promise<void> {
  await sql.rows(
    "UPDATE citations SET is_merged = true WHERE project = $1 AND number = ANY($2::int[])",
    project,
    numbers,
  );
}

export function mostUsed(sql: Sql, { project }: Member): Promise<HubFigures["most_used"]> {
  const counts = ["injected", "recalled", "opened", "cited", "provisional"].map(
    (use) => `count(*) FILTER (WHERE use = '${use}')::int AS ${use}`,
  );
  return sql.rows(
    `SELECT memory_id AS id, ${counts} FROM (
       SELECT memory_id, use FROM usage WHERE project = $1
       UNION ALL SELECT memory_id, CASE WHEN is_merged THEN 'cited' ELSE 'provisional' END FROM citations WHERE project = $1
     ) uses WHERE ${isKnown("uses.memory_id")}
     GROUP BY memory_id ORDER BY cited DESC, provisional DESC, count(*) DESC, memory_id LIMIT ${MOST_USED}`,
    project,
  );
}

export async function dropOldUsage(sql: Sql): Promise<void> {
  await sql.rows(`DELETE FROM usage WHERE counted_at < now() - interval '${KEPT_DAYS} days'`);
}
