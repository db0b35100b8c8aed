// Reads memories without a search: `list`, `show`, `usage`, and `history` with the turns that each change came from.
import { toMs } from "../../ledger/nanoseconds.ts";
import type { ListInput } from "../../model/schemas/memory.ts";
import { neighboursOf } from "../../recall/episodes/neighbours.ts";
import { UNUSED, type Usage, usageOf } from "../../recall/usage/usage.ts";
import {
  findMemory,
  type HistoryEntry,
  hasMovedAway,
  type MemoryEntry,
  type MemoryFilter,
  parseMemory,
  readHistory,
  SERVED,
  type StoreEngine,
} from "../../store/index.ts";
import { parseTurn, salvageBody } from "../../store/transcripts/index.ts";
import { CLAIMS_MS, readClaims } from "../published/catch-up.ts";
import { noteOutsideText, type Request, scopeOf } from "../request.ts";
import { type MemoryView, viewOf } from "./memory-view.ts";

/** How many turns a transcript has, and which of them are the user's prompts. */
interface Outline {
  turns: number;
  prompts: { turn: number; atMs: number }[];
}

function outlineOf({ storePaths, catalog }: StoreEngine, id: string): Outline {
  const entry = catalog.transcripts.byId(id);
  const frames = entry?.purged_ms === null ? salvageBody(storePaths.root, entry).frames : [];
  const prompts = frames.filter((frame) => parseTurn(frame)?.role === "user");
  return {
    turns: frames.length,
    prompts: prompts.map(({ turnSeq, tsNs }) => ({ turn: turnSeq, atMs: toMs(tsNs) })),
  };
}

/** The turns from the user's last prompt before `atMs` up to their next prompt. */
function exchangeAt({ turns, prompts }: Outline, atMs: number): HistoryEntry["turns"] {
  const index = Math.max(
    prompts.findLastIndex((prompt) => prompt.atMs <= atMs),
    0,
  );
  const from = index === 0 ? 0 : (prompts[index]?.turn ?? 0);
  return turns > 0 ? { from, to: (prompts[index + 1]?.turn ?? turns) - 1 } : undefined;
}

/** Adds to each change the turns that it came from, while their transcript is kept. */
function withSourceTurns(engine: StoreEngine, changes: HistoryEntry[]): HistoryEntry[] {
  const outlines = new Map<string, Outline>();
  return changes.map((change) => {
    const { session_id: id, memory, action, at } = change;
    if (id === undefined) return change;
    const outline = outlines.get(id) ?? outlineOf(engine, id);
    outlines.set(id, outline);
    // A captured memory is saved later than its words were said.
    const said = action === "created" && memory?.origin === "captured" ? memory.created_at : at;
    return { ...change, turns: exchangeAt(outline, Date.parse(said)) };
  });
}

/** A purge is for good, a move leaves a forgotten copy behind, and a rejected candidate was never served. */
function canBeBroughtBack(engine: StoreEngine, entry: MemoryEntry): boolean {
  if (entry.published) return true;
  const content = !entry.purged && !hasMovedAway(engine, entry) && engine.contentOf(entry.hash, entry.path);
  return !!content && parseMemory(content)?.status === "active";
}

const MAY_LAPSE = { kind: ["preference", "fix"], origin: "captured" } as const;

/** Newest first. */
export async function list(request: Request, input: ListInput): Promise<MemoryView[]> {
  const { all, forgotten, stale, lapsed, tag, ids, limit } = input;
  const status = forgotten ? "forgotten" : all ? undefined : "active";
  const views: MemoryView[] = [];
  const { engine } = request;
  await readClaims(request, stale ? Infinity : Date.now() + CLAIMS_MS);
  const scope = { ...scopeOf(request, input), ...(all && { view: "all" as const }) };
  const filter: MemoryFilter = { status, order: "newest", ...(ids && { id: ids }), ...(lapsed && MAY_LAPSE) };
  for (const entry of engine.catalog.memories(scope, filter)) {
    if (entry.replaced && engine.catalog.memory(SERVED, { id: entry.id })) continue;
    if (forgotten && !canBeBroughtBack(engine, entry)) continue;
    const view = await viewOf(request, entry);
    const isWanted =
      (!status || view.status === status) &&
      (!tag || view.tags.includes(tag)) &&
      (!lapsed || view.lapsed) &&
      (!stale || view.freshness === "stale");
    if (isWanted && views.push(view) === limit) break;
  }
  noteOutsideText(request, views);
  return views;
}

export async function show(request: Request, id: string): Promise<MemoryView> {
  const scope = scopeOf(request, { across_agents: true });
  const entry = findMemory(request.engine, scope, id);
  if (entry.published) await readClaims(request, Infinity, [entry.doc]);
  const view = await viewOf(request, entry, { byId: true });
  noteOutsideText(request, [view]);
  const { before, after } = neighboursOf(request.engine.catalog, scope, entry);
  return entry.kind === "episode"
    ? { ...view, neighbours: { before: before?.id ?? null, after: after?.id ?? null } }
    : view;
}

export function usage(request: Request, id: string): Usage {
  findMemory(request.engine, scopeOf(request), id);
  return request.usage.use((state) => usageOf(state, [id]).get(id)) ?? UNUSED;
}

export function history(request: Request, id: string): HistoryEntry[] {
  const { engine } = request;
  const entry = findMemory(engine, scopeOf(request), id);
  // A published memory's own history is git's.
  const stored = entry.published ? engine.catalog.memoryById(id) : entry;
  const changes = stored ? withSourceTurns(engine, readHistory(engine, stored)) : [];
  // Earlier text may be another agent's, or text that the owner took out.
  return request.caller.agent === undefined ? changes : changes.map((change) => ({ ...change, memory: undefined }));
}
