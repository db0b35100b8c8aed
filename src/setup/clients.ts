// Plans and checks the edits that connect Kedge to clients, and those that take it out again.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { CLIENT_NAMES, partFor } from "../clients/names.ts";
import { PROFILES } from "../clients/profiles.ts";
import { CLIENT_SETUPS } from "../clients/setups.ts";
import {
  type ClientSetup,
  type Launcher,
  type PendingStep,
  type SetupContext,
  settingsFolder,
} from "../clients/shared/settings/client-setup.ts";
import { KedgeError } from "../model/errors.ts";
import { readIfPresent } from "../platform/durable.ts";
import { randomHex } from "../platform/hash.ts";
import { findOnPath } from "../platform/os/programs.ts";
import { changeHookRoutes, readHookRoutes, type WhyCommands } from "../store/home/index.ts";
import { removeFolderIfEmpty, versionOf } from "./disk.ts";
import { editLiveFile } from "./edit-live-file.ts";
import { addReceipts, discardReceipts, readReceipts } from "./receipts.ts";
import { canUseServer } from "./server-hooks.ts";
import { inspectFile, mayHoldEntries, planAddition, planRemoval, type SettingsFile } from "./settings-file.ts";
import { homeArguments, removeStartScript, writeStartScript } from "./start-script.ts";

const CLIENTS = CLIENT_NAMES.map((name) => CLIENT_SETUPS[name]);

export interface SetupPlan {
  clients: {
    name: string;
    /** The files that change. */
    files: string[];
    /** What the user must still do. */
    notes: string[];
  }[];
  /** Reads the files afresh, because a running client may have rewritten them since the plan was made. */
  apply(): void;
}

export interface ClientReport {
  name: string;
  installed: boolean;
  problems: string[];
  pending?: PendingStep | undefined;
}

/** The clients that are on PATH or have a settings folder, and the one that `command` starts. */
export function detectClients(context: SetupContext, command = ""): string[] {
  return CLIENT_NAMES.filter((name) => {
    const profile = PROFILES[name];
    const { program } = profile;
    return (
      program === basename(command) || findOnPath(program, context.env) || existsSync(settingsFolder(profile, context))
    );
  });
}

/**
 * Only reads. Any invalid file refuses the whole plan, so that nothing is touched.
 * `commandHooks` chooses whether every hook runs as a command, and later plans keep to that.
 */
export function planInstall(names: string[], context: SetupContext, commandHooks?: boolean): SetupPlan {
  const { kedgeHome } = context;
  const routes = readHookRoutes(kedgeHome);
  const key = routes.key ?? randomHex(16);
  const planned = [...new Set(names)].map(clientNamed).map((client) => {
    const isServed =
      !(commandHooks ?? typeof routes.commands?.[client.name] === "string") && canUseServer(client, context);
    return { client, isServed, files: currentFiles(client, context, isServed ? key : undefined) };
  });
  return {
    clients: planned.map(({ client, files }) => {
      const changed = files.flatMap((file) => planAddition(file)?.path ?? []);
      const steps = changed.length > 0 ? client.afterInstall : pendingNotes(client.waitsFor?.(context));
      return { name: client.name, files: changed, notes: [...files.flatMap(obstaclesIn), ...steps] };
    }),
    apply() {
      if (planned.length > 0) writeStartScript(context);
      for (const { client, isServed, files } of planned) {
        if (isServed || (commandHooks !== undefined && client.serverHooks)) {
          const commands = { [client.name]: commandHooks ? ("chosen" as const) : undefined };
          changeHookRoutes(kedgeHome, { ...(isServed && { key }), commands });
        }
        if (files.some(planAddition)) client.beforeChange?.(context);
        for (const file of files) addEntries(file, kedgeHome);
      }
    },
  };
}

function addEntries(file: SettingsFile, kedgeHome: string): void {
  editLiveFile(
    file,
    () => planAddition({ ...file, receipt: readReceipts(kedgeHome)[file.path] }),
    // The receipt goes first: one without entries is harmless, but entries without one cannot be undone exactly.
    ({ path, receipt }) => addReceipts(kedgeHome, { [path]: receipt }),
  );
}

/**
 * Turns the hooks that this home's `init` wrote into commands or, with no reason for that, back. They start the same
 * Node and Kedge, and the server's entry stays as the user has it. False if there are no such hooks.
 */
export function switchHookRoute(name: string, places: Omit<SetupContext, "launcher">, why?: WhyCommands): boolean {
  const key = why ? undefined : readHookRoutes(places.kedgeHome).key;
  const hooksFile = (program: string, script: string): SettingsFile | undefined => {
    const launcher = { program, script, args: homeArguments(places), isWindows: process.platform === "win32" };
    const context = { ...places, launcher };
    return currentFiles(clientNamed(name), context, key).find(({ role, receipt }) => role === "hooks" && receipt);
  };
  const found = hooksFile("", "");
  const [program, script] = found ? inspectFile(found).launched : [];
  const file = program && script && hooksFile(program, script);
  if (!file || !planAddition(file)) return false;
  addEntries(file, places.kedgeHome);
  changeHookRoutes(places.kedgeHome, { commands: { [name]: why } });
  return true;
}

/** Only reads. Covers every client that holds entries of Kedge's. */
export function planUninstall(context: SetupContext): SetupPlan {
  const settingsFiles = CLIENTS.flatMap((client) => everyFile(client, context));
  const removal = (file: SettingsFile) => (mayHoldEntries(file) ? planRemoval(file) : undefined);
  const clients = CLIENTS.map((client) => ({
    name: client.name,
    files: everyFile(client, context).flatMap((file) => removal(file)?.path ?? []),
    notes: [],
  }));
  return {
    clients: clients.filter(({ files }) => files.length > 0),
    apply() {
      for (const file of settingsFiles) editLiveFile(file, () => removal(file));
      const folders = Object.values(readReceipts(context.kedgeHome)).flatMap(({ createdFolders }) => createdFolders);
      for (const folder of folders.sort().reverse()) removeFolderIfEmpty(folder);
      discardReceipts(context.kedgeHome);
      removeStartScript(context.kedgeHome);
    },
  };
}

/** A client that Kedge was never added to has no problems. */
export function inspectClients(context: SetupContext): ClientReport[] {
  return CLIENTS.map((client) => {
    const files = currentFiles(client, context);
    const reports = files.map((file) => reportOn(file, context));
    const installed = reports.some((report) => report.installed);
    const expected = installed || files.some(({ receipt }) => receipt);
    const problems = expected ? [...new Set(reports.flatMap((report) => report.problems))] : [];
    const pending = installed && problems.length === 0 ? client.waitsFor?.(context) : undefined;
    return { name: client.name, installed, problems, pending };
  });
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

/** The version of the Kedge package whose `dist` holds this script. */
function packageVersionOf(script: string): string | undefined {
  const manifest = readIfPresent(join(script, "..", "..", "package.json"));
  return /"version":\s*"([\w.+-]+)"/.exec(manifest?.toString() ?? "")?.[1];
}

/**
 * The copies of Kedge of another version that entries start: an entry keeps what `init` recorded, also after the user
 * has installed another Kedge. `launched` alternates Node and script.
 */
function otherVersions(launched: string[], launcher: Launcher): { script: string; version: string }[] {
  const scripts = new Set(launched.filter((script, index) => index % 2 === 1 && script !== launcher.script));
  return [...scripts].flatMap((script) => {
    const version = packageVersionOf(script);
    return version && version !== packageVersionOf(launcher.script) ? { script, version } : [];
  });
}

function reportOn(file: SettingsFile, { launcher }: SetupContext): Omit<ClientReport, "name"> {
  try {
    const { installed, missing, launched } = inspectFile(file);
    const faults = [
      ...missing.map((label) => `${file.path} lacks ${label}.`),
      ...launched.filter((path) => !existsSync(path)).map((path) => `${file.path} starts ${path}, which is gone.`),
      ...otherVersions(launched, launcher).map(
        ({ script, version }) => `${file.path} starts another Kedge: ${version}, at ${script}.`,
      ),
    ];
    const remedy = `Run \`kedge init --host ${file.client}\`.`;
    return { installed, problems: [...faults.map((fault) => `${fault} ${remedy}`), ...obstaclesIn(file)] };
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return { installed: mayHoldEntries(file), problems: [`${error.message} ${error.remedy}`] };
  }
}

function obstaclesIn(file: SettingsFile): string[] {
  return inspectFile(file).obstacles.map((obstacle) => `${file.path}: ${obstacle}`);
}

function clientNamed(name: string): ClientSetup {
  const client = partFor(CLIENT_SETUPS, name);
  if (client) return client;
  throw new KedgeError("INVALID_INPUT", `Unknown client "${name}".`, `Choose from: ${CLIENT_NAMES.join(", ")}.`);
}

function currentFiles(client: ClientSetup, context: SetupContext, key?: string): SettingsFile[] {
  const receipts = readReceipts(context.kedgeHome);
  const files = Object.entries(client.files(context, key));
  return files.map(([role, file]) => ({
    ...file,
    client: client.name,
    role,
    receipt: receipts[file.path],
    version: versionOf(file.path),
  }));
}

/** Adds the files that were edited while the client's variables pointed somewhere else. */
function everyFile(client: ClientSetup, context: SetupContext): SettingsFile[] {
  const receipts = Object.entries(readReceipts(context.kedgeHome));
  return currentFiles(client, context).flatMap((file) => {
    const others = receipts.filter(
      ([path, receipt]) => path !== file.path && receipt.client === file.client && receipt.role === file.role,
    );
    return [file, ...others.map(([path, receipt]) => ({ ...file, path, receipt, version: versionOf(path) }))];
  });
}
