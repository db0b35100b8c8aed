// The commands that the server runs beside itself, and the last result of each.
import { type ChildProcess, execFile } from "node:child_process";
import type { InstructionsChecked } from "../api/instructions.ts";
import type { StoreLocation } from "../api/locate.ts";
import { PROGRAM } from "../api/package-info.ts";
import type { Diagnosis } from "../api/upkeep/doctor.ts";
import { refusalOf } from "./refusal.ts";
import type { Job, Refusal, ShownStatus } from "./routes.ts";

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

/** A command that reads every file runs in a process of its own, while the page stays quick. */
class CommandJob<Result> {
  readonly #location: StoreLocation;
  readonly #command: string[];
  readonly #fields: (keyof Result)[];
  #last: Omit<Job<Result>, "running"> = NO_OUTCOME;
  #isDueAgain = false;
  #run: { child: ChildProcess; ended: Promise<void> } | undefined;

  /** The job's result is these `fields` of what the command prints. */
  constructor(location: StoreLocation, command: string[], fields: (keyof Result)[]) {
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
      ...this.#command,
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

export const jobsAt = (location: StoreLocation) => ({
  // Trying the clients' hooks is slow, and `status` does it.
  doctor: new CommandJob<Diagnosis>(location, ["doctor", "--no-clients"], ["store", "state", "checks"]),
  status: new CommandJob<ShownStatus>(
    location,
    ["status"],
    ["week", "clients", "capture", "client_checks", "problems", "warnings"],
  ),
  dream: new CommandJob<{ dream_id: string }>(location, ["dream"], ["dream_id"]),
  instructions: new CommandJob<InstructionsChecked>(
    location,
    ["check", "--instructions"],
    ["instructions", "files", "unchecked"],
  ),
});

export type Jobs = ReturnType<typeof jobsAt>;
