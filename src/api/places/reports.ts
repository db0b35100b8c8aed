// What the personal store adds to a project's status, and to the page's counts.
import { existsSync } from "node:fs";
import { type Problem, toKedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { uncapturedPaths } from "../../review/uncaptured.ts";
import { forPersonalStore } from "../../store/home/index.ts";
import { EVERY_AGENT, USERS_RULES } from "../../store/index.ts";
import { readWitness } from "../../store/maintenance.ts";
import { type GuardReport, guardReports } from "../guards.ts";
import { type Overview, withGroups } from "../reports/figures.ts";
import type { ProjectStatus } from "../reports/status.ts";
import { readStoreHealth } from "../reports/store-health.ts";
import { keptSince, type Week } from "../reports/week.ts";
import { type Places, readIn } from "./places.ts";
import { type RepeatedRule, repeatedRules } from "./repeated-rules.ts";

export interface PersonalStatus {
  store: string;
  rules: number;
  /** They are in the project's count of candidates too, as they are in its inbox. */
  candidates: number;
}

export interface StoreStatus extends ProjectStatus {
  /** Null until something is saved there, and while it cannot be read. */
  personal: PersonalStatus | null;
  /** The project's rules that could be made personal. An agent is given none. */
  repeated_rules: RepeatedRule[];
}

/** All that status needs of the personal store comes from one read, since each would wait for a lock that is held. */
interface Inspected {
  faults: Problem[];
  found?: Pick<Week, "kept" | "kept_rules"> & { personal: PersonalStatus; guards: GuardReport[] };
}

async function inspectPersonal(places: Places, sinceMs: number): Promise<Inspected> {
  const { own, personal, personalPaths } = places;
  if (personal === own) return { faults: [] };
  try {
    if (!personal) {
      const rows = readWitness(personalPaths.witness)?.tip.seq ?? 0;
      const message = `It had ${plural(rows, "row")}, and is gone.`;
      const remedy =
        "`kedge restore` brings it back from a full export, and `kedge remember --personal` starts a new one.";
      return { faults: rows > 0 && !existsSync(personalPaths.root) ? [{ message, remedy }] : [] };
    }
    return await readIn(personal, async (request) => {
      const { engine } = request;
      const rules = engine.catalog.count(EVERY_AGENT, USERS_RULES);
      const candidates = engine.catalog.count(EVERY_AGENT, { status: "candidate" });
      const frozen = engine.frozen({ dryRun: true });
      const faults = frozen ? [frozen] : (await readStoreHealth(engine)).problems;
      return {
        // The name of a file that Kedge did not write may hold a secret.
        faults: faults.map(({ message, remedy }) => ({ message: engine.redact(message).text, remedy })),
        found: {
          personal: { store: personalPaths.root, rules, candidates },
          guards: guardReports(request),
          ...keptSince(engine, sinceMs),
        },
      };
    });
  } catch (error) {
    return { faults: [toKedgeError(error)] };
  }
}

/** A fault of the personal store is only a warning, since the project's own store still works. */
export async function withPersonalStatus(
  places: Places,
  status: ProjectStatus,
  isOwner: boolean,
): Promise<StoreStatus> {
  const { week, counts } = status;
  const { faults, found } = await inspectPersonal(places, Date.parse(week.since));
  const { personal = null, guards = [], kept = 0, kept_rules = 0 } = found ?? {};
  const warnings = faults.map(
    ({ message, remedy }) =>
      `The personal store, ${places.personalPaths.root}, needs attention. ${message} ${forPersonalStore(remedy)}`,
  );
  const isUnread = !found && faults.length > 0;
  return {
    ...status,
    week: { ...week, kept: week.kept + kept, kept_rules: week.kept_rules + kept_rules },
    counts: { ...counts, candidate: counts.candidate + (personal?.candidates ?? 0) },
    guards: [...status.guards, ...guards],
    warnings: [...status.warnings, ...warnings],
    personal,
    repeated_rules: isOwner && !isUnread ? await repeatedRules(places) : [],
  };
}

/** The page lists both stores, so it counts both, and reads again when either ledger moves. */
export async function withPersonalCounts(places: Places, own: Overview): Promise<Overview> {
  const found = await places.besideOwn(({ engine }) => ({
    seq: engine.witness.tip.seq,
    groups: engine.catalog.countByStatus(),
    changes: engine.catalog.reviews.countPending() + uncapturedPaths(engine, true).length,
    guards: engine.catalog.count(EVERY_AGENT, { has: "proposed_guard" }),
  }));
  if (!found) return own;
  const { seq, groups, changes, guards } = found;
  return withGroups(
    { ...own, seq: own.seq + seq, personal_changes: changes, waiting_guards: own.waiting_guards + guards },
    groups,
  );
}
