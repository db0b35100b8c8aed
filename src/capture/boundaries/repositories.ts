import { existsSync, statSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { anyOf } from "../../clients/instruction-files.ts";
import { PROFILES } from "../../clients/profiles.ts";
import { systemCode } from "../../model/errors.ts";
import { memoize } from "../../model/memoize.ts";
import { gitPath, isInside } from "../../platform/os/paths.ts";
import { findProject, type Project, realPath } from "../../store/home/index.ts";

/** Clients' own folders. People keep them under git, and a client writes there whatever the project. */
const CLIENT_HOMES = Object.values(PROFILES).flatMap(({ home }) => (home.path.includes("/") ? [] : home.path));
/** Version managers, Homebrew and dependencies are installed as clones, and used from any project. */
const INSTALLED = /\/(?:\.(?:nvm|asdf|\w*env|cargo|oh-my-zsh)|[Hh]omebrew|node_modules)(?:\/|$)/;
/** Clients install their plugins as clones too. */
const PLUGIN = new RegExp(`/${anyOf(CLIENT_HOMES)}/(?:plugins|skills|extensions)(?:/|$)`);

/** The home itself, and the folders in it that hold programs' files. Windows keeps temporary ones in AppData. */
const PROGRAMS_OWN = /^(?:$|\.|(?:AppData|Library)(?:\/|$))/;

/** Finds the repository or registered folder that holds a path, and remembers it. */
export class Repositories {
  readonly #home: string;
  readonly #userHome: string;

  constructor(home: string, userHome: string) {
    this.#home = home;
    this.#userHome = userHome;
  }

  /** The project that holds the path, if any. A path that is gone belongs where its folder does. */
  readonly of = memoize((path: string): Project | undefined => this.#find(path));

  /** The project that holds the path, unless that is a client's own folder or an installed tool. */
  workedIn(path: string): Project | undefined {
    const project = this.of(path);
    if (!project || CLIENT_HOMES.includes(basename(project.top))) return undefined;
    const top = project.top.replaceAll(sep, "/");
    return project.pointer || !(INSTALLED.test(top) || PLUGIN.test(top)) ? project : undefined;
  }

  /** Whether the path is in one of the user's own folders that no project holds, such as ~/taxes. */
  isInPlainFolder(path: string): boolean {
    if (!isInside(this.#userHome, path) || PROGRAMS_OWN.test(gitPath(this.#userHome, path))) return false;
    // What is gone may have been a work tree.
    return existsSync(path) && !this.of(path);
  }

  #find(path: string): Project | undefined {
    try {
      const real = realPath(path);
      if (statSync(real, { throwIfNoEntry: false })?.isFile()) return this.of(dirname(real));
      const project = findProject(real, this.#home, this.#userHome);
      // A home under git, which nobody has made a project, is just a place that sessions pass through.
      return project.pointer || (project.git && project.top !== realPath(this.#userHome)) ? project : undefined;
    } catch (error) {
      if (!systemCode(error)) throw error;
      // A repository whose pointer is damaged is still one.
      return systemCode(error) === "STORE_DAMAGED" ? { top: path } : undefined;
    }
  }
}
