import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/text.ts";
import type { HubRole } from "../model/vocabulary.ts";
import { clearSyncNote, isMember, readMembership, removeMembership, writeMembership } from "../store/membership.ts";
import type { Storage } from "../store/storage.ts";
import { withBook } from "./book.ts";
import { checkPage, rewritten } from "./check-page.ts";
import { type HubAddress, HubClient } from "./client.ts";
import { unsentChanges } from "./outgoing.ts";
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

function refuseAddress(cause: KedgeError): never {
  if (cause.code !== "NOT_FOUND") throw cause;
  throw new KedgeError(
    "NOT_FOUND",
    "There is no hub at that path.",
    "Give the address that `kedge hub serve` printed.",
    { cause },
  );
}

/** Joining again with the same key only changes the token or the address. With `reset`, the log is trusted afresh. */
export async function joinHub(
  storage: Storage,
  address: HubAddress,
  { reset = false, dryRun = false },
): Promise<Joined> {
  const { site } = storage;
  const { url, project, token, allow_http } = address;
  const page = await new HubClient(address).call("log", { after: 0 }).catch(refuseAddress);
  const { member, role, public_key, log_size } = page;
  checkPage(page, { position: 0, peaks: [] }, { publicKey: public_key, knownSize: 0 });
  const before = reset ? undefined : readMembership(site);
  if (before && before.public_key !== public_key) {
    if (before.url === url && before.project === project) throw rewritten("its key is not the one pinned on joining");
    const message = `This store is a member of ${before.project} at ${before.url}.`;
    throw new KedgeError("CONFLICT", message, "Run `kedge hub leave` first.");
  }
  if (!dryRun) {
    await withSyncLock(site, LIMITS.refreshMs, async () => {
      await withBook(storage, (book) => {
        if (reset || (!before && book.marks.public_key !== public_key)) book.rewind(public_key);
      });
      clearSyncNote(site);
      writeMembership(site, { url, project, public_key, allow_http }, token);
    });
  }
  return { url, project, member, role, public_key, log_size };
}

/** Returns whether it was a member. The memories stay, and so does what was agreed about them, for a return. */
export async function leaveHub(storage: Storage, force: boolean): Promise<boolean> {
  const { site } = storage;
  const wasMember = isMember(site);
  const erasures =
    wasMember && !force ? (await unsentChanges(storage)).filter(({ op }) => op === "purge" || op === "unshare") : [];
  if (erasures.length > 0) {
    const message = `The hub still has ${plural(erasures.length, "memory", "memories")} that you purged or unshared.`;
    throw new KedgeError("CONFLICT", message, "Run `kedge sync` first, or leave with --force.");
  }
  await withSyncLock(site, LIMITS.refreshMs, async () => removeMembership(site));
  return wasMember;
}
