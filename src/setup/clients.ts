// Plans the edits that connect Kedge to clients, and those that take it out again.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { CLIENT_NAMES, partFor } from "../clients/names.ts";
import { PROFILES } from "../clients/profiles.ts";
import { CLIENT_SETUPS } from "../clients/setups.ts";
import { type ClientSetup, type SetupContext, settingsFolder } from "../clients/shared/settings/client-setup.ts";
import { KedgeError } from "../model/errors.ts";
import { randomHex } from "../platform/hash.ts";
import { findOnPath } from "../platform/os/programs.ts";
import { changeHookRoutes, readHookRoutes, type WhyCommands } from "../store/home/index.ts";
import { CLIENTS, currentFiles, everyFile } from "./client-files.ts";
import { removeFolderIfEmpty } from "./disk.ts";
import { editLiveFile } from "./edit-live-file.ts";
import { pendingNotes } from "./inspect.ts";
import { addReceipts, discardReceipts, readReceipts } from "./receipts.ts";
import { canUseServer } from "./server-hooks.ts";
import {
  inspectFile,
  isReadOnly,
  mayHoldEntries,
  obstaclesIn,
  planAddition,
  planRemoval,
  type SettingsFile,
} from "./settings-file.ts";
import { homeArguments, removeStartScript, writeStartScript } from "./start-script.ts";

export interface SetupPlan {
  clients: {
    name: string;
    /** The files that change. */
    files: string[];
    /** What the user must still do. */
    notes: string[];
    /** For each file that cannot be written, what the user must add to it. */
    paste?: { file: string; text: string }[];
  }[];
  /** Reads the files afresh, because a running client may have rewritten them since the plan was made. */
  apply(): void;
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
  const clients = [...new Set(names)].map(clientNamed);
  // Settings may be shared with another home, as in a container, whose hooks must go on working.
  const key = routes.key ?? keyIn(clients.flatMap((client) => currentFiles(client, context))) ?? randomHex(16);
  const planned = clients.map((client) => {
    // Entries that are pasted should hold no key, and Kedge could not turn them into commands when its server is down.
    const isServed =
      !(commandHooks ?? typeof routes.commands?.[client.name] === "string") &&
      !currentFiles(client, context).some(isReadOnly) &&
      canUseServer(client, context);
    return { client, isServed, files: currentFiles(client, context, isServed ? key : undefined) };
  });
  return {
    clients: planned.map(({ client, files }) => {
      const lacking = files.filter(planAddition);
      const steps = lacking.length > 0 ? client.afterInstall : pendingNotes(client.waitsFor?.(context));
      const paste = lacking
        .filter(isReadOnly)
        .map(({ path, editor }) => ({ file: path, text: editor.install("").text }));
      return {
        name: client.name,
        files: writable(lacking).map(({ path }) => path),
        notes: [...files.flatMap(obstaclesIn), ...steps],
        ...(paste.length > 0 && { paste }),
      };
    }),
    apply() {
      if (planned.length > 0) writeStartScript(context);
      for (const { client, isServed, files } of planned) {
        if (isServed || (commandHooks !== undefined && client.serverHooks)) {
          const commands = { [client.name]: commandHooks ? ("chosen" as const) : undefined };
          changeHookRoutes(kedgeHome, { ...(isServed && { key }), commands });
        }
        if (files.some(planAddition)) client.beforeChange?.(context);
        for (const file of writable(files)) addEntries(file, kedgeHome);
      }
    },
  };
}

const writable = (files: SettingsFile[]): SettingsFile[] => files.filter((file) => !isReadOnly(file));

function keyIn(files: SettingsFile[]): string | undefined {
  const keys = files.flatMap((file) => inspectFile(file).starts).map((start) => ("key" in start ? start.key : ""));
  return keys.find((key) => /^[0-9a-f]{32}$/.test(key));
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
  if (!file || isReadOnly(file) || !planAddition(file)) return false;
  addEntries(file, places.kedgeHome);
  changeHookRoutes(places.kedgeHome, { commands: { [name]: why } });
  return true;
}

/**
 * Only reads. Covers every client that holds entries of Kedge's. Where the settings may be shared with another home,
 * it leaves the files that this one never wrote.
 */
export function planUninstall(context: SetupContext, mayBeShared = false): SetupPlan {
  const settingsFiles = CLIENTS.flatMap((client) => everyFile(client, context));
  const removal = (file: SettingsFile) =>
    (file.receipt || !mayBeShared) && mayHoldEntries(file) ? planRemoval(file) : undefined;
  const clients = CLIENTS.map((client) => {
    const holding = everyFile(client, context).filter(removal);
    const notes = holding.filter(isReadOnly).map(({ path }) => `${path} is read-only. Take Kedge's entries out of it.`);
    return { name: client.name, files: writable(holding).map(({ path }) => path), notes };
  });
  return {
    clients: clients.filter(({ files, notes }) => files.length + notes.length > 0),
    apply() {
      for (const file of writable(settingsFiles)) editLiveFile(file, () => removal(file));
      const folders = Object.values(readReceipts(context.kedgeHome)).flatMap(({ createdFolders }) => createdFolders);
      for (const folder of folders.sort().reverse()) removeFolderIfEmpty(folder);
      discardReceipts(context.kedgeHome);
      removeStartScript(context.kedgeHome);
    },
  };
}

function clientNamed(name: string): ClientSetup {
  const client = partFor(CLIENT_SETUPS, name);
  if (client) return client;
  throw new KedgeError("INVALID_INPUT", `Unknown client "${name}".`, `Choose from: ${CLIENT_NAMES.join(", ")}.`);
}
