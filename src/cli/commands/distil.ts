import type { Command } from "commander";
import type { Distilled } from "../../api/upkeep/distil.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { examples } from "../options.ts";
import { lines } from "../present.ts";

function distilledText(result: Distilled, dryRun: boolean): string {
  const { endpoint, calls, calls_left, episodes, saved, dropped, waiting, given_up } = result;
  const work = `${plural(episodes.length, "episode")} in ${plural(calls, "call")} to ${endpoint}`;
  return lines(
    dryRun ? `Would send ${work}.` : `Distilled ${work}.`,
    saved.length > 0 && `Saved ${plural(saved.length, "candidate")}; review with \`kedge inbox\`.`,
    dropped > 0 && `Dropped ${plural(dropped, "proposal")} with a bad form or no real evidence.`,
    given_up > 0 && `Gave up on ${plural(given_up, "episode")} after repeated failures.`,
    `That leaves ${plural(waiting, "episode")} waiting, and ${plural(calls_left, "call")} under the daily cap.`,
  );
}

export function addDistil(program: Command, run: Invocation): void {
  const command = program
    .command("distil")
    .summary("have a model draw candidates from episodes")
    .description("Send redacted episodes to the endpoint in the `distiller` setting, and save its findings for review.")
    .option("--dry-run", "say what would be sent, and send nothing")
    .action(
      run.action(async ({ dryRun = false }: { dryRun?: boolean }) => {
        const result = await run.withStore((store) => store.distil({ dryRun }));
        const { failure, ...fields } = result;
        const refusal = failure ? new KedgeError("IO_FAILED", failure.message, failure.remedy) : undefined;
        return {
          fields: { ...fields, dry_run: dryRun || undefined },
          text: () => distilledText(result, dryRun),
          refusal,
        };
      }),
    );
  examples(command, "kedge distil --dry-run", "kedge distil");
}
