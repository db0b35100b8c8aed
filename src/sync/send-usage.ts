// Sends the spooled usage events to the hub. A file is renamed, sent and deleted, and the hub counts each event once,
// so a crash between any two steps loses nothing and doubles nothing.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type UsageEvent, usageEventSchema } from "../model/hub/messages.ts";
import { LIMITS } from "../model/limits.ts";
import { ifPresent, readIfPresent } from "../platform/durable.ts";
import { randomHex } from "../platform/hash.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";
import type { HubClient } from "./client.ts";

const TAKEN = ".sending";

export const filesIn = (folder: string): string[] =>
  (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));

/** Moves a spool file aside for sending. The session starts a new file when it has more events. */
export function takeSpool(file: string, folder: string): void {
  ifPresent(() => rename(file, join(folder, `${randomHex(8)}${TAKEN}`)));
}

function eventIn(line: string): UsageEvent[] {
  try {
    return [usageEventSchema.parse(JSON.parse(line))];
  } catch {
    // A crash cut this line short.
    return [];
  }
}

/** Events about a memory that is not shared are dropped. */
export async function shipSpools(hub: HubClient, folder: string, isShared: (id: string) => boolean): Promise<void> {
  for (const file of filesIn(folder)) if (!file.endsWith(TAKEN)) takeSpool(file, folder);
  for (const file of filesIn(folder).filter((path) => path.endsWith(TAKEN))) {
    const lines = (readIfPresent(file)?.toString() ?? "").split("\n");
    const events = lines.flatMap(eventIn).filter(({ id }) => isShared(id));
    while (events.length > 0) await hub.call("usage", { events: events.splice(0, LIMITS.hubBatch) });
    removeFile(file);
  }
}
