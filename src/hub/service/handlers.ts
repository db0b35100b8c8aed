import type { HubFigures } from "../../model/hub/messages.ts";
import type { InputOf, OutputOf, RouteName } from "../../model/hub/routes.ts";
import { decideCandidates, listCandidates } from "./candidates.ts";
import { applyChanges } from "./changes.ts";
import { createMemory } from "./create.ts";
import { applyReport, claimJob, memoriesToVerify } from "./jobs.ts";
import { readLog } from "./log-reader.ts";
import type { Member } from "./members.ts";
import { CURRENT_VERDICTS, findUnits, listVerdicts } from "./shared-results.ts";
import type { HubDatabase, Sql } from "./sql.ts";
import { cite, countUsage, mostUsed } from "./usage.ts";

export type Handler<Name extends RouteName> = (
  database: HubDatabase,
  member: Member,
  input: InputOf<Name>,
) => Promise<OutputOf<Name>>;

async function figures(sql: Sql, member: Member): Promise<HubFigures> {
  const [counts] = await sql.rows<HubFigures>(
    `SELECT (SELECT count(*)::int FROM memories WHERE project = $1 AND state = 'active') AS memories,
       (SELECT count(*)::int FROM candidates WHERE project = $1 AND content IS NOT NULL) AS candidates,
       (SELECT count(*)::int FROM ${CURRENT_VERDICTS} AND v.freshness = 'stale') AS stale,
       (SELECT count(*)::int FROM map_units WHERE project = $1) AS directories`,
    member.project,
  );
  const { log_size, jobs } = member;
  return { ...(counts as HubFigures), log_size, jobs, most_used: await mostUsed(sql, member) };
}

/** What each route does, once its caller is admitted and its input is valid. */
export const HANDLERS: { [Name in RouteName]: Handler<Name> } = {
  log: (database, member, { after }) => readLog(database, member, after),
  changes: async (database, member, { changes }) => ({ results: await applyChanges(database, member, changes) }),
  create: createMemory,
  candidates: (database, member, { after }) => listCandidates(database, member, after),
  decide: async (database, member, request) => ({ ids: await decideCandidates(database, member, request) }),
  claim: claimJob,
  work: (database, member, { after }) => memoriesToVerify(database, member, after),
  report: async (database, member, report) => ({ applied: await applyReport(database, member, report) }),
  verdicts: (database, member, { after }) => listVerdicts(database, member, after),
  units: async (database, member, { fingerprints }) => ({ units: await findUnits(database, member, fingerprints) }),
  usage: async (database, member, { events }) => ({ counted: await countUsage(database, member, events) }),
  cite: async (database, member, citations) => ({ counted: await cite(database, member, citations) }),
  status: figures,
};
