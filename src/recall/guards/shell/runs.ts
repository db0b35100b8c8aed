import { programName } from "./call.ts";
import type { Files } from "./files.ts";
import { parseOptions } from "./options.ts";

/**
 * The programs that a command starts. Agents try things out in repositories that they make on the spot, outside the
 * project. No rule is about those, so what git does there is left out, unless it pushes.
 */
export class Runs {
  readonly list: string[][] = [];
  readonly #files: Files;
  readonly #scratchRepositories = new Set<string>();

  constructor(files: Files) {
    this.#files = files;
  }

  add(words: string[], cwd: string | undefined): void {
    const [path = "", verb = "", ...args] = words;
    const program = programName(path);
    // An option before the subcommand may name another repository.
    const staysThere = program === "git" && verb !== "push" && !verb.startsWith("-");
    if (staysThere && cwd && this.#scratchRepositories.has(cwd)) return;
    this.list.push(words);
    if (program !== "git" || verb !== "init") return;
    const folder = this.#files.locate(cwd, parseOptions(args, { valued: "-b --initial-branch" }).operands[0] ?? ".");
    if (folder && this.#files.isOutside(folder)) this.#scratchRepositories.add(folder);
  }
}
