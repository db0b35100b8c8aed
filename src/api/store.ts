// `Store`, the library's main object, and `openStore`. Each method validates its input and hands the work to a module.
import { join } from "node:path";
import type { Backfilled } from "../capture/sessions/backfill.ts";
import { agentsOfShell } from "../clients/agent-shell.ts";
import { findCauses } from "../doctor/judge-invariants.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import type { ActivityInput, BrowseInput, SessionReportInput } from "../model/schemas/browse.ts";
import * as browsing from "../model/schemas/browse.ts";
import type {
  CheckInput,
  ConfirmInput,
  EditInput,
  ForgetInput,
  ListInput,
  MapInput,
  MoveInput,
  Operation,
  PurgeInput,
  RecallInput,
  RememberInput,
  RepairInput,
} from "../model/schemas/memory.ts";
import * as schemas from "../model/schemas/memory.ts";
import { type ConsolidateOptions, consolidateSchema, type Proof, type ProveInput } from "../model/schemas/proof.ts";
import { type GuardInput, rehearsalSchema } from "../model/schemas/rule.ts";
import { validate } from "../model/schemas/validate.ts";
import { openEngine } from "../recall/open-engine.ts";
import type { Usage } from "../recall/usage/usage.ts";
import { type Applied, planOperations, readLiveFile, type StoreFile } from "../store/brain/index.ts";
import { checkManifest, explainFailure, type StorePaths, takeRole } from "../store/home/index.ts";
import {
  type Consolidated,
  type Decided,
  type HistoryEntry,
  type MemoryPlan,
  Scrubber,
  type StoreEngine,
} from "../store/index.ts";
import { type Accepted, acceptLedger, consolidate, ensureStore } from "../store/maintenance.ts";
import type { Archived, ArchiveOptions } from "../transfer/archive/export.ts";
import type { Exported, ExportOptions } from "../transfer/export/export-shareable.ts";
import type { ImportOptions } from "../transfer/import/import.ts";
import type { Imported } from "../transfer/import/report.ts";
import type { ImportSource } from "../transfer/read-lines.ts";
import { type Briefing, nextBriefing } from "./briefing.ts";
import { importSessions, type SessionImportOptions } from "./capture.ts";
import { type CodeMap, readMap } from "./code-map.ts";
import { Dreams } from "./dreams.ts";
import { type Rehearsal, rehearse } from "./guards.ts";
import { Hub } from "./hub.ts";
import { type Environment, environmentOf, locateStore, type StoreLocation } from "./locate.ts";
import type { Browsed } from "./memories/browse.ts";
import { CanonCheck, type WithCanon } from "./memories/canon.ts";
import { type Checked, cachePublishedVerdicts, check } from "./memories/check.ts";
import { type CommitView, catchUpOnCommits, showCommit } from "./memories/commits.ts";
import { confirm } from "./memories/confirm.ts";
import { type Forgotten, forget } from "./memories/forget.ts";
import * as reading from "./memories/list-and-show.ts";
import type { MemoryView } from "./memories/memory-view.ts";
import { type Pinned, pin, unpin } from "./memories/pin.ts";
import type { Purged } from "./memories/purge.ts";
import { type Recalled, recall } from "./memories/recall.ts";
import { type Remembered, remember, rememberAll } from "./memories/remember.ts";
import { type Undone, undo } from "./memories/undo.ts";
import type { Confirmed, MemoryChangeOptions, Saved, WriteOptions } from "./memories/writing.ts";
import * as writing from "./memories/writing.ts";
import { exportWhole } from "./places/archive.ts";
import { asBatch, type Batched, type Reverted, undoBatch } from "./places/batch.ts";
import { type Moved, move } from "./places/move.ts";
import { Places, type Query, readIn } from "./places/places.ts";
import { purgeEverywhere } from "./places/purge.ts";
import { browseAll, inboxOfAll, listAll, withConflicts, withPersonalHits } from "./places/reads.ts";
import { repeatedRules } from "./places/repeated-rules.ts";
import { type StoreStatus, withPersonalCounts, withPersonalStatus } from "./places/reports.ts";
import { type Act, actInPlaces, decideInPlaces, placeToSave } from "./places/writes.ts";
import { catchUpOnPublished, readClaims } from "./published/catch-up.ts";
import { checkPublished } from "./published/check.ts";
import { type PublishedMemory, publish } from "./published/publish.ts";
import { type PublishedStatus, publishedStatus } from "./published/status.ts";
import { type Suggestion, suggest } from "./published/suggest.ts";
import {
  type Activity,
  type FreshnessReport,
  type Overview,
  readActivity,
  readFreshness,
  readOverview,
} from "./reports/figures.ts";
import { listSessions, readSessionReport, type SessionPage, type SessionReport } from "./reports/sessions.ts";
import { readStatus } from "./reports/status.ts";
import { UsageCounts, type UsedMemory } from "./reports/usage.ts";
import type { Request } from "./request.ts";
import { Review } from "./review.ts";
import { loadTeamMemory } from "./runner/team-memory.ts";
import { Transcripts } from "./transcripts.ts";
import { exportForSharing, importFrom } from "./transfer.ts";
import { type Distilled, distil, distilInRefresh } from "./upkeep/distil.ts";
import { type Diagnosis, diagnoseOpen } from "./upkeep/doctor.ts";
import { type Embedded, type EmbedOptions, embed } from "./upkeep/model.ts";
import { proveStore } from "./upkeep/prove.ts";
import { planRefresh, type Refreshed, refresh } from "./upkeep/refresh.ts";
import { type Repaired, repairAt } from "./upkeep/repair.ts";
import { type Verified, verifyStore } from "./upkeep/verify.ts";
import { type Explained, why } from "./why/why.ts";

export interface OpenOptions extends StoreLocation {
  /** Act as this agent: writes have origin `agent`, reads are scoped to it, and the owner's acts are refused. */
  agent?: string | undefined;
  /** The session that writes belong to, unless they name one. */
  session?: string | undefined;
  /** Whether a missing or empty `path` becomes a new store. The default is true. */
  create?: boolean | undefined;
  /** For reads and dry runs that must leave the store untouched, its index included. A real write is refused. */
  readOnly?: boolean | undefined;
  /** Reads the repository's published memories with no store, as in a fresh clone. Nothing is written anywhere. */
  repository?: boolean | undefined;
}

/** A project's memory, with the owner's personal rules. Every method rejects with a `KedgeError`, and a write is on disk when it resolves. */
export class Store {
  /** The store's root. */
  readonly path: string;
  readonly transcripts: Transcripts;
  readonly dreams: Dreams;
  readonly hub: Hub;
  readonly #engine: StoreEngine;
  readonly #caller: Caller;
  readonly #here: Environment;
  readonly #canon: CanonCheck;
  readonly #usage: UsageCounts;
  readonly #places: Places;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #reviews = new Set<Review>();
  #closed = false;

  /** @internal */
  constructor(engine: StoreEngine, caller: Caller, here: Environment) {
    this.path = engine.storePaths.root;
    this.#engine = engine;
    this.#caller = caller;
    this.#here = here;
    this.#canon = new CanonCheck(engine, here.project);
    this.#usage = new UsageCounts(engine, here.code);
    this.#places = new Places(engine, caller, here, this.#usage);
    this.transcripts = new Transcripts((work, options) => this.#call(work, options));
    this.dreams = new Dreams((work, options) => this.#call(work, options), here.project);
    this.hub = new Hub((work, options) => this.#call(work, options), here);
  }

  /** Saves a memory, tied to the code that it names. The same text or key gives the memory that is already there. */
  async remember(input: RememberInput, options?: MemoryChangeOptions): Promise<WithCanon<Remembered>> {
    const memory = validate(schemas.rememberSchema, input);
    const saved = await this.#route(async (places) => {
      const place = await placeToSave(places, [memory], options);
      const saved = await place.call((request) => remember(request, memory, options), options);
      const mayRepeat = place === places.own && this.#caller.agent === undefined && !options?.dryRun;
      const [repeated] = mayRepeat ? await repeatedRules(places, saved.id) : [];
      return { ...saved, ...(repeated && { repeated }) };
    });
    return this.#canon.labelOne(saved, memory);
  }

  /** Saves all of them or none, and looks for no related memories. */
  async rememberAll(inputs: Omit<RememberInput, "pin">[], options?: MemoryChangeOptions): Promise<WithCanon<Saved>[]> {
    const memories = validate(schemas.batchOf(schemas.rememberSchema.omit({ pin: true })), inputs);
    const saved = await this.#route(async (places) => {
      const place = await placeToSave(places, memories, options);
      return place.call((request) => rememberAll(request, memories, options), options);
    });
    return this.#canon.label(saved, memories);
  }

  async edit(id: string, input: EditInput, options?: MemoryChangeOptions): Promise<Saved> {
    const edit = validate(schemas.editSchema, input);
    return this.#callOn(id, async (request) => [await writing.edit(request, id, edit, options)], options);
  }

  /** What each guard would have stopped in this project's past sessions. It saves nothing. */
  async rehearse(guards: GuardInput[]): Promise<Rehearsal[]> {
    const given = validate(rehearsalSchema, { guards }).guards;
    return this.#read((request) => rehearse(request, this.#here, given));
  }

  /** Says that a memory is still true, which ties it to the code as it is now. */
  async confirm(id: string, input: ConfirmInput = {}, options?: MemoryChangeOptions): Promise<Confirmed> {
    const confirmation = validate(schemas.confirmSchema, input);
    return this.#callOn(id, (request, ids) => confirm(request, ids, confirmation, options), options);
  }

  async confirmAll(ids: string[], options?: MemoryChangeOptions): Promise<Batched<Confirmed>[]> {
    return this.#callOnAll(
      ids,
      asBatch((request, here, own) => confirm(request, here, {}, own)),
      options,
    );
  }

  /** Judges every active memory against the work tree, or against a commit. */
  async check(input: CheckInput = {}): Promise<Checked> {
    const against = validate(schemas.checkSchema, input);
    await this.#call(({ engine }) => loadTeamMemory(engine, this.#here.env));
    return this.#withPublished(({ own }) =>
      readIn(own, async (request) => {
        const { workspace, engine } = request;
        if (workspace.gitRefusal) throw workspace.gitRefusal;
        const tree = () => workspace.judgeOf(against.ref).tree;
        return check(request, against, await checkPublished(this.#here, tree, against, engine.redact));
      }),
    );
  }

  /** Writes each memory as a file under `.kedge/`, for the owner to commit. It writes all of them or none. */
  async publish(ids: string[], options: MemoryChangeOptions = {}): Promise<Batched<PublishedMemory>[]> {
    return this.#callOnAll(
      ids,
      asBatch((request, here, own) => publish(request, this.#here, here, own)),
      options,
    );
  }

  /** The memories that have earned publishing, and are not published yet. */
  async suggestPublishing(): Promise<Suggestion[]> {
    ownerOnly(this.#caller, "publish a memory");
    return this.#withPublished(({ own }) =>
      readIn(own, (request) => suggest(request, this.#here, this.#canon.matcher())),
    );
  }

  /** What the repository brings. It first reads the claims of new memories, for about `waitMs`. */
  async published({ waitMs = 0 }: { waitMs?: number } = {}): Promise<PublishedStatus | null> {
    const deadline = Date.now() + waitMs;
    return this.#withPublished(({ own }) =>
      readIn(own, async (request) => {
        if (waitMs > 0 && (await readClaims(request, deadline))) await cachePublishedVerdicts(request, deadline);
        return publishedStatus(request, this.#here);
      }),
    );
  }

  /** Stops serving a memory. Its history stays, and `undo` brings it back. */
  async forget(id: string, input: ForgetInput = {}, options?: MemoryChangeOptions): Promise<Forgotten> {
    const why = validate(schemas.forgetSchema, input);
    return this.#callOn(id, (request, ids) => forget(request, ids, why, options), options);
  }

  /** As `confirmAll` and `undoAll`, it changes all of them or none, with one commit in each store. */
  async forgetAll(
    ids: string[],
    input: Pick<ForgetInput, "reason"> = {},
    options?: MemoryChangeOptions,
  ): Promise<Batched<Forgotten>[]> {
    const why = validate(schemas.forgetSchema.pick({ reason: true }), input);
    return this.#callOnAll(
      ids,
      asBatch((request, here, own) => forget(request, here, why, own)),
      options,
    );
  }

  /** Erases a memory's text for good, from everywhere that Kedge keeps it. The reason stays on the ledger. */
  async purge(id: string, input: PurgeInput, options: WriteOptions = {}): Promise<Purged> {
    const given = validate(schemas.purgeSchema, input);
    const { dryRun = false } = validate(schemas.writeOptionsSchema, options);
    return this.#withPublished((places) => purgeEverywhere(places, this.#caller, checkId(id), given, dryRun), options);
  }

  /** Reverses a memory's last change. Each further call goes one change further back. */
  async undo(id: string, options?: MemoryChangeOptions): Promise<Undone> {
    return this.#callOn(id, (request, ids) => undo(request, ids, options), options);
  }

  async undoAll(ids: string[], options?: MemoryChangeOptions): Promise<Batched<Undone>[]> {
    return this.#callOnAll(ids, asBatch(undo), options);
  }

  /** Takes back all that one `forgetAll`, `confirmAll`, `undoAll` or `publish` did, but for what has changed since. */
  async undoBatch(batch: string, options: WriteOptions = {}): Promise<Reverted[]> {
    validate(schemas.batchSchema, { batch });
    const wanted = validate(schemas.writeOptionsSchema, options);
    return this.#withPublished((places) => undoBatch(places, batch, this.#here.project.top, wanted), options);
  }

  /** Puts these memories into every briefing, as they are worded now. It pins all of them or none. */
  async pin(ids: string[], options?: MemoryChangeOptions): Promise<Pinned[]> {
    ownerOnly(this.#caller, "pin a memory");
    return this.#callOnAll(ids, pin, options);
  }

  async unpin(ids: string[], options?: MemoryChangeOptions): Promise<Pinned[]> {
    ownerOnly(this.#caller, "unpin a memory");
    return this.#callOnAll(ids, unpin, options);
  }

  /** Moves a memory to the personal store, or from there to this project's. It keeps its id, words, paths and guard. */
  async move(id: string, input: MoveInput, options?: MemoryChangeOptions): Promise<Moved> {
    const where = validate(schemas.moveSchema, input);
    ownerOnly(this.#caller, "move a memory");
    return this.#withPublished((places) => move(places, checkId(id), where, options), options);
  }

  async recall(input: RecallInput): Promise<Recalled> {
    const search = validate(schemas.recallSchema, input);
    const found = this.#readWithCommits((request) => {
      catchUpOnPublished(request, this.#here);
      return recall(request, search);
    });
    return this.#route(async (places) => withPersonalHits(places, search, await found));
  }

  /** The whole message of a commit that `recall` has found, by the hit's id. */
  async showCommit(id: string): Promise<CommitView> {
    validate(schemas.commitIdSchema, { id });
    return this.#readWithCommits((request) => showCommit(request, id));
  }

  /** Counts as a use of the memory ("opened"), unless `count` is false. */
  async show(id: string, { count = true }: { count?: boolean } = {}): Promise<WithCanon<MemoryView>> {
    const [view] = (await this.#withPublished(async (places) => {
      const shown = await readIn(await places.holderOf(checkId(id)), (request) => reading.show(request, id));
      return withConflicts(places, [shown]);
    })) as [MemoryView];
    if (count) this.#usage.count("opened", [view], this.#caller);
    return this.#canon.labelOne(view, view);
  }

  /** Newest first. */
  async list(input: ListInput = {}): Promise<WithCanon<MemoryView>[]> {
    const filters = validate(schemas.listSchema, input);
    const views = await this.#withPublished((places) => listAll(places, filters));
    return this.#canon.label(views, views);
  }

  /** One page of a search or a listing. It reads few files, however large the store. */
  async browse(input: BrowseInput = {}): Promise<Browsed> {
    const filters = validate(browsing.browseSchema, input);
    return this.#withPublished((places) => browseAll(places, filters));
  }

  /** What the next session of a client will be told as it starts. Nothing counts as told. */
  async briefing(client?: string): Promise<Briefing> {
    return this.#withPublished((places) => nextBriefing(places, this.#here, this.#caller, client));
  }

  /** What Kedge did with a text, or with a memory by its id, and the command that changes that. */
  async why(subject = "", { client }: { client?: string | undefined } = {}): Promise<Explained> {
    if (subject !== "") validate(schemas.recallSchema, { query: subject });
    return this.#withPublished((places) => why(places, this.#here, this.#caller, subject, client));
  }

  /** Oldest first. */
  async history(id: string): Promise<HistoryEntry[]> {
    return this.#readOn(id, (request) => reading.history(request, id));
  }

  /** Imports a file, a folder or a stream. A bad record is reported, and does not stop the rest. */
  async import(source: ImportSource, options: ImportOptions = {}): Promise<Imported> {
    return this.#call((request) => importFrom(request, this.#here, source, options), options);
  }

  /** Writes the shareable memories to one file, as JSON Lines or Markdown. */
  async export(path: string, options: ExportOptions = {}): Promise<Exported> {
    return this.#withPublished(({ own }) => own.call((request) => exportForSharing(request, path, options)));
  }

  /** Writes the whole store and the personal one to a zip, which `restoreArchive` brings back. */
  async exportArchive(path: string, options: ArchiveOptions = {}): Promise<Archived> {
    ownerOnly(this.#caller, "export the whole store");
    return this.#route((places) => exportWhole(places, path, options));
  }

  /** Captures a client's past sessions in this project, as its hooks would have. Doing so twice adds nothing. */
  async importSessions(client: string, options: SessionImportOptions = {}): Promise<Backfilled> {
    validate(schemas.sessionImportSchema, { client, ...options });
    return this.#call((request) => importSessions(request, this.#here, client, options), options);
  }

  /** The candidates that wait for the owner, oldest first. */
  async inbox(): Promise<MemoryView[]> {
    return this.#withPublished(inboxOfAll);
  }

  /** Starts serving these candidates, or does what they propose. A preference, waiting or not, becomes the owner's rule in all its words. */
  async accept(ids: string[], options?: MemoryChangeOptions): Promise<Decided[]> {
    return this.#withPublished((places) => decideInPlaces(places, "accept", checkIds(ids), options), options);
  }

  /** Forgets these candidates. Capture will not bring them back. */
  async reject(ids: string[], options?: MemoryChangeOptions): Promise<Decided[]> {
    return this.#withPublished((places) => decideInPlaces(places, "reject", checkIds(ids), options), options);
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
    const build = ({ engine, plan }: MemoryPlan): Applied[] => planOperations(engine, plan, batch);
    return this.#call(async (request) => writing.change(request, build, options), options);
  }

  /** A live file's text, hash and sidecar metadata, checked against the ledger; undefined if there is none. */
  async readFile(path: string): Promise<StoreFile | undefined> {
    ownerOnly(this.#caller, "read the store's files directly");
    return this.#read(({ engine }) => readLiveFile(engine, path));
  }

  /** How much a memory has been used on this machine. */
  async usage(id: string): Promise<Usage> {
    return this.#readOn(id, (request) => reading.usage(request, id));
  }

  /** The memories that were cited, opened and injected the most. */
  async mostUsed(input: Pick<ListInput, "limit"> = {}): Promise<UsedMemory[]> {
    const { limit = 10 } = validate(schemas.listSchema.pick({ limit: true }), input);
    return this.#read(({ usage, caller }) => usage.top(limit, caller.agent));
  }

  async status(): Promise<StoreStatus> {
    return this.#withPublished(async (places) => {
      const status = await readIn(places.own, (request) => readStatus(request, this.#here));
      return withPersonalStatus(places, status, this.#caller.agent === undefined);
    });
  }

  /** @internal Counts by status. Unlike `status`, it reads few files, unless `rescan`. */
  async overview({ rescan = false } = {}): Promise<Overview> {
    const own = this.#report(({ engine }) => readOverview(engine, this.#here, rescan));
    return this.#route(async (places) => withPersonalCounts(places, await own));
  }

  /** @internal How many memories were created, changed and injected on each recent day. */
  async activity(input: ActivityInput = {}): Promise<Activity> {
    const period = validate(browsing.activitySchema, input);
    return this.#report(({ engine }) => readActivity(engine, period));
  }

  /** @internal How many active memories are fresh, drifted or stale against the work tree. */
  async freshness(): Promise<FreshnessReport> {
    return this.#report(readFreshness);
  }

  /** @internal One page of the recent sessions. */
  async sessions(input: SessionReportInput = {}): Promise<SessionPage> {
    const wanted = validate(browsing.sessionReportSchema, input);
    return this.#report(({ engine }) => listSessions(engine, wanted));
  }

  /** @internal What was injected into a session, and why. */
  async session(id: Pick<SessionReport, "agent" | "session">): Promise<SessionReport | null> {
    return this.#report(({ engine }) => readSessionReport(engine, id));
  }

  async doctor(): Promise<Diagnosis> {
    return this.#call(({ engine }) => diagnoseOpen(engine, this.#here));
  }

  /** Gives the plan that would mend the store. With that plan's `digest` and a `reason`, applies it. */
  async repair(input: RepairInput = {}): Promise<Repaired> {
    const request = validate(schemas.repairSchema, input);
    return this.#call(async ({ engine, caller }) => {
      if (!request.dryRun) engine.refuseIfReadOnly();
      return repairAt(engine.storePaths, caller, request, () => diagnoseOpen(engine, this.#here));
    });
  }

  /** Walks the whole ledger, and rejects with the first bad row. */
  async verify(): Promise<Verified> {
    return verifyStore({ path: this.#open().storePaths.root, home: this.#here.home });
  }

  /** Walks the ledger, seals its current segment and signs a tree head. */
  async consolidate(options: ConsolidateOptions = {}): Promise<Consolidated> {
    const wanted = validate(consolidateSchema, options);
    if (wanted.compact) ownerOnly(this.#caller, "compact the ledger");
    return this.#call(({ engine }) => consolidate(engine, wanted), wanted);
  }

  /** An inclusion proof for row `seq`, or a consistency proof `from` an earlier number of rows. */
  async prove(input: ProveInput): Promise<Proof> {
    return proveStore(input, { path: this.#open().storePaths.root, home: this.#here.home });
  }

  /** Trusts the ledger as it is now, after a store was moved here or restored from a backup. */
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
      const refreshed = await refresh(request, this.#here, background);
      const notes = await distilInRefresh(request, this.#here.env, background ? startMs : Date.now());
      return { ...refreshed, notes: [...refreshed.notes, ...notes] };
    });
  }

  /** Gives a vector to each memory that has none, for recall by meaning. It needs `installModel`. */
  async embed(options: EmbedOptions = {}): Promise<Embedded> {
    return this.#call(({ engine }) => embed(engine, options), options);
  }

  /** Sends episodes to the model in the `distiller` setting, and saves what it finds as candidates. */
  async distil(options: WriteOptions = {}): Promise<Distilled> {
    const { dryRun = false } = validate(schemas.writeOptionsSchema, options);
    return this.#call((request) => distil(request, this.#here.env, dryRun), options);
  }

  /** @internal Becomes the store's one page server, until the result is called. */
  async claimPage(): Promise<() => void> {
    ownerOnly(this.#caller, "open the page");
    return this.#call(({ engine }) => takeRole(engine.storePaths, "page server"));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#calls, ...[...this.#reviews].map((review) => review.revoke())]);
    this.#usage.close();
    await this.#places.close();
    await this.#engine.close();
  }

  #open(): StoreEngine {
    if (this.#closed) throw new KedgeError("STORE_CLOSED", "This store has been closed.", "Open it again.");
    return this.#engine;
  }

  /** Runs one operation, which `close` waits for. */
  #route<Result>(work: (places: Places) => Promise<Result>): Promise<Result> {
    this.#open();
    const call = work(this.#places).finally(() => this.#calls.delete(call));
    this.#calls.add(call);
    return call;
  }

  /** As `#route`, once the published memories are up to date. A dry run changes no index, and goes by the last copy. */
  #withPublished<Result>(work: (places: Places) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    return this.#route(async (places) => {
      if (this.#here.code?.hasGit && (!options?.dryRun || this.#engine.isReadOnly))
        await readIn(places.own, (request) => catchUpOnPublished(request, this.#here));
      return work(places);
    });
  }

  #call<Result>(work: (request: Request) => Promise<Result>, options?: WriteOptions): Promise<Result> {
    return this.#route(({ own }) => own.call(work, options));
  }

  /** Calls whichever store holds this memory. */
  async #callOn<Result>(id: string, act: Act<Result>, options: MemoryChangeOptions = {}): Promise<Result> {
    const call = async (places: Places) =>
      (await places.holderOf(checkId(id), options)).call((request) => act(request, [id], options), options);
    return (await this.#withPublished(call, options))[0] as Result;
  }

  #callOnAll<Result>(ids: string[], act: Act<Result>, options?: MemoryChangeOptions) {
    return this.#withPublished((places) => actInPlaces(places, checkIds(ids), act, options), options);
  }

  #read<Result>(query: Query<Result>): Promise<Result> {
    return this.#route(({ own }) => readIn(own, query));
  }

  #readOn<Result>(id: string, query: Query<Result>): Promise<Result> {
    return this.#withPublished(async (places) => readIn(await places.holderOf(checkId(id)), query));
  }

  #readWithCommits<Result>(query: (request: Request) => Result | Promise<Result>): Promise<Result> {
    return this.#read(async (request) => {
      await catchUpOnCommits(request, this.#here);
      return query(request);
    });
  }

  /** A read for the owner only, since a report spans all agents' memories and sessions. */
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
  let storePaths: StorePaths | undefined;
  let engine: StoreEngine | undefined;
  try {
    const { agent, session, repository, ...given } = validate(schemas.openSchema, options);
    const readOnly = given.readOnly || repository;
    const found = environmentOf(options);
    // Read-only, a store that was never made reads as empty, and has its catalog in memory.
    const here = repository ? { ...found, named: join(found.home, "no store") } : found;
    storePaths = locateStore(here);
    // A process that outlives `kedge run` must not make its store again, which nothing would ever send.
    const isGone = here.env.KEDGE_RUNNER && options.path === undefined;
    if (!repository && (!here.named || options.create === false || isGone)) checkManifest(storePaths.root);
    else if (!readOnly) await ensureStore(storePaths);
    engine = openEngine(storePaths, { findCauses, readOnly });
    engine.migrate();
    const scrub = new Scrubber(engine);
    const caller: Caller = {
      origin: agent === undefined ? "owner" : "agent",
      agent: agent && scrub.refuseSecret("agent", agent),
      session: session && scrub.name(session),
      nested: agentsOfShell(here.env).filter((other) => other.agent !== agent),
    };
    return new Store(engine, caller, here);
  } catch (error) {
    await engine?.close();
    throw storePaths ? explainFailure(error, storePaths) : toKedgeError(error);
  }
}
