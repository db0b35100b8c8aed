// `kedge check`, which reports stale memories or false instructions, also for a pull request, and `kedge confirm`.
import { type Command, Option } from "commander";
import { checkLoadedInstructions } from "../../api/loaded-instructions.ts";
import { environmentOf, isOutsideProject } from "../../api/locate.ts";
import type { Checked } from "../../api/memories/check.ts";
import { noLongerChecked } from "../../api/memories/writing.ts";
import { checkRepository, type RepositoryChecked } from "../../api/published/repository.ts";
import { refuseIfRunFailed } from "../../api/runner/team-memory.ts";
import { KedgeError } from "../../model/errors.ts";
import { explain } from "../explain.ts";
import { reportOnInstructions } from "../instructions-report.ts";
import type { Invocation, Report } from "../invocation.ts";
import { collect, dryRunOption, examples, listOf } from "../options.ts";
import { lines, markdownCell, savedText } from "../present.ts";
import { CHECK_FORMATS, falseOnes, faultsOf } from "../present-check.ts";
import { type Format, falseLinesNote, INSTRUCTION_FORMATS, plainLogLine } from "../present-instructions.ts";
import { bulkReport, choose, type Filters, onlyId, withFilters, withSelected } from "../selection.ts";

interface CheckFlags {
  ref?: string;
  diff?: string;
  format?: Format | "json";
  instructions?: boolean;
  repository?: boolean;
}

const hasFailed = (result: Checked, isDiff: boolean): boolean =>
  falseOnes(result, isDiff).length + faultsOf(result).length + result.unchecked.length > 0;

function reportOnRepository(result: RepositoryChecked, isDiff: boolean, format: Format): Report {
  const { instructions, instruction_files: files, instructions_unchecked: unchecked } = result;
  const parts = (): string[] => [
    ...(result.memories + result.problems.length > 0 || files.length === 0
      ? [CHECK_FORMATS[format](result, isDiff)]
      : []),
    ...(files.length + unchecked.length > 0
      ? [INSTRUCTION_FORMATS[format]({ instructions, files, unchecked }, isDiff)]
      : []),
  ];
  return {
    fields: result,
    text: () => parts().join("\n\n"),
    exitCode: hasFailed(result, isDiff) || instructions.length > 0 ? 1 : 0,
  };
}

async function reportOnMemories(
  run: Invocation,
  { ref, diff, repository }: CheckFlags,
  format: Format,
): Promise<Report> {
  const isDiff = diff !== undefined;
  // A `kedge run` that failed to start has no store, and `kedge init` is not the remedy.
  if (!repository) refuseIfRunFailed(run.env);
  if (repository || (isOutsideProject(run.location) && environmentOf(run.location).project.git)) {
    const result = await checkRepository({ ref, diff }, run.location);
    // With nothing at all to check, a store that should be here must not pass for a clean result.
    if (repository || result.has_files) return reportOnRepository(result, isDiff, format);
  }
  const result = await run.withStore((store) => store.check({ ref, diff }));
  const instructions = await checkLoadedInstructions(run.location, { ref, diff });
  const note = falseLinesNote(instructions);
  const asNote = {
    text: (text: string) => text,
    markdown: (text: string) => `\n${markdownCell(text)}`,
    github: plainLogLine,
  };
  return {
    fields: { ...result, instructions },
    text: () => lines(CHECK_FORMATS[format](result, isDiff), note && asNote[format](note)),
    exitCode: hasFailed(result, isDiff) ? 1 : 0,
  };
}

export function addCheck(program: Command, run: Invocation): void {
  const command = program
    .command("check")
    .summary("find the memories and instructions that the code has outgrown")
    .description(
      "Judge every memory against the code. Exits 1 if any is stale, or could not be checked. " +
        "With --instructions, judge AGENTS.md and its like instead, and exit 1 if a line is false. " +
        "In a clone with no store, judge the published memories and those files.",
    )
    .argument("[files...]", "with --instructions, check only these Markdown files")
    .option("--instructions", "check the instruction files; needs no `kedge init`")
    .addOption(
      new Option("--repository", "check the published memories and the instruction files, and no store").conflicts(
        "instructions",
      ),
    )
    .option("--ref <ref>", "judge by this commit instead of the work tree")
    .option("--diff <base>", "list only what the change since this commit has made stale")
    .addOption(new Option("--format <format>").choices(["text", "markdown", "json", "github"]))
    .action(
      run.action(async (files: string[], flags: CheckFlags) => {
        if (flags.format === "json") program.setOptionValue("json", true);
        const format = flags.format === "json" ? "text" : (flags.format ?? "text");
        try {
          if (flags.instructions)
            return await reportOnInstructions({ files, ref: flags.ref, diff: flags.diff }, format, run.location);
          if (files.length === 0) return await reportOnMemories(run, flags, format);
          throw new KedgeError(
            "INVALID_INPUT",
            "A file's name is for a check of instruction files.",
            "Add --instructions.",
          );
        } catch (error) {
          const { code, message, remedy } = explain(error, program, run.env);
          const refusal = new KedgeError(code, `Nothing was checked. ${message}`, remedy);
          // A pull request's comment is made from stdout alone.
          return {
            fields: {},
            refusal,
            ...(format === "markdown" && { text: () => `**Kedge:** ${markdownCell(refusal.message)}` }),
          };
        }
      }),
    );
  examples(command, "kedge check", "kedge check --instructions", "kedge check --diff origin/main --format markdown");
}

export function addConfirm(program: Command, run: Invocation): void {
  type Flags = Filters & { anchor?: string[]; anchors?: false; dryRun?: boolean };
  const command = program
    .command("confirm")
    .summary("say that stale or drifted memories are still true")
    .description("Say that memories are still true, which ties them to the code as it is now. Give ids or a filter.")
    .argument("[ids...]")
    .option("--anchor <path[#symbol]>", "replaces the anchors that one memory was given; may be repeated", collect)
    .option("--no-anchors", "remove the anchors that one memory was given")
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], flags: Flags) =>
        withSelected(run, flags, async (store) => {
          const [id, anchors, { dryRun }] = [onlyId(ids, flags), listOf(flags.anchor, flags.anchors), flags];
          if (id !== undefined) {
            const saved = await store.confirm(id, { anchors }, { dryRun });
            const unchanged = `${id} needs no confirming: its anchors, if it has any, are up to date.`;
            return { fields: { ...saved, dry_run: dryRun }, text: () => savedText(saved, dryRun, unchanged) };
          }
          if (anchors)
            throw new KedgeError("INVALID_INPUT", "Anchors are one memory's.", "Give one id, and no filter.");
          const chosen = await choose(store, ids, flags, {
            unfit: ({ published }) => published && `it is published: correct ${published.file}`,
          });
          const results = await store.confirmAll(chosen.ids, chosen.options);
          return bulkReport(
            store,
            chosen,
            results,
            ["confirm", "Confirmed"],
            (one) => noLongerChecked(one) && `${one.id}: ${noLongerChecked(one)}`,
          );
        }),
      ),
    );
  examples(
    withFilters(command, "stale"),
    "kedge confirm mem-k3v7q2xw5a --anchor src/tax.ts#round",
    "kedge confirm --stale --file src/cart --dry-run",
  );
}
