// Finds and starts other programs, never from the current folder: that is a repository, and may hold a `git.exe`.
// Node looks there first on Windows, and so do the `which` and `cross-spawn` packages.
import type { CommonSpawnOptions } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { unlessSystemError } from "../../model/errors.ts";
import { IS_WINDOWS, variable, variableName, windowsProgram } from "./system.ts";

/** What Windows can start. PATHEXT also lists scripts, such as `.js`, that it would open in another program. */
const ENDINGS = [".com", ".exe", ".bat", ".cmd"];
const BATCH_FILE = /\.(?:bat|cmd)$/i;

function pathFolders(env: NodeJS.ProcessEnv): string[] {
  const folders = (variable(env, "PATH") ?? "").split(delimiter);
  return folders.map((folder) => (IS_WINDOWS ? folder.replaceAll('"', "") : folder)).filter(isAbsolute);
}

function isProgram(path: string): boolean | undefined {
  return unlessSystemError(() => {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  });
}

function programAt(path: string): string | undefined {
  const needsEnding = IS_WINDOWS && !ENDINGS.includes(extname(path).toLowerCase());
  return (needsEnding ? ENDINGS.map((ending) => path + ending) : [path]).find(isProgram);
}

/** The absolute path of a program, from the absolute folders of PATH alone. */
export function findOnPath(program: string, env: NodeJS.ProcessEnv): string | undefined {
  for (const folder of pathFolders(env)) {
    const found = programAt(join(folder, program));
    if (found) return found;
  }
  return undefined;
}

/** The environment in which a child, such as a shell or npm's `.cmd`, also finds programs on PATH alone. */
export function withPathAlone(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // Without a PATH that is of use, these are where Node would have looked.
  const folders = pathFolders(env).join(delimiter);
  const usual = () => (IS_WINDOWS ? pathFolders(process.env).join(delimiter) : "/usr/bin:/bin");
  return {
    ...env,
    [variableName(env, "PATH")]: folders || usual(),
    ...(IS_WINDOWS && { NoDefaultCurrentDirectoryInExePath: "1" }),
  };
}

/**
 * The arguments for `spawn`, `execFile` or their synchronous forms: `spawn(...commandFor("git", args, { cwd }))`.
 * A program is a name on PATH, or a path from `cwd`. One that is not found fails to start with ENOENT, as usual.
 * Throws if a `.cmd` file is given an argument with a line break, which cmd cannot pass on.
 */
export function commandFor<const Options extends CommonSpawnOptions & Record<string, unknown>>(
  program: string,
  args: readonly string[],
  options: Options,
): [file: string, args: string[], options: Options] {
  const env = withPathAlone(options.env ?? process.env);
  const own = { windowsHide: true, ...options, env };
  const named = basename(program) === program ? undefined : resolve(String(options.cwd ?? ""), program);
  const file = named ? (programAt(named) ?? named) : findOnPath(program, env);
  if (!file) return [join(dirname(process.execPath), "not-on-PATH", program), [...args], own];
  if (!IS_WINDOWS || !BATCH_FILE.test(file) || !isProgram(file)) return [file, [...args], own];
  const quoted = createRequire(import.meta.url)("cross-spawn")._parse(file, args, own);
  return [windowsProgram("cmd.exe"), quoted.args, quoted.options];
}
