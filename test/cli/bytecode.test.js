import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

test("only a command that writes leaves bytecode, and replaces any that is garbage", () => {
  // Other sandboxes share their bytecode.
  const sandbox = createSandbox({ init: false, spawns: true });
  sandbox.json(["init", "--host", "none"]);
  const folder = join(sandbox.kedgeHome, "cache", "cli");
  const file = join(folder, readdirSync(folder)[0]);
  writeFileSync(file, "garbage");
  for (const args of [["status"], ["doctor"], ["remember", "Prices are cents.", "--dry-run"], ["remember", ""]])
    sandbox.run(args);
  expect(readFileSync(file, "utf8")).toBe("garbage");
  const { id } = sandbox.json(["remember", "Prices are cents."]);
  expect(readFileSync(file).length).toBeGreaterThan(100_000);
  expect(sandbox.json(["recall", "prices"]).hits).toMatchObject([{ id }]);
});

test("commands work where no bytecode can be read or kept", () => {
  const sandbox = createSandbox({ spawns: true });
  const cache = join(sandbox.kedgeHome, "cache");
  rmSync(cache, { recursive: true });
  writeFileSync(cache, "not a folder");
  expect(sandbox.json(["remember", "Prices are cents."])).toMatchObject({ ok: true });
});
