// The hub's rule on who may purge or unshare a memory, applied before anything is changed here.

import { existsSync } from "node:fs";
import { isCorruptDatabase, KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { statePath } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { type Membership, readMembership, readSyncNote } from "./membership.ts";

/** The part of sync's record of a memory that says whose it is. */
interface Authorship {
  state: string;
  author?: string | undefined;
  is_own?: boolean | undefined;
}

function authorshipOf({ storePaths, waitMs }: EngineParts, id: string): Authorship | undefined {
  if (!existsSync(statePath(storePaths, "sync.sqlite"))) return undefined;
  const db = Database.open(statePath(storePaths, "sync.sqlite"), waitMs);
  try {
    const saved = db.get<{ link: string }>("SELECT link FROM links WHERE id = ?", id);
    return saved && JSON.parse(saved.link);
  } catch (error) {
    // Without sync's record the act is allowed here, and the hub still checks it.
    if (isCorruptDatabase(error)) return undefined;
    throw error;
  } finally {
    db.close();
  }
}

/** This store's name and role on its hub. Empty if it is no member. */
export function hubIdentityOf(storePaths: StorePaths): Pick<Membership, "member" | "role"> {
  const membership = readMembership(storePaths);
  if (!membership) return {};
  const { member = membership.member, role = membership.role } = readSyncNote(storePaths) ?? {};
  return { member, role };
}

export function refuseUnlessAuthor(engine: EngineParts, act: "purge" | "unshare", { id, extra }: Memory): void {
  const { member, role } = hubIdentityOf(engine.storePaths);
  const link = member && role !== "curator" ? authorshipOf(engine, id) : undefined;
  // What is left here of a memory that the hub has erased is no longer the team's.
  if (!link || link.state === "unshare" || link.state === "purge") return;
  const author = link.author ?? (link.is_own ? member : extra?.shared_by);
  if (author === undefined || author === member) return;
  const message = `${id} was shared by ${author}, so only its author or a curator may ${act} it. Nothing was changed.`;
  throw new KedgeError("ROLE_REFUSED", message, `Ask one of them. \`kedge forget ${id}\` stops it being served.`);
}
