import { toMs } from "../../ledger/nanoseconds.ts";
import type { StoreEngine } from "../../store/engine.ts";
import type { HistoryEntry } from "../../store/memories/history.ts";
import { salvageBody } from "../../store/transcripts/body.ts";
import { parseTurn } from "../../store/transcripts/turns.ts";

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

/** From the user's last words before that moment, up to their next. */
function exchangeAt({ turns, prompts }: Outline, atMs: number): HistoryEntry["turns"] {
  const index = Math.max(
    prompts.findLastIndex((prompt) => prompt.atMs <= atMs),
    0,
  );
  const from = index === 0 ? 0 : (prompts[index]?.turn ?? 0);
  return turns > 0 ? { from, to: (prompts[index + 1]?.turn ?? turns) - 1 } : undefined;
}

/** Adds to each change the turns that it came from, while their transcript is kept. */
export function withSourceTurns(engine: StoreEngine, changes: HistoryEntry[]): HistoryEntry[] {
  const outlines = new Map<string, Outline>();
  return changes.map((change) => {
    const { session_id: id, memory, action, at } = change;
    if (id === undefined) return change;
    const outline = outlines.get(id) ?? outlineOf(engine, id);
    outlines.set(id, outline);
    // What is captured is saved later than it was said.
    const said = action === "created" && memory?.origin === "captured" ? memory.created_at : at;
    return { ...change, turns: exchangeAt(outline, Date.parse(said)) };
  });
}
