// The main thread's side of the thread that runs the tools and the model, so that a hook never waits behind them.
import { Worker } from "node:worker_threads";
import type { FindClose, PromptQuery } from "../recall/semantic/close-to-prompt.ts";

export interface ThreadData {
  /** The arguments of `kedge mcp`; none where the thread is wanted only for the model. */
  args: string[] | undefined;
  /** How many tool calls are being worked on. */
  busy: Int32Array;
}

/** A text is a line of MCP, and null the end of the input. */
export type ToThread = string | null | { id: number; query: PromptQuery };
export type FromThread = string | { id: number; close: Map<number, number> | undefined };

/** How long a prompt waits for the model, and for a model that has yet to load. Then it goes by words alone. */
const WAIT_MS = { loaded: 300, first: 3000 };
/** V8 would let the young generation grow to 48 MB, and a call leaves little in it. */
const HEAP = { maxYoungGenerationSizeMb: 3 };

export class ToolThread {
  readonly #file: string;
  readonly #args: string[] | undefined;
  readonly #onLine: (line: string) => void;
  readonly #busy = new Int32Array(new SharedArrayBuffer(4));
  readonly #waiting = new Map<number, (close: Map<number, number> | undefined) => void>();
  #worker: Worker | undefined;
  #queries = 0;

  constructor(file: string, args: string[] | undefined, onLine: (line: string) => void) {
    this.#file = file;
    this.#args = args;
    this.#onLine = onLine;
  }

  /** The first message starts the thread. */
  send(message: Exclude<ToThread, null>): void {
    const workerData: ThreadData = { args: this.#args, busy: this.#busy };
    this.#worker ??= new Worker(this.#file, { workerData, resourceLimits: HEAP }).on("message", this.#receive);
    this.#worker.postMessage(message);
  }

  /** The thread ends once it has answered all that it was sent. */
  end(): void {
    this.#worker?.postMessage(null);
  }

  readonly #receive = (message: FromThread): void => {
    if (typeof message === "string") this.#onLine(message);
    else {
      this.#waiting.get(message.id)?.(message.close);
      this.#waiting.delete(message.id);
    }
  };

  readonly findClose: FindClose = async (query) => {
    if (Atomics.load(this.#busy, 0) > 0 || this.#waiting.size > 0) return undefined;
    const id = this.#queries++;
    return new Promise((done) => {
      this.#waiting.set(id, done);
      setTimeout(() => done(undefined), id === 0 ? WAIT_MS.first : WAIT_MS.loaded).unref();
      this.send({ id, query });
    });
  };
}
