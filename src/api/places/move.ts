// `store.move`: takes a memory from the project's store to the personal one, or back.
import { KedgeError } from "../../model/errors.ts";
import type { MoveInput } from "../../model/schemas/memory.ts";
import { isPersonal } from "../../store/home/index.ts";
import {
  type Copy,
  EVERY_AGENT,
  findMemory,
  type MemoryEntry,
  type MemoryPlan,
  movable,
  pinOf,
  planArrival,
  planDeparture,
  planPins,
  recordedMemory,
  type StoreEngine,
  storedMemory,
} from "../../store/index.ts";
import { change, type MemoryChangeOptions } from "../memories/writing.ts";
import { refuseIfPublished } from "../published/choices.ts";
import { copiesLeft, readCopy } from "./copies.ts";
import { type Place, type Places, readIn } from "./places.ts";
import { rulesLike } from "./repeated-rules.ts";

export interface Moved extends MoveInput {
  /** Its id from now on. That is a different one only if the other store already had the same memory. */
  id: string;
  /** `unchanged`: it was there already. */
  outcome: "moved" | "unchanged";
  /** The kinds of secret that the other store's patterns removed. */
  redacted: string[];
}

export async function move(
  places: Places,
  id: string,
  { to }: MoveInput,
  options: MemoryChangeOptions = {},
): Promise<Moved> {
  const { own } = places;
  if (isPersonal(own.storePaths))
    throw new KedgeError("INVALID_INPUT", "A move needs a project.", "Run it in the project's folder.");
  const from = to === "personal" ? own : places.personal;
  const holder = await places.holderOf(id, options);
  if (holder === own) await readIn(own, ({ engine }) => refuseIfPublished(engine, id), options);
  const isLive = from && (await readIn(from, ({ engine }) => engine.catalog.memoryById(id)?.live, options));
  if (!from || (holder !== from && !isLive)) {
    await readIn(holder, ({ engine }) => findMemory(engine, EVERY_AGENT, id), options);
    return { id, to, outcome: "unchanged", redacted: [] };
  }
  const target = async (): Promise<Place> => (to === "personal" ? places.personalToSaveIn(options) : own);
  return { ...(await carry(from, target, id, options)), to, outcome: "moved" };
}

/** It is saved there before it is forgotten here. A crash in between leaves it in both, and moving again finishes. */
async function carry(from: Place, to: () => Promise<Place>, id: string, options: MemoryChangeOptions, into?: string) {
  const dryRun = { dryRun: true };
  const { root } = from.storePaths;
  // A store that would refuse to let it go must say so before the other is written.
  const { memory, hash, pin } = await from.call(
    (request) =>
      change(
        request,
        (memories) => {
          const memory = movable(memories, id);
          const found = { memory, hash: memories.hashOf(memories.byId(id)), pin: pinOf(request.engine, memory) };
          planDeparture(memories, id, { root, id });
          return found;
        },
        { ...options, ...dryRun },
      ),
    dryRun,
  );
  const target = await to();
  const [arrived, redacted] = await target.call(async (request) => {
    const anchors = await request.workspace.anchor(memory);
    const arrive = (memories: MemoryPlan) => {
      const planned = planArrival(memories, memory, { root, anchors, into, alike: rulesLike(request.engine, memory) });
      const [saved] = planned;
      if (pin === "pinned") planPins(request.engine, memories.plan, [[saved.memory, memories.hashOf(saved)]]);
      return planned;
    };
    return change(request, arrive, { ...options, seen: [] });
  }, options);
  const copy = { root: target.storePaths.root, id: arrived.memory.id };
  const seen = [{ id, hash, status: memory.status }];
  if (!options.dryRun)
    await from.call((request) => change(request, (memories) => planDeparture(memories, id, copy), { seen }));
  return { id: copy.id, redacted };
}

/** Whether a project's rule is still only the sentence that capture kept. A team's would be lost to them. */
function isCapturedCopy(engine: StoreEngine, entry: MemoryEntry): boolean {
  const memory = entry.live ? storedMemory(engine, entry) : undefined;
  return memory?.status === "active" && memory.origin === "captured" && memory.sync_class === "private";
}

/** Moves into each personal rule that was just accepted the copies that projects had captured of its sentence. */
export async function absorbProjectCopies(places: Places, accepted: string[]): Promise<void> {
  const personal = places.at(places.personalPaths.root);
  const left: [Copy, unknown][] = [];
  for (const into of accepted) {
    const { status, extra } = await readIn(personal, ({ engine }) =>
      recordedMemory(engine, findMemory(engine, EVERY_AGENT, into)),
    );
    const ids = (status === "active" && extra?.project_copies) || [];
    for (const copy of ids.flatMap((id) => places.roots.map((root) => ({ root, id })))) {
      try {
        if (await readCopy(places, copy, isCapturedCopy))
          await carry(places.at(copy.root), async () => personal, copy.id, {}, into);
      } catch (error) {
        left.push([copy, error]);
      }
    }
  }
  if (left.length > 0)
    throw copiesLeft(
      "The rule is accepted, but a project's copy is not retired.",
      left,
      "run `kedge move ID --personal` in that project",
    );
}
