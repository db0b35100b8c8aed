// Work that one machine does for all: who may do it, and whether its result still counts.

import { DAY_MS } from "../../model/dates.ts";
import type { ClaimRequest, Grant, HubJob, Report, Work } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import { randomHex } from "../../platform/hash.ts";
import { unpack } from "./content.ts";
import { LogWriter } from "./log-writer.ts";
import type { Member } from "./members.ts";
import { describedFingerprints, saveCodeMap, saveVerdicts } from "./shared-results.ts";
import type { HubDatabase, Sql } from "./sql.ts";
import { confirmCitations } from "./usage.ts";

async function lastDone({ sql, member }: LogWriter, job: HubJob): Promise<{ sha: string | null; is_recent: boolean }> {
  const [row] = await sql.rows<{ sha: string; is_recent: boolean }>(
    `SELECT sha, done_at > now() - interval '${DAY_MS} ms' AS is_recent FROM jobs WHERE project = $1 AND job = $2`,
    member.project,
    job,
  );
  return row ?? { sha: null, is_recent: false };
}

export async function memoriesToVerify(sql: Sql, { project }: Member, after: string): Promise<Work> {
  const rows = await sql.rows<{ content: string }>(
    `SELECT content FROM (
       SELECT id, content, sum(octet_length(content)) OVER (ORDER BY id) - octet_length(content) AS bytes_before
       FROM memories WHERE project = $1 AND id > $2 AND state = 'active' AND is_anchored ORDER BY id LIMIT ${LIMITS.hubBatch}
     ) page WHERE bytes_before < ${LIMITS.hubPageBytes} ORDER BY id`,
    project,
    after,
  );
  const memories = rows.map(({ content }) => {
    const { id, rev, anchors } = unpack(content).memory;
    return { id, rev, anchors };
  });
  const bytes = rows.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  const isFull = rows.length === LIMITS.hubBatch || bytes >= LIMITS.hubPageBytes;
  return { memories, described: [], next: isFull ? (memories.at(-1)?.id ?? null) : null };
}

export function claimJob(database: HubDatabase, member: Member, { job, sha, prev_sha }: ClaimRequest): Promise<Grant> {
  return LogWriter.run(database, member, async (log) => {
    const { sql } = log;
    const done = await lastDone(log, job);
    if (done.sha === sha && done.is_recent) return { outcome: "done" };
    if (done.sha !== prev_sha) return { outcome: "behind" };
    const claim = randomHex(16);
    const won = await sql.rows(
      `INSERT INTO claims AS c VALUES ($1, $2, $3, $4, now() + interval '${LIMITS.claimMs} ms')
       ON CONFLICT (project, job, sha) DO UPDATE SET claim = $4, expires_at = excluded.expires_at
       WHERE c.expires_at <= now() RETURNING claim`,
      member.project,
      job,
      sha,
      claim,
    );
    if (won.length === 0) return { outcome: "taken" };
    const work =
      job === "verify"
        ? await memoriesToVerify(sql, member, "")
        : { memories: [], described: await describedFingerprints(sql, member), next: null };
    return { outcome: "granted", claim, work };
  });
}

/** A claim that has expired still counts, unless another machine has taken it over or finished a head meanwhile. */
export function applyReport(database: HubDatabase, member: Member, report: Report): Promise<boolean> {
  const { job, sha, prev_sha, claim } = report;
  return LogWriter.run(database, member, async (log) => {
    const { sql } = log;
    const { project, name } = member;
    const release = "DELETE FROM claims WHERE project = $1 AND job = $2 AND sha = $3 AND claim = $4 RETURNING claim";
    const isHolder = (await sql.rows(release, project, job, sha, claim)).length > 0;
    if (!isHolder || (await lastDone(log, job)).sha !== prev_sha) return false;
    if (report.job === "codemap") await saveCodeMap(sql, member, report);
    else {
      await saveVerdicts(sql, member, report);
      await confirmCitations(sql, member, report.merged);
    }
    // Drop the other claims, which began from the previous head. After a force-push back to it, their shas would match.
    await sql.rows(
      `WITH overtaken AS (DELETE FROM claims WHERE project = $1 AND job = $2)
       INSERT INTO jobs VALUES ($1, $2, $3, $4, now(), $5)
       ON CONFLICT (project, job) DO UPDATE SET sha = $3, done_by = $4, done_at = now(), remote = $5`,
      project,
      job,
      sha,
      name,
      report.remote ?? null,
    );
    return true;
  });
}
