// A new memory retires those that it replaces, even if its sender never saw them or is gone before it can say so.
import type { SharedMemory } from "../../model/hub/messages.ts";
import { keyHash } from "./content.ts";
import type { LogWriter } from "./log-writer.ts";

/**
 * `fresh` have just been published. Returns a map from the id of each that took over a key to the key's last holder.
 */
export async function retireReplaced(log: LogWriter, fresh: SharedMemory[]): Promise<Map<string, string>> {
  const replacing = fresh.filter(({ status, key, supersedes }) => status === "active" && (key || supersedes));
  replacing.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const taken = new Map<string, string>();
  if (replacing.length === 0) return taken;
  const rows = await log.sql.rows<{ key_hash: string; id: string }>(
    `SELECT m.* FROM unnest($2::text[]) AS wanted,
       LATERAL (SELECT key_hash, id FROM memories WHERE project = $1 AND key_hash = wanted AND state = 'active' LIMIT 1) m`,
    log.member.project,
    replacing.flatMap(({ key }) => (key ? keyHash(key) : [])),
  );
  const holders = new Map(rows.map(({ key_hash, id }) => [key_hash, id]));
  await log.load([...holders.values(), ...replacing.flatMap(({ supersedes = [] }) => supersedes)]);
  for (const { id, key, supersedes = [] } of replacing) {
    const holder = key && holders.get(keyHash(key));
    for (const old of holder ? [...supersedes, holder] : supersedes) {
      if (old === id || log.row(old)?.state !== "active" || log.row(id)?.state !== "active") continue;
      await log.revise(old, { status: "superseded", superseded_by: id });
      if (!supersedes.includes(old)) taken.set(id, old);
    }
    if (key) holders.set(keyHash(key), id);
  }
  return taken;
}
