import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

test("a compacted store is served, signed and proved from the command line", () => {
  const { root: scratch, run, json, hook } = createSandbox();
  const { id } = json([
    "remember",
    "Invoices are rounded to whole cents before the ledger export.",
    "--kind",
    "preference",
  ]);
  expect(run(["consolidate", "--compact", "--dry-run"]).stdout).toMatch(/Would seal.*memory-append\.mjs/s);
  const { root_hash, public_key } = json(["consolidate", "--compact"]);
  expect(hook({ hook_event_name: "SessionStart", source: "startup" }).context).toContain(id);
  expect(json(["verify", "--key", public_key])).toMatchObject({ ok: true, rows: 2, signatures_checked: 1 });

  const file = join(scratch, "proof.json");
  writeFileSync(file, run(["prove", "1"]).stdout);
  expect(json(["verify-proof", file, "--root", root_hash])).toMatchObject({ exit_code: 0, valid: true });
  const input = run(["prove", "--from", "1", "--json"]).stdout;
  const forked = json(["verify-proof", "-", "--root", root_hash, "--old-root", root_hash], { input });
  expect(forked).toMatchObject({ exit_code: 1, valid: false });
});
