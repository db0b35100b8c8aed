import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { runOnTerminal } from "../support/terminal.js";
import { readZip, writeZip } from "./support.js";

test("a terminal is shown progress, and is asked for each acceptance", async () => {
  const box = createSandbox();
  box.json(["remember", "Herons wade."]);
  expect(runOnTerminal(box, ["export", "--full", "../a.zip"]).stdout).toContain("Writing revisions: 0%");
  expect(box.run(["export", "--full", "../a.zip"]).stderr).toBe("");
  const { "archive.json": _contents, ...entries } = await readZip(join(box.root, "a.zip"));
  await writeZip(join(box.root, "stripped.zip"), entries);
  const restore = (zip, store, ...answers) => {
    const { status, stdout } = runOnTerminal(box, ["restore", `../${zip}`, "--store", `../${store}`], ...answers);
    expect(stdout).toMatch(/Checking rows.*Accept its integrity and purge state/s);
    return [status, existsSync(join(box.root, store))];
  };
  expect(restore("a.zip", "one", "n")).toEqual([2, false]);
  expect(restore("a.zip", "one", "y")).toEqual([0, true]);
  expect(restore("stripped.zip", "two", "y", "n")).toEqual([2, false]);
  expect(restore("stripped.zip", "two", "y", "y")).toEqual([0, true]);
});
