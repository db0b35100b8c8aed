// `kedge forget`, and `kedge undo`, which brings back what was forgotten or changed.
import type { Command } from "commander";
import { notApplied } from "../../api/memories/writing.ts";
import type { Store } from "../../api/store.ts";
import { isTheTeams } from "../../model/authors.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { DREAM_ID, PROPOSAL_ID } from "../../model/vocabulary.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, redactionNote, someOf } from "../present.ts";
import { bulkReport, choose, type Filters, onlyId, withFilters, withSelected } from "../selection.ts";
import { undoDream } from "./dream.ts";
import { type PurgeFlags, purge } from "./purge.ts";

type ForgetFlags = Filters & PurgeFlags & { purge?: boolean; quote?: string };

const STILL_PUBLISHED = "is published, so the team still gets it until its file is deleted.";

const forTheTeam = (project: string): string => `is shared, so the next sync retires it for all of ${project}.`;

async function forgetOne(store: Store, id: string, { reason, quote, dryRun }: ForgetFlags): Promise<Report> {
  const result = await store.forget(id, { reason, quote }, { dryRun });
  const [verb, past] = result.muted ? ["mute", "Muted"] : ["forget", "Forgot"];
  const done = dryRun ? `Would ${verb} ${id}.` : `${past} ${id}. \`kedge undo ${id}\` brings it back.`;
  const text = (): string =>
    lines(
      result.proposal ? notApplied(result) : done,
      result.muted && `It ${STILL_PUBLISHED}`,
      result.shared_with && `It ${forTheTeam(result.shared_with)}`,
      redactionNote(result.redacted),
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: dryRun }, text };
}

async function forgetMany(store: Store, ids: string[], flags: ForgetFlags): Promise<Report> {
  const chosen = await choose(store, ids, flags, {
    unfit: (memory) =>
      !memory.published && isTheTeams(memory) && "is a teammate's, and would go for everyone: name its id to do that",
  });
  const results = await store.forgetAll(chosen.ids, { reason: flags.reason }, chosen.options);
  return bulkReport(store, chosen, results, ["forget", "Forgot"], ({ id, muted, shared_with }) =>
    muted ? `${id} ${STILL_PUBLISHED}` : shared_with && `${id} ${forTheTeam(shared_with)}`,
  );
}

export function addForget(program: Command, run: Invocation): void {
  const command = program
    .command("forget")
    .summary("stop serving memories")
    .description(
      "Stop serving the memories with these ids, or those that pass a filter. Their history stays, and " +
        "`kedge undo` brings them back, unless you purge one. A published one is muted on this machine.",
    )
    .argument("[ids...]")
    .option("--purge", "erase one memory's text for good; needs --reason")
    .option("--all-matches", "with --purge, also erase the records that merely hold its words")
    .option("--reason <text>", "kept on the ledger for good")
    .option("--quote <words>", "from an agent that forgets a rule: the user's sentence that withdraws it")
    .option("--yes", "do not ask")
    .addOption(dryRunOption())
    .action(
      run.action(async (ids: string[], flags: ForgetFlags) => {
        const id = onlyId(ids, flags);
        if (id !== undefined)
          return flags.purge ? purge(run, id, flags) : run.withHolder((store) => forgetOne(store, id, flags));
        if (!flags.purge && flags.quote === undefined)
          return withSelected(run, flags, (store) => forgetMany(store, ids, flags));
        const message = flags.purge ? "A purge cannot be undone, so it takes one id." : "A quote withdraws one rule.";
        throw new KedgeError("INVALID_INPUT", message, "Give one id, and no filter.");
      }),
    );
  examples(
    withFilters(command, "stale", "lapsed", "personal"),
    'kedge forget mem-k3v7q2xw5a --reason "We left that provider."',
    "kedge forget --kind episode --until 90d --dry-run",
    'kedge forget mem-k3v7q2xw5a --purge --reason "Personal data." --yes',
  );
}

async function undoOne(store: Store, id: string, dryRun?: boolean): Promise<Report> {
  const result = await store.undo(id, { dryRun });
  const memory = await store.show(id, { count: false });
  const done = `Undid the last change to ${id} (${result.undone}). It is now ${memory.status}.`;
  const planned = `Would undo the last change to ${id} (${result.undone}).`;
  const text = () => lines(result.proposal ? notApplied(result) : dryRun ? planned : done, dryRun && DRY_RUN_NOTE);
  return { fields: { ...result, dry_run: dryRun, memory }, text };
}

async function undoBatch(store: Store, batch: string, dryRun?: boolean): Promise<Report> {
  const results = await store.undoBatch(batch, { dryRun });
  const idsOf = (wanted: boolean): string[] => results.flatMap(({ id, reverted }) => (reverted === wanted ? id : []));
  const [done, left] = [idsOf(true), idsOf(false)];
  const text = (): string =>
    lines(
      `${dryRun ? "Would put" : "Put"} back ${plural(done.length, "memory as it was", "memories as they were")}.`,
      ...someOf(dryRun ? done : [], Infinity),
      ...(left.length > 0 ? ["These have changed since, and stay as they are:", ...someOf(left, 20)] : []),
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { results, dry_run: dryRun }, text };
}

export function addUndo(program: Command, run: Invocation): void {
  const command = program
    .command("undo")
    .summary("reverse the last change to memories")
    .description(
      "Reverse each memory's last change, with a new row on the ledger. Repeat it to go further back. " +
        "With a filter, bring back the forgotten memories that pass it.",
    )
    .argument("[ids...]", "of memories; or of one batch, dream or proposal, to reverse all that it did")
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], flags: Filters & { dryRun?: boolean }) =>
        withSelected(run, flags, async (store) => {
          const id = onlyId(ids, flags);
          if (id?.startsWith("batch-")) return undoBatch(store, id, flags.dryRun);
          if (id !== undefined)
            return (DREAM_ID.test(id) || PROPOSAL_ID.test(id) ? undoDream : undoOne)(store, id, flags.dryRun);
          const chosen = await choose(store, ids, flags, { among: { forgotten: true } });
          const results = await store.undoAll(chosen.ids, chosen.options);
          const verbs: [string, string] = results.every(({ undone }) => undone === "forgotten")
            ? ["bring back", "Brought back"]
            : ["undo the last change to", "Undid the last change to"];
          return bulkReport(
            store,
            chosen,
            results,
            verbs,
            ({ id, undone }) => undone === "created" && `For ${id} that is its creation, so it ends up forgotten.`,
          );
        }),
      ),
    );
  examples(
    withFilters(command, "forgotten", "personal"),
    "kedge undo mem-k3v7q2xw5a",
    "kedge undo --forgotten --tag deploy",
  );
}
