import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { READERS } from "../../capture/transcripts/readers.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Imported, ImportOptions } from "../../transfer/import.ts";
import type { Invocation, Report } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, redactionNote } from "../present.ts";
import { withProgress } from "../progress.ts";

const LINES_NAMED = 10;

function progressText(path: string, { lines, bytes }: { lines: number; bytes: number }): string {
  const size = path === "-" ? 0 : statSync(path).size;
  const share = size > 0 ? ` (${Math.min(100, Math.floor((100 * bytes) / size))}%)` : "";
  return `Importing: ${plural(lines, "line")}${share}`;
}

function refusalOf({ refused, errors }: Imported): KedgeError | undefined {
  if (refused === 0) return undefined;
  const named = errors.slice(0, LINES_NAMED).map(({ line, error }) => `  line ${line}: ${error}`);
  const more = refused > named.length && `  and ${refused - named.length} more`;
  const message = lines(`${plural(refused, "line was", "lines were")} refused:`, ...named, more);
  return new KedgeError("INVALID_INPUT", message, "Correct them and import again; what came in is not added twice.");
}

async function fromFile(run: Invocation, path: string | undefined, dryRun?: boolean): Promise<Report> {
  if (path === undefined) {
    throw new KedgeError("INVALID_INPUT", "There is nothing to import.", "Name a file, or a client with --from.");
  }
  const source = path === "-" ? process.stdin : path;
  const result = await withProgress((show) => {
    const onProgress: ImportOptions["onProgress"] = (progress) => show(progressText(path, progress));
    return run.withStore((store) => store.import(source, { dryRun, onProgress }), { create: true });
  });
  const text = (): string =>
    lines(
      `${dryRun ? "Would import" : "Imported"} ${plural(result.imported, "memory", "memories")}.`,
      result.duplicates > 0 && `Skipped ${result.duplicates} that the store already held, or had retired.`,
      redactionNote(Object.keys(result.redacted)),
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: dryRun }, text, refusal: refusalOf(result) };
}

async function fromSessions(
  run: Invocation,
  client: string,
  path: string | undefined,
  dryRun?: boolean,
): Promise<Report> {
  const result = await withProgress((show) => {
    const onProgress = ({ done, total }: { done: number; total: number }): void =>
      show(`Reading session ${done} of ${total}`);
    return run.withStore((store) => store.importSessions(client, { path, dryRun, onProgress }));
  });
  const { sessions, imported, skipped, unreadable } = result;
  const text = (): string =>
    lines(
      `${dryRun ? "Would import" : "Imported"} ${plural(imported, "memory", "memories")} from ${plural(sessions, `${client} session`)}.`,
      skipped > 0 && `Skipped ${skipped} that the store already held or had retired.`,
      unreadable > 0 &&
        `Passed over ${plural(unreadable, "record that was", "records that were")} broken, too large or of an unknown form.`,
      dryRun && DRY_RUN_NOTE,
    );
  return { fields: { ...result, dry_run: dryRun }, text };
}

export function addImport(program: Command, run: Invocation): void {
  const command = program
    .command("import")
    .summary("add memories from a file, or from a client's past sessions")
    .description(
      "Add memories from JSON Lines: {body, key?, title?, kind?, tags?, created_at?, session?, agent?, anchors?}. " +
        "With --from, capture a client's past sessions in this project instead.",
    )
    .argument("[path]", 'a file, or "-" for stdin')
    .addOption(new Option("--from <format>").choices(["jsonl", ...READERS.map(({ name }) => name)]))
    .addOption(dryRunOption())
    .action(
      run.action((path: string | undefined, { from = "jsonl", dryRun }: { from?: string; dryRun?: boolean }) =>
        from === "jsonl" ? fromFile(run, path, dryRun) : fromSessions(run, from, path, dryRun),
      ),
    );
  examples(command, "kedge import --from claude", "kedge import notes.jsonl --dry-run");
}
