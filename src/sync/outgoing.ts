// Decides which change, if any, to send to the hub for one memory: a put, a forget, an unshare or a purge.
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import { type Change, type Removal, type SharedMemory, sharedMemorySchema } from "../model/hub/messages.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { NO_GUARD, rulePartsOf } from "../model/shared-guards.ts";
import { newRevision, parseMemory, Scrubber, type StoreEngine, storedMemory } from "../store/index.ts";
import { type FieldHashes, fieldHashesOf, isSame } from "./field-hashes.ts";
import { isKeptForGuard } from "./guarded.ts";
import { type Link, type SyncState, withSyncState } from "./sync-state.ts";

export interface Outgoing {
  change: Change;
  /** For a put: the hashes of the memory as this store holds it. */
  prints?: FieldHashes;
  /** For a removal: the row of this store's ledger that made it. */
  seq?: number;
}

/**
 * Whether no person has approved these words. Without `share_captured`, they are sent only if the owner shares this
 * very memory.
 */
function isUnchosen(memory: Memory, link: Link | undefined): boolean {
  if (memory.status === "candidate" && !memory.extra?.conflict_of) return link?.prints === undefined;
  return memory.origin === "captured" && link?.state === "live" && link.prints?.words !== fieldHashesOf(memory).words;
}

/** Whether the team has, or will get, the memory's successor. Until then the team keeps the memory active. */
function isReplacedForAll(engine: StoreEngine, syncState: SyncState, { superseded_by }: Memory): boolean {
  const entry = superseded_by && engine.catalog.memoryById(superseded_by);
  if (!entry || syncState.link(entry.id)?.version) return true;
  const successor = entry.live && !syncState.isHeldBack(entry.id) ? storedMemory(engine, entry) : undefined;
  return successor?.sync_class === "shareable" && successor.origin !== "captured" && successor.status !== "candidate";
}

function putOf(engine: StoreEngine, syncState: SyncState, local: Memory, link: Link | undefined): Outgoing | undefined {
  if (local.status === "superseded" && !link) return undefined;
  const { conflict_of, merged_from = [] } = local.extra ?? {};
  // A copy of a purged memory, or a merge of held-back ones, holds text that is not this team's to have.
  if (conflict_of && syncState.link(conflict_of)?.state === "purge") return undefined;
  if (!link && merged_from.some(({ id }) => syncState.isHeldBack(id))) return undefined;
  if (!engine.settings.share_captured && isUnchosen(local, link)) return undefined;
  const isStillActive = local.status === "superseded" && !isReplacedForAll(engine, syncState, local);
  const memory: Memory = isStillActive ? { ...local, status: "active", superseded_by: undefined } : local;
  const prints = fieldHashesOf(memory);
  const isAgreed = link?.state === "live" && !link.offer && isSame(prints, link.prints);
  if (isAgreed && link.unproven === undefined) return undefined;
  const sentBefore = isAgreed ? link : link?.offer;
  const supersedes = memory.supersedes?.filter((id) => syncState.link(id));
  const scrub = new Scrubber(engine);
  const { paths, guard } = scrub.patterns(rulePartsOf(memory));
  const had = [link?.prints, link?.offer?.prints];
  const shared: SharedMemory = validate(sharedMemorySchema, {
    ...memory,
    paths: paths ?? (had.some((hashes) => hashes?.paths) ? [] : undefined),
    guard: guard ?? (had.some((hashes) => hashes?.guard) ? NO_GUARD : undefined),
    // The owner may have added a pattern, or a denied word, since it was saved.
    ...scrub.words(memory),
    rev: (isSame(prints, sentBefore?.prints) && sentBefore?.rev) || newRevision(),
    parents: [link?.rev, link?.offer?.rev].filter(Boolean),
    created_at: isoTime(Date.parse(memory.created_at) || Date.now()),
    supersedes: supersedes?.length ? supersedes : undefined,
    conflict_of,
    owner: link?.version === 0 ? link.author : undefined,
  });
  return { change: { op: "put", base: link?.version ?? 0, memory: shared }, prints };
}

/** For use inside a read. A file that does not match the ledger sends nothing until the owner has reviewed it. */
export function outgoingFor(engine: StoreEngine, syncState: SyncState, id: string): Outgoing | undefined {
  const entry = engine.catalog.memoryById(id);
  const link = syncState.link(id);
  if (!entry || link?.state === "purge" || link?.local_removal === entry.seq || syncState.isHeldBack(id))
    return undefined;
  const removal = (op: Removal, isNews = link?.state !== op): Outgoing | undefined =>
    link && isNews ? { change: { op, id, base: link.version }, seq: entry.seq } : undefined;
  if (entry.purged) return removal("purge");
  if (!entry.live) {
    const last = link && engine.contentOf(entry.hash, entry.path);
    const forgotten = last && parseMemory(last);
    if (forgotten?.sync_class === "private") return isKeptForGuard(engine, forgotten) ? undefined : removal("unshare");
    return removal("forget", link?.state === "live" || Boolean(link?.offer));
  }
  const memory = storedMemory(engine, entry);
  if (!memory) return undefined;
  if (memory.sync_class === "shareable") return putOf(engine, syncState, memory, link);
  if (link && isKeptForGuard(engine, memory)) return undefined;
  return removal("unshare", link?.state !== "unshare" || Boolean(link.offer));
}

/** What the next sync would send. It asks the hub nothing. */
export function unsentIn(engine: StoreEngine, syncState: SyncState): Promise<Change[]> {
  const changeTo = (id: string): Change | undefined => {
    try {
      return outgoingFor(engine, syncState, id)?.change;
    } catch (error) {
      // A sync would leave this memory out too, and say why.
      if (error instanceof KedgeError) return undefined;
      throw error;
    }
  };
  return engine.read(() => syncState.changed(engine).flatMap((id) => changeTo(id) ?? []));
}

export const unsentChanges = (engine: StoreEngine): Promise<Change[]> =>
  withSyncState(engine, (syncState) => unsentIn(engine, syncState));
