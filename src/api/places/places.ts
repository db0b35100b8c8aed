// The stores that one `Store` reaches, which are its own and the personal one, and which of them a call goes to.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Workspace } from "../../code/workspace.ts";
import { findCauses } from "../../doctor/judge-invariants.ts";
import { withEngine } from "../../doctor/with-engine.ts";
import type { Caller } from "../../model/caller.ts";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { ifPresent } from "../../platform/durable.ts";
import { openEngine } from "../../recall/open-engine.ts";
import {
  explainFailure,
  isPersonal,
  isUnmade,
  personalRoot,
  type StorePaths,
  storePathsOf,
  storesFolder,
} from "../../store/home/index.ts";
import { hasMovedAway, type StoreEngine } from "../../store/index.ts";
import { ensureStore } from "../../store/maintenance.ts";
import { isRunner } from "../../store/sharing/index.ts";
import type { Environment } from "../locate.ts";
import type { WriteOptions } from "../memories/writing.ts";
import { publishedEntry } from "../published/choices.ts";
import type { UsageCounts } from "../reports/usage.ts";
import type { Call, Request } from "../request.ts";

/** Somewhere that memories are kept. */
export interface Place {
  storePaths: StorePaths;
  call: Call;
}

export type Query<Result> = (request: Request) => Result | Promise<Result>;

export const readIn = <Result>(place: Place, query: Query<Result>, options?: WriteOptions): Promise<Result> =>
  place.call(async (request) => request.engine.read(() => query(request)), options);

/** One call may read the personal store several times, and must wait for its lock only once. */
const LOCKED_PAUSE_MS = 5000;

type Holding = "live" | "retired" | "moved away";

function holdingOf({ engine }: Request, id: string): Holding | undefined {
  // A personal memory is found first, whatever id a published file gives itself.
  if (publishedEntry(engine, id)) return "retired";
  const entry = engine.catalog.memoryById(id);
  return entry && (entry.live ? "live" : hasMovedAway(engine, entry) ? "moved away" : "retired");
}

export class Places {
  /** The store that was opened: the project's, or one that was named, which may be the personal one. */
  readonly own: Place;
  readonly #personal: Place;
  readonly #engine: StoreEngine;
  readonly #caller: Caller;
  readonly #usage: UsageCounts;
  #personalEngine: StoreEngine | undefined;
  #personalLockedUntil = 0;

  constructor(engine: StoreEngine, caller: Caller, here: Environment, usage: UsageCounts) {
    this.#engine = engine;
    this.#caller = caller;
    this.#usage = usage;
    this.own = { storePaths: engine.storePaths, call: (work, options) => this.#run(engine, here.code, work, options) };
    this.#personal = isPersonal(engine.storePaths)
      ? this.own
      : {
          storePaths: storePathsOf(here.home, personalRoot(here.home)),
          call: (work, options) => this.#callPersonal(work, options),
        };
  }

  /** The personal store, if anything was ever saved there. `kedge run` shares all that it learns, so it sees none. */
  get personal(): Place | undefined {
    const { storePaths } = this.#personal;
    if (this.#personal === this.own) return this.own;
    try {
      return isUnmade(storePaths) || isRunner(this.own.storePaths) ? undefined : this.#personal;
    } catch {
      // A folder that cannot be listed is a damaged store, and each call on it says so.
      return this.#personal;
    }
  }

  /** Where the personal store is, or would be. */
  get personalPaths(): StorePaths {
    return this.#personal.storePaths;
  }

  /** The personal store, which only a real save makes. */
  async personalToSaveIn({ dryRun }: WriteOptions = {}): Promise<Place> {
    if (isRunner(this.own.storePaths))
      throw new KedgeError("INVALID_INPUT", "`kedge run` has no personal store.", "Save it for the project.");
    const { storePaths } = this.#personal;
    if (dryRun) return this.#personal;
    this.#engine.refuseIfReadOnly();
    await ensureStore(storePaths).catch((error) => Promise.reject(explainFailure(error, storePaths)));
    return this.#personal;
  }

  /** Any store, by its root. */
  at(root: string): Place {
    const storePaths = storePathsOf(this.own.storePaths.home, root);
    return (
      [this.own, this.#personal].find((place) => place.storePaths.root === storePaths.root) ?? {
        storePaths,
        call: (work, options) =>
          withEngine(storePaths, (engine) => this.#run(engine, undefined, work, options), options?.dryRun),
      }
    );
  }

  /** The roots of the open store and of every project's store in this home. */
  get roots(): string[] {
    const folder = storesFolder(this.own.storePaths.home);
    const names = ifPresent(() => readdirSync(folder)) ?? [];
    return [
      ...new Set([this.own, ...names.map((name) => this.at(join(folder, name)))].map((one) => one.storePaths.root)),
    ];
  }

  /** Where each memory is. One that was moved has the same id in both stores. If neither has it, the own one says so. */
  async holdersOf(ids: string[], options?: WriteOptions): Promise<Map<string, Place>> {
    const { own, personal } = this;
    if (!personal || personal === own) return new Map(ids.map((id) => [id, own]));
    const holdings = (request: Request) => ids.map((id) => holdingOf(request, id));
    const inOwn = await readIn(own, holdings, options);
    const inPersonal = inOwn.every((here) => here === "live")
      ? []
      : await readIn(personal, holdings, options).catch((error) =>
          inOwn.every((here) => here === "live" || here === "retired") ? [] : Promise.reject(error),
        );
    const isThere = (here?: Holding, there?: Holding) =>
      here !== "live" && (there === "live" || (there && (!here || (here === "moved away" && there === "retired"))));
    return new Map(ids.map((id, at) => [id, isThere(inOwn[at], inPersonal[at]) ? personal : own]));
  }

  async holderOf(id: string, options?: WriteOptions): Promise<Place> {
    return (await this.holdersOf([id], options)).get(id) as Place;
  }

  /** Reads the personal store beside the own one. If it is broken, that is left to `status` and fails nothing. */
  async besideOwn<Result>(query: Query<Result>, options?: WriteOptions): Promise<Result | undefined> {
    const { own, personal } = this;
    if (!personal || personal === own || performance.now() < this.#personalLockedUntil) return undefined;
    return readIn(personal, query, options).catch((error) => {
      if (toKedgeError(error).code === "LOCKED") this.#personalLockedUntil = performance.now() + LOCKED_PAUSE_MS;
      this.#engine.log.info(`The personal store was left out. ${toKedgeError(error).message}`);
      return undefined;
    });
  }

  async close(): Promise<void> {
    await this.#personalEngine?.close();
  }

  async #callPersonal<Result>(work: (request: Request) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    const { storePaths } = this.#personal;
    let opened: StoreEngine | undefined;
    try {
      if (!this.#personalEngine) {
        // Read-only, a store that is not made yet reads as empty. Such an engine serves one call.
        const isKept = !options?.dryRun;
        const readOnly = this.#engine.isReadOnly || !isKept;
        opened = openEngine(storePaths, { findCauses, readOnly, reachedFrom: this.own.storePaths });
        opened.migrate();
        if (isKept) [this.#personalEngine, opened] = [opened, undefined];
      }
      return await this.#run((opened ?? this.#personalEngine) as StoreEngine, undefined, work, options);
    } catch (error) {
      throw explainFailure(error, storePaths);
    } finally {
      await opened?.close();
    }
  }

  /** Runs one operation with a new `Workspace`, so that each sees the code as it is at that time. */
  #run<Result>(
    opened: StoreEngine,
    code: Environment["code"],
    work: (request: Request) => Promise<Result>,
    options?: WriteOptions,
  ): Promise<Result> {
    const run = (engine: StoreEngine): Promise<Result> => {
      const workspace = new Workspace(engine, code);
      const sessionEngine = opened === this.#engine ? engine : this.#engine;
      const close = () => workspace.close({ keep: !engine.isReadOnly });
      return work({ engine, sessionEngine, caller: this.#caller, workspace, usage: this.#usage }).finally(close);
    };
    return (options?.dryRun ? opened.rehearse(run) : run(opened)).catch((error) =>
      Promise.reject(explainFailure(error, opened.storePaths)),
    );
  }
}
