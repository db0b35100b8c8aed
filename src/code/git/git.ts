// Runs the user's git, so that its output is the same whatever their settings.
import type { SpawnSyncReturns } from "node:child_process";
import { createRequire } from "node:module";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { unquoted } from "../../model/shell.ts";
import { oneLine, shorten } from "../../model/text.ts";
import { commandFor } from "../../platform/os/programs.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import { checkDeadline, OutOfTime } from "../deadline.ts";
import { anyWordOf, withInnerWords } from "./words.ts";

const OUTPUT_BYTES = 1024 * 1024 * 1024;
const TIMEOUT_MS = 50_000;
const CAUSE_CHARS = 300;
/** Git takes no pattern of more words than this. */
const MOST_WORDS = 1000;

/** Set inside git's own hooks, these would point our commands at another repository or index. */
export const REPOSITORY_VARIABLES = {
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};

const VARIABLES = {
  ...REPOSITORY_VARIABLES,
  // Paths are never patterns. Git refuses to run if another way to read them is set as well.
  GIT_LITERAL_PATHSPECS: "1",
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  // Looking must not take the index's lock, and a partial clone must not use the network.
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  // These change what is printed.
  GIT_CONFIG: undefined,
  GIT_DIFF_OPTS: undefined,
  GIT_EXTERNAL_DIFF: undefined,
  LC_ALL: "C",
};

/**
 * Git's own defaults for the settings that change what we parse. The user's configuration cannot be left out as a
 * whole, since it also says what is ignored, how lines end and which repositories are safe.
 */
const SETTINGS = [
  "color.ui=false",
  "color.diff=false",
  "color.grep=false",
  "core.quotePath=false",
  "diff.autoRefreshIndex=true",
  "diff.ignoreSubmodules=untracked",
  "diff.orderFile=/dev/null",
  "diff.relative=false",
  "diff.submodule=short",
  "i18n.logOutputEncoding=UTF-8",
  "log.date=default",
  "log.diffMerges=separate",
  "log.follow=false",
  "log.showRoot=true",
  "log.showSignature=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

let deadline = Infinity;

/** Runs synchronous work whose git processes are ended at `end`. It then throws `OutOfTime`. */
export function withGitDeadline<Result>(end: number, work: () => Result): Result {
  const outer = deadline;
  deadline = Math.min(outer, end);
  try {
    return work();
  } finally {
    deadline = outer;
  }
}

/** Loaded on use, because hooks import this file and seldom start git. */
const childProcess = (): typeof import("node:child_process") => createRequire(import.meta.url)("node:child_process");

function spawnGit(cwd: string, args: string[], input?: string, maxBuffer = OUTPUT_BYTES): SpawnSyncReturns<Buffer> {
  const env = { ...process.env, ...VARIABLES };
  checkDeadline(deadline);
  const timeout = Math.max(1, Math.min(TIMEOUT_MS, Math.ceil(deadline - Date.now())));
  const result = childProcess().spawnSync(
    ...commandFor("git", [...SETTINGS, ...args], { cwd, env, input, maxBuffer, timeout }),
  );
  if (timeout < TIMEOUT_MS && systemCode(result.error) === "ETIMEDOUT") throw new OutOfTime();
  return result;
}

/** Why git cannot read this repository, if it cannot. The other functions here only give undefined then. */
export function gitRefusal(top: string): KedgeError | undefined {
  // This reads the configuration and the index, and prints nothing.
  const { status, stderr, error } = spawnGit(top, ["ls-files", "--", ".git"]);
  if (status === 0) return undefined;
  if (systemCode(error) === "ENOENT") {
    return new KedgeError(
      "IO_FAILED",
      "Git is not installed, or is not on the PATH.",
      "Install it, or correct the PATH.",
    );
  }
  const said = String(stderr ?? "");
  const folder = /git config --global --add safe\.directory (.+)/.exec(said)?.[1];
  if (folder) {
    // Git quotes it for a POSIX shell on every system.
    const trust = `git config --global --add safe.directory ${typedWord(unquoted(folder))}`;
    const message = `Git refuses ${top}, because another user owns it (safe.directory).`;
    return new KedgeError("IO_FAILED", message, `If you trust that user, run \`${trust}\`.`);
  }
  const cause = shorten(oneLine(said) || (error?.message ?? "it gave no reason"), CAUSE_CHARS);
  return new KedgeError("IO_FAILED", `Git cannot read ${top} (${cause}).`, "Check that `git status` works there.");
}

/** For a git command that has failed: git's refusal of the repository, or else that it could not read `what`. */
export function cannotRead(top: string, what: string): never {
  const remedy = "Check that `git log` works in this folder.";
  throw gitRefusal(top) ?? new KedgeError("IO_FAILED", `Git could not read ${what}.`, remedy);
}

/** What to tell someone who saved memories while git was refusing. */
export const withoutGit = ({ message, remedy }: KedgeError): string =>
  `${message} Anchors may be missing until that is mended. ${remedy}`;

/** Runs the user's git and returns what it printed, or undefined if it failed or is not installed. */
export function gitBytes(cwd: string, args: string[], input?: string, maxBytes?: number): Buffer | undefined {
  const { status, stdout, error } = spawnGit(cwd, args, input, maxBytes);
  return status === 0 && systemCode(error) !== "ENOBUFS" ? stdout : undefined;
}

export function git(cwd: string, args: string[], input?: string): string | undefined {
  return gitBytes(cwd, args, input)?.toString();
}

/** As much as git prints within about `maxBytes` and its time, for a history that may be of any size. */
export function gitUpTo(cwd: string, args: string[], maxBytes: number): string {
  return spawnGit(cwd, args, undefined, maxBytes).stdout?.toString() ?? "";
}

/** Runs git beside this process's own work. `output` is what it printed, even if it failed or was cut off. */
export function gitAsync(cwd: string, args: string[], input = "", maxBuffer = OUTPUT_BYTES) {
  // Git would otherwise write to a pipe once for each commit.
  const env = { ...process.env, ...VARIABLES, GIT_FLUSH: "0" };
  const options = { cwd, env, maxBuffer, timeout: TIMEOUT_MS, encoding: "buffer" } as const;
  return new Promise<{ output: Buffer; isWhole: boolean }>((done) => {
    const child = childProcess().execFile(...commandFor("git", [...SETTINGS, ...args], options), (error, output) =>
      done({ output, isWhole: !error }),
    );
    // Git may end before it has read its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** For commands run with -z, which is the only way that git prints every path as it is. */
export function gitList(cwd: string, args: string[]): string[] | undefined {
  return git(cwd, args)?.split("\0").filter(Boolean);
}

/** The files of a commit, or else of the work tree, that hold each of these words. */
export function gitGrep(
  top: string,
  words: string[],
  { commit, paths = [] }: { commit?: string; paths?: string[] } = {},
): Map<string, string[]> | undefined {
  if (words.length > MOST_WORDS) return undefined;
  const grep = (syntax: string[], patterns: string): string | undefined => {
    const options = ["-o", "-z", "-I", "--no-line-number", "--no-column", "-f", "-"];
    const args = ["grep", ...syntax, ...options, commit ?? "--untracked", "--", ...paths];
    const { status, stdout } = spawnGit(top, args, patterns);
    // Git exits with 1 when there are none.
    return status === 0 || status === 1 ? stdout.toString() : undefined;
  };
  // Git looks for fixed words one by one, which can take fifty times as long as one pattern. Some builds lack -P.
  const quickly = words.length > 1 ? grep(["-P"], anyWordOf(words)) : undefined;
  const output = quickly ?? grep(["-w", "-F"], words.join("\n"));
  if (output === undefined) return undefined;
  const files = new Map(words.map((word): [string, string[]] => [word, []]));
  for (const line of new Set(output.split("\n"))) {
    const [path = "", word = ""] = line.slice(commit ? commit.length + 1 : 0).split("\0");
    files.get(word)?.push(path);
  }
  return withInnerWords(files);
}

/** The paths that git ignores, or would if they were folders. */
export function ignoredAmong(top: string, paths: string[]): string[] {
  const args = ["--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"];
  const { status, stdout } = spawnGit(top, args, paths.map((path) => `./${path}\0./${path}/\0`).join(""));
  // One path that git refuses, such as one behind a link, ends its run.
  if (status === 128 && paths.length > 1) return paths.filter((path) => isIgnored(top, path));
  const ignored = new Set(status === 0 ? stdout.toString().split("\0") : []);
  return paths.filter((path) => ignored.has(`./${path}`) || ignored.has(`./${path}/`));
}

export const isIgnored = (top: string, path: string): boolean => ignoredAmong(top, [path]).length > 0;

/** The commit that `ref` names, if there is one. */
export function resolveCommit(top: string, ref: string): string | undefined {
  return git(top, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`])?.trim();
}

/** False also where either commit is not in this clone. */
export const isAncestor = (top: string, earlier: string, later: string): boolean =>
  git(top, ["merge-base", "--is-ancestor", earlier, later]) !== undefined;

export const isShallow = (top: string): boolean =>
  git(top, ["rev-parse", "--is-shallow-repository"])?.trim() === "true";
