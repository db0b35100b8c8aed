import type { MemoryEntry } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { neighboursOf } from "./neighbours.ts";
import type { Query } from "./query.ts";
import { type Effort, rank } from "./rank.ts";

const FIRST_EFFORT: Effort = { candidates: 100, postings: 20_000 };
const WITH_NEIGHBOURS = 2;

export interface Match {
  entry: MemoryEntry;
  score: number;
}

/** Matches, best first. It searches wider only while the caller keeps asking for more. */
export function* search(storage: Storage, text: string, query: Query, scope: Scope): Generator<Match> {
  const { catalog } = storage;
  const seen = new Set<number>();
  const episodes: MemoryEntry[] = [];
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
      for (const entry of catalog.memories(scope, "m.doc = ?", doc)) {
        if (entry.kind === "episode" && episodes.length < WITH_NEIGHBOURS) episodes.push(entry);
        yield { entry, score };
      }
    }
    if (isAll) break;
  }
  // What led up to a matching turn, and what came of it, seldom repeats its words.
  const around = episodes.flatMap((episode) => Object.values(neighboursOf(catalog, scope, episode)));
  for (const entry of [...around, ...catalog.memories(scope, "m.session = ? AND m.status = 'active'", name)]) {
    if (!entry || seen.has(entry.doc)) continue;
    seen.add(entry.doc);
    yield { entry, score: 0 };
  }
}
