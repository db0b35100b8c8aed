// `store.status`: gathers the counts, problems and warnings of every part of Kedge into one report.
import { accessSync, constants } from "node:fs";
import type { CaptureHealth } from "../../capture/sessions/capture-health.ts";
import { Sessions } from "../../capture/sessions/sessions.ts";
import type { Workspace } from "../../code/workspace.ts";
import { type Check, captureChecks } from "../../doctor/checks.ts";
import { DAY_MS, isoTime } from "../../model/dates.ts";
import { isReadOnlyFailure, type Problem, toKedgeError, unlessSystemError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { STATUSES, type Status } from "../../model/vocabulary.ts";
import { type CommitCounts, readCommitIndex } from "../../recall/history/commit-index.ts";
import { indexProgress, mapProgress, readStamp } from "../../recall/repo-index/stamp.ts";
import { type ClientReport, pendingNotes, tryClients } from "../../setup/inspect.ts";
import { hiddenStoreWarning, type LogEntry, networkDiskWarning, type StorePaths } from "../../store/home/index.ts";
import { isUnwritable, SERVED, type StoreEngine } from "../../store/index.ts";
import { checkRoom, leaseRefusal } from "../../store/maintenance.ts";
import { currentAdoption, rowsAddedSince } from "../../transfer/adopt/adoption-state.ts";
import { readCaptureHealth, withState } from "../capture.ts";
import { type GuardReport, guardReports } from "../guards.ts";
import { type HubStanding, readHubStanding } from "../hub.ts";
import { type Environment, isOn } from "../locate.ts";
import { fitsNoFile } from "../memories/rule-paths.ts";
import { setupContext } from "../project.ts";
import { type PublishedStatus, publishedStatus } from "../published/status.ts";
import { type Request, scopeOf } from "../request.ts";
import { type ModelStatus, modelStatus } from "../upkeep/model.ts";
import { readStoreHealth, type StoreHealth } from "./store-health.ts";
import type { UsedMemory } from "./usage.ts";
import { readWeek, type Week } from "./week.ts";

const SHOWN = 5;
/** Failures of a sync that need nothing from the owner. */
const TRANSIENT_CODES = ["HUB_UNREACHABLE", "HUB_FAILED", "RATE_LIMITED", "LOCKED"];

export interface ProjectStatus {
  week: Week;
  store: string;
  /** Whether hooks and MCP act in this project. */
  enabled: boolean;
  rows: number;
  counts: Record<Status, number>;
  withheld: { id: string; reason: string }[];
  clients: ClientReport[];
  /** Events seen and excluded, memories kept and failures, for each client. */
  capture: (CaptureHealth["clients"][number] & { last_seen: string | null })[];
  /** The checks of `doctor` on the clients, so that a program which runs both need start their hooks only once. */
  client_checks: Check[];
  most_used: UsedMemory[];
  guards: GuardReport[];
  /** Whether recall also goes by meaning. */
  model: ModelStatus;
  /** The index of commit messages. Null until it is first built, and without git. */
  commits: CommitCounts | null;
  /** Null unless the store has joined one. */
  hub: HubStanding | null;
  /** Null where the repository has nothing under .kedge/. */
  published: PublishedStatus | null;
  /** What needs the owner's attention. */
  problems: Problem[];
  /** What is worth knowing and may clear up by itself. */
  warnings: string[];
  log: string;
}

type IfAny<Value> = Value | false | null | undefined;

/** What one part of Kedge has to report. */
interface Concerns {
  problems?: IfAny<Problem>[];
  warnings?: IfAny<string>[];
}

const asProblem = ({ message, remedy }: Problem): Problem => ({ message, remedy });
const asWarning = ({ message, remedy }: Problem): string => `${message} ${remedy}`;

/** A home that is read-only by design gets a warning. One that is full or failing is a problem for the owner. */
function writeConcerns(storePaths: StorePaths): Concerns {
  try {
    accessSync(storePaths.root, constants.W_OK);
    checkRoom(storePaths);
    const refusal = leaseRefusal(storePaths.root);
    return { warnings: [refusal && asWarning(refusal)] };
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    const failure = toKedgeError(error);
    if (isReadOnlyFailure(error)) return { warnings: [asWarning(failure)] };
    return { problems: [{ message: `Nothing can be saved. ${failure.message}`, remedy: failure.remedy }] };
  }
}

function recentFailures(entries: LogEntry[]): string[] {
  const recent = entries.filter(({ level, at }) => level === "error" && Date.now() - Date.parse(at) < DAY_MS);
  const latest = new Map(recent.map(({ message, at }) => [message, at]));
  return [...latest].slice(-SHOWN).map(([message, at]) => `${at}: ${message}`);
}

function countByStatus({ catalog }: StoreEngine, { withheld }: StoreHealth): ProjectStatus["counts"] {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  const doubted = new Set(withheld.map(({ id }) => id));
  for (const { id, status, replaced } of catalog.summaries(["id", "status", "replaced"])) {
    if (!replaced) counts[doubted.has(id) ? "quarantined" : status]++;
  }
  return counts;
}

function storeConcerns(engine: StoreEngine, health: StoreHealth): Concerns {
  const frozen = engine.frozen({ dryRun: true });
  const foreignRows = engine.witness.foreign.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  // The name of a file that Kedge did not write may hold a secret.
  const redacted = ({ message, remedy }: Problem): Problem => ({ message: engine.redact(message).text, remedy });
  const others = health.problems.filter(({ message }) => !frozen?.message.includes(message));
  return {
    problems: [...(frozen ? [frozen] : []), ...others].map(redacted),
    warnings: [
      foreignRows > 0 && `Another program appended ${plural(foreignRows, "row")}. What they put is not served.`,
      ...health.warnings.map(redacted).map(asWarning),
    ],
  };
}

function gitConcerns({ gitRefusal: refusal }: Workspace): Concerns {
  const effect = "Until that is mended, memories may get no anchor, and `check` and `map` fail.";
  return { problems: [refusal && { message: `${refusal.message} ${effect}`, remedy: refusal.remedy }] };
}

function buildConcerns({ storePaths, settings }: StoreEngine): Concerns {
  const stamp = readStamp(storePaths.root, settings);
  const unfinished = stamp ? [...mapProgress(stamp), ...indexProgress(stamp)] : [];
  return { warnings: unfinished.map((note) => `${note} The next session or \`kedge refresh\` goes on with it.`) };
}

function adoptionConcerns(storePaths: StorePaths): Concerns {
  const adoption = currentAdoption(storePaths);
  if (!adoption) return {};
  const { source, applied } = adoption;
  const added = rowsAddedSince(adoption);
  return {
    problems: [
      !applied && {
        message: `The adoption of ${source} was interrupted.`,
        remedy: "Run the same `kedge adopt` again.",
      },
    ],
    warnings: [
      added > 0 &&
        `Another program has added ${plural(added, "row")} to ${source} since it was adopted. \`kedge import\` takes its memories again.`,
    ],
  };
}

function hubConcerns(hub: HubStanding | null): Concerns {
  if (!hub) return {};
  const { failure, unsent } = hub;
  const unsynced = failure && { message: `The last sync failed. ${failure.message}`, remedy: failure.remedy };
  const isTransient = TRANSIENT_CODES.includes(failure?.code ?? "");
  return {
    problems: [!isTransient && unsynced],
    warnings: [
      isTransient && unsynced && asWarning(unsynced),
      unsent > 0 && `The hub lacks ${plural(unsent, "change")} made here. \`kedge sync\` says why.`,
    ],
  };
}

function modelConcerns(model: ModelStatus): Concerns {
  if (model.state === "broken") return { problems: [asProblem(model)] };
  const fault = model.state === "ready" && model.reranker_fault;
  return {
    problems: fault
      ? [{ message: `The reranker cannot be used (${fault}).`, remedy: "Run `kedge model install` again." }]
      : [],
  };
}

function withLastSeen(engine: StoreEngine, { clients }: CaptureHealth): ProjectStatus["capture"] {
  return withState(engine, (state) =>
    clients.map((tally) => {
      const seenMs = new Sessions(state).lastSeenMs(tally.agent);
      return { ...tally, last_seen: seenMs ? isoTime(seenMs) : null };
    }),
  );
}

function captureConcerns(clients: ClientReport[], capture: CaptureHealth, checks: Check[]): Concerns {
  const problems = checks.flatMap(({ findings }) => findings);
  const steps = clients.filter(({ pending }) => !problems.some(({ message }) => message === pending?.message));
  return { problems, warnings: [...steps.flatMap(({ pending }) => pendingNotes(pending)), ...capture.warnings] };
}

function guardConcerns({ catalog }: StoreEngine): Concerns {
  const count = catalog.count(SERVED, { has: "proposed_guard" });
  return { warnings: [count > 0 && `${plural(count, "guard waits", "guards wait")} for you in \`kedge inbox\`.`] };
}

/** A rule whose folder was renamed would otherwise stop arriving without a word. */
function scopeConcerns(request: Request): Concerns {
  const { engine, workspace } = request;
  const rules = engine.catalog.rules.scopes(scopeOf(request));
  const lost = rules.filter(({ paths }) => fitsNoFile(paths, workspace));
  const warning = ({ id, paths }: (typeof rules)[number]): string =>
    `No file fits ${paths.join(" or ")}, so no agent is told ${id}. If they have moved, see \`kedge why ${id}\`.`;
  const more = lost.length > SHOWN && `The paths of ${plural(lost.length - SHOWN, "more rule")} fit no file.`;
  return { warnings: [...lost.slice(0, SHOWN).map(warning), more] };
}

export async function readStatus(request: Request, here: Environment): Promise<ProjectStatus> {
  const { engine, usage, caller, workspace } = request;
  usage.readCommits();
  const { storePaths, witness, log } = engine;
  const health = await readStoreHealth(engine);
  const clients = await tryClients(setupContext(here));
  const capture = readCaptureHealth(engine, here, clients);
  const client_checks = captureChecks(clients, capture);
  const model = await modelStatus(engine);
  const hub = readHubStanding(storePaths);
  const concerns: Concerns[] = [
    writeConcerns(storePaths),
    { warnings: [networkDiskWarning(storePaths), hiddenStoreWarning(here.project.pointer, here.home)] },
    storeConcerns(engine, health),
    gitConcerns(workspace),
    buildConcerns(engine),
    adoptionConcerns(storePaths),
    hubConcerns(hub),
    modelConcerns(model),
    guardConcerns(engine),
    scopeConcerns(request),
    captureConcerns(clients, capture, client_checks),
    { warnings: recentFailures(log.entries()) },
  ];
  return {
    week: readWeek(engine),
    store: storePaths.root,
    enabled: isOn(here),
    rows: witness.tip.seq,
    counts: countByStatus(engine, health),
    withheld: health.withheld,
    clients,
    capture: withLastSeen(engine, capture),
    client_checks,
    model,
    commits: readCommitIndex(engine, (index) => index.counts()) ?? null,
    hub,
    published: unlessSystemError(() => publishedStatus(request, here)) ?? null,
    guards: guardReports(request),
    most_used: usage.top(SHOWN, caller.agent).map((used) => ({ ...used, title: engine.redact(used.title).text })),
    problems: concerns.flatMap(({ problems = [] }) => problems.flatMap((problem) => problem || [])),
    warnings: concerns.flatMap(({ warnings = [] }) => warnings.flatMap((warning) => warning || [])),
    log: log.file,
  };
}
