import type { Caller } from "../model/caller.ts";
import type { ListInput, RecallInput } from "../model/schemas.ts";
import { analyseQuery } from "../recall/query.ts";
import { search, serve } from "../recall/search.ts";
import { snippetOf } from "../recall/snippet.ts";
import { type Change, readHistory } from "../store/history.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { findMemory, vouch } from "../store/vouch.ts";
import { digestHits } from "./digest-hits.ts";
import { type Hit, type MemoryView, viewOf } from "./views.ts";

const DEFAULT_HITS = 10;
const SNIPPET_CHARS = 240;

export interface Recalled {
  hits: Hit[];
  /** Matches that were not served. */
  withheld: { id: string; reason: string }[];
}

export function scopeOf(storage: Storage, caller: Caller, filters: Omit<ListInput, "all"> = {}): Scope {
  const { agent, kind, across_agents: acrossAgents } = filters;
  return { reader: caller.agent, isolated: storage.settings.isolate_agents, agent, kind, acrossAgents };
}

export function recall(storage: Storage, caller: Caller, request: RecallInput): Recalled {
  const { limit = DEFAULT_HITS } = request;
  const query = analyseQuery(storage.catalog.db, request.query);
  const result: Recalled = { hits: [], withheld: [] };
  const matches = search(storage, request.query, query, scopeOf(storage, caller, request));
  const served = serve(storage, matches, (entry) => {
    if (result.withheld.length < limit)
      result.withheld.push({ id: entry.id, reason: vouch(storage, entry).doubt ?? "" });
  });
  for (const { memory, score } of served) {
    const { id, key = null, kind, title, tags, agent, origin, created_at } = memory;
    const snippet = snippetOf(memory.body, query.terms, SNIPPET_CHARS);
    const hit = { id, key, kind, title, snippet, tags, agent, origin, created_at, score: Number(score.toFixed(3)) };
    if (result.hits.push({ ...hit, freshness: "unanchored" }) === limit) break;
  }
  if (!request.kind && !request.agent)
    result.hits.push(...digestHits(storage, request.query, limit - result.hits.length));
  return result;
}

/** Newest first. */
export function list(storage: Storage, caller: Caller, request: ListInput): MemoryView[] {
  const condition = `${request.all ? "1" : "m.status = 'active'"} ORDER BY m.created_ms DESC, m.doc DESC`;
  const views: MemoryView[] = [];
  for (const entry of storage.catalog.memories(scopeOf(storage, caller, request), condition)) {
    const view = viewOf(storage, caller, entry);
    const isWanted = (request.all || view.status === "active") && (!request.tag || view.tags.includes(request.tag));
    if (isWanted && views.push(view) === request.limit) break;
  }
  return views;
}

export function show(storage: Storage, caller: Caller, id: string): MemoryView {
  return viewOf(storage, caller, findMemory(storage, scopeOf(storage, caller), id));
}

export function history(storage: Storage, caller: Caller, id: string): Change[] {
  const entry = findMemory(storage, scopeOf(storage, caller), id);
  const changes = readHistory(storage, entry);
  // Earlier text may be another agent's, or text that the owner took out.
  return caller.agent === undefined ? changes : changes.map((change) => ({ ...change, memory: undefined }));
}
