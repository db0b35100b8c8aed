// Creates, revises and forgets memories within one plan, and enforces what each kind of caller may change.
import type { Json } from "../../ledger/canonical.ts";
import { type Caller, ownerOnly } from "../../model/caller.ts";
import { isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { type Kind, OWNER, type Status } from "../../model/vocabulary.ts";
import type { MemoryEntry } from "../db/catalog.ts";
import { EVERY_AGENT } from "../db/memory-filter.ts";
import { pinRow } from "../db/pin-rows.ts";
import type { StoreEngine } from "../engine.ts";
import { PurgeBlocklist } from "../erasure/purge-blocklist.ts";
import type { Plan } from "../write/plan.ts";
import { memoryPath, parseMemory, renderMemory, textHash } from "./memory-file.ts";
import { newMemoryId, newRevision } from "./new-ids.ts";
import { pinnedText, pinOf, planUnpin } from "./pins.ts";
import { entryById, findMemory, lostMemory, purgedError, readVerified, recordedMemory } from "./read-verified.ts";
import { restrictedHasher, seal, unseal } from "./restricted.ts";
import { refuseRuleChange } from "./rule-changes.ts";
import type { Scope } from "./scope.ts";

const ACTIVE_FIRST = { first: { status: "active" }, order: "first saved" } as const;

/** A memory as it is at this point of a plan. */
export interface Current {
  memory: Memory;
  path: string;
  seq: number;
  forgotten: boolean;
  /** Its file does not match the ledger. */
  withheld: boolean;
  /** Only its id and kind are left, and it can never be revised. */
  purged?: boolean;
}

export type NewMemory = Omit<Memory, "id" | "rev" | "parents" | "updated_at">;

export interface Outcome {
  id: string;
  /** The row that holds the memory's current revision. */
  seq: number;
  /** `unchanged`: the store already held all of it. */
  outcome: "created" | "updated" | "unchanged";
  status: Status;
  /** The kinds of secret that were removed. */
  redacted: string[];
  /** The same as `id`, if that is a candidate which only proposes an act on another memory. */
  proposal?: string | undefined;
  memory: Memory;
}

/** `firstSeq` is the first row that the save could have written. */
export function outcomeOf({ memory, seq, forgotten }: Current, firstSeq: number, redacted: string[]): Outcome {
  const { id, parents, extra } = memory;
  const outcome = seq < firstSeq ? "unchanged" : parents.length === 0 ? "created" : "updated";
  const status = forgotten ? "forgotten" : memory.status;
  return { id, seq, outcome, status, redacted, memory, ...(extra?.proposal && { proposal: id }) };
}

/** How many memories with one text are looked at. */
const MOST_DUPLICATES = 50;

/** An importer takes the later date for the newer revision, so a clock that was set back must not reverse them. */
function dateAfter(previous: string, now: string): string {
  const previousMs = Date.parse(previous);
  return previousMs > Date.parse(now) ? isoTime(previousMs + 1) : now;
}

/** Turns changes to memories into the plan's file operations, and lets each change see the ones before it. */
export class MemoryPlan {
  readonly engine: StoreEngine;
  readonly plan: Plan;
  readonly caller: Caller;
  readonly scope: Scope;
  readonly actor: string;
  readonly #rowFields: Record<string, Json>;
  readonly #blocklist: PurgeBlocklist;
  readonly #restrictedHash: ((body: string) => string) | undefined;
  readonly #planned: Map<string, Current>;
  readonly #idsByKey: Map<string, string>;
  readonly #idsByText: Map<string, string[]>;

  /** `rowFields` go into the `extra` of each row, as does the id of the transcript of the caller's session. */
  constructor(
    engine: StoreEngine,
    plan: Plan,
    caller: Caller,
    rowFields: Record<string, Json> = {},
    before?: MemoryPlan,
  ) {
    const { agent, session } = caller;
    const recording = agent && session ? engine.catalog.transcripts.ofSession(agent, session) : undefined;
    this.#rowFields = recording ? { ...rowFields, session_id: recording.id } : rowFields;
    this.engine = engine;
    this.plan = plan;
    this.caller = caller;
    this.scope = { reader: caller.agent, isolated: engine.settings.isolate_agents };
    this.actor = caller.agent ?? (caller.origin === "team" ? caller.origin : OWNER);
    this.#blocklist = before ? before.#blocklist : new PurgeBlocklist(engine);
    this.#restrictedHash = before ? before.#restrictedHash : restrictedHasher(engine);
    this.#planned = before ? before.#planned : new Map();
    this.#idsByKey = before ? before.#idsByKey : new Map();
    this.#idsByText = before ? before.#idsByText : new Map();
  }

  /** The same plan, carried on by another caller or with other row fields. */
  as(caller: Caller, rowFields: Record<string, Json> = {}): MemoryPlan {
    return new MemoryPlan(this.engine, this.plan, caller, rowFields, this);
  }

  /** The memories of one kind that this plan has written so far, which no search can find yet. */
  plannedIds(kind: Kind): string[] {
    return [...this.#planned.values()].flatMap(({ memory }) => (memory.kind === kind ? memory.id : []));
  }

  byId(id: string): Current {
    return this.#planned.get(id) ?? this.#load(findMemory(this.engine, this.scope, id));
  }

  /** As `byId`, but undefined if there is none: a memory from a hub may name an id that never arrived here. */
  find(id: string): Current | undefined {
    const entry = entryById(this.engine, this.scope, id);
    return this.#planned.get(id) ?? (entry && this.#load(entry));
  }

  /**
   * The id of the memory with this key, which the caller may be unable to see. The active one comes first, since a
   * dream's new memory shares its source's key.
   */
  idOfKey(key: string): string | undefined {
    return this.#idsByKey.get(key) ?? this.engine.catalog.memory(EVERY_AGENT, { key, ...ACTIVE_FIRST })?.id;
  }

  byKey(key: string): Current | undefined {
    const id = this.idOfKey(key);
    return id === undefined ? undefined : this.byId(id);
  }

  /**
   * The memories with this text that the caller can see, active and older ones first. Proposed acts are left out unless
   * `proposals` is set.
   */
  withText(body: string, { keyless, proposals }: { keyless: boolean; proposals?: boolean }): Current[] {
    const hash = textHash(body);
    const stored = this.engine.catalog.memories(this.scope, {
      textHash: [hash, this.#restrictedHash?.(body) ?? hash],
      hasKey: keyless ? false : undefined,
      ...ACTIVE_FIRST,
      limit: MOST_DUPLICATES,
    });
    const planned = (this.#idsByText.get(hash) ?? []).map((id) => this.byId(id));
    return [...stored.filter(({ id }) => !this.#planned.has(id)).map((entry) => this.#load(entry)), ...planned].filter(
      ({ memory }) =>
        textHash(memory.body) === hash &&
        !(keyless && memory.key !== undefined) &&
        (proposals || !memory.extra?.proposal),
    );
  }

  /** A memory from a hub or another store keeps its id, and an adopted file keeps its path. */
  create(fields: NewMemory, given: { id?: string | undefined; path?: string } = {}): Current {
    this.#refusePurged(fields);
    const id = given.id ?? newMemoryId();
    const memory = { id, rev: newRevision(), parents: [], updated_at: this.plan.now, ...fields };
    refuseRuleChange(this.caller, id, undefined, memory);
    const path = memoryPath(memory);
    return this.plan.file(path) && !given.id ? this.create(fields, given) : this.#put(memory, given.path ?? path, {});
  }

  /** Writes a new revision, which also revives a forgotten memory. */
  revise(current: Current, changes: Partial<Memory>, extra: Record<string, Json> = {}): Current {
    const { id, rev, kind } = current.memory;
    if (current.purged) throw purgedError(id);
    this.#refuseUnreviewed(current);
    const updated_at = dateAfter(current.memory.updated_at, this.plan.now);
    const memory = { ...current.memory, ...changes, rev: newRevision(), parents: [rev], updated_at };
    this.#refusePurged(memory, current.memory);
    refuseRuleChange(this.caller, id, current.forgotten ? undefined : current.memory, memory);
    const path = memory.kind === kind ? current.path : memoryPath(memory);
    if (path !== current.path) this.plan.move(this.actor, current.path, path, { ...this.#rowFields, id: memory.id });
    const revised = this.#put(memory, path, extra);
    this.#settlePin(current, revised);
    return revised;
  }

  /** The owner's own rewording keeps a pin. What anyone else brings back from being forgotten comes without it. */
  #settlePin({ memory, forgotten }: Current, revised: Current): void {
    const { engine, plan, actor } = this;
    if (this.caller.origin !== "owner") {
      if (forgotten) planUnpin(engine, plan, memory.id, actor);
    } else if (pinOf(engine, memory) === "pinned" && pinnedText(memory) !== pinnedText(revised.memory)) {
      plan.record(pinRow(memory.id, this.hashOf(revised)));
    }
  }

  hashOf({ path }: Current): string {
    return this.plan.file(path)?.hash ?? "";
  }

  forget(id: string, reason: string, extra: Record<string, Json> = {}): number {
    if (this.caller.needsReview) this.#refuseUnreviewed(this.byId(id));
    if (this.caller.origin !== "owner") this.#refuseForgettingRule(id);
    if (this.caller.origin === "agent" && this.engine.catalog.pins(id)[0]?.version)
      ownerOnly(this.caller, `forget ${id}, which is pinned`);
    const planned = this.#planned.get(id);
    if (planned) this.plan.assign(this.#planned, id, { ...planned, forgotten: true });
    const { path } = planned ?? findMemory(this.engine, this.scope, id);
    return this.plan.tombstone(this.actor, path, reason, { ...this.#rowFields, ...extra, id });
  }

  /** Stops an agent under review from changing anything but a candidate. What it may ask for is a proposal by now. */
  #refuseUnreviewed({ memory, forgotten }: Current): void {
    const { needsReview, origin } = this.caller;
    if (!needsReview || origin !== "agent" || (memory.status === "candidate" && !forgotten)) return;
    const message = `This session cannot change ${memory.id} without the owner's review.`;
    throw new KedgeError("OWNER_ONLY", message, "Ask the user to do it in their own terminal.");
  }

  /** The index is asked first, since a memory whose text is lost or sealed must still be forgettable. */
  #refuseForgettingRule(id: string): void {
    const entry = this.engine.catalog.memory(
      { ...this.scope, view: "ledger" },
      { id, kind: "preference", isRestricted: false },
    );
    if (entry?.live && entry.text_hash !== null) refuseRuleChange(this.caller, id, this.byId(id).memory, undefined);
  }

  /** Only the owner, by hand, can bring back what was purged. An agent may still use a purged memory's key. */
  #refusePurged(next: Pick<Memory, "title" | "body" | "key">, before?: Memory): void {
    const { origin } = this.caller;
    if (origin !== "owner") this.#blocklist.refuse(next, before, { bySource: origin !== "agent" });
  }

  #put(memory: Memory, path: string, extra: Record<string, Json>): Current {
    const { id, rev, kind, key, body } = memory;
    const stored = seal(this.engine, memory);
    const seq = this.plan.put(
      this.actor,
      path,
      renderMemory(stored),
      { ...this.#rowFields, ...extra, id, kind, rev },
      stored,
    );
    const current = { memory, path, seq, forgotten: false, withheld: false };
    this.plan.assign(this.#planned, id, current);
    if (key !== undefined) this.plan.assign(this.#idsByKey, key, id);
    const hash = textHash(body);
    const ids = this.#idsByText.get(hash) ?? [];
    if (ids.length < MOST_DUPLICATES) this.plan.assign(this.#idsByText, hash, [...ids, id]);
    return current;
  }

  #load(entry: MemoryEntry): Current {
    const { path, seq } = entry;
    if (entry.purged) return { memory: lostMemory(entry), path, seq, forgotten: true, withheld: false, purged: true };
    const { content } = readVerified(this.engine, entry);
    const verified = content && parseMemory(content);
    const memory = verified ? unseal(this.engine, verified) : recordedMemory(this.engine, entry);
    return { memory, path, seq, forgotten: !entry.live, withheld: !verified };
  }
}
