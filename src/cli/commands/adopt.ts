import type { Command } from "commander";
import { adoptStore } from "../../api/transfer.ts";
import { ownerOnly } from "../../model/caller.ts";
import { plural } from "../../model/text.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import type { AdoptOptions } from "../../transfer/adopt/adopt.ts";
import type { Adoption } from "../../transfer/adopt/adoption-state.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { lines, someOf, table } from "../present.ts";
import { withProgress } from "../progress.ts";

const isBlocked = ({ problems }: Adoption): boolean => problems.some(({ blocks }) => blocks);

function nextStep(run: Invocation, adoption: Adoption): string {
  const { source, snapshot, in_place, in_use, applied } = adoption;
  const elsewhere = `It is not this project's store: name it with --store or KEDGE_STORE. \`kedge import ${typedWord(source)}\` adds its memories to the project's own instead.`;
  if (applied) return lines(`Adopted. ${in_place ? "" : "The source is untouched."}`.trim(), !in_use && elsewhere);
  if (isBlocked(adoption)) return "It cannot be adopted as it is.";
  const { path } = run.location;
  const flags = [
    in_place && "--in-place",
    path && `--store ${typedWord(path)}`,
    `--snapshot ${snapshot} --writers-stopped`,
  ];
  return lines(
    in_place
      ? "Its memory files would be rewritten in Kedge's form, with new ids."
      : "The source would stay untouched.",
    !in_use && elsewhere,
    "Nothing was written. Stop every other program that writes to it, then run:",
    `  kedge adopt ${typedWord(source)} ${flags.filter(Boolean).join(" ")}`,
    "--writers-stopped is your statement, not proof: Kedge cannot see every writer.",
  );
}

function adoptionText(run: Invocation, adoption: Adoption): string {
  const { source, store, rows, counts, problems, snapshot } = adoption;
  const sorted = problems.toSorted((a, b) => Number(b.blocks) - Number(a.blocks));
  return lines(
    table([
      ["from", source],
      ["to", store],
      ["ledger", plural(rows, "row")],
      ["memories", `${counts.memories} live, ${counts.forgotten} deleted, ${counts.purged} purged`],
      ["secrets", counts.secrets > 0 && `removed from ${plural(counts.secrets, "memory", "memories")}`],
      ["also", `${plural(counts.other_files, "other file")}, ${plural(counts.transcripts, "transcript")}`],
      ["snapshot", snapshot],
    ]),
    "",
    problems.length > 0 ? `${plural(problems.length, "problem")}:` : "No problems found.",
    ...someOf(
      sorted.map(({ message, effect }) => `${message} ${effect}`),
      20,
    ),
    "",
    nextStep(run, adoption),
  );
}

async function adopt(
  run: Invocation,
  source: string,
  { dryRun, ...flags }: AdoptOptions & { dryRun?: boolean },
): Promise<Report> {
  ownerOnly(run.caller, "adopt a store");
  const options = { ...run.location, ...flags, ...(dryRun && { snapshot: undefined }) };
  const adoption = await withProgress((onProgress) => adoptStore(source, { ...options, onProgress }));
  return {
    fields: { ...adoption, dry_run: dryRun },
    text: () => adoptionText(run, adoption),
    exitCode: isBlocked(adoption) ? 1 : 0,
  };
}

export function addAdopt(program: Command, run: Invocation): void {
  const command = program
    .command("adopt")
    .summary("take over another tool's store, with its ledger")
    .description(
      "Preview the adoption of a BRAIN store, such as CyberOS's. With the preview's hash, copy it to a new root and carry on its ledger.",
    )
    .argument("<root>", "the other tool's store")
    .option("--snapshot <hash>", "apply it, if the store is still as it was previewed")
    .option("--writers-stopped", "your statement, which is no proof, that nothing else writes to it")
    .option("--in-place", "change the store itself, instead of a copy")
    .addOption(dryRunOption())
    .action(run.action((source: string, flags: AdoptOptions) => adopt(run, source, flags)));
  examples(
    command,
    "kedge adopt .cyberos/memory/store",
    "kedge adopt .cyberos/memory/store --snapshot HASH --writers-stopped",
  );
}
