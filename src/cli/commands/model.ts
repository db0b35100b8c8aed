import type { Command } from "commander";
import { faultInStagedModel, installModel, removeModel } from "../../api/upkeep/model.ts";
import { plural } from "../../model/text.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines } from "../present.ts";
import { withProgress } from "../progress.ts";

const memories = (count: number): string => plural(count, "memory", "memories");

async function install(run: Invocation, from: string | undefined): Promise<Report> {
  let lastStep = "";
  const result = await withProgress((show) =>
    installModel({
      ...run.location,
      from,
      onProgress(progress) {
        show(progress);
        if (!process.stderr.isTTY && progress.step !== lastStep) process.stderr.write(`${progress.step}\n`);
        lastStep = progress.step;
      },
    }),
  );
  const text = (): string =>
    lines(
      `Installed ${result.name} in ${result.folder}.`,
      !result.pinned && "It is not the default model, so there was no published checksum to hold it to.",
      result.note && `Recall will go without a reranker. ${result.note}`,
      "Memories are embedded in the background. To do it now, run `kedge model index` in each project.",
    );
  return { fields: result, text };
}

async function index(run: Invocation, dryRun: boolean): Promise<Report> {
  const result = await withProgress((onProgress) => run.withStore((store) => store.embed({ dryRun, onProgress })));
  const { embedded, missing } = result;
  const text = (): string =>
    dryRun
      ? lines(`Would embed ${memories(missing)}.`, DRY_RUN_NOTE)
      : lines(`Embedded ${memories(embedded)}.`, missing > 0 && `Left out ${memories(missing)}: see \`kedge status\`.`);
  return { fields: { ...result, dry_run: dryRun || undefined }, text };
}

export function addModel(program: Command, run: Invocation): void {
  const model = program.command("model").description("recall by meaning, with a small local model");
  model
    .command("install")
    .description("fetch the runtime and the model, for all projects")
    .option("--from <folder>", "copy the model from here instead of Hugging Face")
    .action(run.action(({ from }: { from?: string }) => install(run, from)));
  model
    .command("index")
    .description("embed the memories that have no vector yet")
    .addOption(dryRunOption())
    .action(run.action(({ dryRun = false }: { dryRun?: boolean }) => index(run, dryRun)));
  model
    .command("remove")
    .description("delete the runtime and the model")
    .action(
      run.action(() => {
        const removed = removeModel(run.location);
        return { fields: { removed }, text: () => (removed ? "Removed the model." : "No model is installed.") };
      }),
    );
  model
    .command("try", { hidden: true })
    .action(run.action(async () => ({ fields: { fault: await faultInStagedModel(run.location) }, text: () => "" })));
  examples(model, "kedge model install && kedge model index", "kedge model install --from ~/models/all-MiniLM-L6-v2");
}
