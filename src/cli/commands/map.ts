import { createRequire } from "node:module";
import type { Command } from "commander";
import { type CodeMap, hasFailed } from "../../api/code-map.ts";
import type { Refreshed } from "../../api/upkeep/refresh.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, indented, lines } from "../present.ts";
import { publishedRow } from "../present-published.ts";
import { endProcessAfter } from "../watchdog.ts";

/** The part of a background refresh's minute that starting Node and the timer may take. */
const START_MS = 5000;

function mapText({ branch, commit, units, notes }: CodeMap): string {
  const heading = units.length > 0 ? [`Code map of ${branch} at ${commit?.slice(0, 10)}`] : [];
  const entries = units.map(({ dir, body, part }) => `${dir}/${part > 1 ? ` (part ${part})` : ""}\n${indented(body)}`);
  return [...heading, ...entries, ...notes].join("\n\n");
}

function refreshText({ rows, branch, commit, rebuilt, canon, notes, hub }: Refreshed): string {
  return lines(
    `The index is up to date at row ${rows}.`,
    commit &&
      `Code map of ${branch} at ${commit.slice(0, 10)}: ${plural(rebuilt.length, "directory", "directories")} rebuilt.`,
    hub && `Synced: ${hub.pushed} sent, ${hub.pulled} received.`,
    hub && hub.jobs.length > 0 && `Done for the team: ${hub.jobs.join(", ")}.`,
    canon.length > 0 && `Standing instructions: ${canon.join(", ")}.`,
    ...notes,
  );
}

export function addMap(program: Command, run: Invocation): void {
  const command = program
    .command("map")
    .summary("show what each directory holds")
    .description("Show each module's purpose, exports, entry points and tests, at the integration branch's head.")
    .argument("[dir]", "only this directory and those under it, from the top of the repository")
    .action(
      run.action(async (dir: string | undefined) => {
        const map = await run.withStore((store) => store.map({ dir }));
        return { fields: map, text: () => mapText(map), exitCode: hasFailed(map) ? 1 : 0 };
      }),
    );
  examples(command, "kedge map", "kedge map src/billing");
}

export function addRefresh(program: Command, run: Invocation): void {
  const command = program
    .command("refresh")
    .description("do the slow upkeep that hooks leave for later")
    .option("--background", "as hooks start it: give way to another refresh, and end within a minute")
    .option("--published", "as hooks start it: only read the published memories, for a second or two")
    .addOption(dryRunOption())
    .action(
      run.action(async ({ background, published, dryRun }: Record<string, boolean | undefined>) => {
        if (published) {
          const status = await run.withStore((store) => store.published({ waitMs: LIMITS.publishedWaitMs / 2 }));
          return {
            fields: { published: status },
            text: () => `Published: ${status ? publishedRow(status) : "nothing"}.`,
          };
        }
        if (background) endProcessAfter(LIMITS.refreshMs - START_MS);
        // V8 would let the heap grow to four times what is in use, and building an index leaves much garbage.
        createRequire(import.meta.url)("node:v8").setFlagsFromString("--heap-growing-percent=100");
        const result = await run.withStore((store) => store.refresh({ background, dryRun }));
        return {
          fields: { ...result, dry_run: dryRun },
          text: () => (dryRun ? lines(...result.notes, DRY_RUN_NOTE) : refreshText(result)),
        };
      }),
    );
  examples(command, "kedge refresh");
}
