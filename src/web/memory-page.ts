// What the page is told of one memory and of the inbox, with the other memories that bear on each.
import type { MemoryView } from "../api/memories/memory-view.ts";
import type { Store } from "../api/store.ts";
import { KedgeError, systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { type DecisionText, decisionBody, decisionParts } from "../recall/decisions/decision-text.ts";
import type { Usage } from "../recall/usage/usage.ts";
import { type HistoryEntry, stillInForce } from "../store/index.ts";

export interface Candidate {
  memory: MemoryView;
  /** The memories that accepting it would replace or change, and one that it would put in their place. */
  affected: MemoryView[];
}

/** The guards that wait, and then the candidates, newest first. */
export interface InboxPage {
  candidates: Candidate[];
  next: number | null;
}

export interface MemoryPage extends Candidate {
  /** Oldest first, with each revision's whole text. */
  history: HistoryEntry[];
  /** The row that an undo would reverse. */
  undoable: number | null;
  usage: Usage;
  /** What replaced it, then what replaced that, and so on. */
  successors: MemoryView[];
  replaced: MemoryView[];
  conflicting: MemoryView[];
  /** Given if these parts are the whole of its text. */
  decision: DecisionText | null;
}

/** One memory that cannot be read must not close the whole inbox. */
const UNREADABLE = ["NOT_FOUND", "KEY_MISSING"];

async function viewsOf(store: Store, ids: (string | undefined)[] = []): Promise<MemoryView[]> {
  const views = [...new Set(ids.flatMap((id) => id ?? []))].map((id) =>
    store
      .show(id, { count: false })
      .catch((error) => (UNREADABLE.includes(systemCode(error)) ? [] : Promise.reject(error))),
  );
  return (await Promise.all(views)).flat();
}

function affectedBy(store: Store, { status, supersedes = [], extra = {} }: MemoryView): Promise<MemoryView[]> {
  const { proposal, conflict_of } = extra;
  const ids = proposal ? [proposal.id, proposal.by] : [...supersedes, conflict_of];
  return viewsOf(store, status === "candidate" ? ids : []);
}

async function successorsOf(store: Store, memory: MemoryView): Promise<MemoryView[]> {
  const chain = [memory];
  for (const { superseded_by: next } of chain) {
    if (!chain.some(({ id }) => id === next)) chain.push(...(await viewsOf(store, [next])));
  }
  return chain.slice(1);
}

export async function inboxPage(store: Store, cursor?: number): Promise<InboxPage> {
  const { memories, next } = await store.browse({ status: "candidate", cursor });
  const guarded = cursor ? [] : (await store.browse({ has_proposed_guard: true, limit: LIMITS.pageMemories })).memories;
  const candidates = [...guarded, ...memories].map(async (memory) => ({
    memory,
    affected: await affectedBy(store, memory),
  }));
  return { candidates: await Promise.all(candidates), next };
}

export async function memoryPage(store: Store, id: string): Promise<MemoryPage> {
  const memory = await store.show(id, { count: false });
  const history = await store.history(id);
  const { status, purged, published, body } = memory;
  // Undoing a memory's creation would forget it, and Forget is there for that.
  const [, ...changes] = purged || published || status === "quarantined" ? [] : stillInForce(history);
  const last = changes.at(-1);
  const parts = decisionParts(body);
  return {
    memory,
    affected: await affectedBy(store, memory),
    history,
    // A copy that went with its published file has no row that says so.
    undoable: last && (status !== "forgotten" || last.action === "forgotten") ? last.seq : null,
    usage: await store.usage(id),
    successors: await successorsOf(store, memory),
    replaced: await viewsOf(store, status === "candidate" ? [] : memory.supersedes),
    conflicting: await viewsOf(store, memory.may_conflict_with),
    decision: parts.settled && decisionBody(parts) === body ? parts : null,
  };
}

/**
 * Refuses if the status or reason is not as shown. The hash cannot tell: changes to code or outside edits leave it
 * alone.
 */
export async function refuseIfJudgedOtherwise(
  store: Store,
  id: string,
  shown: Partial<Pick<MemoryView, "status" | "reason">>,
): Promise<void> {
  const now = await store.show(id, { count: false });
  if (Object.entries(shown).every(([field, value]) => now[field as keyof typeof shown] === value)) return;
  const message = `${id} or its code has changed since it was shown.`;
  throw new KedgeError("PRECONDITION_FAILED", message, "Read it again, then decide.");
}
