// Pins: the owner's choice of memories for every briefing. A pin is for the words that they saw, and not for the id.
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle, oneLine, plural } from "../../model/text.ts";
import { SERVED } from "../db/memory-filter.ts";
import { pinRow } from "../db/pin-rows.ts";
import type { StoreEngine } from "../engine.ts";
import { isPersonal } from "../home/store-paths.ts";
import type { Plan } from "../write/plan.ts";
import { parseMemory } from "./memory-file.ts";
import { storedMemory } from "./read-verified.ts";
import { isRestricted } from "./restricted.ts";
import { withoutSecrets } from "./scrub.ts";

/** A line's id, kind, date and source. */
const LABEL_BYTES = 60;

/** Each store has room of its own, so that what fits when it is pinned fits in every project. */
export const pinRoom = ({ storePaths }: StoreEngine): number => (isPersonal(storePaths) ? 1000 : 2000);

export const pinnedText = (memory: Memory): string =>
  oneLine(hasOwnTitle(memory) ? `${memory.title}: ${memory.body}` : memory.body);

export const pinBytes = (memory: Memory): number => Buffer.byteLength(pinnedText(memory)) + LABEL_BYTES;

/** `changed`: it was pinned, and someone other than the owner has rewritten it. */
export function pinOf(engine: StoreEngine, memory: Memory): "pinned" | "changed" | undefined {
  const version = engine.catalog.pins(memory.id)[0]?.version;
  if (!version) return undefined;
  const isSameFile = version === (memory.published ? memory.rev : engine.catalog.memoryById(memory.id)?.hash);
  if (isSameFile) return "pinned";
  const content = engine.revisions.read(version);
  const seen = content && parseMemory(content);
  // The memory may come with or without its secrets, and agents get neither version with them.
  const served = (one: Memory): string => pinnedText(withoutSecrets(engine.redact, one));
  return seen && served(seen) === served(memory) ? "pinned" : "changed";
}

/** A memory to pin, and its `Pin["version"]`. */
type Pinnable = [Memory, version: string];

/** Refuses all of them unless they fit, whole, beside those that are pinned already. A stale pin keeps its room. */
export function planPins(engine: StoreEngine, plan: Plan, wanted: Pinnable[], replaced?: string): void {
  for (const [memory] of wanted) {
    if (memory.status === "active" && !isRestricted(memory)) continue;
    const message = `${memory.id} cannot be pinned, because ${isRestricted(memory) ? "it is restricted" : `its status is ${memory.status}`}.`;
    throw new KedgeError("CONFLICT", message, "Pin a memory that agents may be given.");
  }
  const others = engine.catalog
    .memories({ ...SERVED, pinned: true }, { status: "active" })
    .flatMap((entry) => storedMemory(engine, entry) ?? [])
    .filter(
      (other) =>
        other.id !== replaced && !wanted.some(([{ id }]) => id === other.id) && pinOf(engine, other) === "pinned",
    );
  const sum = (memories: Memory[]): number => memories.reduce((bytes, memory) => bytes + pinBytes(memory), 0);
  const [needed, left] = [sum(wanted.map(([memory]) => memory)), Math.max(0, pinRoom(engine) - sum(others))];
  if (needed > left) {
    const whose = isPersonal(engine.storePaths) ? "personal" : "this project's";
    const message = `That would not fit in the briefing: it takes ${plural(needed, "byte")}, and ${left} of the ${pinRoom(engine)} for ${whose} pins are free.`;
    throw new KedgeError("TOO_LARGE", message, "Shorten it, or unpin one of `kedge list --pinned`.");
  }
  for (const [memory, version] of wanted)
    if (pinOf(engine, memory) !== "pinned") plan.record(pinRow(memory.id, version));
}

export function planUnpin({ catalog }: StoreEngine, plan: Plan, id: string, actor?: string): boolean {
  const isPinned = !!catalog.pins(id)[0]?.version;
  if (isPinned) plan.record(pinRow(id, null, actor));
  return isPinned;
}

/** For a restore into a store that has rows of its own. Of two decisions on one memory, the later holds. */
export function planRestoredPins({ catalog }: StoreEngine, archived: StoreEngine, plan: Plan): void {
  for (const { id, version, at_ms } of archived.catalog.pins()) {
    const [ours = { version: null, at_ms: 0 }] = catalog.pins(id);
    if (ours.version !== version && ours.at_ms < at_ms) plan.record(pinRow(id, version));
  }
}
