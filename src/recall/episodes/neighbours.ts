import type { Catalog, MemoryEntry, Scope } from "../../store/index.ts";

/** The episodes just before and just after this one in its session. */
export function neighboursOf(
  catalog: Catalog,
  scope: Scope,
  entry: MemoryEntry,
): { before?: MemoryEntry | undefined; after?: MemoryEntry | undefined } {
  if (entry.kind !== "episode") return {};
  const anyKind = { ...scope, kind: undefined };
  const turns = { session: entry.session, kind: "episode", status: "active" } as const;
  return {
    before: catalog.memory(anyKind, { ...turns, olderThan: entry, order: "newest" }),
    after: catalog.memory(anyKind, { ...turns, newerThan: entry, order: "oldest" }),
  };
}
