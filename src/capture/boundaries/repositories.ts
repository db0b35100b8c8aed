import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { findProject, type Project } from "../../store/project.ts";
import { realPath } from "../../store/site.ts";

/** People keep these under git, and a client writes its plans and notes there whatever the project. */
const CLIENT_HOME = /^\.(claude|codex|gemini|cursor)$/;

/** Finds the repository or registered folder that holds a path, and remembers it. */
export class Repositories {
  readonly #found = new Map<string, Project | undefined>();
  readonly #home: string;
  readonly #userHome: string;

  constructor(home: string, userHome: string) {
    this.#home = home;
    this.#userHome = userHome;
  }

  /** Undefined where there is none. A path that is gone has that of the folder that it was in. */
  of(path: string): Project | undefined {
    if (!this.#found.has(path)) this.#found.set(path, this.#find(path));
    return this.#found.get(path);
  }

  /** The same, unless that is a client's own folder. */
  workedIn(path: string): Project | undefined {
    const project = this.of(path);
    return project && CLIENT_HOME.test(basename(project.top)) ? undefined : project;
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
