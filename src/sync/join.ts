import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { HubRole } from "../model/vocabulary.ts";
import {
  clearSyncNote,
  isMember,
  readMembership,
  removeMembership,
  syncFile,
  writeMembership,
} from "../store/membership.ts";
import type { Site } from "../store/site.ts";
import { Database } from "../store/sqlite.ts";
import type { Storage } from "../store/storage.ts";
import { checkPage, rewritten } from "./check-page.ts";
import { type HubAddress, HubClient } from "./client.ts";
import { withSyncLock } from "./sync.ts";

export interface Joined {
  url: string;
  project: string;
  member: string;
  role: HubRole;
  /** Pinned: every later page of the log must be signed by it. */
  public_key: string;
  log_size: number;
}

/** Joining again with the same key only changes the token or the address. With `reset`, nothing seen before counts. */
export async function joinHub(
  { site }: Storage,
  address: HubAddress,
  { reset = false, dryRun = false },
): Promise<Joined> {
  const { url, project, token } = address;
  const page = await new HubClient(address).call("log", { after: 0 });
  const { member, role, public_key, log_size } = page;
  checkPage(page, { position: 0, peaks: [], cursor: 0 }, { publicKey: public_key, knownSize: 0 });
  const before = reset ? undefined : readMembership(site);
  if (before && before.public_key !== public_key) {
    if (before.url === url && before.project === project) throw rewritten("its key is not the one pinned on joining");
    const message = `This store is a member of ${before.project} at ${before.url}.`;
    throw new KedgeError("CONFLICT", message, "Run `kedge hub leave` first.");
  }
  if (!dryRun) {
    await withSyncLock(site, LIMITS.refreshMs, async () => {
      if (!before) Database.remove(syncFile(site));
      clearSyncNote(site);
      writeMembership(site, { url, project, public_key }, token);
    });
  }
  return { url, project, member, role, public_key, log_size };
}

/** Returns whether it was a member. The memories stay. */
export function leaveHub(site: Site): Promise<boolean> {
  return withSyncLock(site, LIMITS.refreshMs, async () => {
    const wasMember = isMember(site);
    removeMembership(site);
    Database.remove(syncFile(site));
    return wasMember;
  });
}
