// `kedge init` and `kedge uninstall`: gives a project a store, switches it on or off, and connects the clients.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { ownerOnlyInShell } from "../clients/agent-shell.ts";
import type { SetupContext } from "../clients/shared/settings/client-setup.ts";
import { remoteIdentity } from "../code/git/remote.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { PRIVATE_FOLDER, replaceFile } from "../platform/durable.ts";
import { takeFileLock } from "../platform/file-lock.ts";
import { randomHex } from "../platform/hash.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";
import { detectClients, planInstall, planUninstall, type SetupPlan } from "../setup/clients.ts";
import { launcherFor } from "../setup/start-script.ts";
import {
  checkManifest,
  isStoreInHome,
  isUnmade,
  networkDiskWarning,
  type Pointer,
  type Project,
  type Range,
  type Registry,
  readPointer,
  readRegistry,
  registryFile,
  storePathsOf,
  storesFolder,
  writePointer,
} from "../store/home/index.ts";
import { ensureStore } from "../store/maintenance.ts";
import { type Environment, environmentOf, type StoreLocation, storeRoot } from "./locate.ts";
import type { WriteOptions } from "./memories/writing.ts";
import { PROGRAM } from "./package-info.ts";

export interface SetupResult {
  store: string | null;
  project: string;
  clients: SetupPlan["clients"];
  warnings?: string[];
  /** From `init`: the store was not there before. */
  created?: boolean;
}

export function setupContext({ env, home, userHome }: Environment): SetupContext {
  const places = { userHome, kedgeHome: home, env };
  const installation = { node: process.execPath, script: PROGRAM };
  return { ...places, launcher: launcherFor(installation, places, IS_WINDOWS) };
}

async function withRegistry<Result>(
  home: string,
  { dryRun }: WriteOptions,
  work: (registry: Registry) => Promise<Result>,
): Promise<Result> {
  if (dryRun) return work(readRegistry(home));
  mkdirSync(home, PRIVATE_FOLDER);
  const unlock = await takeFileLock(join(home, "state", "projects.lock"), LIMITS.lockWaitMs);
  try {
    return await work(readRegistry(home));
  } finally {
    unlock();
  }
}

/** A repository that is no longer readable cannot count as one in use. */
export function pointerOf(commonDir: string, home: string): Pointer | undefined {
  try {
    return readPointer(commonDir, home);
  } catch {
    return undefined;
  }
}

/** The store of another clone of this remote, which may have got its remote after its `init`. */
function storeOfRemote(home: string, registry: Registry, remote: string): string | undefined {
  const clone = (): string | undefined => registry.repositories.find((dir) => remoteIdentity(dir) === remote);
  const id = registry.remotes[remote] ?? pointerOf(clone() ?? home, home)?.store;
  return id && isStoreInHome(id, home) ? id : undefined;
}

/**
 * Records the periods in which Kedge was off, since the clients may then have no hooks that could mark their sessions.
 */
function switched(pointer: Pointer, enabled: boolean): Pointer {
  if (pointer.enabled === enabled) return pointer;
  const ended = (pointer.off ?? []).map(([from, to]): Range => [from, to ?? Date.now()]);
  return { ...pointer, enabled, off: enabled ? ended : [...ended, [Date.now(), null]] };
}

function savePointer(home: string, project: Project, registry: Registry, pointer: Pointer): void {
  if (project.git) {
    registry.repositories = [...new Set([...registry.repositories, project.git.commonDir])];
    delete registry.folders[project.top];
  } else {
    registry.folders[project.top] = pointer;
  }
  if (project.git) writePointer(project.git.commonDir, home, pointer);
  replaceFile(registryFile(home), `${JSON.stringify(registry, null, 2)}\n`);
}

/** The store that the repository names, if it is not in this home and this home has none in its place. */
function storeOfAnotherHome({ git, pointer }: Project, home: string): string | undefined {
  return git && pointer && !pointer.insteadOf && !isStoreInHome(pointer.store, home) ? pointer.store : undefined;
}

/** Gives the project a store and connects the clients to it. Running it again changes nothing. */
export async function initProject(
  options: StoreLocation & WriteOptions & { hosts?: string[] | undefined; commandHooks?: boolean | undefined },
): Promise<SetupResult> {
  const here = environmentOf(options);
  const context = setupContext(here);
  const install = planInstall(options.hosts ?? detectClients(context), context, options.commandHooks);
  return withRegistry(here.home, options, async (registry) => {
    const { project: workspace, home, named } = environmentOf(options);
    const project = workspace.main ?? workspace;
    const remote = project.git && remoteIdentity(project.git.commonDir);
    const another = named ? undefined : storeOfAnotherHome(project, home);
    const kept = another ? undefined : project.pointer;
    const id = kept?.store ?? (remote && storeOfRemote(home, registry, remote)) ?? randomHex(8);
    const storePaths = storePathsOf(home, named ?? join(storesFolder(home), id));
    if (!named && !project.git && kept && isUnmade(storePaths)) {
      const remedy = `Restore it. To start an empty store, delete its entry in ${registryFile(home)}.`;
      throw new KedgeError("STORE_ABSENT", `This project's store, ${id}, is not in ${home}.`, remedy);
    }
    const warnings = [
      another &&
        `This checkout's first store, ${another}, is not in ${home}, so this home has one of its own. To share that store instead, mount the home that has it.`,
      networkDiskWarning(storePaths),
    ].flatMap((warning) => warning || []);
    const created = isUnmade(storePaths);
    const result = { store: storePaths.root, project: workspace.top, clients: install.clients, warnings, created };
    if (!created) checkManifest(storePaths.root);
    if (options.dryRun) return result;
    await ensureStore(storePaths);
    if (!named) {
      if (remote) registry.remotes[remote] ??= id;
      const pointer = kept ?? { store: id, enabled: true, ...(another && { insteadOf: another }) };
      savePointer(home, project, registry, switched(pointer, true));
    }
    install.apply();
    return result;
  });
}

/** Switches the project off and keeps its memories. With the last project, takes Kedge out of the clients' settings. */
export async function uninstallProject(options: StoreLocation & WriteOptions): Promise<SetupResult> {
  const here = environmentOf(options);
  const project = here.project.main ?? here.project;
  const another = storeOfAnotherHome(project, here.home);
  if (!options.dryRun) ownerOnlyInShell(here.env, "switch Kedge off");
  const result = { store: (!another && storeRoot(here)) || null, project: here.project.top };
  return withRegistry(here.home, options, async (registry) => {
    const others = [
      ...registry.repositories.filter((dir) => dir !== project.git?.commonDir).map((dir) => pointerOf(dir, here.home)),
      ...Object.keys(registry.folders)
        .filter((top) => top !== project.top && existsSync(top))
        .map((top) => registry.folders[top]),
    ];
    const isLast = !another && !others.some((pointer) => pointer?.enabled);
    const removal = isLast ? planUninstall(setupContext(here)) : undefined;
    if (!options.dryRun) {
      if (project.pointer && !another) savePointer(here.home, project, registry, switched(project.pointer, false));
      removal?.apply();
    }
    return { ...result, clients: removal?.clients ?? [] };
  });
}
