// Runs one sync with the hub under the sync lock: pull, push, send usage, and save the outcome for `status`.
import { existsSync } from "node:fs";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/text.ts";
import { takeLockOrRefuse } from "../platform/file-lock.ts";
import { removeFile } from "../platform/os/held-files.ts";
import { type StorePaths, statePath } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import {
  countServed,
  idsHeldBack,
  isRunner,
  type Membership,
  readHubToken,
  readMembership,
  readSyncNote,
  release,
  writeMembership,
  writeSyncNote,
} from "../store/sharing/index.ts";
import { treeOf } from "./check-page.ts";
import { HubClient } from "./client.ts";
import { applyDeferred, pull } from "./pull.ts";
import { dueBatches, push } from "./push.ts";
import { shipSpools } from "./send-usage.ts";
import type { MemberInfo, SyncSession, SyncTally } from "./session.ts";
import { SyncState } from "./sync-state.ts";

/** Each further round is only for changes that another machine overtook during the one before. */
const ROUNDS = 4;
const SHOWN_NOTES = 20;

export interface Synced extends SyncTally {
  /** Changes made here that the hub does not have. */
  unsent: number;
  /** Shareable memories that stay here, because they are from an earlier team or an archive. */
  held_back: number;
  /** Whether time ran out before the end of the hub's log. */
  is_partial: boolean;
}

interface SyncLimits {
  /** No page or batch is begun after `deadline`, and no answer is waited for after `giveUpAt`. */
  deadline?: number;
  giveUpAt?: number;
  signal?: AbortSignal;
}

export function membershipOf(storePaths: StorePaths): Membership {
  const membership = readMembership(storePaths);
  if (membership) return membership;
  throw new KedgeError("NOT_JOINED", "This store has not joined a hub.", "Run `kedge hub join URL --project NAME`.");
}

export const clientOf = (storePaths: StorePaths, giveUpAt?: number, signal?: AbortSignal): HubClient =>
  new HubClient({ ...membershipOf(storePaths), token: readHubToken(storePaths) }, giveUpAt, signal);

export async function withSyncLock<Result>(
  storePaths: StorePaths,
  waitMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const message = "Another sync of this store is running.";
  const unlock = await takeLockOrRefuse(
    statePath(storePaths, "sync.lock"),
    waitMs,
    message,
    "Try again when it has ended.",
  );
  return work().finally(unlock);
}

/** Opens what a sync needs, for as long as `work` lasts. */
async function withSession<Result>(
  engine: StoreEngine,
  { deadline = Number.POSITIVE_INFINITY, giveUpAt, signal }: SyncLimits,
  work: (session: SyncSession) => Promise<Result>,
): Promise<Result> {
  const { storePaths } = engine;
  engine.refuseIfReadOnly();
  // Throws early, so that a store that has not joined does not wait for the lock. It is read again under the lock.
  membershipOf(storePaths);
  return withSyncLock(storePaths, Math.min(LIMITS.refreshMs, deadline - Date.now()), async () => {
    const membership = membershipOf(storePaths);
    const syncState = SyncState.open(engine);
    const tally = { pushed: 0, held: 0, pulled: 0, conflicts: [], notes: [] };
    const session = {
      engine,
      syncState,
      hub: clientOf(storePaths, giveUpAt, signal),
      publicKey: membership.public_key,
      deadline,
      tally,
    };
    try {
      const rows = await engine.read(() => engine.witness.tip.seq);
      if (existsSync(statePath(storePaths, "resync")) || rows < syncState.marks.cursor)
        syncState.startOver(treeOf(syncState.marks));
      removeFile(statePath(storePaths, "resync"));
      return await work(session);
    } finally {
      syncState.close();
      if (session.publicKey !== membership.public_key)
        writeMembership(storePaths, { ...membership, public_key: session.publicKey });
    }
  });
}

async function countUnsent(session: SyncSession): Promise<number> {
  // Reading the batches drops what has nothing to send.
  for await (const _ of dueBatches(session));
  return session.syncState.ids("due").length;
}

async function countHeldBack({ engine, syncState }: SyncSession): Promise<number> {
  const ids = [...idsHeldBack(engine.storePaths)];
  release(
    engine.storePaths,
    ids.filter((id) => syncState.link(id)),
  );
  return engine.read(() =>
    countServed(
      engine,
      ids.filter((id) => syncState.isHeldBack(id)),
    ),
  );
}

/**
 * Pulls first, so that nothing is sent to a hub that fails its checks, and last, to see the pushed changes in its log.
 */
async function exchange(session: SyncSession): Promise<MemberInfo & { isAtEnd: boolean }> {
  let memberInfo = await pull(session);
  await applyDeferred(session);
  // A runner may be gone before it has read a long log. What it has not seen, the hub answers with "behind".
  const mayPush = (): boolean =>
    memberInfo.role !== "reader" && (memberInfo.isAtEnd || isRunner(session.engine.storePaths));
  for (let round = 0; round < ROUNDS && mayPush(); round++) {
    if (!(await push(session)) || !memberInfo.isAtEnd) break;
    memberInfo = await pull(session);
  }
  return memberInfo;
}

export function synchronise(
  engine: StoreEngine,
  limits: SyncLimits = {},
): Promise<{ synced: Synced; memberInfo: MemberInfo }> {
  const { storePaths } = engine;
  return withSession(engine, limits, async (session) => {
    const { syncState, hub, tally } = session;
    try {
      const { isAtEnd, ...memberInfo } = await exchange(session);
      await shipSpools(hub, statePath(storePaths, "spool"), (id) => Boolean(syncState.link(id)?.version));
      const unsent = await countUnsent(session);
      const held_back = await countHeldBack(session);
      const { member, role } = memberInfo;
      const notes = [...new Set(tally.notes)];
      if (notes.length > SHOWN_NOTES) notes.push(`And ${notes.splice(SHOWN_NOTES).length} more such notes.`);
      if (unsent > 0 && role === "reader")
        notes.push(
          `A reader's token cannot send ${plural(unsent, "change")} made here. \`kedge sync --dry-run\` lists them, and \`kedge undo ID\` takes one back.`,
        );
      // A partial sync leaves the next one due at once.
      const rows = isAtEnd ? syncState.marks.cursor : -1;
      const is_loaded = isAtEnd || readSyncNote(storePaths)?.is_loaded;
      writeSyncNote(storePaths, { at_ms: Date.now(), rows, synced_ms: Date.now(), is_loaded, member, role, unsent });
      return { synced: { ...tally, notes, unsent, held_back, is_partial: !isAtEnd }, memberInfo };
    } catch (error) {
      const { code, message, remedy } = toKedgeError(error);
      writeSyncNote(storePaths, {
        ...readSyncNote(storePaths),
        at_ms: Date.now(),
        rows: -1,
        failure: { code, message, remedy },
      });
      throw error;
    }
  });
}
