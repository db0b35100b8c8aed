import type { Catalog, MemoryEntry } from "../../store/db/catalog.ts";
import type { Scope } from "../../store/memories/scope.ts";

/** The episodes just before and just after this one in its session. */
export function neighboursOf(
  catalog: Catalog,
  scope: Scope,
  entry: MemoryEntry,
): { before?: MemoryEntry | undefined; after?: MemoryEntry | undefined } {
  if (entry.kind !== "episode") return {};
  const nearest = (side: "<" | ">", order: "DESC" | "ASC"): MemoryEntry | undefined => {
    const condition = `m.session = (SELECT session FROM memories WHERE doc = ?) AND +m.kind = 'episode' AND +m.status = 'active'
      AND (m.created_ms, m.doc) ${side} (?, ?) ORDER BY m.created_ms ${order}, m.doc ${order} LIMIT 1`;
    return catalog.memories({ ...scope, kind: undefined }, condition, entry.doc, entry.created_ms, entry.doc)[0];
  };
  return { before: nearest("<", "DESC"), after: nearest(">", "ASC") };
}
