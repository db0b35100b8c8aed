import type { Backfilled } from "../capture/backfill.ts";
import { Workspace } from "../code/workspace.ts";
import { findCauses } from "../doctor/examine.ts";
import type { ActivityInput, BrowseInput, SessionLogInput } from "../model/browse-schemas.ts";
import * as browsing from "../model/browse-schemas.ts";
import { agentsOfShell, type Caller, ownerOnly } from "../model/caller.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { type ConsolidateOptions, consolidateSchema, type Proof, type ProveInput } from "../model/proof-schemas.ts";
import type {
  CheckInput,
  ConfirmInput,
  EditInput,
  ForgetInput,
  ListInput,
  MapInput,
  Operation,
  PurgeInput,
  RecallInput,
  RememberInput,
  RepairInput,
} from "../model/schemas.ts";
import * as schemas from "../model/schemas.ts";
import { validate } from "../model/validate.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import type { Usage } from "../recall/usage.ts";
import { type Accepted, acceptLedger } from "../store/accept.ts";
import { claim } from "../store/claim.ts";
import { type Consolidated, consolidate } from "../store/consolidate.ts";
import { ensureStore } from "../store/create.ts";
import type { HistoryEntry } from "../store/history.ts";
import type { Decided } from "../store/inbox.ts";
import { checkManifest } from "../store/manifest.ts";
import type { MemoryPlan } from "../store/memory-plan.ts";
import { type Applied, planOperations } from "../store/operations.ts";
import { explainFailure } from "../store/ownership.ts";
import { readLiveFile, type StoreFile } from "../store/read-file.ts";
import { Scrubber } from "../store/scrub.ts";
import type { Site } from "../store/site.ts";
import { Storage } from "../store/storage.ts";
import type { Archived, ArchiveOptions } from "../transfer/archive/export.ts";
import type { ImportOptions } from "../transfer/import/import.ts";
import type { Imported } from "../transfer/import/report.ts";
import type { ImportSource } from "../transfer/lines.ts";
import type { Exported, ExportOptions } from "../transfer/share.ts";
import { type Browsed, browse } from "./browse.ts";
import { CanonCheck, type WithCanon } from "./canon.ts";
import { importSessions, type SessionImportOptions } from "./capture.ts";
import { type Checked, check } from "./check.ts";
import { type CodeMap, readMap } from "./code-map.ts";
import { type Distilled, distil, distilInRefresh } from "./distil.ts";
import { type Diagnosis, diagnoseOpen } from "./doctor.ts";
import { Dreams } from "./dreams.ts";
import {
  type Activity,
  type Freshnesses,
  type Overview,
  readActivity,
  readFreshness,
  readOverview,
} from "./figures.ts";
import { type Forgotten, forget } from "./forget.ts";
import { Hub } from "./hub.ts";
import { decide, listCandidates } from "./inbox.ts";
import { locateSite, type StoreLocation, type Surroundings, surroundingsOf } from "./locate.ts";
import { type Embedded, type EmbedOptions, embed } from "./model.ts";
import { proveStore } from "./prove.ts";
import { type Purged, purge } from "./purge.ts";
import * as reading from "./reading.ts";
import { type Recalled, recall } from "./recall.ts";
import { planRefresh, type Refreshed, refresh } from "./refresh.ts";
import { type Remembered, remember, rememberAll } from "./remember.ts";
import { type Repaired, repairSite } from "./repair.ts";
import type { Request } from "./request.ts";
import { Review } from "./review.ts";
import { type CaptureStatus, readCaptureStatus, readSessionLogs, type SessionLog } from "./sessions.ts";
import { readStatus, type StoreStatus } from "./status.ts";
import { loadTeamMemory } from "./team-memory.ts";
import { Transcripts } from "./transcripts.ts";
import { exportForSharing, exportWhole, importFrom } from "./transfer.ts";
import { type Undone, undo } from "./undo.ts";
import { UsageBook, type UsedMemory } from "./usage.ts";
import { type Verified, verifyStore } from "./verify.ts";
import type { MemoryView } from "./views.ts";
import type { Confirmed, MemoryChangeOptions, Saved, WriteOptions } from "./writing.ts";
import * as writing from "./writing.ts";

export interface OpenOptions extends StoreLocation {
  /** Act as this agent: writes have origin `agent`, reads are scoped to it, and the owner's acts are refused. */
  agent?: string | undefined;
  /** The session that writes belong to, unless they name one. */
  session?: string | undefined;
  /** Whether a missing or empty `path` becomes a new store. The default is true. */
  create?: boolean | undefined;
  /** For reads and dry runs that must leave the store untouched, its index included. A real write is refused. */
  readOnly?: boolean | undefined;
}

/** A project's memory. Every method rejects with a `KedgeError`, and a write is on disk when it resolves. */
export class Store {
  /** The store's root. */
  readonly path: string;
  readonly transcripts: Transcripts;
  readonly dreams: Dreams;
  readonly hub: Hub;
  readonly #storage: Storage;
  readonly #caller: Caller;
  readonly #here: Surroundings;
  readonly #canon: CanonCheck;
  readonly #usage: UsageBook;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #reviews = new Set<Review>();
  #closed = false;

  /** @internal */
  constructor(storage: Storage, caller: Caller, here: Surroundings) {
    this.path = storage.site.root;
    this.#storage = storage;
    this.#caller = caller;
    this.#here = here;
    this.#canon = new CanonCheck(storage, here.project);
    this.#usage = new UsageBook(storage, here.code);
    this.transcripts = new Transcripts((work, options) => this.#call(work, options));
    this.dreams = new Dreams((work, options) => this.#call(work, options), here.project);
    this.hub = new Hub((work, options) => this.#call(work, options), here);
  }

  /** Saves a memory, tied to the code that it names. The same text or key gives the memory that is already there. */
  async remember(input: RememberInput, options?: MemoryChangeOptions): Promise<WithCanon<Remembered>> {
    const memory = validate(schemas.rememberSchema, input);
    return this.#canon.labelOne(await this.#call((request) => remember(request, memory, options), options), memory);
  }

  /** Saves all of them or none, and looks for no related memories. */
  async rememberAll(inputs: RememberInput[], options?: MemoryChangeOptions): Promise<WithCanon<Saved>[]> {
    const memories = validate(schemas.batchOf(schemas.rememberSchema), inputs);
    return this.#canon.label(await this.#call((request) => rememberAll(request, memories, options), options), memories);
  }

  async edit(id: string, input: EditInput, options?: MemoryChangeOptions): Promise<Saved> {
    const edit = validate(schemas.editSchema, input);
    return this.#call((request) => writing.edit(request, checkId(id), edit, options), options);
  }

  /** Says that a memory is still true, which ties it to the code as it is now. */
  async confirm(id: string, input: ConfirmInput = {}, options?: MemoryChangeOptions): Promise<Confirmed> {
    const confirmation = validate(schemas.confirmSchema, input);
    return this.#call((request) => writing.confirm(request, checkId(id), confirmation, options), options);
  }

  /** Judges every active memory against the work tree, or against a commit. */
  async check(input: CheckInput = {}): Promise<Checked> {
    const against = validate(schemas.checkSchema, input);
    await this.#call(({ storage }) => loadTeamMemory(storage, this.#here.env));
    return this.#read((request) => check(request, against));
  }

  /** Stops serving a memory. Its history stays, and `undo` brings it back. */
  async forget(id: string, input: ForgetInput = {}, options?: MemoryChangeOptions): Promise<Forgotten> {
    const why = validate(schemas.forgetSchema, input);
    return this.#call((request) => forget(request, checkId(id), why, options), options);
  }

  /** Erases a memory's text for good, from everywhere that Kedge keeps it. The reason stays on the ledger. */
  async purge(id: string, input: PurgeInput, options: WriteOptions = {}): Promise<Purged> {
    const given = validate(schemas.purgeSchema, input);
    const { dryRun = false } = validate(schemas.writeOptionsSchema, options);
    return this.#call((request) => purge(request, checkId(id), given, dryRun), options);
  }

  /** Reverses a memory's last change. Each further call goes one change further back. */
  async undo(id: string, options?: MemoryChangeOptions): Promise<Undone> {
    return this.#call(async (request) => undo(request, checkId(id), options), options);
  }

  async recall(input: RecallInput): Promise<Recalled> {
    const search = validate(schemas.recallSchema, input);
    return this.#read((request) => recall(request, search));
  }

  /** It counts as an opening of the memory, unless `count` is false. */
  async show(id: string, { count = true }: { count?: boolean } = {}): Promise<WithCanon<MemoryView>> {
    const view = await this.#read((request) => reading.show(request, checkId(id)));
    if (count) this.#usage.count("opened", [view], this.#caller.session);
    return this.#canon.labelOne(view, view);
  }

  /** Newest first. */
  async list(input: ListInput = {}): Promise<WithCanon<MemoryView>[]> {
    const filters = validate(schemas.listSchema, input);
    const views = await this.#read((request) => reading.list(request, filters));
    return this.#canon.label(views, views);
  }

  /** One page of a search or a listing. It reads few files, however large the store. */
  async browse(input: BrowseInput = {}): Promise<Browsed> {
    const filters = validate(browsing.browseSchema, input);
    return this.#read((request) => browse(request, filters));
  }

  /** Oldest first. */
  async history(id: string): Promise<HistoryEntry[]> {
    return this.#read((request) => reading.history(request, checkId(id)));
  }

  /** Imports a file, a folder or a stream. A bad record is reported, and does not stop the rest. */
  async import(source: ImportSource, options: ImportOptions = {}): Promise<Imported> {
    return this.#call((request) => importFrom(request, this.#here, source, options), options);
  }

  /** Writes the shareable memories to one file, as JSON Lines or Markdown. */
  async export(path: string, options: ExportOptions = {}): Promise<Exported> {
    return this.#call((request) => exportForSharing(request, path, options));
  }

  /** Writes the whole store to a zip, which `restoreArchive` brings back. */
  async exportArchive(path: string, options: ArchiveOptions = {}): Promise<Archived> {
    return this.#call((request) => exportWhole(request, path, options));
  }

  /** Captures a client's past sessions in this project, as its hooks would have. Doing so twice adds nothing. */
  async importSessions(client: string, options: SessionImportOptions = {}): Promise<Backfilled> {
    validate(schemas.sessionImportSchema, { client, ...options });
    return this.#call((request) => importSessions(request, this.#here, client, options), options);
  }

  /** The candidates that wait for the owner, oldest first. */
  async inbox(): Promise<MemoryView[]> {
    return this.#read(listCandidates);
  }

  /** Starts serving these candidates, or does what they propose. A preference, waiting or not, becomes the owner's rule in all its words. */
  async accept(ids: string[], options?: MemoryChangeOptions): Promise<Decided[]> {
    return this.#call((request) => decide(request, "accept", checkIds(ids), options), options);
  }

  /** Forgets these candidates. Capture will not bring them back. */
  async reject(ids: string[], options?: MemoryChangeOptions): Promise<Decided[]> {
    return this.#call((request) => decide(request, "reject", checkIds(ids), options), options);
  }

  /** Issues the capability to manage changes that were made outside Kedge. It ends when the store is closed. */
  review(): Review {
    ownerOnly(this.#caller, "review outside changes");
    this.#open();
    const review = new Review((work, options) => this.#call(work, options));
    this.#reviews.add(review);
    return review;
  }

  /** Puts, moves and tombstones files on the ledger, all or none. A failed put-if writes only its own row. */
  async apply(operations: Operation[], options?: MemoryChangeOptions): Promise<Applied[]> {
    ownerOnly(this.#caller, "change the store's files directly");
    const batch = validate(schemas.batchOf(schemas.operationSchema), operations);
    const build = ({ storage, plan }: MemoryPlan): Applied[] => planOperations(storage, plan, batch);
    return this.#call(async (request) => writing.change(request, build, options), options);
  }

  /** A live file's text, hash and sidecar metadata, checked against the ledger; undefined if there is none. */
  async readFile(path: string): Promise<StoreFile | undefined> {
    ownerOnly(this.#caller, "read the store's files directly");
    return this.#read(({ storage }) => readLiveFile(storage, path));
  }

  /** How much a memory has been used on this machine. */
  async usage(id: string): Promise<Usage> {
    return this.#read((request) => reading.usage(request, checkId(id)));
  }

  /** The memories that were cited, opened and injected the most. */
  async mostUsed(input: Pick<ListInput, "limit"> = {}): Promise<UsedMemory[]> {
    const { limit = 10 } = validate(schemas.listSchema.pick({ limit: true }), input);
    return this.#read(({ usage, caller }) => usage.top(limit, caller.agent));
  }

  async status(): Promise<StoreStatus> {
    return this.#read((request) => readStatus(request, this.#here));
  }

  /** @internal Counts by status, kind and client. Unlike `status`, it reads few files, unless `rescan`. */
  async overview({ rescan = false } = {}): Promise<Overview> {
    return this.#report(({ storage }) => readOverview(storage, this.#here, rescan));
  }

  /** @internal How many memories were created, changed and injected on each recent day. */
  async activity(input: ActivityInput = {}): Promise<Activity> {
    const period = validate(browsing.activitySchema, input);
    return this.#report(({ storage }) => readActivity(storage, period));
  }

  /** @internal How the active memories stand against the work tree, by their age. */
  async freshness(): Promise<Freshnesses> {
    return this.#report(readFreshness);
  }

  /** @internal What was injected into each recent session, and why. */
  async sessions(input: SessionLogInput = {}): Promise<SessionLog[]> {
    const wanted = validate(browsing.sessionLogSchema, input);
    return this.#report(({ storage }) => readSessionLogs(storage, wanted));
  }

  /** @internal Whether each client is connected, and what has been captured from it. */
  async captureStatus(): Promise<CaptureStatus> {
    return this.#report(({ storage }) => readCaptureStatus(storage, this.#here));
  }

  async doctor(): Promise<Diagnosis> {
    return this.#call(({ storage }) => diagnoseOpen(storage, this.#here));
  }

  /** Gives the plan that would mend the store. With that plan's `digest` and a `reason`, applies it. */
  async repair(input: RepairInput = {}): Promise<Repaired> {
    const request = validate(schemas.repairSchema, input);
    return this.#call(async ({ storage, caller }) => {
      if (!request.dryRun) storage.refuseIfReadOnly();
      return repairSite(storage.site, caller, request, () => diagnoseOpen(storage, this.#here));
    });
  }

  /** Walks the whole ledger, and rejects with the first bad row. */
  async verify(): Promise<Verified> {
    return verifyStore({ path: this.#open().site.root, home: this.#here.home });
  }

  /** Walks the ledger, seals its current segment and signs a tree head. */
  async consolidate(options: ConsolidateOptions = {}): Promise<Consolidated> {
    const wanted = validate(consolidateSchema, options);
    if (wanted.compact) ownerOnly(this.#caller, "compact the ledger");
    return this.#call(({ storage }) => consolidate(storage, wanted), wanted);
  }

  /** An inclusion proof for row `seq`, or a consistency proof `from` an earlier number of rows. */
  async prove(input: ProveInput): Promise<Proof> {
    return proveStore(input, { path: this.#open().site.root, home: this.#here.home });
  }

  /** Trusts the ledger as it stands, after a store was moved here or restored from a backup. */
  async acceptLedger(options: WriteOptions = {}): Promise<Accepted> {
    const { dryRun = false } = validate(schemas.writeOptionsSchema, options);
    ownerOnly(this.#caller, "accept a ledger");
    return acceptLedger(this.#open(), dryRun);
  }

  /** The code map at the integration branch's head. It is built first if it is behind and the disk allows. */
  async map(input: MapInput = {}): Promise<CodeMap> {
    return readMap(this.#open(), this.#here.project, validate(schemas.mapSchema, input));
  }

  /** Does the slow upkeep that hooks leave for later. In the `background` it gives way to another, and may stop early. */
  async refresh(options: WriteOptions & { background?: boolean | undefined } = {}): Promise<Refreshed> {
    const { background = false, dryRun } = validate(schemas.refreshSchema, options);
    if (dryRun) return this.#call(planRefresh, options);
    const startMs = Date.now();
    return this.#call(async (request) => {
      const refreshed = await refresh(request, this.#here.project, background);
      const notes = await distilInRefresh(request, this.#here.env, background ? startMs : Date.now());
      return { ...refreshed, notes: [...refreshed.notes, ...notes] };
    });
  }

  /** Gives a vector to each memory that has none, for recall by meaning. It needs `installModel`. */
  async embed(options: EmbedOptions = {}): Promise<Embedded> {
    return this.#call(({ storage }) => embed(storage, options), options);
  }

  /** Sends episodes to the model in the `distiller` setting, and saves what it finds as candidates. */
  async distil(options: WriteOptions = {}): Promise<Distilled> {
    const { dryRun = false } = validate(schemas.writeOptionsSchema, options);
    return this.#call((request) => distil(request, this.#here.env, dryRun), options);
  }

  /** @internal Becomes the store's one page server, until the result is called. */
  async claimPage(): Promise<() => void> {
    ownerOnly(this.#caller, "open the page");
    return this.#call(({ storage }) => claim(storage.site, "page server"));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#calls, ...[...this.#reviews].map((review) => review.revoke())]);
    this.#usage.close();
    await this.#storage.close();
  }

  #open(): Storage {
    if (this.#closed) throw new KedgeError("STORE_CLOSED", "This store has been closed.", "Open it again.");
    return this.#storage;
  }

  /** Each call sees the code as it is then. */
  #call<Result>(work: (request: Request) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    const opened = this.#open();
    const run = (storage: Storage): Promise<Result> => {
      const workspace = new Workspace(storage, this.#here.code);
      const close = () => workspace.close({ keep: !storage.isReadOnly });
      return work({ storage, caller: this.#caller, workspace, usage: this.#usage }).finally(close);
    };
    const call = (options?.dryRun ? opened.rehearse(run) : run(opened))
      .catch((error) => Promise.reject(explainFailure(error, opened.site)))
      .finally(() => this.#calls.delete(call));
    this.#calls.add(call);
    return call;
  }

  #read<Result>(query: (request: Request) => Result | Promise<Result>): Promise<Result> {
    return this.#call(async (request) => request.storage.read(() => query(request)));
  }

  /** A report spans all agents' memories and sessions. */
  #report<Result>(query: (request: Request) => Result | Promise<Result>): Promise<Result> {
    ownerOnly(this.#caller, "see reports on the whole store");
    return this.#read(query);
  }
}

function checkIds(ids: string[]): string[] {
  return validate(schemas.idsSchema, { ids }).ids;
}

function checkId(id: string): string {
  return validate(schemas.idSchema, { id }).id;
}

/** Opens the store of the project that holds `cwd`, or the one at `path`. */
export async function openStore(options: OpenOptions = {}): Promise<Store> {
  let site: Site | undefined;
  let storage: Storage | undefined;
  try {
    const { agent, session, readOnly } = validate(schemas.openSchema, options);
    const here = surroundingsOf(options);
    site = locateSite(here);
    // A process that outlives `kedge run` must not make its store again, which nothing would ever send.
    const isGone = here.env.KEDGE_RUNNER && options.path === undefined;
    if (!here.named || options.create === false || isGone) checkManifest(site.root);
    else if (!readOnly) await ensureStore(site, LIMITS.lockWaitMs);
    storage = new Storage(site, { followers: FOLLOWERS, findCauses, readOnly });
    storage.migrate();
    const scrub = new Scrubber(storage);
    const caller: Caller = {
      origin: agent === undefined ? "owner" : "agent",
      agent: agent && scrub.refuseSecret("agent", agent),
      session: session && scrub.name(session),
      nested: agentsOfShell(here.env).filter((other) => other.agent !== agent),
    };
    return new Store(storage, caller, here);
  } catch (error) {
    await storage?.close();
    throw site ? explainFailure(error, site) : toKedgeError(error);
  }
}
