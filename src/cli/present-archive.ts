import type { LeftOut } from "../model/schemas/transfer.ts";
import { plural } from "../model/text.ts";
import type { LedgerState, NeededKey } from "../transfer/archive/inventory.ts";
import { lines, someOf } from "./present.ts";

export function stateText({ rows, memories, candidates, quarantined, purged }: LedgerState): string {
  const counts = `${plural(memories, "memory", "memories")} on ${plural(rows, "row")}`;
  return `${counts}; ${plural(candidates, "candidate")}, ${quarantined.length} in quarantine, ${purged.length} purged`;
}

export const leftOutText = (leftOut: LeftOut[]): string | false =>
  leftOut.length > 0 &&
  lines(
    "Left out:",
    ...someOf(
      leftOut.map(({ what, reason }) => `${what}: ${reason}`),
      20,
    ),
  );

export const keysText = (heading: string, needs: NeededKey[]): string | false =>
  needs.length > 0 &&
  lines(
    heading,
    ...someOf(
      needs.map(({ file, purpose }) => `${file}, ${purpose}`),
      20,
    ),
  );
