// The server's side of the child that runs the tools and the model. A hook never waits behind that child, and as it
// ends when idle, the SDK, the schemas and the parser take memory only while they are in use.
import { type ChildProcess, fork } from "node:child_process";
import type { Readable } from "node:stream";
import { type Fields, fieldsOf } from "../model/fields.ts";
import { eachLine } from "../platform/each-line.ts";
import { parseObject } from "../platform/json-object.ts";
import type { FindMeaning, PromptMeaning, PromptQuery } from "../recall/semantic/prompt-meaning.ts";

export interface ModelQuestion {
  id: number;
  query: PromptQuery;
}

export interface ModelAnswer {
  id: number;
  meaning: PromptMeaning | undefined;
}

interface Waiting {
  done(meaning: PromptMeaning | undefined): void;
  deadline: number;
  installed_ms: number;
}

/** How long a prompt waits for the model, and for a model that has yet to load. Then it goes by words alone. */
const WAIT_MS = { loaded: 300, first: 3000 };
/** Calls come in bursts. Many sessions only ask what the tools are. */
const IDLE_MS = { afterCall: 60_000, afterGreeting: 500 };
/** Past 10 MiB the SDK stops reading, and answers nothing more. */
const MOST_BYTES = 8 * 2 ** 20;
const GREETING = ["initialize", "notifications/initialized"];
/** The id under which a new child is greeted as the client greeted the first. */
const REPEATED = "kedge-greeting";

export class ToolProcess {
  readonly #args: string[];
  readonly #print: (line: string) => void;
  readonly #greeting = new Map<unknown, Fields>();
  /** The method of each request that has no reply yet, by its id. */
  readonly #unanswered = new Map<unknown, unknown>();
  readonly #waiting = new Map<number, Waiting>();
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #hasBeenCalled = false;
  #queries = 0;
  /** When the model that the child has loaded was installed. */
  #loaded: number | undefined;

  /** `args` are those of `kedge mcp`. */
  constructor(args: string[], print: (line: string) => void) {
    this.#args = args;
    this.#print = print;
  }

  /** Passes on one of the client's lines. */
  send(line: string): void {
    const message = parseObject<Fields>(line) ?? {};
    const { id, method, params } = message;
    if (Buffer.byteLength(line) > MOST_BYTES) {
      if (id !== undefined)
        this.#refuse(id, `The request is over the limit of ${MOST_BYTES / 2 ** 20} MiB. Send less.`);
      return;
    }
    this.#running().stdin?.write(line);
    if (GREETING.includes(String(method))) this.#greeting.set(method, message);
    if (method === "notifications/cancelled") this.#unanswered.delete(fieldsOf(params).requestId);
    // A subscription is answered only as it ends.
    else if (id !== undefined && method && method !== "subscriptions/listen") this.#unanswered.set(id, method);
    this.#hasBeenCalled ||= method === "tools/call";
    this.#endWhenIdle();
  }

  readonly findMeaning: FindMeaning = async (query) => {
    const isLate = [...this.#waiting.values()].some(({ deadline }) => deadline < performance.now());
    if (isLate || [...this.#unanswered.values()].includes("tools/call")) return undefined;
    const child = this.#running();
    const id = this.#queries++;
    const { installed_ms } = query;
    const ms = installed_ms === this.#loaded ? WAIT_MS.loaded : WAIT_MS.first;
    return new Promise((done) => {
      this.#waiting.set(id, { done, deadline: performance.now() + ms, installed_ms });
      setTimeout(() => done(undefined), ms).unref();
      child.send({ id, query } satisfies ModelQuestion, () => {});
    });
  };

  /** The child ends once it has answered all that it was sent. */
  end(): void {
    clearTimeout(this.#idle);
    this.#child?.stdin?.end();
    this.#child = undefined;
    this.#hasBeenCalled = false;
  }

  /** A child that holds the model stays, since loading that would hold up every prompt. */
  #endWhenIdle(): void {
    clearTimeout(this.#idle);
    if (this.#unanswered.size > 0) return;
    const ms = this.#hasBeenCalled ? IDLE_MS.afterCall : IDLE_MS.afterGreeting;
    this.#idle = setTimeout(() => this.#queries === 0 && this.end(), ms).unref();
  }

  #running(): ChildProcess {
    if (this.#child) return this.#child;
    const child = fork(process.argv[1] ?? "", ["mcp", ...this.#args, "--tools"], {
      stdio: ["pipe", "pipe", "inherit", "ipc"],
      serialization: "advanced",
      // `fork` hands this on to `spawn`, though its type does not list it.
      ...{ windowsHide: true },
    });
    this.#child = child;
    child.stdin?.on("error", () => {});
    child.on("error", () => this.#fail(child)).on("close", () => this.#fail(child));
    child.on("message", ({ id, meaning }: ModelAnswer) => {
      const waiting = this.#waiting.get(id);
      waiting?.done(meaning);
      this.#loaded = waiting?.installed_ms;
      this.#waiting.delete(id);
    });
    void eachLine(child.stdout as Readable, (line) => this.#reply(line));
    for (const message of this.#greeting.values())
      child.stdin?.write(`${JSON.stringify({ ...message, ...("id" in message && { id: REPEATED }) })}\n`);
    return child;
  }

  #reply(line: string): void {
    const { id } = parseObject<Fields>(line) ?? {};
    if (id === REPEATED) return;
    this.#print(line);
    this.#unanswered.delete(id);
    this.#endWhenIdle();
  }

  #refuse(id: unknown, message: string): void {
    this.#print(`${JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32603, message } })}\n`);
  }

  /** A child that ends unasked fails only the calls in hand. The next starts another. */
  #fail(child: ChildProcess): void {
    if (child !== this.#child) return;
    this.end();
    const message = "Kedge's tools stopped unexpectedly. Try again, or run `kedge status`.";
    for (const id of this.#unanswered.keys()) this.#refuse(id, message);
    for (const { done } of this.#waiting.values()) done(undefined);
    this.#unanswered.clear();
    this.#waiting.clear();
    this.#queries = 0;
    this.#loaded = undefined;
  }
}
