import type { ListInput, RecallInput } from "../model/schemas.ts";
import type { Freshness } from "../model/vocabulary.ts";
import { neighboursOf } from "../recall/neighbours.ts";
import { analyseQuestion } from "../recall/query.ts";
import { search } from "../recall/search.ts";
import { snippetOf } from "../recall/snippet.ts";
import { type Change, readHistory } from "../store/history.ts";
import { parseMemory } from "../store/memory-file.ts";
import { findMemory, vouch } from "../store/vouch.ts";
import { digestHits } from "./digest-hits.ts";
import { type Request, scopeOf } from "./request.ts";
import { type Hit, type MemoryView, viewOf } from "./views.ts";

const DEFAULT_HITS = 10;
const SNIPPET_CHARS = 240;
/** Past this many, what is left matches too weakly to be worth judging. */
const MOST_WITHHELD = 2000;

export interface Recalled {
  hits: Hit[];
  /** Matches that were not served: the stale, and those whose files the ledger does not explain. */
  withheld: { id: string; reason: string; freshness?: Freshness }[];
}

export async function recall(request: Request, input: RecallInput): Promise<Recalled> {
  const { storage, workspace } = request;
  const { limit = DEFAULT_HITS } = input;
  const query = analyseQuestion(storage.catalog.db, input.query);
  const hits: Hit[] = [];
  const withheld: Recalled["withheld"] = [];
  for (const { entry, score } of search(storage, input.query, query, scopeOf(request, input))) {
    const { content, doubt = "its file cannot be read" } = vouch(storage, entry);
    const memory = content && parseMemory(content);
    const { freshness, reason } = await workspace.verdictOf(memory?.anchors ?? []);
    if (memory?.status !== "active") withheld.push({ id: entry.id, reason: doubt });
    else if (freshness === "stale" && !input.include_stale)
      withheld.push({ id: entry.id, reason: reason ?? "", freshness });
    else {
      const { id, key = null, kind, title, tags, agent, origin, created_at } = memory;
      const snippet = snippetOf(memory.body, query.terms, SNIPPET_CHARS);
      hits.push({
        id,
        key,
        kind,
        title,
        snippet,
        tags,
        freshness,
        reason,
        agent,
        origin,
        created_at,
        score: Number(score.toFixed(3)),
      });
    }
    if (hits.length === limit || withheld.length === MOST_WITHHELD) break;
  }
  if (!input.kind && !input.agent && !input.file) hits.push(...digestHits(storage, input.query, limit - hits.length));
  return { hits, withheld: withheld.slice(0, limit) };
}

/** Newest first. */
export async function list(request: Request, input: ListInput): Promise<MemoryView[]> {
  const condition = `${input.all ? "1" : "m.status = 'active'"} ORDER BY m.created_ms DESC, m.doc DESC`;
  const views: MemoryView[] = [];
  for (const entry of request.storage.catalog.memories(scopeOf(request, input), condition)) {
    const view = await viewOf(request, entry);
    const isWanted = (input.all || view.status === "active") && (!input.tag || view.tags.includes(input.tag));
    if (isWanted && views.push(view) === input.limit) break;
  }
  return views;
}

export async function show(request: Request, id: string): Promise<MemoryView> {
  const scope = scopeOf(request, { across_agents: true });
  const entry = findMemory(request.storage, scope, id);
  const view = await viewOf(request, entry, { byId: true });
  const { before, after } = neighboursOf(request.storage.catalog, scope, entry);
  return entry.kind === "episode"
    ? { ...view, neighbours: { before: before?.id ?? null, after: after?.id ?? null } }
    : view;
}

export function history(request: Request, id: string): Change[] {
  const changes = readHistory(request.storage, findMemory(request.storage, scopeOf(request), id));
  // Earlier text may be another agent's, or text that the owner took out.
  return request.caller.agent === undefined ? changes : changes.map((change) => ({ ...change, memory: undefined }));
}
