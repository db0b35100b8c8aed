import type { Command } from "commander";
import type { StoreLocation } from "../api/locate.ts";
import { openStore, type Store } from "../api/store.ts";
import { agentsOfShell } from "../clients/agent-shell.ts";
import type { HubProgram } from "../hub/service/hub-program.ts";
import type { Caller } from "../model/caller.ts";
import type { KedgeError } from "../model/errors.ts";

/** What a command has to say: `fields` under `--json`, `text` otherwise. */
export interface Report {
  fields: object;
  /** Absent where stdout belongs to another program. */
  text?: () => string;
  /** Asides for stderr, also under `--json`. */
  notes?: string;
  /** 1 when a check found problems. */
  exitCode?: number;
  /** Set when only a part could be done. */
  refusal?: KedgeError | undefined;
}

export interface Served {
  newLink(): string;
  close(): Promise<void>;
}

/** The page's server and the hub, which are separate bundles that are loaded only when a command needs them. */
export interface Servers {
  servePage(store: Store, options: { location: StoreLocation; port?: number; watch?: boolean }): Promise<Served>;
  hub(): Promise<HubProgram>;
}

/** One run of the command line: who is calling, about which store, and what came of it. */
export class Invocation {
  readonly env: NodeJS.ProcessEnv;
  readonly caller: Caller;
  readonly servers: Servers;
  readonly #program: Command;
  #isDryRun = false;
  report: Report | undefined;

  constructor(program: Command, env: NodeJS.ProcessEnv, servers: Servers) {
    const { agent, session } = agentsOfShell(env)[0] ?? {};
    this.env = env;
    this.caller = { origin: agent ? "agent" : "owner", agent, session };
    this.servers = servers;
    this.#program = program;
    program.hook("preAction", (_program, command) => {
      this.#isDryRun = command.opts().dryRun === true;
    });
  }

  get location(): StoreLocation {
    const { store, home } = this.#program.opts<{ store?: string; home?: string }>();
    return { cwd: process.cwd(), path: store, home, env: this.env };
  }

  get isJson(): boolean {
    return this.#program.opts().json === true;
  }

  /** Whether a person is there to answer a question or watch progress. */
  get isInteractive(): boolean {
    return process.stdin.isTTY && process.stdout.isTTY && !this.isJson && !this.caller.agent;
  }

  /** Wraps a command's work as its action. */
  action<Args extends unknown[]>(work: (...args: Args) => Promise<Report> | Report): (...args: Args) => Promise<void> {
    return async (...args) => {
      this.report = await work(...args);
    };
  }

  /** Only a command that adds memories may create a store, or a mistyped path would quietly read as empty. */
  async withStore<Result>(work: (store: Store) => Promise<Result>, { create = false } = {}): Promise<Result> {
    const { agent, session } = this.caller;
    const store = await openStore({ ...this.location, agent, session, create, readOnly: this.#isDryRun });
    try {
      return await work(store);
    } finally {
      await store.close();
    }
  }
}
