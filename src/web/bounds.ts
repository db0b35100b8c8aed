import { AccessError } from "./refusal.ts";

export interface Bounds {
  requestBytes: number;
  /** For a request that saves a memory's text. */
  saveBytes: number;
  requestMs: number;
  /** How many may be in progress at once. */
  requests: number;
  /** How long a preview can be acted on. */
  previewMs: number;
}

/** The requests in progress: only so many, and each for only so long. */
export class Workload {
  readonly #bounds: Bounds;
  readonly #running = new Set<AbortController>();

  constructor(bounds: Bounds) {
    this.#bounds = bounds;
  }

  /** The work's signal is aborted by a disconnect or a timeout. It holds its place until it has really ended. */
  run<Result>(disconnect: AbortSignal, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { requests, requestMs } = this.#bounds;
    if (this.#running.size >= requests) {
      throw new AccessError("BUSY", `${requests} requests are in progress already.`, "Try again in a moment.");
    }
    const controller = new AbortController();
    this.#running.add(controller);
    disconnect.addEventListener("abort", () => controller.abort());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const message = `The request took more than ${requestMs / 1000} s. What was not yet saved has been cancelled.`;
        reject(new AccessError("TIMED_OUT", message, "Another process may be writing. Reload, and try again."));
        controller.abort();
      }, requestMs).unref();
      work(controller.signal)
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          this.#running.delete(controller);
        });
    });
  }

  cancel(): void {
    for (const controller of this.#running) controller.abort();
  }
}
