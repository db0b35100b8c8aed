// `kedge publish`, which writes memories into the repository, or suggests which to write.
import type { Command } from "commander";
import type { PublishedMemory } from "../../api/published/publish.ts";
import type { Suggestion } from "../../api/published/suggest.ts";
import { shorten } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, indented, lines, redactionNote, table } from "../present.ts";

const NONE_EARNED =
  "Nothing has earned it yet. Kedge suggests your rules, fixes that have worked again, and what agents cite or reopen.";

function suggestionsText(suggestions: Suggestion[]): string {
  if (suggestions.length === 0) return lines(NONE_EARNED, "`kedge publish ID` publishes any other memory.");
  const rows = suggestions.map(({ id, kind, reason, title }) => [id, kind, reason, shorten(title, 70)]);
  return lines(
    "These have earned publishing:",
    indented(table(rows)),
    "Publish those that the team needs with `kedge publish ID…`.",
  );
}

function publishedText(published: PublishedMemory[], dryRun: boolean | undefined): string {
  const verbs = dryRun
    ? { created: "Would write", updated: "Would rewrite" }
    : { created: "Wrote", updated: "Rewrote" };
  const local = [...new Set(published.flatMap(({ local_paths }) => local_paths))];
  return lines(
    ...published.flatMap(({ file, outcome, text }) =>
      outcome === "unchanged" ? `${file} is up to date.` : [`${verbs[outcome]} ${file}`, dryRun && indented(text)],
    ),
    redactionNote([...new Set(published.flatMap(({ redacted }) => redacted))]),
    local.length > 0 && `Left out of paths, as local to one machine: ${local.join(", ")}`,
    dryRun
      ? DRY_RUN_NOTE
      : "Read, commit and push. The team gets it once it is merged, and git's history keeps it for good.",
  );
}

export function addPublish(program: Command, run: Invocation): void {
  const command = program
    .command("publish")
    .summary("share memories with the team through git")
    .description("Write each memory as a file under .kedge/, for you to commit. With no id, suggest which.")
    .argument("[ids...]")
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], { dryRun }: { dryRun?: boolean }) =>
        run.withStore(async (store) => {
          if (ids.length === 0) {
            const suggestions = await store.suggestPublishing();
            return { fields: { suggestions }, text: () => suggestionsText(suggestions) };
          }
          const published = await store.publish(ids, { dryRun });
          return { fields: { published, dry_run: dryRun }, text: () => publishedText(published, dryRun) };
        }),
      ),
    );
  examples(command, "kedge publish", "kedge publish mem-k3v7q2xw5a mem-a2b3c4d5e6");
}
