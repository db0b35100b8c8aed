import type { MemoryEntry } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import type { Query } from "./query.ts";
import { type Effort, rank } from "./rank.ts";

const FIRST_EFFORT: Effort = { candidates: 100, postings: 20_000 };

export interface Match {
  entry: MemoryEntry;
  score: number;
}

/** Matches, best first. It searches wider only while the caller keeps asking for more. */
export function* search(storage: Storage, text: string, query: Query, scope: Scope): Generator<Match> {
  const { catalog } = storage;
  const seen = new Set<number>();
  const name = text.trim();
  const named = "m.doc IN (SELECT doc FROM memories WHERE id = ? OR key = ?) AND m.status = 'active'";
  const top = query.terms.reduce((sum, { weight }) => sum + 3 * weight, 1);
  for (const entry of catalog.memories(scope, named, name, name)) {
    seen.add(entry.doc);
    yield { entry, score: top };
  }
  for (let effort = FIRST_EFFORT; ; effort = { candidates: effort.candidates * 8, postings: effort.postings * 8 }) {
    const { ranked, isAll } = rank(catalog.db, query, scope, effort);
    for (const { doc, score } of ranked) {
      if (seen.has(doc)) continue;
      seen.add(doc);
      for (const entry of catalog.memories(scope, "m.doc = ?", doc)) yield { entry, score };
    }
    if (isAll) break;
  }
  for (const entry of catalog.memories(scope, "m.session = ? AND m.status = 'active'", name)) {
    if (!seen.has(entry.doc)) yield { entry, score: 0 };
  }
}
