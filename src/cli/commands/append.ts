import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { type Appended, appendToStore } from "../../api/append.ts";
import { parseExactJson } from "../../ledger/exact-json.ts";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { WORKFLOW_KINDS } from "../../store/brain/index.ts";
import type { Invocation, Report } from "../invocation.ts";
import { decodeInput, dryRunOption, examples, readUpTo } from "../options.ts";
import { DRY_RUN_NOTE, lines, table } from "../present.ts";

async function readPayload(file: string): Promise<unknown> {
  const bytes = await readUpTo(file === "-" ? process.stdin : createReadStream(file), LIMITS.rowBytes).catch(
    (cause) => {
      const message = `The payload cannot be read (${systemCode(cause)}).`;
      throw new KedgeError("INVALID_INPUT", message, 'Name a JSON file, or give "-" to read stdin.', { cause });
    },
  );
  if (bytes.length > LIMITS.rowBytes) {
    throw new KedgeError("TOO_LARGE", "The payload is over 16 MiB.", "Keep the data in a file and record its hash.");
  }
  try {
    return parseExactJson(decodeInput(bytes));
  } catch (error) {
    if (error instanceof KedgeError) throw error;
    // The parser's own message quotes the text, which may hold a secret.
    const position = /at position \d+/.exec((error as Error).message);
    const message = `The payload is not valid JSON${position ? ` ${position}` : ""}.`;
    throw new KedgeError("INVALID_INPUT", message, "Give one JSON object, in UTF-8.");
  }
}

function reportOf({ bootstrap, head_note, peaks_error, ...row }: Appended, dryRun?: boolean): Report {
  const { seq, kind, path, store } = row;
  const what = `row ${seq} (${kind}, ${path})`;
  const message = dryRun ? `Would append ${what}. ${DRY_RUN_NOTE}` : `Appended ${what}.`;
  const details = table([
    ["actor", row.actor],
    ["chain", row.chain],
    ["prev_chain", row.prev_chain],
  ]);
  const made = bootstrap && `${dryRun ? "Would bootstrap" : "Bootstrapped"} a new store at ${store}.`;
  const notes = lines(made, head_note);
  if (dryRun) {
    const fields = { ...row, message, dry_run: true, would_bootstrap: bootstrap, head_note };
    return { fields, text: () => lines(notes || false, message, details) };
  }
  const unwritten = `Row ${seq} is stored, but audit/mmr/peaks.bin could not be written. ${peaks_error}`;
  const remedy = "Do not repeat this append. Once the cause is gone, the next one writes the peaks.";
  const refusal = peaks_error ? new KedgeError("PEAKS_UNWRITTEN", unwritten, remedy) : undefined;
  return { fields: { ...row, message }, text: () => lines(message, details), notes, refusal };
}

export function addAppend(program: Command, run: Invocation): void {
  type Flags = { actor?: string; now?: string; dryRun?: boolean };
  const command = program
    .command("append")
    .summary("record a step of a workflow on a ledger")
    .description("Add one row to the ledger of any BRAIN store, as CyberOS's memory-append.mjs does.")
    .argument("<root>", "the store; a missing one is made")
    .argument("<kind>", WORKFLOW_KINDS.join(", "))
    .argument("<file>", 'a JSON object, or "-" to read it from stdin')
    .option("--actor <name>", "who did it (default: $CYBEROS_ACTOR, or doc-driven)")
    .option("--now <iso>", "when (default: $CYBEROS_NOW, or the clock)")
    .addOption(dryRunOption())
    .action(
      run.action(async (path: string, kind: string, file: string, flags: Flags) => {
        const appended = await appendToStore({
          ...run.location,
          path,
          kind,
          payload: await readPayload(file),
          ...flags,
        });
        return reportOf(appended, flags.dryRun);
      }),
    );
  examples(
    command,
    "kedge append .cyberos/memory/store workflow_complete step.json --dry-run",
    `echo '{"task_id": "TASK-1"}' | kedge append .cyberos/memory/store workflow_complete - --actor ci`,
  );
}
