// Works out which store, project and home folder a call is about, from its options and environment variables.
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { CodeRoot } from "../code/workspace.ts";
import { KedgeError } from "../model/errors.ts";
import { isSwitchedOff } from "../model/switch.ts";
import { userHomeOf } from "../platform/os/home.ts";
import {
  findProject,
  isPersonal,
  kedgeHome,
  type Project,
  personalRoot,
  realPath,
  type StorePaths,
  storePathsOf,
  storesFolder,
} from "../store/home/index.ts";

/** Says which store is meant. */
export interface StoreLocation {
  /** A folder in the project. The default is the current one. */
  cwd?: string | undefined;
  /** A store's root, instead of the project's store. The default is `KEDGE_STORE`. */
  path?: string | undefined;
  /** The personal store alone, instead of the project's. It needs no project. */
  personal?: boolean | undefined;
  /** Kedge's home. The default is `KEDGE_HOME`, or `~/.kedge`. */
  home?: string | undefined;
  /** The environment variables to read. The default is `process.env`. */
  env?: Record<string, string | undefined> | undefined;
}

export interface Environment {
  env: Record<string, string | undefined>;
  home: string;
  userHome: string;
  project: Project;
  /** The code that memories are tied to and judged by. */
  code: CodeRoot | undefined;
  /** The store that was named directly, if one was. */
  named: string | undefined;
}

export function environmentOf(location: StoreLocation): Environment {
  const { cwd = process.cwd(), path, personal, home, env = process.env } = location;
  const ownHome = home ? resolve(home) : kedgeHome(env);
  if (personal && path !== undefined)
    throw new KedgeError("INVALID_INPUT", "Both the personal store and another are named.", "Name one of them.");
  const given = personal ? personalRoot(ownHome) : (path ?? (env.KEDGE_STORE || undefined));
  const named = given && resolve(cwd, given);
  const userHome = userHomeOf(env);
  const project = findProject(cwd, ownHome, userHome);
  // A program that passes only another store's path has not tied that store to the code in its working directory.
  const isAboutProject = location.cwd !== undefined || path === undefined || basename(path) === project.pointer?.store;
  const hasCode = isAboutProject && !(named && isPersonal(storePathsOf(ownHome, named)));
  const code = hasCode &&
    (project.git || project.pointer) && { top: project.top, cwd: realPath(cwd), hasGit: !!project.git };
  return {
    env,
    home: ownHome,
    userHome,
    project,
    code: code || undefined,
    named,
  };
}

/** Whether hooks and MCP act here. */
export function isOn({ env, named, project }: Environment): boolean {
  return !isSwitchedOff(env) && (named !== undefined || project.pointer?.enabled === true);
}

export function storeRoot({ home, project, named }: Environment): string | undefined {
  return named ?? (project.pointer && join(storesFolder(home), project.pointer.store));
}

export function locateStore(environment: Environment): StorePaths {
  const root = storeRoot(environment);
  if (root) return storePathsOf(environment.home, root);
  const message = `Kedge is not set up for ${environment.project.top}.`;
  const { home, userHome } = environment;
  const ofHome = storeRoot({ ...environment, project: findProject(userHome, home, userHome) });
  const note = ofHome ? ` Your home folder's store, ${ofHome}, serves no folder under it.` : "";
  throw new KedgeError("NOT_INITIALISED", message, `Run \`kedge init\` there, or name a store with --store.${note}`);
}

/** Whether no store is named, and Kedge is not set up where the call is made. */
export const isOutsideProject = (location: StoreLocation): boolean => storeRoot(environmentOf(location)) === undefined;

export const hasPersonalStore = (location: StoreLocation): boolean =>
  existsSync(personalRoot(environmentOf(location).home));
