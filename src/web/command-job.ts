import { type ChildProcess, execFile } from "node:child_process";
import type { StoreLocation } from "../api/locate.ts";
import { PROGRAM } from "../api/package-info.ts";
import { refusalOf } from "./refusal.ts";
import type { Job, Refusal } from "./routes.ts";

type Outcome<Result> = Pick<Job<Result>, "result" | "refusal">;

const NO_OUTCOME = { result: null, refusal: null, finished_at: null };

function outcomeOf<Result>(stdout: string, failure: Error | null, fields: (keyof Result)[]): Outcome<Result> {
  try {
    const printed: Result & Refusal = JSON.parse(stdout);
    const { error, code, remedy } = printed;
    return fields.every((field) => printed[field] !== undefined)
      ? { result: Object.fromEntries(fields.map((field) => [field, printed[field]])) as Result, refusal: null }
      : { result: null, refusal: { error, code, remedy } };
  } catch (error) {
    return { result: null, refusal: refusalOf(failure ?? error) };
  }
}

/** A command that reads every memory runs in a process of its own, while the page stays quick. */
export class CommandJob<Result> {
  readonly #location: StoreLocation;
  readonly #command: string;
  readonly #fields: (keyof Result)[];
  #last: Omit<Job<Result>, "running"> = NO_OUTCOME;
  #isDueAgain = false;
  #run: { child: ChildProcess; ended: Promise<void> } | undefined;

  /** The job's result is these `fields` of what the command prints. */
  constructor(location: StoreLocation, command: string, fields: (keyof Result)[]) {
    this.#location = location;
    this.#command = command;
    this.#fields = fields;
  }

  get state(): Job<Result> {
    return { ...this.#last, running: this.#run !== undefined };
  }

  /** Starts it, unless it is running. */
  start(): Job<Result> {
    if (!this.#run) this.#spawn();
    return this.state;
  }

  /** Its state, once it has been started. A run may have missed what changed since it began, so `again` wants a new one. */
  ask(again: boolean): Job<Result> {
    this.#isDueAgain ||= again;
    return again || !this.#last.finished_at ? this.start() : this.state;
  }

  async stop(): Promise<void> {
    this.#isDueAgain = false;
    this.#run?.child.kill();
    await this.#run?.ended;
  }

  #spawn(): void {
    this.#last = NO_OUTCOME;
    this.#isDueAgain = false;
    const { cwd, env, path, home } = this.#location;
    const args = [
      PROGRAM,
      "--json",
      ...(path ? ["--store", path] : []),
      ...(home ? ["--home", home] : []),
      this.#command,
    ];
    const child = execFile(
      process.execPath,
      args,
      { cwd, env, maxBuffer: Infinity, windowsHide: true },
      (failure, stdout) => {
        if (this.#isDueAgain) return this.#spawn();
        this.#last = { ...outcomeOf(stdout, failure, this.#fields), finished_at: new Date().toISOString() };
        this.#run = undefined;
      },
    );
    this.#run = { child, ended: new Promise((resolve) => child.once("close", () => resolve())) };
  }
}
