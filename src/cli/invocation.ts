import type { Command } from "commander";
import { hasPersonalStore, isOutsideProject, type StoreLocation } from "../api/locate.ts";
import { hasPublished } from "../api/published/repository.ts";
import { openStore, type Store } from "../api/store.ts";
import { agentsOfShell } from "../clients/agent-shell.ts";
import type { HubProgram } from "../hub/service/hub-program.ts";
import type { Caller } from "../model/caller.ts";
import { type KedgeError, systemCode } from "../model/errors.ts";
import { publishedWarnings } from "./present-published.ts";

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

interface Opening {
  create?: boolean;
  personal?: boolean | "alone" | undefined;
  /** Not even its index is written. */
  isUntouched?: boolean | undefined;
}

/** One run of the command line: who is calling, about which store, and what came of it. */
export class Invocation {
  readonly env: NodeJS.ProcessEnv;
  readonly caller: Caller;
  readonly servers: Servers;
  readonly #program: Command;
  #isDryRun = false;
  #namesPersonal = false;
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
    return { cwd: process.cwd(), path: store, ...(this.#namesPersonal && { personal: true }), home, env: this.env };
  }

  get isJson(): boolean {
    return this.#program.opts().json === true;
  }

  /** Whether a person is there to answer a question or watch progress. */
  get isInteractive(): boolean {
    return process.stdin.isTTY && process.stdout.isTTY && !this.isJson && !this.caller.agent;
  }

  /** Gives a command on a whole store the option to work on the personal one instead. */
  offerPersonalStore(command: Command): Command {
    return command.option("--personal", "the personal store, instead of the project's").hook("preAction", () => {
      this.#namesPersonal = command.opts().personal === true;
    });
  }

  /** Wraps a command's work as its action. */
  action<Args extends unknown[]>(work: (...args: Args) => Promise<Report> | Report): (...args: Args) => Promise<void> {
    return async (...args) => {
      this.report = await work(...args);
    };
  }

  /**
   * Reads the published memories of a clone that has no store, with notes on what is amiss in them. Undefined where
   * there is a store, or nothing published.
   */
  async withoutStore(work: (store: Store) => Promise<Report>): Promise<Report | undefined> {
    if (!isOutsideProject(this.location) || !hasPublished(this.location)) return undefined;
    const { agent, session } = this.caller;
    const store = await openStore({ ...this.location, agent, session, repository: true });
    try {
      const [report, status] = [await work(store), await store.published()];
      return { ...report, notes: status ? publishedWarnings(status).join("\n") : "" };
    } finally {
      await store.close();
    }
  }

  /** As `withStore`, for a command about ids. Outside a project, those of the personal store can still be meant. */
  async withHolder<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    if (!isOutsideProject(this.location) || !hasPersonalStore(this.location)) return this.withStore(work);
    // For an id that is not personal, the project's refusal names the likelier mistake.
    return this.withStore(work, { personal: "alone" }).catch((error) =>
      systemCode(error) === "NOT_FOUND" ? this.withStore(work) : Promise.reject(error),
    );
  }

  /**
   * Only a command that adds memories may create a store, or a mistyped path would quietly read as empty. Work on
   * `personal` memories needs no project, but goes through the one that is here, for its patterns and sessions.
   */
  async withStore<Result>(
    work: (store: Store) => Promise<Result>,
    { create = false, personal = false, isUntouched = false }: Opening = {},
  ): Promise<Result> {
    const { agent, session } = this.caller;
    const isAlone = personal === "alone" || (personal && isOutsideProject(this.location));
    const location = { ...this.location, ...(isAlone && { path: undefined, personal: true }) };
    // Read-only, a personal store that no save has made yet reads as empty.
    const isUnmade = location.personal === true && !create && !hasPersonalStore(location);
    const readOnly = this.#isDryRun || isUnmade || isUntouched;
    const store = await openStore({ ...location, agent, session, create: create || isUnmade, readOnly });
    try {
      return await work(store);
    } finally {
      await store.close();
    }
  }
}
