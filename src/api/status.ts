import { accessSync, constants } from "node:fs";
import type { CaptureHealth } from "../capture/health.ts";
import { captureChecks } from "../doctor/checks.ts";
import { isReadOnlyFailure, type KedgeError, toKedgeError } from "../model/errors.ts";
import { plural } from "../model/text.ts";
import { STATUSES, type Status } from "../model/vocabulary.ts";
import { countPending } from "../review/changes.ts";
import { type ClientReport, inspectClients, pendingNotes } from "../setup/clients.ts";
import { leaseRefusal } from "../store/lock.ts";
import type { LogEntry } from "../store/log.ts";
import { withheldRemedy } from "../store/quarantine.ts";
import { vouch } from "../store/vouch.ts";
import { rowsAddedSince, standingAdoption } from "../transfer/adopt/note.ts";
import { readCaptureHealth } from "./capture.ts";
import { type HubStanding, readHubStanding } from "./hub.ts";
import type { Surroundings } from "./locate.ts";
import { type ModelStatus, modelStatus } from "./model.ts";
import { setupContext } from "./project.ts";
import type { Request } from "./request.ts";
import type { Used } from "./usage.ts";

const RECENT_MS = 24 * 60 * 60 * 1000;
const SHOWN = 5;
/** Failures of a sync that need nothing from the owner. */
const PASSING = ["HUB_UNREACHABLE", "HUB_FAILED", "RATE_LIMITED", "LOCKED"];

export interface Problem {
  message: string;
  remedy: string;
}

export interface StoreStatus {
  store: string;
  /** Whether hooks and MCP act in this project. */
  enabled: boolean;
  rows: number;
  counts: Record<Status, number>;
  withheld: { id: string; reason: string }[];
  clients: ClientReport[];
  /** Events seen and excluded, memories kept and failures, for each client. */
  capture: CaptureHealth["clients"];
  most_used: Used[];
  /** Whether recall also goes by meaning. */
  model: ModelStatus;
  /** Null unless the store has joined one. */
  hub: HubStanding | null;
  /** What needs the owner's attention. */
  problems: Problem[];
  /** What is worth knowing and may pass by itself. */
  warnings: string[];
  log: string;
}

const asProblem = ({ message, remedy }: KedgeError): Problem => ({ message, remedy });

function writeObstacle(root: string): KedgeError | undefined {
  try {
    accessSync(root, constants.W_OK);
    return leaseRefusal(root);
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
    return toKedgeError(error);
  }
}

function recentFailures(entries: LogEntry[]): string[] {
  const recent = entries.filter(({ level, at }) => level === "error" && Date.now() - Date.parse(at) < RECENT_MS);
  const latest = new Map(recent.map(({ message, at }) => [message, at]));
  return [...latest].slice(-SHOWN).map(([message, at]) => `${at}: ${message}`);
}

/** Reads every memory's file, because a count that hides withheld ones would report health that is not there. */
export async function readStatus({ storage, usage, caller }: Request, here: Surroundings): Promise<StoreStatus> {
  usage.readCommits();
  const { site, witness, catalog, log } = storage;
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  const withheld: StoreStatus["withheld"] = [];
  const uncaptured: Problem[] = [];
  for (const entry of catalog.memories({ isolated: false }, "1")) {
    const doubt = entry.live ? vouch(storage, entry).doubt : undefined;
    counts[doubt ? "quarantined" : entry.status]++;
    if (doubt) withheld.push({ id: entry.id, reason: doubt });
    if (doubt && !entry.change_id)
      uncaptured.push({ message: `${entry.id} is withheld: ${doubt}.`, remedy: withheldRemedy(entry.id) });
  }
  const changes = countPending(storage);
  const clients = inspectClients(setupContext(here));
  const capture = readCaptureHealth(storage, here, clients);
  const frozen = storage.frozen({ dryRun: true });
  const model = await modelStatus(storage);
  const hub = readHubStanding(site);
  const unsynced = hub?.failure && {
    message: `The last sync failed. ${hub.failure.message}`,
    remedy: hub.failure.remedy,
  };
  const adoption = standingAdoption(site);
  const addedSince = adoption ? rowsAddedSince(adoption) : 0;
  const mayPass = PASSING.includes(hub?.failure?.code ?? "");
  const problems = [
    ...(frozen ? [asProblem(frozen)] : []),
    ...uncaptured.slice(0, SHOWN),
    ...(adoption && !adoption.applied
      ? [
          {
            message: `The adoption of ${adoption.source} was interrupted.`,
            remedy: "Run the same `kedge adopt` again.",
          },
        ]
      : []),
    ...(unsynced && !mayPass ? [unsynced] : []),
    ...(changes > 0
      ? [
          {
            message: `${plural(changes, "outside change waits", "outside changes wait")} for review.`,
            remedy: "Run `kedge review`.",
          },
        ]
      : []),
    ...(model.state === "broken" ? [{ message: model.message, remedy: model.remedy }] : []),
    ...(model.state === "ready" && model.reranker_fault
      ? [
          {
            message: `The reranker cannot be used (${model.reranker_fault}).`,
            remedy: "Run `kedge model install` again.",
          },
        ]
      : []),
    ...captureChecks(clients, capture).flatMap(({ findings }) => findings),
  ];
  const obstacle = writeObstacle(site.root);
  const foreignRows = witness.foreign.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  const warnings = [
    ...(obstacle ? [`${obstacle.message} ${obstacle.remedy}`] : []),
    ...(foreignRows > 0
      ? [`Another program appended ${plural(foreignRows, "row")}. What they put is not served.`]
      : []),
    ...(addedSince > 0
      ? [
          `Another program has added ${plural(addedSince, "row")} to ${adoption?.source} since it was adopted. \`kedge import\` takes its memories again.`,
        ]
      : []),
    ...clients.flatMap(({ pending }) =>
      problems.some(({ message }) => message === pending?.message) ? [] : pendingNotes(pending),
    ),
    ...capture.warnings,
    ...(unsynced && mayPass ? [`${unsynced.message} ${unsynced.remedy}`] : []),
    ...(hub?.unsent ? [`The hub lacks ${plural(hub.unsent, "change")} made here. \`kedge sync\` says why.`] : []),
    ...recentFailures(log.entries()),
  ];
  const enabled = here.env.KEDGE !== "off" && (here.named !== undefined || here.project.pointer?.enabled === true);
  return {
    store: site.root,
    enabled,
    rows: witness.tip.seq,
    counts,
    withheld,
    clients,
    capture: capture.clients,
    model,
    hub,
    most_used: usage.top(SHOWN, caller.agent),
    problems,
    warnings,
    log: log.file,
  };
}
