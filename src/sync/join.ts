// Joins a store to a hub's project and pins its key, or leaves it. Memories shared with an earlier team are held back.
import { existsSync } from "node:fs";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/text.ts";
import type { HubRole } from "../model/vocabulary.ts";
import { statePath } from "../store/home/index.ts";
import { EVERY_AGENT, type StoreEngine } from "../store/index.ts";
import {
  clearSyncNote,
  countServed,
  holdBack,
  idsHeldBack,
  isMember,
  readMembership,
  release,
  removeMembership,
  shareableMemories,
  writeMembership,
} from "../store/sharing/index.ts";
import { checkPage, rewritten } from "./check-page.ts";
import { type HubAddress, HubClient } from "./client.ts";
import { unsentChanges } from "./outgoing.ts";
import { withSyncLock } from "./sync.ts";
import { type Marks, withSyncState } from "./sync-state.ts";

export interface Joined {
  url: string;
  project: string;
  member: string;
  role: HubRole;
  /** Pinned: every later page of the log must be signed by it. */
  public_key: string;
  log_size: number;
  /** Shareable memories from an earlier team or an archive, which stay here unless this project has them already. */
  held_back: number;
}

function refuseAddress(cause: KedgeError): never {
  if (cause.code !== "NOT_FOUND") throw cause;
  throw new KedgeError(
    "NOT_FOUND",
    "There is no hub at that path.",
    "Give the address that `kedge hub serve` printed.",
    { cause },
  );
}

const readMarks = async (engine: StoreEngine): Promise<Partial<Marks>> =>
  existsSync(statePath(engine.storePaths, "sync.sqlite")) ? withSyncState(engine, (syncState) => syncState.marks) : {};

/** The memories that were made shareable up to row `leftAt`, came from the team since, or replace one of those. */
function sharedEarlier(engine: StoreEngine, leftAt = Number.POSITIVE_INFINITY): string[] {
  const ids = new Set<string>();
  for (const { doc, memory } of shareableMemories(engine)) {
    const isEarlier = (engine.catalog.changes(doc)[0]?.seq ?? 0) <= leftAt;
    if (isEarlier || memory.origin === "team" || memory.supersedes?.some((old) => ids.has(old))) ids.add(memory.id);
  }
  return [...ids];
}

/** Joining again with the same key only changes the token or the address. With `reset`, the log is trusted afresh. */
export async function joinHub(
  engine: StoreEngine,
  address: HubAddress,
  { reset = false, bring = false, dryRun = false },
): Promise<Joined> {
  const { storePaths, catalog } = engine;
  const { url, project, token, allow_http } = address;
  const page = await new HubClient(address).call("log", { after: 0 }).catch(refuseAddress);
  const { member, role, public_key, log_size } = page;
  checkPage(page, { position: 0, peaks: [] }, { publicKey: public_key, knownSize: 0 });
  const before = readMembership(storePaths);
  if (before && before.public_key !== public_key) {
    if (before.url !== url || before.project !== project) {
      const message = `This store is a member of ${before.project} at ${before.url}.`;
      throw new KedgeError("CONFLICT", message, "Run `kedge hub leave` first.");
    }
    if (!reset) throw rewritten("its key is not the one pinned on joining");
  }
  const last = await readMarks(engine);
  const isNewProject = !before && last.public_key !== public_key;
  const held = await engine.read(() => {
    // Sync's state may have been lost, or left behind when the store was moved.
    const hadTeam = last.public_key || catalog.memory(EVERY_AGENT, { origin: "team" });
    return [...idsHeldBack(storePaths), ...(isNewProject && hadTeam ? sharedEarlier(engine, last.left_at) : [])];
  });
  if (!dryRun) {
    await withSyncLock(storePaths, LIMITS.refreshMs, async () => {
      holdBack(storePaths, held);
      await withSyncState(engine, (syncState) => {
        if (isNewProject) syncState.startOver(undefined);
        if (reset || isNewProject) syncState.rewind(public_key);
        if (bring) syncState.mark({ cursor: 0 });
      });
      if (bring) release(storePaths, held);
      clearSyncNote(storePaths);
      writeMembership(storePaths, { url, project, public_key, member, role, allow_http }, token);
    });
  }
  const held_back = bring ? 0 : await engine.read(() => countServed(engine, held));
  return { url, project, member, role, public_key, log_size, held_back };
}

/** Returns whether the store was a member. The memories stay, and so does the sync state, in case it joins again. */
export async function leaveHub(engine: StoreEngine, force: boolean): Promise<boolean> {
  const { storePaths } = engine;
  const wasMember = isMember(storePaths);
  const erasures =
    wasMember && !force ? (await unsentChanges(engine)).filter(({ op }) => op === "purge" || op === "unshare") : [];
  if (erasures.length > 0) {
    const message = `The hub still has ${plural(erasures.length, "memory", "memories")} that you purged or unshared.`;
    throw new KedgeError("CONFLICT", message, "Run `kedge sync` first, or leave with --force.");
  }
  await withSyncLock(storePaths, LIMITS.refreshMs, async () => {
    // A store must be able to leave even if its ledger cannot be read. All that is shareable is then held back.
    const left_at = await engine.read(() => engine.witness.tip.seq).catch(() => undefined);
    if (wasMember) await withSyncState(engine, (syncState) => syncState.mark({ left_at }));
    removeMembership(storePaths);
  });
  return wasMember;
}
