import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchDir } from "../support/sandbox.js";

test("the demo carries a memory into a new session, catches it going stale, and leaves nothing behind", () => {
  const own = scratchDir();
  const env = { PATH: process.env.PATH, HOME: own, TMPDIR: own, KEDGE_HOME: own, CLAUDE_CONFIG_DIR: own };
  const demo = fileURLToPath(new URL("../../scripts/demo.js", import.meta.url));
  const output = execFileSync(process.execPath, [demo], { env, encoding: "utf8" });
  expect(output).toMatch(/<kedge-memory>.*from claude\] Invoice totals are rounded once.*<\/kedge-memory>/s);
  expect(output).toContain("shown earlier] is now stale: `total` in cart.js now takes (lines, region).");
  expect(output).toContain("The ledger is sound: 1 row.");
  expect(readdirSync(own)).toEqual([]);
});
