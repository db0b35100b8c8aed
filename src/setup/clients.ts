// Plans the edits that connect Kedge to clients, and those that take it out again.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { CLIENT_NAMES, partFor } from "../clients/names.ts";
import { PROFILES } from "../clients/profiles.ts";
import { CLIENT_SETUPS } from "../clients/setups.ts";
import { type ClientSetup, type SetupContext, settingsFolder } from "../clients/shared/settings/client-setup.ts";
import { HOME_SCRIPT } from "../clients/shared/settings/launch.ts";
import { KedgeError } from "../model/errors.ts";
import { randomHex } from "../platform/hash.ts";
import { findOnPath } from "../platform/os/programs.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";
import { changeHookRoutes, hookKeyOf, readHookRoutes, type WhyCommands } from "../store/home/index.ts";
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
import { homeArguments, writeStartScript } from "./start-script.ts";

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
  const ownKey = routes.key ?? randomHex(16);
  const planned = [...new Set(names)].map(clientNamed).map((client) => {
    const present = currentFiles(client, context);
    const found = keyIn(present);
    const known = hookKeyOf(routes, client.name) ?? ownKey;
    const key = found ?? known;
    const keys = key === known ? {} : { [client.name]: key };
    const shared = present.filter((file) => isShared(file, context));
    // Hooks that are not this home's to change keep their route. Those that are pasted are commands, which hold no key.
    const isServed =
      present.some(isReadOnly) || (shared.length > 0 && commandHooks === undefined)
        ? found !== undefined && !commandHooks
        : !(commandHooks ?? typeof routes.commands?.[client.name] === "string") && canUseServer(client, context);
    return { client, isServed, keys, shared, files: currentFiles(client, context, isServed ? key : undefined) };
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
      for (const { client, isServed, keys, shared, files } of planned) {
        for (const file of shared) noteShared(file, kedgeHome);
        if (isServed || (commandHooks !== undefined && client.serverHooks)) {
          const commands = { [client.name]: commandHooks ? ("chosen" as const) : undefined };
          changeHookRoutes(kedgeHome, { ...(isServed && { key: ownKey, keys }), commands });
        }
        if (files.some(planAddition)) client.beforeChange?.(context);
        for (const file of writable(files)) addEntries(file, kedgeHome);
      }
    },
  };
}

const writable = (files: SettingsFile[]): SettingsFile[] => files.filter((file) => !isReadOnly(file));

/** Whether the file had entries that serve any home before this one came, as when a container mounts the host's. */
function isShared(file: SettingsFile, { launcher }: SetupContext): boolean {
  if (file.receipt) return file.receipt.isShared === true;
  return launcher.script === HOME_SCRIPT && inspectFile(file).launched.includes(HOME_SCRIPT);
}

function noteShared({ path, client, role, receipt }: SettingsFile, kedgeHome: string): void {
  const nothingMade = { createdFile: false, createdFolders: [], footprint: { created: [], blanks: {} } };
  addReceipts(kedgeHome, { [path]: receipt ?? { client, role, ...nothingMade, isShared: true } });
}

function keyIn(files: SettingsFile[]): string | undefined {
  const starts = files.filter(({ role }) => role === "hooks").flatMap((file) => inspectFile(file).starts);
  const keys = starts.map((start) => ("key" in start ? start.key : ""));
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
  const key = why ? undefined : hookKeyOf(readHookRoutes(places.kedgeHome), name);
  const hooksFile = (program: string, script: string): SettingsFile | undefined => {
    const launcher = { program, script, args: homeArguments(places), isWindows: IS_WINDOWS };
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

/** Why the entries stay in a file, if they do. */
function whyKept(file: SettingsFile): string | undefined {
  if (isReadOnly(file)) return `${file.path} is read-only. Take Kedge's entries out of it.`;
  const again = "If none is, run `kedge uninstall` again.";
  return file.receipt?.isShared
    ? `${file.path} keeps its entries, which another home may be using. ${again}`
    : undefined;
}

/** Only reads. Covers every client that holds entries of Kedge's. The start script stays, for entries that do. */
export function planUninstall(context: SetupContext): SetupPlan {
  const removal = (file: SettingsFile) => (mayHoldEntries(file) ? planRemoval(file) : undefined);
  const all = CLIENTS.flatMap((client) => everyFile(client, context)).map((file) => ({ file, kept: whyKept(file) }));
  const clients = CLIENTS.map(({ name }) => {
    const holding = all.filter(({ file }) => file.client === name && removal(file));
    const files = holding.flatMap(({ file, kept }) => (kept ? [] : file.path));
    return { name, files, notes: holding.flatMap(({ kept }) => kept ?? []) };
  });
  return {
    clients: clients.filter(({ files, notes }) => files.length + notes.length > 0),
    apply() {
      for (const { file, kept } of all) if (!kept) editLiveFile(file, () => removal(file));
      const folders = Object.values(readReceipts(context.kedgeHome)).flatMap(({ createdFolders }) => createdFolders);
      for (const folder of folders.sort().reverse()) removeFolderIfEmpty(folder);
      discardReceipts(context.kedgeHome);
    },
  };
}

function clientNamed(name: string): ClientSetup {
  const client = partFor(CLIENT_SETUPS, name);
  if (client) return client;
  throw new KedgeError("INVALID_INPUT", `Unknown client "${name}".`, `Choose from: ${CLIENT_NAMES.join(", ")}.`);
}
