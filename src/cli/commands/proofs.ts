// The commands that sign the ledger and prove things about it: `kedge consolidate`, `prove` and `verify-proof`.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { checkProof, proveStore } from "../../api/upkeep/prove.ts";
import { KedgeError } from "../../model/errors.ts";
import type { ConsolidateOptions, ProveInput, TrustedRoots } from "../../model/schemas/proof.ts";
import { escapeUnit, plural } from "../../model/text.ts";
import type { Consolidated } from "../../store/index.ts";
import type { Invocation } from "../invocation.ts";
import { decodeInput, dryRunOption, examples } from "../options.ts";
import { DRY_RUN_NOTE, lines } from "../present.ts";

function consolidatedText(result: Consolidated, dryRun = false): string {
  const { rows, sealed, signed, tree_head, root_hash, public_key, compacted, warnings } = result;
  return lines(
    "The ledger is sound.",
    sealed ? `${dryRun ? "Would seal" : "Sealed"} audit/${sealed}.` : "There are no new rows to seal.",
    signed && `${dryRun ? "Would sign" : "Signed"} a tree head over ${plural(rows, "row")}.`,
    compacted.length > 0 && `${dryRun ? "Would compact" : "Compacted"} ${compacted.join(", ")}.`,
    tree_head && `Head: ${tree_head}`,
    root_hash && `Root: ${root_hash}`,
    public_key && `Public key: ${public_key}`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    dryRun && DRY_RUN_NOTE,
  );
}

export function addConsolidate(program: Command, run: Invocation): void {
  const command = program
    .command("consolidate")
    .summary("seal and sign the ledger")
    .description("Check every row, seal the current segment, and sign a tree head with a key kept outside the store.")
    .option("--compact", "also compress sealed segments with zstd, which CyberOS's verifiers cannot read")
    .addOption(dryRunOption())
    .action(
      run.action(async (options: ConsolidateOptions) => {
        const { dryRun } = options;
        const result = await run.withStore((store) => store.consolidate(options));
        return { fields: { ...result, dry_run: dryRun }, text: () => consolidatedText(result, dryRun) };
      }),
    );
  examples(command, "kedge consolidate", "kedge consolidate --compact --dry-run");
}

export function addProve(program: Command, run: Invocation): void {
  const command = program
    .command("prove")
    .summary("prove a row is on the ledger, or that it only grew")
    .description("Print, as JSON, an inclusion proof for a row or a consistency proof from an earlier size.")
    .argument("[seq]", "the row to prove included", Number)
    .option("--from <rows>", "prove that the first so many rows are unchanged", Number)
    .option("--size <rows>", "prove against the tree of this size (default: all rows)", Number)
    .action(
      run.action(async (seq: number | undefined, options: ProveInput) => {
        const proof = await proveStore({ ...options, seq }, run.location);
        // In ASCII, no row can carry a control sequence to the terminal, or be changed by what guards against one.
        const text = () => JSON.stringify(proof, null, 2).replace(/[^\n -~]/g, escapeUnit);
        return { fields: proof, text };
      }),
    );
  examples(command, "kedge prove 12 > proof.json", "kedge prove --from 40 --size 90");
}

async function readProof(file: string): Promise<unknown> {
  const text = decodeInput(await (file === "-" ? buffer(process.stdin) : readFile(file)));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new KedgeError("INVALID_INPUT", "The proof is not JSON.", "Give what `kedge prove` printed.", { cause });
  }
}

export function addVerifyProof(program: Command, run: Invocation): void {
  const command = program
    .command("verify-proof")
    .summary("check a proof against a root that you trust")
    .description("Check what `kedge prove` printed. This needs no store.")
    .argument("<file>", "the proof, or - for stdin")
    .requiredOption("--root <hex>", "the root of the tree, from a signed head or your own record")
    .option("--old-root <hex>", "for a consistency proof, the root at the earlier size")
    .action(
      run.action(async (file: string, trusted: TrustedRoots) => {
        const valid = checkProof(await readProof(file), trusted);
        const text = () => (valid ? "The proof holds." : "The proof does not hold.");
        return { fields: { valid }, text, exitCode: valid ? 0 : 1 };
      }),
    );
  examples(command, "kedge verify-proof proof.json --root ROOT");
}
