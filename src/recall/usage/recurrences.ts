import { groupBy } from "../../model/group-by.ts";
import type { Database } from "../../platform/sqlite/database.ts";

/** A session that found, or was told, what a memory already said. Saving it again leaves no row, so it is noted here. */
export interface Recurrence {
  memory_id: string;
  session: string;
  at_ms: number;
}

/** One session counts once, and so does one moment, which a forked session shares with its parent. */
export function noteRecurrence(state: Database, { memory_id, session, at_ms }: Recurrence): void {
  state.run(
    "INSERT OR IGNORE INTO recurrences (memory_id, session, at_ms) VALUES (?, ?, ?)",
    memory_id,
    session,
    at_ms,
  );
}

export function recurrences(state: Database): Map<string, Recurrence[]> {
  const rows = state.iterate<Recurrence>("SELECT memory_id, session, at_ms FROM recurrences");
  return groupBy(rows, ({ memory_id }) => memory_id);
}
