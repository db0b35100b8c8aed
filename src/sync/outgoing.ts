// What, if anything, may leave this machine for one memory.
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import { type Change, type Removal, type SharedMemory, sharedMemorySchema } from "../model/hub-schemas.ts";
import type { Memory } from "../model/schemas.ts";
import { validate } from "../model/validate.ts";
import { parseMemory } from "../store/memory-file.ts";
import { newRevision } from "../store/names.ts";
import { Scrubber } from "../store/scrub.ts";
import type { Storage } from "../store/storage.ts";
import { vouchedMemory } from "../store/vouch.ts";
import { type Link, type SyncBook, withBook } from "./book.ts";
import { isSame, type Prints, printsOf } from "./prints.ts";

export interface Outgoing {
  change: Change;
  /** Of a put, as this store holds it. */
  prints?: Prints;
  /** Of a removal, the row that made it here. */
  seq?: number;
}

/** Nobody has chosen these words. Without the opt-in they leave only if the owner shares this very memory. */
function isUnchosen(memory: Memory, link: Link | undefined): boolean {
  if (memory.status === "candidate" && !memory.extra?.conflict_of) return link?.prints === undefined;
  return memory.origin === "captured" && link?.state === "live" && link.prints?.words !== printsOf(memory).words;
}

/** The team keeps a memory until it has its successor. */
function isReplacedForAll(storage: Storage, book: SyncBook, { superseded_by }: Memory): boolean {
  const entry = superseded_by && storage.catalog.memoryById(superseded_by);
  if (!entry || book.link(entry.id)?.version) return true;
  const successor = entry.live && !book.isHeldBack(entry.id) ? vouchedMemory(storage, entry) : undefined;
  return successor?.sync_class === "shareable" && successor.origin !== "captured" && successor.status !== "candidate";
}

function putOf(storage: Storage, book: SyncBook, local: Memory, link: Link | undefined): Outgoing | undefined {
  if (local.status === "superseded" && !link) return undefined;
  const { conflict_of, merged_from = [] } = local.extra ?? {};
  // Each of these holds text that is not, or no longer, this team's.
  if (conflict_of && book.link(conflict_of)?.state === "purge") return undefined;
  if (!link && merged_from.some(({ id }) => book.isHeldBack(id))) return undefined;
  if (!storage.settings.share_captured && isUnchosen(local, link)) return undefined;
  const isStillActive = local.status === "superseded" && !isReplacedForAll(storage, book, local);
  const memory: Memory = isStillActive ? { ...local, status: "active", superseded_by: undefined } : local;
  const prints = printsOf(memory);
  const isAgreed = link?.state === "live" && !link.offer && isSame(prints, link.prints);
  if (isAgreed && link.unproven === undefined) return undefined;
  const sentBefore = isAgreed ? link : link?.offer;
  const supersedes = memory.supersedes?.filter((id) => book.link(id));
  const shared: SharedMemory = validate(sharedMemorySchema, {
    ...memory,
    // The owner may have added a pattern, or a denied word, since it was saved.
    ...new Scrubber(storage).words(memory),
    rev: (isSame(prints, sentBefore?.prints) && sentBefore?.rev) || newRevision(),
    parents: [link?.rev, link?.offer?.rev].filter(Boolean),
    created_at: isoTime(Date.parse(memory.created_at) || Date.now()),
    supersedes: supersedes?.length ? supersedes : undefined,
    conflict_of,
    owner: link?.version === 0 ? link.author : undefined,
  });
  return { change: { op: "put", base: link?.version ?? 0, memory: shared }, prints };
}

/** For use inside a read. A file that the ledger does not explain sends nothing until the owner has reviewed it. */
export function outgoingFor(storage: Storage, book: SyncBook, id: string): Outgoing | undefined {
  const entry = storage.catalog.memoryById(id);
  const link = book.link(id);
  if (!entry || link?.state === "purge" || link?.local_removal === entry.seq || book.isHeldBack(id)) return undefined;
  const removal = (op: Removal, isNews = link?.state !== op): Outgoing | undefined =>
    link && isNews ? { change: { op, id, base: link.version }, seq: entry.seq } : undefined;
  if (entry.purged) return removal("purge");
  if (!entry.live) {
    const last = link && storage.contentOf(entry.hash, entry.path);
    if (last && parseMemory(last)?.sync_class === "private") return removal("unshare");
    return removal("forget", link?.state === "live" || Boolean(link?.offer));
  }
  const memory = vouchedMemory(storage, entry);
  if (!memory) return undefined;
  if (memory.sync_class === "shareable") return putOf(storage, book, memory, link);
  return removal("unshare", link?.state !== "unshare" || Boolean(link.offer));
}

/** What the next sync would send. It asks the hub nothing. */
export function unsentIn(storage: Storage, book: SyncBook): Promise<Change[]> {
  const changeTo = (id: string): Change | undefined => {
    try {
      return outgoingFor(storage, book, id)?.change;
    } catch (error) {
      // A sync would leave it out too, and say why.
      if (error instanceof KedgeError) return undefined;
      throw error;
    }
  };
  return storage.read(() => book.changed(storage).flatMap((id) => changeTo(id) ?? []));
}

export const unsentChanges = (storage: Storage): Promise<Change[]> =>
  withBook(storage, (book) => unsentIn(storage, book));
