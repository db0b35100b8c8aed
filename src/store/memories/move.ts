// Plans the two halves of a move between a project's store and the personal one, and reads what their rows say.
import { relative, resolve } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { widenedGuard } from "../../model/guards.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Anchor, Memory } from "../../model/schemas/memory.ts";
import type { MemoryEntry } from "../db/catalog.ts";
import { isPersonal, realPath, type StorePaths } from "../home/store-paths.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { planConsent } from "./consent.ts";
import { rowsAbout } from "./history.ts";
import type { Current, MemoryPlan } from "./memory-plan.ts";
import { planUnpin } from "./pins.ts";
import { Scrubber } from "./scrub.ts";

/** The other end of a move: a store's root, and the id that the memory has there. */
export interface Copy {
  root: string;
  id: string;
}

/** The store is named from Kedge's home, so that the row stays true if the home is moved. */
const rowFields = ({ home }: StorePaths, { root, id }: Copy) => ({
  other_store: relative(realPath(home), root),
  other_id: id,
});

/** The copies that this memory was moved from or to. */
export const copiesOf = (engine: EngineParts, entry: MemoryEntry): Copy[] =>
  rowsAbout(engine, entry).flatMap(({ row: { extra } }) =>
    typeof extra.other_store === "string"
      ? { root: resolve(realPath(engine.storePaths.home), extra.other_store), id: String(extra.other_id) }
      : [],
  );

export const hasMovedAway = (engine: EngineParts, entry: MemoryEntry): boolean =>
  !entry.live && rowsAbout(engine, entry).at(-1)?.row.extra.other_store !== undefined;

/** Undoing a move would forget the memory, and leave it in neither store. */
export function refuseUndoingArrival(engine: EngineParts, entry: MemoryEntry, seq: number): void {
  const { op, extra } = rowsAbout(engine, entry).find((one) => one.seq === seq)?.row ?? {};
  if (op !== "put" || extra?.other_store === undefined) return;
  const back = `kedge move ${entry.id} ${isPersonal(engine.storePaths) ? "--project" : "--personal"}`;
  throw new KedgeError("CONFLICT", `The last change to ${entry.id} was a move.`, `To take it back, run \`${back}\`.`);
}

/** The memory, if it may leave this store. */
export function movable(memories: MemoryPlan, id: string): Memory {
  const { memory, forgotten, withheld } = memories.byId(id);
  const refuse = (why: string, remedy: string): never => {
    throw new KedgeError("CONFLICT", `${id} cannot be moved, because ${why}.`, remedy);
  };
  if (forgotten || memory.status !== "active")
    refuse(
      `it is ${forgotten ? "forgotten" : memory.status === "candidate" ? "a candidate" : memory.status}`,
      "Only an active memory can.",
    );
  if (withheld) refuse("its file was changed outside Kedge", "Settle that first, with `kedge review`.");
  if (memory.origin === "team")
    refuse("it is a teammate's", "Save it in your own words, with `kedge remember --personal`.");
  if (memory.sync_class === "shareable" && !isPersonal(memories.engine.storePaths))
    refuse(
      "it is shareable, and a team that has it would lose it",
      `Run \`kedge edit ${id} --no-share\` first, or save a copy with \`kedge remember --personal\`.`,
    );
  return memory;
}

/** Whether `other` tells an agent as much as `memory` does, where its words are the same. */
function standsFor({ forgotten, memory: other }: Current, memory: Memory): boolean {
  const effectOf = (one: Memory): string =>
    JSON.stringify([one.kind, one.status, instructionOf(one) === undefined, one.paths, one.classification]);
  return !forgotten && effectOf(other) === effectOf(memory);
}

/** The paths and guards of two copies of a rule, added together. */
function joinedParts(scrub: Scrubber, twin: Memory, memory: Memory): Partial<Memory> {
  const { paths = [], guard: arriving = {} } = scrub.patterns(memory);
  const guard = widenedGuard(twin.guard, arriving);
  const waiting = [twin, memory].flatMap(({ extra }) => extra?.proposed_guard ?? []);
  return {
    guard,
    ...(paths.length > 0 && { paths: [...new Set([...(twin.paths ?? []), ...paths])] }),
    // A proposed guard takes the place of the one in force, so it must hold that too.
    ...(waiting.length > 0 && { extra: { ...twin.extra, proposed_guard: waiting.reduce(widenedGuard, guard) } }),
  };
}

/** What the new store has found out about a memory that arrives. */
interface Arrival {
  /** The store that it comes from. */
  root: string;
  anchors: Anchor[];
  /** The rules here that say the same. */
  alike: string[];
  /** The rule here that was accepted in its place. */
  into?: string | undefined;
}

/**
 * Saves a memory that comes from another store, under its own id. Where the same memory is here already, as after
 * its move from another project, that one stands for both, and takes its guard.
 */
export function planArrival(
  base: MemoryPlan,
  memory: Memory,
  { root, anchors, alike, into }: Arrival,
): [Current, redacted: string[]] {
  const { id, key, kind, session, agent, origin, audience, classification, created_at } = memory;
  const memories = base.as(base.caller, rowFields(base.engine.storePaths, { root, id }));
  const scrub = new Scrubber(memories.engine);
  const words = scrub.words({ ...memory, anchors });
  const earlier = memories.find(id);
  const same = [...memories.withText(words.body, { keyless: false }), ...alike.map((other) => memories.byId(other))];
  const twin = into ? memories.byId(into) : same.find((other) => standsFor(other, memory));
  if (twin) return [memories.revise(twin, joinedParts(scrub, twin.memory, memory)), scrub.kinds];
  const holder = key === undefined ? undefined : memories.byKey(key);
  if (holder && holder.memory.id !== id && !holder.forgotten && holder.memory.status === "active") {
    const message = `${holder.memory.id}, in the other store, has the same key as ${id}.`;
    throw new KedgeError("CONFLICT", message, "Forget one of them.");
  }
  // What names other memories of the old store stays behind.
  const { typed, imported_from, proposed_guard } = memory.extra ?? {};
  const fields = {
    ...{ ...words, ...scrub.patterns(memory), key: key && scrub.name(key) },
    ...{ kind, session, agent, origin, audience, classification, created_at },
    ...planConsent(base, memory.consent?.has_consent, earlier?.memory),
    ...{ sync_class: "private" as const, status: "active" as const, superseded_by: undefined },
    extra: typed || imported_from || proposed_guard ? { typed, imported_from, proposed_guard } : undefined,
  };
  return [earlier ? memories.revise(earlier, fields) : memories.create(fields, { id }), scrub.kinds];
}

/** Forgets a memory that is now safe in another store. Edits of it that wait have its words, so they become private. */
export function planDeparture(memories: MemoryPlan, id: string, copy: Copy): number {
  const { storePaths, catalog } = memories.engine;
  for (const entry of catalog.memories(memories.scope, { status: "candidate", isRestricted: false })) {
    const waiting = memories.byId(entry.id);
    const { supersedes, extra, sync_class, origin } = waiting.memory;
    if (sync_class === "shareable" && origin !== "team" && (supersedes?.includes(id) || extra?.conflict_of === id))
      memories.revise(waiting, { sync_class: "private" });
  }
  planUnpin(memories.engine, memories.plan, id);
  const reason = `moved to ${isPersonal(storePaths) ? "a project's" : "the personal"} store`;
  return memories.forget(id, copy.id === id ? reason : `${reason}, as ${copy.id}`, rowFields(storePaths, copy));
}
