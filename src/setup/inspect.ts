// Reports whether each client is connected: what its settings hold, and whether its hooks really start.
import { existsSync } from "node:fs";
import type { ClientSetup, PendingStep, SetupContext, Start } from "../clients/shared/settings/client-setup.ts";
import { KedgeError } from "../model/errors.ts";
import { CLIENTS, currentFiles } from "./client-files.ts";
import { inspectFile, mayHoldEntries, obstaclesIn, type SettingsFile } from "./settings-file.ts";
import { fileOfEntry } from "./start-script.ts";
import { tryHooks } from "./try-hooks.ts";

export interface ClientReport {
  name: string;
  installed: boolean;
  /** Whether every hook entry reached Kedge when it was started. Absent if there is none, or none was tried. */
  hooks_ran?: boolean;
  problems: string[];
  pending?: PendingStep | undefined;
}

interface Inspected {
  report: ClientReport;
  starts: Start[];
  /** An entry names a file that is gone, so trying it would say the same again. */
  isGone: boolean;
}

const withRemedy = (fault: string, client: string): string => `${fault} Run \`kedge init --host ${client}\`.`;

function reportOn(
  file: SettingsFile,
  context: SetupContext,
): Omit<Inspected, "report"> & Pick<ClientReport, "installed" | "problems"> {
  try {
    const { installed, missing, launched, starts } = inspectFile(file);
    const gone = launched.filter((path) => !existsSync(fileOfEntry(path, context)));
    const faults = [
      ...missing.map((label) => `lacks ${label}`),
      ...gone.map((path) => `starts ${path}, which is gone`),
    ];
    const problems = [
      ...faults.map((fault) => withRemedy(`${file.path} ${fault}.`, file.client)),
      ...obstaclesIn(file),
    ];
    return { installed, problems, starts, isGone: gone.length > 0 };
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return {
      installed: mayHoldEntries(file),
      problems: [`${error.message} ${error.remedy}`],
      starts: [],
      isGone: false,
    };
  }
}

/** A client that Kedge was never added to has no problems. */
function inspect(client: ClientSetup, context: SetupContext): Inspected {
  const files = currentFiles(client, context);
  const reports = files.map((file) => reportOn(file, context));
  const installed = reports.some((report) => report.installed);
  const expected = installed || files.some(({ receipt }) => receipt);
  const problems = expected ? [...new Set(reports.flatMap((report) => report.problems))] : [];
  const pending = installed && problems.length === 0 ? client.waitsFor?.(context) : undefined;
  return {
    report: { name: client.name, installed, problems, pending },
    starts: reports.flatMap(({ starts }) => starts),
    isGone: reports.some(({ isGone }) => isGone),
  };
}

/** Only reads the settings. */
export const inspectClients = (context: SetupContext): ClientReport[] =>
  CLIENTS.map((client) => inspect(client, context).report);

/** Reads the settings, and starts each hook entry as its client would. */
export function tryClients(context: SetupContext): Promise<ClientReport[]> {
  const tryOne = async (client: ClientSetup): Promise<ClientReport> => {
    const { report, starts, isGone } = inspect(client, context);
    if (starts.every(({ kind }) => kind === "server")) return report;
    const has = (wanted: Start["kind"]): boolean => starts.some(({ kind }) => kind === wanted);
    if (isGone || (has("served") && !has("server"))) return { ...report, hooks_ran: false };
    const { faults, others } = await tryHooks(client.name, starts, context);
    const problems = [...faults, ...others].map((fault) => withRemedy(`${client.name}: its ${fault}`, client.name));
    return { ...report, hooks_ran: faults.length === 0, problems: [...report.problems, ...problems] };
  };
  return Promise.all(CLIENTS.map(tryOne));
}

/**
 * The connected clients in which a guard cannot be relied on to stop a call: their entries are missing, outdated,
 * switched off or not yet trusted. Each problem ends with its remedy.
 */
export function unguardedClients(context: SetupContext): { name: string; problems: string[] }[] {
  return inspectClients(context)
    .map(({ name, problems, pending }) => ({ name, problems: [...problems, ...pendingNotes(pending)] }))
    .filter(({ problems }) => problems.length > 0);
}

export function pendingNotes(step: PendingStep | undefined): string[] {
  return step ? [`${step.message} ${step.remedy}`] : [];
}
