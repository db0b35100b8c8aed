// `kedge review`: scans for files that were changed outside Kedge, and previews, adopts or restores those changes.
import { type Command, Option } from "commander";
import { hasPersonalStore } from "../../api/locate.ts";
import type { Review } from "../../api/review.ts";
import type { Store } from "../../api/store.ts";
import { KedgeError, systemCode } from "../../model/errors.ts";
import {
  type ChangeListInput,
  RESTORABLE_REASONS,
  type ResolveInput,
  type RestoreInput,
  type ScanInput,
} from "../../model/schemas/review.ts";
import { plural } from "../../model/text.ts";
import { type AdoptableField, CHANGE_ID } from "../../model/vocabulary.ts";
import type { ChangeList, OutsideChange } from "../../review/outside-changes.ts";
import type { Scanned } from "../../review/scan.ts";
import { isConfirmed } from "../confirm.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples, withChoices } from "../options.ts";
import { DRY_RUN_NOTE, lines } from "../present.ts";
import {
  adoptableFields,
  changesText,
  differencesText,
  previewText,
  resolvedText,
  restoredText,
} from "../present-review.ts";

type DryRun = { dryRun?: boolean };
type ResolveFlags = Omit<ResolveInput, "change_id" | "operation_id"> & DryRun & { operationId?: string };

const RESTORE_STEP = "`kedge review restore ID` (or --all) puts the recorded text back.";
const NEXT_STEP = `Look at one with \`kedge review preview CHANGE\`. ${RESTORE_STEP}`;
const UNCAPTURED_STEP = `None is served. \`kedge review adopt ID\` takes your own edit. ${RESTORE_STEP}`;

/** The cast is safe: the library refuses any name but title, tags and body. */
const fieldsOf = (text: string): AdoptableField[] => text.split(",").map((name) => name.trim() as AdoptableField);

/** A memory or a change that the project lacks may be the personal store's. */
function withReview(run: Invocation, work: (review: Review, store: Store) => Promise<Report>): Promise<Report> {
  const review = (store: Store): Promise<Report> => work(store.review(), store);
  return run.withHolder(review).catch(async (error) => {
    if (systemCode(error) !== "NOT_FOUND" || !hasPersonalStore(run.location)) throw error;
    return run.withStore(review, { personal: "alone" }).catch((other) => {
      throw ["NOT_FOUND", "STORE_ABSENT"].includes(systemCode(other)) ? error : other;
    });
  });
}

/** As `withReview`, for a listing. That of a project also says what waits in the personal store. */
const withListing = (run: Invocation, work: (review: Review) => Promise<Report>): Promise<Report> =>
  withReview(run, async (review, store) => {
    const report = await work(review);
    const { personal_changes } = hasPersonalStore(run.location) ? await store.overview() : {};
    if (!personal_changes) return report;
    const note = `The personal store has ${plural(personal_changes, "outside change")}: run \`kedge review --personal\`.`;
    return { ...report, fields: { ...report.fields, personal_changes }, text: () => lines(report.text?.(), note) };
  });

/** Every page, unless a `limit` asks for one. */
async function listPages(review: Review, input: ChangeListInput): Promise<ChangeList> {
  const all = await review.list(input);
  while (all.next !== null && input.limit === undefined) {
    const { changes, next } = await review.list({ ...input, cursor: all.next });
    all.changes.push(...changes);
    all.next = next;
  }
  return all;
}

async function scanPages(review: Review, input: ScanInput, { dryRun }: DryRun): Promise<Scanned> {
  const all = await review.scan(input, { dryRun });
  while (all.next !== null && input.limit === undefined) {
    const page = await review.scan({ ...input, cursor: all.next }, { dryRun });
    all.changes.push(...page.changes);
    all.unavailable.push(...page.unavailable);
    all.scanned += page.scanned;
    all.next = page.next;
  }
  return all;
}

/** What was captured earlier is still a difference from the ledger, so a whole scan names that too. */
async function capturedEarlier(review: Review, { ids, limit, cursor }: ScanInput, found: OutsideChange[]) {
  if (limit !== undefined || cursor !== undefined) return [];
  const named = new Set(found.map(({ change_id }) => change_id));
  const { changes } = await listPages(review, {});
  return changes.filter(({ change_id, id }) => !named.has(change_id) && (!ids || ids.includes(id ?? "")));
}

async function scan(review: Review, input: ScanInput, { dryRun }: DryRun): Promise<Report> {
  const result = await scanPages(review, input, { dryRun });
  const changes = [...result.changes, ...(await capturedEarlier(review, input, result.changes))];
  const isUncaptured = changes.some(({ status }) => status === "found");
  const text = (): string =>
    lines(
      changes.length > 0 && `${changesText(changes)}\n`,
      ...result.unavailable.map(({ path, reason }) => `${JSON.stringify(path)}: ${reason}`),
      `${plural(result.scanned, "file")} compared, ${plural(changes.length, "outside change")}.`,
      result.unavailable.length > 0 && `${plural(result.unavailable.length, "path was", "paths were")} left out.`,
      changes.length > 0 && (isUncaptured ? UNCAPTURED_STEP : NEXT_STEP),
      result.next && `There are more files: add --cursor ${result.next}`,
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { ...result, changes, dry_run: dryRun }, text, exitCode: result.unavailable.length > 0 ? 1 : 0 };
}

async function list(review: Review, input: ChangeListInput): Promise<Report> {
  const { changes, next } = await listPages(review, input);
  const none = "No captured changes are waiting. `kedge review scan` looks for new ones.";
  const more = next !== null && `There are more: add --cursor ${next}`;
  return {
    fields: { changes, next },
    text: () => (changes.length > 0 ? lines(changesText(changes), "", more, NEXT_STEP) : none),
  };
}

async function changeOf(review: Review, idOrChange: string): Promise<string> {
  const { changes } = await review.scan({ ids: [idOrChange], capture: true });
  if (CHANGE_ID.test(idOrChange)) return idOrChange;
  const change = changes[0] ?? (await review.list({ id: idOrChange })).changes[0];
  if (change) return change.change_id;
  throw new KedgeError(
    "NOT_FOUND",
    `${idOrChange} has no outside change.`,
    "Save its file first, or run `kedge review scan`.",
  );
}

/** Captures, shows and adopts one's own edit in one step. */
async function adopt(
  run: Invocation,
  review: Review,
  target: string,
  flags: { fields?: AdoptableField[]; yes?: boolean },
) {
  const change_id = await changeOf(review, target);
  const preview = await review.preview(change_id);
  const fields = flags.fields ?? adoptableFields(preview);
  const remedy = `It stays in quarantine. See \`kedge review preview ${change_id}\``;
  if (fields.length === 0) {
    const reason = preview.not_adoptable[0]?.reason ?? "Its title, tags and body are as recorded.";
    throw new KedgeError("INVALID_INPUT", `Nothing can be adopted. ${reason}`, `${remedy}.`);
  }
  if (!flags.yes && !(await isConfirmed(run, differencesText(preview), `Adopt the ${fields.join(" and ")}?`))) {
    throw new KedgeError("NOT_ACCEPTED", "The edit was not confirmed, and is not adopted.", `${remedy}, or add --yes.`);
  }
  const resolved = await review.resolve({ change_id, digest: preview.digest, adopt: fields });
  const text = (): string => lines(flags.yes && differencesText(preview), resolvedText(resolved));
  return { fields: { ...resolved, adopted: fields, redacted: preview.redacted }, text };
}

export function addReview(program: Command, run: Invocation): void {
  const parent = run
    .offerPersonalStore(program.command("review"))
    .summary("adopt or undo edits that were made outside Kedge")
    .description("A memory whose file was changed outside Kedge is withheld until you adopt the change or restore it.");
  parent
    .command("scan", { isDefault: true })
    .description("compare the files with the ledger")
    .argument("[ids...]", "only these memories")
    .option("--capture", "move what has changed into quarantine")
    .option("--limit <files>", "look at one page of this many files", Number)
    .option("--cursor <cursor>", "go on where the last page ended")
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], { dryRun, ...flags }: ScanInput & DryRun) =>
        withListing(run, (review) => scan(review, { ...flags, ids: ids.length > 0 ? ids : undefined }, { dryRun })),
      ),
    );
  parent
    .command("list")
    .description("list the captured changes, oldest first")
    .option("--all", "also those that have been resolved")
    .option("--limit <count>", "list one page of this many", Number)
    .option("--cursor <cursor>", "go on where the last page ended", Number)
    .action(run.action((flags: ChangeListInput) => withListing(run, (review) => list(review, flags))));
  parent
    .command("preview")
    .description("show what a change did, and what can be done about it")
    .argument("<change>")
    .action(
      run.action((change: string) =>
        withReview(run, async (review) => {
          const preview = await review.preview(change);
          return { fields: preview, text: () => previewText(preview) };
        }),
      ),
    );
  parent
    .command("resolve")
    .description("do what a preview offered")
    .argument("<change>")
    .requiredOption("--digest <digest>", "the preview's digest")
    .option("--adopt <fields>", "take these out of title,tags,body from the file", fieldsOf)
    .option("--restore <revision>", "put this revision back")
    .option("--discard", "erase a file that was never a memory")
    .option("--operation-id <id>", "do it only once for this id")
    .addOption(dryRunOption())
    .action(
      run.action((change_id: string, { dryRun, operationId, ...flags }: ResolveFlags) =>
        withReview(run, async (review) => {
          const resolved = await review.resolve({ ...flags, change_id, operation_id: operationId }, { dryRun });
          return { fields: { ...resolved, dry_run: dryRun }, text: () => resolvedText(resolved, dryRun) };
        }),
      ),
    );
  parent
    .command("adopt")
    .description("capture, show and adopt your own edit in one step")
    .argument("<id>", "a memory, or a change that a scan lists")
    .option("--fields <fields>", "only these out of title,tags,body", fieldsOf)
    .option("--yes", "do not ask")
    .action(
      run.action((id: string, flags: { yes?: boolean }) => withReview(run, (review) => adopt(run, review, id, flags))),
    );
  parent
    .command("restore")
    .description("put the recorded text back, and keep the changed files")
    .argument("[ids...]", "memories, or changes that a scan lists")
    .option("--all", "every changed file")
    .addOption(withChoices(new Option("--reason <reason>", "only the changes of this kind"), RESTORABLE_REASONS))
    .addOption(dryRunOption())
    .action(
      run.action((ids: string[], { dryRun, ...flags }: RestoreInput & DryRun) =>
        withListing(run, async (review) => {
          const result = await review.restore({ ...flags, ids: ids.length > 0 ? ids : undefined }, { dryRun });
          const exitCode = result.left.length > 0 ? 1 : 0;
          return { fields: { ...result, dry_run: dryRun }, text: () => restoredText(result, dryRun), exitCode };
        }),
      ),
    );
  examples(
    parent,
    "kedge review adopt mem-k3v7q2xw5a",
    "kedge review restore --all --dry-run",
    "kedge review scan --capture",
    "kedge review preview chg-5f0c2a91be47d3a8",
  );
}
