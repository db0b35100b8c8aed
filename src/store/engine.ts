// The open store: every read and write goes through here, after crash recovery and with the catalog up to date.
import { EMPTY_TIP } from "../ledger/tip.ts";
import { createDenylist, type Denylist } from "../model/denylist.ts";
import { isCorruptDatabase, KedgeError, refuseIfCancelled, systemCode, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { createRedactor, type Redactor } from "../model/redaction/redact.ts";
import type { Settings } from "../model/settings.ts";
import { sha256Hex } from "../platform/hash.ts";
import { faultError, inspectUnlocked } from "./audit/inspect-ledger.ts";
import { Catalog } from "./db/catalog.ts";
import type { IndexUpdater } from "./db/index-updater.ts";
import { KeptState } from "./db/kept-state.ts";
import { replayLedger } from "./db/replay.ts";
import { Revisions } from "./db/revisions.ts";
import { finishErasure } from "./erasure/erase.ts";
import { isErasing, noteErasure } from "./erasure/purged-ids.ts";
import { Keyring, keyedHash } from "./home/keys.ts";
import { Log } from "./home/log.ts";
import { checkManifest, isUnmade } from "./home/manifest.ts";
import { readSettings } from "./home/settings.ts";
import type { StorePaths } from "./home/store-paths.ts";
import { commit } from "./write/commit.ts";
import { currentCauses, type FindCauses, freezeRefusal } from "./write/freeze.ts";
import { leaseRefusal, StoreLock } from "./write/lock.ts";
import { refuseLinks } from "./write/path-checks.ts";
import { Plan } from "./write/plan.ts";
import { recover } from "./write/recover.ts";
import { IRREGULAR, readStoreFile } from "./write/store-files.ts";
import { isUnwritable } from "./write/unwritable.ts";
import { isUnchanged, readWitness, type Witness, witnessAt } from "./write/witness.ts";
import { RecordedRefusal } from "./write/write-errors.ts";

export interface EngineOptions {
  /** How long to wait for another process. */
  waitMs?: number;
  /** Leave the store exactly as it is: no lock, recovery or index on disk. One not yet made reads as empty. */
  readOnly?: boolean | undefined;
  /** The project's store, if this is the personal one: its redaction patterns and denylist hold here too. */
  reachedFrom?: StorePaths;
  /** Checks whether a frozen store's faults have been mended. Hooks leave it out, as they have no time for it. */
  findCauses?: FindCauses;
  /** Called before this many rows are walked or indexed. A caller in a hurry may refuse by throwing. */
  beforeLongWork?: (work: { walk: number; index: number }) => void;
}

export interface WriteMode {
  dryRun?: boolean | undefined;
  /** For a purge or a repair, which a recoverable freeze must not stop. */
  urgent?: boolean | undefined;
  /** Cancels the write, up to the moment of its commit. */
  signal?: AbortSignal | undefined;
}

export function noWitness(root: string): KedgeError {
  const remedy = "If you moved or restored it, check it with `kedge verify`, then run `kedge accept`.";
  return new KedgeError("NO_WITNESS", `This machine has no record of writing the store at ${root}.`, remedy);
}

/** An open store: keeps the witness, the ledger and the catalog in agreement, and owns the one write path. */
export class StoreEngine {
  readonly storePaths: StorePaths;
  readonly catalog: Catalog;
  readonly revisions: Revisions;
  /** The state database, opened on first use. */
  readonly state: KeptState;
  readonly keys: Keyring;
  readonly log: Log;
  settings: Settings;
  redact: Redactor;
  refuseDenied: Denylist;
  readonly #options: EngineOptions;
  readonly waitMs: number;
  readonly #isUnmade: boolean;
  #witness: Witness | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** Call `openEngine` instead, which knows every index. */
  constructor(storePaths: StorePaths, indexUpdaters: IndexUpdater[], options: EngineOptions) {
    this.#isUnmade = options.readOnly === true && isUnmade(storePaths);
    if (!this.#isUnmade) checkManifest(storePaths.root);
    this.storePaths = storePaths;
    this.keys = new Keyring(storePaths);
    this.#options = options;
    this.waitMs = options.waitMs ?? LIMITS.lockWaitMs;
    this.settings = readSettings(storePaths.home, storePaths, options.reachedFrom);
    this.redact = createRedactor(this.settings.redact);
    this.refuseDenied = createDenylist(this.settings.denylist);
    this.log = new Log(storePaths.state, (text) => this.redact(text));
    this.catalog = new Catalog(storePaths.root, indexUpdaters, this.log.info, this.waitMs);
    this.revisions = new Revisions(storePaths.root, this.log.info, this.waitMs);
    this.state = new KeptState(storePaths, this.log.info, this.waitMs);
  }

  /** What was known of the ledger at the start of the current read or write. */
  get witness(): Witness {
    if (this.#witness) return this.#witness;
    throw noWitness(this.storePaths.root);
  }

  keyedHash(text: string): string {
    return keyedHash(this.storePaths, text);
  }

  get isReadOnly(): boolean {
    return this.#options.readOnly === true;
  }

  refuseIfReadOnly(): void {
    if (this.isReadOnly) throw new KedgeError("READ_ONLY", "The store was opened read-only.", "Open it for writing.");
  }

  /** Every database is checked before any is changed, so that a store from a newer Kedge is refused untouched. */
  migrate(): void {
    this.revisions.checkVersion();
    if (this.isReadOnly) this.catalog.detach();
    this.catalog.open();
    if (!this.isReadOnly) this.revisions.migrate();
  }

  /** For an engine that stays open: takes in what a new one would find, or refuses as it would. */
  reload(): void {
    if (!this.#isUnmade) checkManifest(this.storePaths.root);
    this.#reloadSettings();
  }

  /** Runs `work` on a read-only view, for a dry run: even a read on this engine may recover, or update the index. */
  async rehearse<Result>(work: (engine: StoreEngine) => Promise<Result>): Promise<Result> {
    if (this.isReadOnly) return work(this);
    await this.#queue;
    const view = new StoreEngine(this.storePaths, this.catalog.indexUpdaters, { ...this.#options, readOnly: true });
    try {
      view.catalog.copyFrom(this.catalog);
      return await work(view);
    } finally {
      await view.close();
    }
  }

  /** Runs `query` on a catalog that holds every acknowledged write. */
  read<Result>(query: () => Result): Promise<Result> {
    return this.#inTurn(async () => {
      await this.#settleForReading();
      return query();
    });
  }

  /** Plans under the lock, then commits all of the plan or none of it. A dry run stops after the plan. */
  write<Result>(build: (plan: Plan) => Result, { dryRun, urgent, signal }: WriteMode = {}): Promise<Result> {
    if (dryRun) {
      return this.read(() => {
        refuseLinks(this.storePaths.root);
        const refusal = this.#witness?.intent ? undefined : leaseRefusal(this.storePaths.root);
        if (refusal) throw refusal;
        return build(this.#newPlan({ dryRun, urgent }));
      });
    }
    return this.locked(async (lock) => {
      await this.settle(lock);
      const plan = this.#newPlan({ urgent });
      try {
        const result = build(plan);
        refuseIfCancelled(signal);
        if (plan.erasing.size > 0) noteErasure(this.storePaths, plan.erasing);
        for (const effect of plan.beforeRows) await effect();
        if (plan.steps.length > 0) await commit(this, this.witness, plan);
        for (const effect of plan.afterRows) await effect();
        if (plan.erasing.size > 0) await this.#erase(lock);
        return result;
      } catch (error) {
        if (!(error instanceof RecordedRefusal)) throw error;
        const attempt = this.#newPlan({ urgent });
        attempt.record(error.row);
        await commit(this, this.witness, attempt);
        throw error;
      }
    }, signal);
  }

  locked<Result>(work: (lock: StoreLock) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.#inTurn(() => this.#withLock(this.waitMs, work, signal));
  }

  /** Recovers from a crash and brings the catalog up to date. Without a lock, it only looks. */
  async settle(lock?: StoreLock): Promise<void> {
    await this.#settleLedger(lock);
    if (!lock || !isErasing(this.storePaths)) return;
    this.#options.beforeLongWork?.({ walk: 0, index: this.witness.tip.seq });
    try {
      await this.#erase(lock);
      this.log.info("recovery: finished an interrupted purge");
    } catch (error) {
      // What was purged is no longer served, so the store stays usable until the next try.
      this.log.error(toKedgeError(error).message);
    }
  }

  /** Settles before and after erasing, because a commit or an erasure may have emptied a corrupt index. */
  async #erase(lock: StoreLock): Promise<void> {
    await this.#settleLedger(lock);
    finishErasure(this, lock.renew);
    await this.#settleLedger(lock);
  }

  async #settleLedger(lock?: StoreLock): Promise<void> {
    const { root } = this.storePaths;
    this.#witness = readWitness(this.storePaths.witness);
    if (!isUnchanged(root, this.witness)) {
      this.#options.beforeLongWork?.({ walk: this.witness.tip.seq, index: 0 });
      this.#witness = lock
        ? await recover(this, this.witness, this.log.info, lock.renew)
        : inspectUnlocked(this.storePaths, this.witness);
    }
    this.#refuseIfDiverged();
    const { fault, tip } = this.witness;
    if (this.#isIndexed()) return;
    this.#options.beforeLongWork?.({ walk: 0, index: tip.seq - this.catalog.progress().tip.seq });
    if (!lock) this.catalog.detach();
    const replay = (): boolean =>
      replayLedger(this.catalog, this.witness, { root, contentOf: this.contentOf, tick: lock?.renew });
    if (lock ? this.revisions.atRest(replay) : replay()) return;
    throw faultError(
      fault ?? { kind: "damaged", seq: tip.seq, message: "The ledger changed while it was being read." },
    );
  }

  /** A revision's bytes: from the revisions, or failing that from the file, if it still has this hash. */
  readonly contentOf = (hash: string, path: string): Buffer | undefined => {
    const saved = this.revisions.read(hash);
    if (saved) return saved;
    const found = readStoreFile(this.storePaths.root, path);
    return found && found !== IRREGULAR && sha256Hex(found) === hash ? found : undefined;
  };

  /** Waits for queued reads and writes, then closes the databases. */
  async close(): Promise<void> {
    await this.#queue;
    this.catalog.close();
    this.revisions.close();
    this.state.close();
  }

  /**
   * The error for a write in this mode, if the store is frozen. A dry run holds no lock, so it saves no new verdict.
   */
  frozen({ dryRun, urgent }: WriteMode): KedgeError | undefined {
    if (this.witness.fault) return faultError(this.witness.fault);
    const causes = currentCauses(this.storePaths, this.#options.findCauses, { keep: !dryRun });
    return freezeRefusal(this.storePaths.root, causes, urgent);
  }

  #newPlan(mode: WriteMode): Plan {
    const refusal = this.frozen(mode);
    if (refusal) throw refusal;
    return new Plan(this.storePaths, this.catalog, this.witness.tip.seq);
  }

  /** The sound rows of a damaged ledger can still be read. Any other fault, such as a rewrite, stops reads too. */
  #refuseIfDiverged(): void {
    const { fault } = this.witness;
    if (fault && fault.kind !== "damaged") throw faultError(fault);
  }

  #isIndexed(): boolean {
    const { tip, intent } = this.witness;
    const { chain } = this.catalog.progress().tip;
    return chain === tip.chain || chain === intent?.chain;
  }

  async #settleForReading(): Promise<void> {
    if (this.#isUnmade) {
      this.#witness = witnessAt(this.storePaths.root, EMPTY_TIP);
      return;
    }
    if (this.isReadOnly) return this.settle();
    this.#witness = readWitness(this.storePaths.witness);
    const isSettled =
      isUnchanged(this.storePaths.root, this.witness) && this.#isIndexed() && !isErasing(this.storePaths);
    if (isSettled) return this.#refuseIfDiverged();
    try {
      // A live writer indexes each batch before it acknowledges it, so there is no need to wait for one.
      const waitMs = this.#isIndexed() ? 0 : this.waitMs;
      await this.#withLock(waitMs, (lock) => this.settle(lock));
    } catch (error) {
      if (isUnwritable(error) || systemCode(error) === "OUTSIDE_EDIT") return this.settle();
      if (toKedgeError(error).code !== "LOCKED") throw error;
      if (this.catalog.progress().tip.seq < this.witness.tip.seq) throw error;
      this.#refuseIfDiverged();
    }
  }

  async #withLock<Result>(
    waitMs: number,
    work: (lock: StoreLock) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    this.refuseIfReadOnly();
    // A newer Kedge may have upgraded the store since it was opened.
    checkManifest(this.storePaths.root);
    refuseLinks(this.storePaths.root);
    const lock = await StoreLock.take(this.storePaths, waitMs, signal);
    try {
      this.catalog.reopenIfReplaced();
      return await work(lock);
    } finally {
      lock.release();
    }
  }

  /** Queues `work` behind this engine's other work, on fresh settings. It is run again if the index proves corrupt. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(async () => {
      this.reload();
      this.catalog.reopenIfReplaced();
      try {
        return await work();
      } catch (error) {
        if (!isCorruptDatabase(error)) throw error;
        this.catalog.discard();
        return await work();
      }
    });
    this.#queue = turn.catch(() => {});
    return turn.catch((error) => Promise.reject(toKedgeError(error)));
  }

  /** An MCP server outlives changes to the settings, and must not go on saving what the owner has since ruled out. */
  #reloadSettings(): void {
    const settings = readSettings(this.storePaths.home, this.storePaths, this.#options.reachedFrom);
    if (JSON.stringify(settings.redact) !== JSON.stringify(this.settings.redact)) {
      this.redact = createRedactor(settings.redact);
    }
    if (JSON.stringify(settings.denylist) !== JSON.stringify(this.settings.denylist)) {
      this.refuseDenied = createDenylist(settings.denylist);
    }
    this.settings = settings;
  }
}
