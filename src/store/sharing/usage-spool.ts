// Queues usage events for the hub in the spool folder: one file for each session, of ids and hashes alone.

import { appendFileSync, existsSync, fstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessSystemError } from "../../model/errors.ts";
import type { UsageEvent } from "../../model/hub/messages.ts";
import { MEMORY_ID, type Use } from "../../model/vocabulary.ts";
import { withFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { statePath } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

export const opaqueId = (...parts: unknown[]): string => sha256Hex(JSON.stringify(parts)).slice(0, 32);

let uses = 0;

function append(file: string, lines: string): void {
  const inode = withFile(file, "a", (fd) => {
    appendFileSync(fd, lines);
    return fstatSync(fd).ino;
  });
  // Sync took the file meanwhile, perhaps before these lines. Repeating is safe, as the hub counts an event once.
  if (statSync(file, { throwIfNoEntry: false })?.ino !== inode) append(file, lines);
}

/** Only a member's store has a spool. Without a `source`, each use counts anew. */
export function spoolUse(
  storePaths: StorePaths,
  session: string | undefined,
  use: Use,
  used: { id: string; source?: string }[],
): void {
  const folder = statePath(storePaths, "spool");
  if (used.length === 0 || !existsSync(folder)) return;
  const ofSession = opaqueId(session);
  const now = [ofSession, process.pid, Date.now(), uses++];
  const events = used
    .filter(({ id }) => MEMORY_ID.test(id))
    .map(({ id, source }): UsageEvent => ({ event: opaqueId(id, use, source ?? now), id, use, session: ofSession }));
  // Each line begins with its break, so that one torn by a crash cannot take the next with it.
  const lines = events.map((event) => `\n${JSON.stringify(event)}`).join("");
  // Counts only guide, so a full or read-only disk must not fail what is being counted.
  if (lines) unlessSystemError(() => append(join(folder, `${ofSession}.jsonl`), lines));
}
