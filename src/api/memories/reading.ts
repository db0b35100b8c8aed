import type { ListInput } from "../../model/schemas/memory.ts";
import { neighboursOf } from "../../recall/episodes/neighbours.ts";
import { suspectedConflicts } from "../../recall/rules/conflicts.ts";
import { usersRules } from "../../recall/rules/users-rules.ts";
import { UNUSED, type Usage, usageOf } from "../../recall/usage/usage.ts";
import { type HistoryEntry, readHistory } from "../../store/memories/history.ts";
import { findMemory } from "../../store/memories/read-verified.ts";
import { noteOutsideText, type Request, scopeOf } from "../request.ts";
import { withSourceTurns } from "./source-turns.ts";
import { type MemoryView, viewOf } from "./views.ts";

function withConflicts(request: Request, views: MemoryView[]): MemoryView[] {
  if (!views.some(({ rule }) => rule)) return views;
  const reader = { engine: request.engine, state: request.usage.use((state) => state), scope: scopeOf(request) };
  const conflicts = suspectedConflicts(usersRules(reader).rules);
  return views.map((view) => (conflicts.has(view.id) ? { ...view, may_conflict_with: conflicts.get(view.id) } : view));
}

/** Newest first. */
export async function list(request: Request, input: ListInput): Promise<MemoryView[]> {
  const status = input.all ? undefined : "active";
  const views: MemoryView[] = [];
  for (const entry of request.engine.catalog.memories(scopeOf(request, input), { status, order: "newest" })) {
    const view = await viewOf(request, entry);
    const isWanted = (input.all || view.status === "active") && (!input.tag || view.tags.includes(input.tag));
    if (isWanted && views.push(view) === input.limit) break;
  }
  noteOutsideText(request, views);
  return withConflicts(request, views);
}

export async function show(request: Request, id: string): Promise<MemoryView> {
  const scope = scopeOf(request, { across_agents: true });
  const entry = findMemory(request.engine, scope, id);
  const view = await viewOf(request, entry, { byId: true });
  noteOutsideText(request, [view]);
  const { before, after } = neighboursOf(request.engine.catalog, scope, entry);
  return entry.kind === "episode"
    ? { ...view, neighbours: { before: before?.id ?? null, after: after?.id ?? null } }
    : (withConflicts(request, [view])[0] ?? view);
}

export function usage(request: Request, id: string): Usage {
  findMemory(request.engine, scopeOf(request), id);
  return request.usage.use((state) => usageOf(state, [id]).get(id)) ?? UNUSED;
}

export function history(request: Request, id: string): HistoryEntry[] {
  const { engine } = request;
  const changes = withSourceTurns(engine, readHistory(engine, findMemory(engine, scopeOf(request), id)));
  // Earlier text may be another agent's, or text that the owner took out.
  return request.caller.agent === undefined ? changes : changes.map((change) => ({ ...change, memory: undefined }));
}
