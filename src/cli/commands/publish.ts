// `kedge publish`, which writes memories into the repository, or suggests which to write.
import type { Command } from "commander";
import type { MemoryView } from "../../api/memories/memory-view.ts";
import type { Batched } from "../../api/places/batch.ts";
import { type PublishedMemory, whyUnpublishable } from "../../api/published/publish.ts";
import type { Suggestion } from "../../api/published/suggest.ts";
import { shorten } from "../../model/text.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, indented, lines, redactionNote, table } from "../present.ts";
import { choose, type Filters, filtersIn, skippedText, withFilters } from "../selection.ts";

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

function publishedText(published: Batched<PublishedMemory>[], dryRun: boolean | undefined): string {
  const verbs = dryRun
    ? { created: "Would write", updated: "Would rewrite" }
    : { created: "Wrote", updated: "Rewrote" };
  const local = [...new Set(published.flatMap(({ local_paths }) => local_paths))];
  const batch = published.find(({ outcome }) => outcome === "created")?.batch;
  return lines(
    ...published.flatMap(({ file, outcome, text }) =>
      outcome === "unchanged" ? `${file} is up to date.` : [`${verbs[outcome]} ${file}`, dryRun && indented(text)],
    ),
    ...published.flatMap(({ id, false_claims }) =>
      false_claims.map(
        (reason) =>
          `Warning: ${id} is false already: ${reason}. Correct it with \`kedge edit ${id}\`, and publish it again.`,
      ),
    ),
    redactionNote([...new Set(published.flatMap(({ redacted }) => redacted))]),
    local.length > 0 && `Left out of paths, as local to one machine: ${local.join(", ")}`,
    dryRun
      ? DRY_RUN_NOTE
      : "Read, commit and push. The team gets it once it is merged, and git's history keeps it for good.",
    batch && `Until then, \`kedge undo ${batch}\` deletes the files that this wrote.`,
  );
}

const whyUnfit = (memory: MemoryView): string | undefined =>
  memory.published
    ? "it is published already"
    : memory.personal
      ? "it is personal"
      : whyUnpublishable(memory, memory)?.[0];

export function addPublish(program: Command, run: Invocation): void {
  const command = program
    .command("publish")
    .summary("share memories with the team through git")
    .description(
      "Write each memory as a file under .kedge/, for you to commit. With no id and no filter, suggest which.",
    )
    .argument("[ids...]")
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], flags: Filters & { dryRun?: boolean }) =>
        run.withStore(async (store) => {
          if (ids.length === 0 && !filtersIn(flags)) {
            const suggestions = await store.suggestPublishing();
            return { fields: { suggestions }, text: () => suggestionsText(suggestions) };
          }
          const chosen = await choose(store, ids, flags, { unfit: whyUnfit });
          const published = await store.publish(chosen.ids, chosen.options);
          const done = published.length > 0 ? publishedText(published, flags.dryRun) : "There is nothing to publish.";
          const fields = { published, skipped: chosen.skipped, batch: published[0]?.batch, dry_run: flags.dryRun };
          return { fields, text: () => lines(skippedText(chosen), done) };
        }),
      ),
    );
  examples(
    withFilters(command),
    "kedge publish",
    "kedge publish mem-k3v7q2xw5a mem-a2b3c4d5e6",
    "kedge publish --kind preference --dry-run",
  );
}
