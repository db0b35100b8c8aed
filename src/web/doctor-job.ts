import { type ChildProcess, execFile } from "node:child_process";
import type { Diagnosis } from "../api/doctor.ts";
import type { Location } from "../api/locate.ts";
import { PROGRAM } from "../api/program.ts";
import { refusalOf } from "./refusal.ts";
import type { Job, Refusal } from "./routes.ts";

type Outcome = Pick<Job<Diagnosis>, "result" | "refusal">;

function outcomeOf(stdout: string, failure: Error | null): Outcome {
  try {
    const { store, state, checks, error, code, remedy }: Partial<Diagnosis> & Refusal = JSON.parse(stdout);
    return store && state && checks
      ? { result: { store, state, checks }, refusal: null }
      : { result: null, refusal: { error, code, remedy } };
  } catch (error) {
    return { result: null, refusal: refusalOf(failure ?? error) };
  }
}

/** `kedge doctor` reads every file without a pause, so it runs in a process of its own while the page stays quick. */
export class DoctorJob {
  readonly #location: Location;
  #last: Omit<Job<Diagnosis>, "running"> = { result: null, refusal: null, finished_at: null };
  #run: { child: ChildProcess; ended: Promise<void> } | undefined;

  constructor(location: Location) {
    this.#location = location;
  }

  ask(again: boolean): Job<Diagnosis> {
    if (!this.#run && (again || !this.#last.finished_at)) this.#start();
    return { ...this.#last, running: this.#run !== undefined };
  }

  async stop(): Promise<void> {
    this.#run?.child.kill();
    await this.#run?.ended;
  }

  #start(): void {
    const { cwd, env, path, home } = this.#location;
    const args = [PROGRAM, "--json", ...(path ? ["--store", path] : []), ...(home ? ["--home", home] : []), "doctor"];
    const child = execFile(process.execPath, args, { cwd, env, maxBuffer: Infinity }, (failure, stdout) => {
      this.#last = { ...outcomeOf(stdout, failure), finished_at: new Date().toISOString() };
      this.#run = undefined;
    });
    this.#run = { child, ended: new Promise((resolve) => child.once("close", () => resolve())) };
  }
}
