// Detects a rewind in Claude Code's log. Each record names its parent, and after a rewind that skips the undone turns.
import type { Fields } from "../../model/fields.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { blocksOf } from "./log-typed.ts";

function parentOf(id: string, end: number, step: Step<unknown>): [Fields, Span] | undefined {
  for (const found of step.recordsBefore(id, end)) if (found[0].uuid === id) return found;
  return undefined;
}

/** Where the last message before this one in its own history ends: 0 if it has none, undefined if nothing says. */
function endOfHistory(record: Fields, step: Step<unknown>): number | undefined {
  let [child, [offset]] = [record, step.span];
  while (typeof child.parentUuid === "string" && child.parentUuid) {
    const found = parentOf(child.parentUuid, offset, step);
    if (!found) return undefined;
    const [parent, [start, length]] = found;
    if (parent.type === "user" || parent.type === "assistant") return start + length + 1;
    [child, offset] = [parent, start];
  }
  // A compaction starts a new chain, and undoes nothing.
  return child.parentUuid === null && child.subtype !== "compact_boundary" && !child.isCompactSummary ? 0 : undefined;
}

export function findRewind(record: Fields, step: Step<unknown>): void {
  // The results of parallel calls branch too.
  if (record.type !== "user" || record.isSidechain || blocksOf(record).some(({ type }) => type === "tool_result"))
    return;
  const end = endOfHistory(record, step);
  if (end !== undefined) step.out.rewind(step.replay(end));
}
