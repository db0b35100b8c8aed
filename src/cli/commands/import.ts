// `kedge import`: adds memories from another tool, a file or a client's past sessions, and words the outcome.
import { type Command, Option } from "commander";
import { findImportable } from "../../api/transfer.ts";
import { CLIENT_NAMES, isClientName } from "../../clients/names.ts";
import { KedgeError } from "../../model/errors.ts";
import { IMPORT_FORMATS, type ImportFormat } from "../../model/schemas/transfer.ts";
import { plural, shorten } from "../../model/text.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import type { Imported } from "../../transfer/import/report.ts";
import { gitNote } from "../explain.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, someOf } from "../present.ts";
import { withProgress } from "../progress.ts";

const NAMED = 10;

interface Flags {
  from?: string;
  project?: string;
  dryRun?: boolean;
}

function refusalOf({ refused, errors }: Imported): KedgeError | undefined {
  if (refused === 0) return undefined;
  const unit = errors.every(({ line }) => line !== null) ? "line" : "record";
  const named = someOf(
    errors.map(({ at, error }) => `${at}: ${error}`),
    NAMED,
    refused,
  );
  const message = lines(`${plural(refused, `${unit} was`, `${unit}s were`)} refused:`, ...named);
  return new KedgeError("INVALID_INPUT", message, "Correct them and import again; what came in is not added twice.");
}

function importedText(result: Imported, dryRun?: boolean): string {
  const { format, project, imported, reasons, secrets, redacted, stale, stale_entries } = result;
  const origin = format === "jsonl" ? "" : ` from ${format}${project ? `, project ${project}` : ""}`;
  const entries = stale_entries.map(
    ({ at, id, title, reason }) => `${dryRun ? at : id}: ${shorten(title, 60)} (${reason})`,
  );
  return lines(
    `${dryRun ? "Would import" : "Imported"} ${plural(imported, "memory", "memories")}${origin}.`,
    result.updated > 0 && `${plural(result.updated, "is a new revision", "are new revisions")} of what the store held.`,
    result.forgotten > 0 && `${dryRun ? "Would forget" : "Forgot"} ${result.forgotten} that the source no longer says.`,
    result.retired > 0 &&
      `${dryRun ? "Would retire" : "Retired"} ${result.retired} that the source has retired. \`kedge undo ID\` brings one back:`,
    ...someOf(
      result.retired_entries.map(({ id, title }) => `${id}: ${shorten(title, 60)}`),
      NAMED,
      result.retired,
    ),
    ...Object.entries(reasons).map(([reason, count]) => `Skipped ${count}: ${reason}.`),
    imported + result.skipped + result.forgotten + result.retired === 0 && "The source is empty.",
    secrets > 0 && `Secrets were removed from ${secrets}: ${Object.keys(redacted).join(", ")}.`,
    stale > 0 && `${plural(stale, "is", "are")} stale, and withheld until \`kedge confirm ID\` says otherwise:`,
    ...someOf(entries, NAMED, stale),
    result.unscoped > 0 &&
      `${plural(result.unscoped, "rule is", "rules are")} kept as a fact that opens with its globs, and will not arrive with its files:`,
    ...someOf(
      result.unscoped_entries.map(({ at, reason }) => `${at}: ${shorten(reason, 200)}`),
      NAMED,
      result.unscoped,
    ),
    result.guards > 0 &&
      `${plural(result.guards, "guard stops", "guards stop")} nothing until accepted in \`kedge inbox\`.`,
    dryRun && DRY_RUN_NOTE,
  );
}

function usualPath(run: Invocation, from: string | undefined): string {
  const found = findImportable(run.location).filter(({ format }) => from === undefined || format === from);
  if (from !== undefined && found[0] && found.length === 1) return found[0].path;
  const names = found.map(({ path }) => typedWord(path)).join(", ");
  const message =
    from && found.length === 0 ? `Nothing of ${from} is in its usual place.` : "There is nothing to import.";
  const remedy = `Name a file or a folder${names && `, such as ${names}`}${from ? "." : ", or a client with --from."}`;
  throw new KedgeError("INVALID_INPUT", message, remedy);
}

async function fromSource(
  run: Invocation,
  given: string | undefined,
  { from, project, dryRun }: Flags,
): Promise<Report> {
  const path = given ?? usualPath(run, from);
  const result = await withProgress((onProgress) => {
    const options = { from: from as ImportFormat | undefined, project, dryRun, onProgress };
    return run.withStore((store) => store.import(path === "-" ? process.stdin : path, options), { create: true });
  });
  return {
    fields: { ...result, dry_run: dryRun },
    // A project's settings can move a usual place, so the owner is told which folder it was.
    text: () => lines(given === undefined && `Read ${path}.`, importedText(result, dryRun)),
    notes: gitNote(run.location),
    refusal: refusalOf(result),
  };
}

export async function fromSessions(
  run: Invocation,
  client: string,
  path: string | undefined,
  { project, dryRun }: Flags,
): Promise<Report> {
  if (project !== undefined) {
    throw new KedgeError(
      "INVALID_INPUT",
      "Past sessions are always this project's.",
      "Leave out --project, and run it there.",
    );
  }
  const result = await withProgress((onProgress) =>
    run.withStore((store) => store.importSessions(client, { path, dryRun, onProgress })),
  );
  const { sessions, imported, skipped, unreadable, unreadable_files, turns_off, turns_elsewhere } = result;
  const text = (): string =>
    lines(
      `${dryRun ? "Would import" : "Imported"} ${plural(imported, "memory", "memories")} from ${plural(sessions, `${client} session`)}.`,
      skipped > 0 && `Skipped ${skipped} that the store already held or had retired.`,
      unreadable > 0 &&
        `Passed over ${plural(unreadable, "record that was", "records that were")} broken, too large or of an unknown form.`,
      ...unreadable_files.map((file) => `Could not read ${file}.`),
      turns_off > 0 && `Left out ${plural(turns_off, "turn")} that ran with Kedge off.`,
      turns_elsewhere > 0 && `Left out ${plural(turns_elsewhere, "turn")} that did not work in this project.`,
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: dryRun }, text, notes: gitNote(run.location) };
}

export function addImport(program: Command, run: Invocation): void {
  const command = program
    .command("import")
    .summary("add memories from another tool, a file or past sessions")
    .description(
      "Add memories from another tool's file or folder, from Markdown notes, or from JSON Lines of " +
        "{body, key?, title?, kind?, tags?, created_at?, session?, agent?, anchors?}. " +
        "With a client's name in --from, capture its past sessions in this project instead.",
    )
    .argument("[path]", 'a file, a folder, or "-" for stdin (default: the usual place of --from)')
    .addOption(
      new Option("--from <format>", "where it is not recognised").choices([...IMPORT_FORMATS, ...CLIENT_NAMES]),
    )
    .option("--project <name>", "the one to take, of a source that holds several (default: this one)")
    .addOption(dryRunOption())
    .action(
      run.action((path: string | undefined, flags: Flags) =>
        flags.from && isClientName(flags.from)
          ? fromSessions(run, flags.from, path, flags)
          : fromSource(run, path, flags),
      ),
    );
  examples(command, "kedge import ~/.claude-mem --dry-run", "kedge import docs/adr", "kedge import --from claude");
}
