// The reading end of the usage spool. A file is renamed, sent and deleted, and the hub counts each event once,
// so a crash between any two steps loses nothing and doubles nothing.
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type UsageEvent, usageEventSchema } from "../model/hub/messages.ts";
import { LIMITS } from "../model/limits.ts";
import { ifPresent, readIfPresent } from "../platform/durable.ts";
import { randomHex } from "../platform/hash.ts";
import type { HubClient } from "./client.ts";

const TAKEN = ".sending";

export const filesIn = (folder: string): string[] =>
  (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));

/** Takes a session's file from under it. The session starts another when it has more to say. */
export function takeSpool(file: string, folder: string): void {
  ifPresent(() => renameSync(file, join(folder, `${randomHex(8)}${TAKEN}`)));
}

function eventIn(line: string): UsageEvent[] {
  try {
    return [usageEventSchema.parse(JSON.parse(line))];
  } catch {
    // Torn by a crash before it was whole.
    return [];
  }
}

/** Nothing is said of a memory that is not `shared`. */
export async function shipSpools(hub: HubClient, folder: string, isShared: (id: string) => boolean): Promise<void> {
  for (const file of filesIn(folder)) if (!file.endsWith(TAKEN)) takeSpool(file, folder);
  for (const file of filesIn(folder).filter((path) => path.endsWith(TAKEN))) {
    const lines = (readIfPresent(file)?.toString() ?? "").split("\n");
    const events = lines.flatMap(eventIn).filter(({ id }) => isShared(id));
    while (events.length > 0) await hub.call("usage", { events: events.splice(0, LIMITS.hubBatch) });
    rmSync(file, { force: true });
  }
}
