// The processes of `kedge run`: the user's command, and the child that does the background work beside it.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { PROGRAM } from "../api/package-info.ts";
import { systemCode } from "../model/errors.ts";
import { killTree } from "../platform/os/kill-tree.ts";
import { commandFor } from "../platform/os/programs.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";

const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGUSR1", "SIGUSR2"] as const;
const RESTART_MS = { first: 250, longest: 60_000 };

const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/**
 * Runs the user's command. From construction until `release`, signals go to the command and do not end this process.
 */
export class Task {
  readonly #interrupted = new AbortController();
  /** Aborted by a signal that comes before or after the command, when only the hub is being waited for. */
  readonly interrupted: AbortSignal = this.#interrupted.signal;
  #child: ChildProcess | undefined;
  #early: NodeJS.Signals | undefined;

  constructor() {
    for (const signal of PASSED_ON) process.on(signal, this.#pass);
  }

  /** Resolves to the exit code that a shell would give. */
  async run([program = "", ...args]: string[], env: NodeJS.ProcessEnv, warn: (text: string) => void): Promise<number> {
    if (this.#early) return exitCodeOf(this.#early);
    try {
      const [file, words, options] = commandFor(program, args, { env, stdio: "inherit", windowsHide: false });
      // The command is the user's own, so what it starts in turn is found as it would be without Kedge.
      this.#child = spawn(file, words, { ...options, env });
      const [code, signal] = await once(this.#child, "exit");
      return code ?? exitCodeOf(signal);
    } catch (error) {
      const isAbsent = systemCode(error) === "ENOENT";
      warn(
        `${program} ${isAbsent ? "was not found" : `cannot be run (${systemCode(error) || (error as Error).message})`}.`,
      );
      return isAbsent ? 127 : 126;
    } finally {
      this.#child = undefined;
    }
  }

  release(): void {
    for (const signal of PASSED_ON) process.off(signal, this.#pass);
  }

  readonly #pass = (signal: NodeJS.Signals): void => {
    // On Windows the console has told the command already, and `kill` would end it with no time to clean up.
    if (this.#child) return void (IS_WINDOWS || this.#child.kill(signal));
    this.#early = signal;
    this.#interrupted.abort();
  };
}

/** Keeps `kedge hub work` running until the result is called. It ends by itself if this process is killed. */
export function superviseWork(env: NodeJS.ProcessEnv): () => Promise<void> {
  let child: ChildProcess;
  let ended: Promise<unknown>;
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const start = (pauseMs: number): void => {
    child = spawn(process.execPath, [PROGRAM, "hub", "work"], {
      env,
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      windowsHide: true,
    });
    ended = once(child, "exit").catch(() => {});
    void ended.then(() => {
      if (!isStopped) timer = setTimeout(() => start(Math.min(2 * pauseMs, RESTART_MS.longest)), pauseMs);
    });
  };
  start(RESTART_MS.first);
  return async () => {
    isStopped = true;
    clearTimeout(timer);
    if (child.exitCode === null && child.signalCode === null) killTree(child.pid);
    await ended;
  };
}
