// `store.transcripts`: starts, appends to, ends, reads and purges Kedge's own turn-by-turn records of sessions.
import { ownerOnly } from "../model/caller.ts";
import { DAY_MS, isoTime } from "../model/dates.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { changeOptionsSchema } from "../model/schemas/memory.ts";
import type {
  RetentionInput,
  TranscriptEndInput,
  TranscriptReadInput,
  TranscriptStartInput,
  TurnInput,
} from "../model/schemas/transcript.ts";
import * as schemas from "../model/schemas/transcript.ts";
import { validate } from "../model/schemas/validate.ts";
import { OWNER, type TranscriptClass } from "../model/vocabulary.ts";
import { randomHex } from "../platform/hash.ts";
import { PurgeBlocklist } from "../store/erasure/index.ts";
import { checkFolder, type Plan, Scrubber, type StoreEngine, type WriteMode } from "../store/index.ts";
import {
  activeTranscript,
  clearMarker,
  decodeTurns,
  MARKER,
  makeFolderOf,
  noSuchTranscript,
  planEnd,
  planExpiry,
  planRetention,
  planStart,
  planTurns,
  readBody,
  readMarker,
  refuseIfEnded,
  salvageBody,
  settleFiles,
  type TranscriptEntry,
  type Turn,
  writeMarker,
} from "../store/transcripts/index.ts";
import type { ChangeOptions } from "./memories/writing.ts";
import type { Call, Request } from "./request.ts";

export interface Transcript {
  session_id: string;
  state: "open" | "ended" | "purged";
  /** Whether `sessions/.active` names it. */
  active: boolean;
  actor: string;
  classification: TranscriptClass;
  started_at: string;
  ended_at: string | null;
  expires_at: string;
  turns_count: number;
}

export interface TranscriptEnded {
  /** Null, as is `seq`, if all that there was to do was to clear a marker that a crash had left. */
  session_id: string | null;
  seq: number | null;
  turns_count: number;
}

function describe({ storePaths, catalog }: StoreEngine, entry: TranscriptEntry): Transcript {
  const { id, actor, classification, started_ms, ended_ms, purged_ms, retention_days } = entry;
  return {
    session_id: id,
    state: purged_ms !== null ? "purged" : ended_ms !== null ? "ended" : "open",
    active: ended_ms === null && activeTranscript(storePaths.root, catalog.transcripts)?.id === id,
    actor,
    classification,
    started_at: isoTime(started_ms),
    ended_at: ended_ms === null ? null : isoTime(ended_ms),
    expires_at: isoTime(started_ms + retention_days * DAY_MS),
    turns_count: ended_ms === null ? salvageBody(storePaths.root, entry).frames.length : entry.turns,
  };
}

function namedOrActive({ storePaths, catalog }: StoreEngine, id: string | undefined): TranscriptEntry {
  const entry =
    id === undefined ? activeTranscript(storePaths.root, catalog.transcripts) : catalog.transcripts.byId(id);
  if (entry) return entry;
  if (id !== undefined) throw noSuchTranscript(id);
  throw new KedgeError(
    "NOT_FOUND",
    "No transcript is active.",
    "Name one, or begin one with `kedge transcript start`.",
  );
}

/** Plans the removal of a marker that names no open transcript, and says whether there was one. */
function planStaleMarkerOut(engine: StoreEngine, plan: Plan, actor: string, id: string | undefined): boolean {
  const { storePaths, catalog } = engine;
  const named = readMarker(storePaths.root);
  if (
    named === undefined ||
    (id !== undefined && id !== named) ||
    activeTranscript(storePaths.root, catalog.transcripts)
  )
    return false;
  plan.access.enforce(actor, MARKER, "delete");
  plan.afterRows.push(() => {
    settleFiles(engine, named);
    clearMarker(storePaths.root);
  });
  return true;
}

/** Purges expired transcripts, as a step of a refresh. A failure must not keep the other steps from running. */
export async function expireInRefresh(engine: StoreEngine): Promise<void> {
  try {
    if (await engine.read(() => engine.catalog.transcripts.isEmpty())) return;
    await engine.write((plan) => planRetention(engine, plan, OWNER), { urgent: true });
  } catch (error) {
    engine.log.error(`Expired transcripts were not purged. ${toKedgeError(error).message}`);
  }
}

/** The turn-by-turn records of sessions. An agent reads only those that it started. */
export class Transcripts {
  readonly #call: Call;

  /** @internal */
  constructor(call: Call) {
    this.#call = call;
  }

  /** Starts a transcript. Until it ends it is the active one, and every change to a memory carries its id. */
  async start(input: TranscriptStartInput = {}, options?: ChangeOptions): Promise<{ session_id: string; seq: number }> {
    const given = validate(schemas.transcriptStartSchema, input);
    return this.#write((plan, { engine }, actor) => {
      const { storePaths, catalog, settings } = engine;
      const id = new Scrubber(engine).refuseSecret("id", given.id ?? `session-${randomHex(6)}`);
      const { classification = "confidential", retention_days = settings.transcript_days } = given;
      const active = activeTranscript(storePaths.root, catalog.transcripts);
      if (active && active.id !== id) {
        throw new KedgeError("CONFLICT", `The transcript ${active.id} is still active.`, "Run `kedge transcript end`.");
      }
      checkFolder(storePaths.root, "sessions");
      const { seq, path } = planStart(engine, plan, { id, actor, classification, retention_days });
      plan.afterRows.push(() => {
        makeFolderOf(storePaths.root, path);
        writeMarker(storePaths.root, id);
      });
      return { session_id: id, seq };
    }, options);
  }

  async append(
    input: TurnInput,
    options?: ChangeOptions,
  ): Promise<{ session_id: string; turn_seq: number; redacted: string[] }> {
    const { id, role, content: given } = validate(schemas.turnSchema, input);
    return this.#write((plan, { engine }, actor) => {
      const entry = namedOrActive(engine, id);
      const scrub = new Scrubber(engine);
      const content = new PurgeBlocklist(engine).blank(scrub.text(given));
      const turn = { role, content, atMs: Date.now(), isRedacted: scrub.kinds.length > 0 };
      return { session_id: entry.id, turn_seq: planTurns(engine, plan, entry, actor, [turn]), redacted: scrub.kinds };
    }, options);
  }

  /** Compresses a transcript and puts its hash on the ledger. */
  async end(input: TranscriptEndInput = {}, options?: ChangeOptions): Promise<TranscriptEnded> {
    const { id, reason = "explicit" } = validate(schemas.transcriptEndSchema, input);
    return this.#write((plan, { engine }, actor) => {
      if (planStaleMarkerOut(engine, plan, actor, id)) return { session_id: null, seq: null, turns_count: 0 };
      const entry = namedOrActive(engine, id);
      refuseIfEnded(entry);
      const { seq, turns } = planEnd(engine, plan, entry, { actor, reason: new Scrubber(engine).line(reason) });
      return { session_id: entry.id, seq, turns_count: turns };
    }, options);
  }

  /** A purged transcript has no turns. */
  async read(input: TranscriptReadInput): Promise<{ transcript: Transcript; turns: Turn[] }> {
    const { id, from = 0, to = Infinity } = validate(schemas.transcriptReadSchema, input);
    return this.#read(({ engine, caller }) => {
      const entry = namedOrActive(engine, id);
      if (entry.actor !== caller.agent) ownerOnly(caller, "read a transcript that someone else started");
      const frames = entry.purged_ms === null ? readBody(engine.storePaths.root, entry).frames.slice(from, to + 1) : [];
      const turns = frames.length > 0 ? decodeTurns(engine, entry, frames) : [];
      if (caller.agent !== undefined) for (const turn of turns) turn.content = engine.redact(turn.content).text;
      return { transcript: describe(engine, entry), turns };
    });
  }

  /** Newest first. */
  async list(): Promise<Transcript[]> {
    return this.#read(({ engine, caller }) =>
      engine.catalog.transcripts.list(caller.agent).map((entry) => describe(engine, entry)),
    );
  }

  /** Replaces the turns of expired transcripts with a note, and gives their ids. A refresh does so too. */
  async purgeExpired(input: RetentionInput = {}, options?: ChangeOptions): Promise<string[]> {
    const { retention_days } = validate(schemas.retentionSchema, input);
    return this.#write(
      (plan, { engine, caller }, actor) => {
        if (retention_days !== undefined) ownerOnly(caller, "purge transcripts before their time");
        return planRetention(engine, plan, actor, retention_days);
      },
      options,
      { urgent: true },
    );
  }

  /** Erases one transcript's turns now, for good. Only the owner can. */
  async purge(id: string, options?: ChangeOptions): Promise<void> {
    validate(schemas.transcriptReadSchema, { id });
    await this.#write(
      (plan, { engine, caller }, actor) => {
        ownerOnly(caller, "purge transcripts before their time");
        const entry = namedOrActive(engine, id);
        if (entry.purged_ms === null) planExpiry(engine, plan, entry, { actor, reason: "purged by the owner" });
      },
      options,
      { urgent: true },
    );
  }

  #read<Result>(query: (request: Request) => Result): Promise<Result> {
    return this.#call((request) => request.engine.read(() => query(request)));
  }

  #write<Result>(
    build: (plan: Plan, request: Request, actor: string) => Result,
    options: ChangeOptions = {},
    mode: WriteMode = {},
  ): Promise<Result> {
    validate(changeOptionsSchema, options);
    return this.#call(
      (request) =>
        request.engine.write((plan) => build(plan, request, request.caller.agent ?? OWNER), { ...options, ...mode }),
      options,
    );
  }
}
