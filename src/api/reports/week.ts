// What Kedge has done in the last seven days, from the ledger and the logs that hooks keep.
import { DAY_MS, isoTime } from "../../model/dates.ts";
import { EVERY_AGENT, type StoreEngine, storedMemory, USERS_RULES } from "../../store/index.ts";
import { withState } from "../capture.ts";
import { lapseOf } from "../memories/memory-view.ts";

export interface Week {
  since: string;
  /** The sessions in which a hook ran. */
  sessions: number;
  /** The memories that were saved, captured or imported, and are still active. */
  kept: number;
  /** How many of those are the user's rules. */
  kept_rules: number;
  /** How many times a rule, memory, commit or passage was injected. What an agent asked for is not counted. */
  served: number;
  /** The memories that would have been injected, but whose code or file had changed. Each counts once. */
  withheld: number;
  /** The tool calls that guards stopped. */
  stopped: number;
  /** Of all that hooks gave to agents. It is an estimate that errs high. */
  tokens: number;
}

/** By the time of a memory's first row, since an imported one is dated when its words were said. */
export function keptSince(engine: StoreEngine, sinceMs: number): Pick<Week, "kept" | "kept_rules"> {
  const { catalog } = engine;
  const saved = catalog.changesByDay(sinceMs).reduce((sum, { created }) => sum + created, 0);
  const afterDoc = catalog.memory(EVERY_AGENT, { order: "last saved", offset: saved })?.doc ?? 0;
  const lapsed = catalog
    .memories(EVERY_AGENT, { ...USERS_RULES, origin: "captured", afterDoc })
    .flatMap((entry) => storedMemory(engine, entry) ?? [])
    .filter((memory) => lapseOf(engine, memory));
  return {
    kept: catalog.count(EVERY_AGENT, { status: "active", afterDoc }),
    kept_rules: catalog.count(EVERY_AGENT, { ...USERS_RULES, afterDoc }) - lapsed.length,
  };
}

const FROM_HOOKS = `SELECT
  (SELECT count(*) FROM sessions WHERE seen_ms >= :since) AS sessions,
  (SELECT count(*) FROM injections WHERE at_ms >= :since AND occasion <> 'reply') AS served,
  (SELECT count(DISTINCT memory_id) FROM left_out WHERE at_ms >= :since AND reason IN ('stale', 'edited')) AS withheld,
  total(is_stop) AS stopped, total(tokens) AS tokens FROM answers WHERE at_ms >= :since`;

export function readWeek(engine: StoreEngine): Week {
  const since = Date.now() - 7 * DAY_MS;
  const figures = withState(engine, (state) => state.get(FROM_HOOKS, { since })) as Week;
  return { ...figures, since: isoTime(since), ...keptSince(engine, since) };
}
