// `kedge pin` and `kedge unpin`.
import type { Command } from "commander";
import type { Pinned } from "../../api/memories/pin.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, pinnedNote, staleAdvice } from "../present.ts";

const ACTS = {
  pin: { summary: "put a memory into every session's briefing", unchanged: "is pinned already" },
  unpin: { summary: "take a pinned memory out of the briefing", unchanged: "is not pinned" },
};

function outcomeText(act: "pin" | "unpin", { id, outcome, stale }: Pinned, dryRun?: boolean): string {
  const done = act === "pin" ? `Pinned ${id}. ${pinnedNote(id, !!stale)}` : `Unpinned ${id}.`;
  return lines(
    outcome === "unchanged" ? `${id} ${ACTS[act].unchanged}.` : dryRun ? `Would ${act} ${id}.` : done,
    stale && staleAdvice(id, stale),
  );
}

export function addPin(program: Command, run: Invocation): void {
  for (const act of ["pin", "unpin"] as const) {
    const command = program
      .command(act)
      .description(ACTS[act].summary)
      .argument("<ids...>")
      .addOption(dryRunOption())
      .action(
        run.action(async (ids: string[], { dryRun }: { dryRun?: boolean }) => {
          const results = await run.withHolder((store) => store[act](ids, { dryRun }));
          const text = () => lines(...results.map((one) => outcomeText(act, one, dryRun)), dryRun && DRY_RUN_NOTE);
          return { fields: { results, dry_run: dryRun }, text };
        }),
      );
    examples(command, `kedge ${act} mem-k3v7q2xw5a`, "kedge list --pinned");
  }
}
