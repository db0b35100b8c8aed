import { Worker } from "node:worker_threads";

// A detached process leads a group, and any git that it waits for must go with it.
const WATCH = `setTimeout(() => {
  try { process.kill(-process.pid, "SIGKILL"); } catch { process.kill(process.pid, "SIGKILL"); }
}, require("node:worker_threads").workerData);`;

/** Ends this process after `ms`. The timer has a thread of its own, so it fires even while this one is stuck. */
export function endProcessAfter(ms: number): void {
  new Worker(WATCH, { eval: true, workerData: ms }).unref();
}
