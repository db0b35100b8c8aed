// `kedge dream`: makes, shows and applies proposals to tidy the store. `kedge undo` of a proposal is here too.
import { join } from "node:path";
import type { Command } from "commander";
import type { DreamSummary, ProposalState } from "../../api/dreams.ts";
import type { Store } from "../../api/store.ts";
import type { Dreamt } from "../../dreams/dream.ts";
import { KedgeError } from "../../model/errors.ts";
import type { DreamChoice, Proposal } from "../../model/schemas/dream.ts";
import { plural } from "../../model/text.ts";
import { DREAM_ID } from "../../model/vocabulary.ts";
import { isConfirmed } from "../confirm.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, table } from "../present.ts";

const SCREENFUL = 50;
const VERBS = { merge: "merge", stale: "retire", new: "make one memory", verify: "mark as verified" };

interface Flags {
  staleDays?: number;
  episodeDays?: number;
  dryRun?: boolean;
}

function proposalsText(proposals: Proposal[], states: Record<string, ProposalState> = {}): string {
  const blocks = proposals.slice(0, SCREENFUL).map(({ proposal_id, op, rationale }) => {
    const state = states[proposal_id] ?? "open";
    return `${proposal_id}  ${VERBS[op]}${state === "open" ? "" : ` (${state})`}\n${rationale.replace(/^(?=.)/gm, "  ")}`;
  });
  const more = proposals.length - SCREENFUL;
  return [...blocks, ...(more > 0 ? [`And ${more} more: see them with --json, or in \`kedge ui\`.`] : [])].join("\n\n");
}

function dreamText(store: Store, dreamt: Dreamt & { states?: Record<string, ProposalState> }): string {
  const { dream_id, proposals, metrics, diff_path, states } = dreamt;
  const found = `${plural(metrics.memories, "memory", "memories")} looked at, ${plural(proposals.length, "proposal")}`;
  return lines(
    proposals.length > 0 && `${proposalsText(proposals, states)}\n`,
    ...metrics.failed.map(({ detector, error }) => `The ${detector} detector failed: ${error}`),
    ...metrics.notes,
    diff_path ? `Dream ${dream_id}: ${found}, in ${join(store.path, diff_path)}.` : `${found}. ${DRY_RUN_NOTE}`,
    diff_path &&
      proposals.some(({ proposal_id }) => (states?.[proposal_id] ?? "open") === "open") &&
      "Apply those that you choose with `kedge dream apply ID...`, or all with no id.",
  );
}

function listText(dreams: DreamSummary[]): string {
  if (dreams.length === 0) return "There has been no dream yet.";
  const rows = dreams.map((one) => [one.dream_id, one.finished_at, `${one.applied} applied`, `${one.undone} undone`]);
  return `${table(rows)}\n\n\`kedge dream show DREAM\` lists one's proposals, and \`kedge undo DREAM\` reverses them.`;
}

function choiceOf(ids: string[]): DreamChoice {
  const [dream_id, ...others] = ids.filter((id) => DREAM_ID.test(id));
  if (others.length > 0) throw new KedgeError("INVALID_INPUT", "Several dreams are named.", "Apply one at a time.");
  const proposals = ids.filter((id) => id !== dream_id);
  return { dream_id, proposals: proposals.length > 0 ? proposals : undefined };
}

/** A person who named no proposal is shown them first, and gets those, whatever dream has finished meanwhile. */
async function confirmed(run: Invocation, store: Store, choice: DreamChoice): Promise<DreamChoice> {
  const { dream_id, proposals, applied } = await store.dreams.apply(choice, { dryRun: true });
  const due = new Set(applied);
  const text = proposalsText(proposals.filter(({ proposal_id }) => due.has(proposal_id)));
  if (due.size === 0 || (await isConfirmed(run, text, `Apply ${plural(due.size, "proposal")}?`))) return { dream_id };
  throw new KedgeError("NOT_ACCEPTED", "Nothing was applied.", "Name the proposals that you want.");
}

async function apply(run: Invocation, store: Store, ids: string[], { dryRun }: Flags): Promise<Report> {
  const choice = choiceOf(ids);
  const asks = run.isInteractive && !choice.proposals && !dryRun;
  const result = await store.dreams.apply(asks ? await confirmed(run, store, choice) : choice, { dryRun });
  const { applied, skipped, dream_id } = result;
  const text = (): string =>
    lines(
      `${dryRun ? "Would apply" : "Applied"} ${plural(applied.length, "proposal")}.`,
      skipped.length > 0 &&
        `${plural(skipped.length, "proposal was", "proposals were")} applied before. To redo one that was undone, dream again.`,
      dryRun
        ? DRY_RUN_NOTE
        : applied.length > 0 && `\`kedge undo ${applied.length === 1 ? applied[0] : dream_id}\` reverses it.`,
    );
  return { fields: { ...result, dry_run: dryRun }, text };
}

/** `undo`, given the id of a dream or a proposal. */
export async function undoDream(store: Store, id: string, dryRun: boolean | undefined): Promise<Report> {
  const result = await store.dreams.undo(id, { dryRun });
  const what = `${plural(result.undone.length, "proposal")}, in ${plural(result.memories.length, "memory", "memories")}`;
  const text = (): string => lines(`${dryRun ? "Would undo" : "Undid"} ${what}.`, dryRun && DRY_RUN_NOTE);
  return { fields: { ...result, dry_run: dryRun }, text };
}

export function addDream(program: Command, run: Invocation): void {
  const dream = program
    .command("dream")
    .summary("propose what to merge, retire and verify")
    .description("Look over the store and propose how to tidy it. No memory changes until you apply a proposal.");
  dream
    .command("run", { isDefault: true })
    .description("make new proposals")
    .option(
      "--stale-days <days>",
      "retire what has been stale on the integration branch this long (default: 7)",
      Number,
    )
    .option("--episode-days <days>", "retire episodes this old that nobody recalled (default: 60)", Number)
    .addOption(dryRunOption())
    .action(
      run.action(({ staleDays, episodeDays, dryRun }: Flags) =>
        run.withStore(async (store) => {
          const dreamt = await store.dreams.run({ stale_days: staleDays, episode_days: episodeDays }, { dryRun });
          return { fields: { ...dreamt, dry_run: dryRun }, text: () => dreamText(store, dreamt) };
        }),
      ),
    );
  dream
    .command("list")
    .description("list the dreams, newest first, with what each has applied")
    .action(
      run.action(() =>
        run.withStore(async (store) => {
          const dreams = await store.dreams.list();
          return { fields: { dreams }, text: () => listText(dreams) };
        }),
      ),
    );
  dream
    .command("show")
    .description("list a dream's proposals, and what became of each")
    .argument("[dream]", "one from `kedge dream list`; the default is the latest")
    .action(
      run.action((dream_id: string | undefined) =>
        run.withStore(async (store) => {
          const report = await store.dreams.show({ dream_id });
          return { fields: report, text: () => dreamText(store, report) };
        }),
      ),
    );
  dream
    .command("apply")
    .description("apply proposals, all or none")
    .argument("[ids...]", "proposals, and a dream if it is not the latest; the default is all of the latest's")
    .addOption(dryRunOption())
    .action(run.action((ids: string[], flags: Flags) => run.withStore((store) => apply(run, store, ids, flags))));
  examples(dream, "kedge dream", "kedge dream apply P7K2M9QXA P0D4TN6VB", "kedge undo P7K2M9QXA");
}
