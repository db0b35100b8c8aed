import { statSync } from "node:fs";
import type { Command } from "commander";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { Imported, ImportOptions } from "../../transfer/import.ts";
import type { Invocation } from "../invocation.ts";
import { dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines, redactionNote } from "../present.ts";

const LINES_NAMED = 10;
const CLEAR_LINE = "\r\x1b[K";

function progressOnTerminal(path: string): ImportOptions["onProgress"] {
  if (!process.stderr.isTTY) return undefined;
  return ({ lines, bytes }) => {
    const size = path === "-" ? 0 : statSync(path).size;
    const share = size > 0 ? ` (${Math.min(100, Math.floor((100 * bytes) / size))}%)` : "";
    process.stderr.write(`${CLEAR_LINE}Importing: ${plural(lines, "line")}${share}`);
  };
}

function refusalOf({ refused, errors }: Imported): KedgeError | undefined {
  if (refused === 0) return undefined;
  const named = errors.slice(0, LINES_NAMED).map(({ line, error }) => `  line ${line}: ${error}`);
  const more = refused > named.length && `  and ${refused - named.length} more`;
  const message = lines(`${plural(refused, "line was", "lines were")} refused:`, ...named, more);
  return new KedgeError("INVALID_INPUT", message, "Correct them and import again; what came in is not added twice.");
}

export function addImport(program: Command, run: Invocation): void {
  const command = program
    .command("import")
    .summary("add memories from a file")
    .description(
      "Add memories from JSON Lines: {body, key?, title?, kind?, tags?, created_at?, session?, agent?, anchors?}.",
    )
    .argument("<path>", 'a file, or "-" for stdin')
    .addOption(dryRunOption())
    .action(
      run.action(async (path: string, { dryRun }: { dryRun?: boolean }) => {
        const onProgress = progressOnTerminal(path);
        const source = path === "-" ? process.stdin : path;
        const result = await run
          .withStore((store) => store.import(source, { dryRun, onProgress }), { create: !dryRun })
          .finally(() => onProgress && process.stderr.write(CLEAR_LINE));
        const text = (): string =>
          lines(
            `${dryRun ? "Would import" : "Imported"} ${plural(result.imported, "memory", "memories")}.`,
            result.duplicates > 0 && `Skipped ${result.duplicates} that the store already held.`,
            redactionNote(Object.keys(result.redacted)),
            dryRun && DRY_RUN_NOTE,
          );
        return { fields: { ...result, dry_run: dryRun }, text, refusal: refusalOf(result) };
      }),
    );
  examples(command, "kedge import notes.jsonl --dry-run", "kedge import notes.jsonl");
}
