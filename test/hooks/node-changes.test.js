import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hookCommand } from "../../src/clients/shared/settings/launch.ts";
import { createSandbox, KEDGE_BIN, waitForRefreshes } from "../support/sandbox.js";
import { prompt, start } from "./support.js";

const FACT = "Prices are stored as integer cents.";
const HERE = { node: process.execPath, script: KEDGE_BIN, args: [] };
const GONE = [
  { what: "Node", launcher: { ...HERE, node: "/gone/node" } },
  { what: "Kedge", launcher: { ...HERE, script: "/gone/kedge.cjs" } },
];

/** A project with one memory, whose hooks run through a shell with only `programs` on its PATH. */
function project(programs = {}) {
  const box = createSandbox();
  box.json(["remember", FACT, "--kind", "preference"]);
  const bin = join(box.root, "bin");
  mkdirSync(bin);
  for (const [name, target] of Object.entries(programs)) symlinkSync(target, join(bin, name));
  const hook = (launcher, payload, cwd = box.repo) => {
    const command = hookCommand(launcher, "claude", payload.hook_event_name === "SessionStart");
    const input = JSON.stringify({ session_id: "one", cwd, ...payload });
    const options = { cwd, env: { ...box.env, PATH: bin }, input, encoding: "utf8" };
    const { status, stdout } = spawnSync("/bin/sh", ["-c", command], options);
    waitForRefreshes(box.root);
    expect(status).toBe(0);
    return stdout ? JSON.parse(stdout) : {};
  };
  return { ...box, hook };
}

const briefed = { hookEventName: "SessionStart", additionalContext: expect.stringContaining(FACT) };

test("hooks that start as recorded warn of nothing", () => {
  const { hook } = project({ kedge: KEDGE_BIN, node: process.execPath });
  expect(hook(HERE, start())).toEqual({ hookSpecificOutput: briefed });
});

test.each(GONE)("when the recorded $what is gone, the kedge on PATH stands in and says so", ({ launcher }) => {
  const { hook, root } = project({ kedge: KEDGE_BIN, node: process.execPath });
  expect(Object.keys(hook(launcher, prompt("Are prices stored as integer cents?")))).toEqual(["hookSpecificOutput"]);
  expect(hook(launcher, start())).toEqual({
    systemMessage: expect.stringContaining("run `kedge init`"),
    hookSpecificOutput: briefed,
  });
  expect(hook(launcher, start(), root)).toEqual({});
});

test.each(GONE)("when the recorded $what is gone and nothing can stand in, the user is told", ({ launcher }) => {
  const { hook } = project();
  expect(hook(launcher, start())).toEqual({ systemMessage: expect.stringContaining("Kedge cannot start") });
  expect(hook(launcher, prompt("Go on."))).toEqual({});
});
