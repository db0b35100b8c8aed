import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { planInstall } from "../../src/setup/clients.ts";
import { launcherFor } from "../../src/setup/start-script.ts";
import { createSandbox, KEDGE_BIN, waitForRefreshes, writeFiles } from "../support/sandbox.js";
import { prompt, start } from "./support.js";

const FACT = "Prices are stored as integer cents.";
const KEDGE = "lib/node_modules/kedge/dist/kedge.cjs";

/** A project with one memory, whose clients have only its own `bin` on their PATH. */
function project() {
  const box = createSandbox();
  box.json(["remember", FACT, "--kind", "preference"]);
  const at = (path) => join(box.root, "it's here", path);
  const link = (path, target) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    symlinkSync(target, at(path));
  };
  const install = (node, script) => {
    const places = { userHome: box.home, kedgeHome: box.kedgeHome, env: {} };
    const launcher = launcherFor({ node: at(node), script: at(script) }, places, false);
    const plan = planInstall(["claude", "codex"], { ...places, launcher }, true);
    plan.apply();
    return plan.clients.flatMap(({ files }) => files);
  };
  const run = (program, args, input, PATH = at("bin")) =>
    spawnSync(program, args, { cwd: box.repo, env: { ...box.env, PATH }, input: `${JSON.stringify(input)}\n` });
  const settings = (name) => JSON.parse(readFileSync(join(box.home, name), "utf8"));
  const hook = (payload, path) => {
    const { command } = settings(".claude/settings.json").hooks[payload.hook_event_name][0].hooks[0];
    const { status, stdout } = run("/bin/sh", ["-c", command], { session_id: "one", cwd: box.repo, ...payload }, path);
    waitForRefreshes(box.root);
    expect(status).toBe(0);
    return stdout.length > 0 ? JSON.parse(stdout) : {};
  };
  const recall = () => {
    const { command, args } = settings(".claude.json").mcpServers.kedge;
    const params = { name: "recall", arguments: { query: "prices" } };
    return run(command, args, { jsonrpc: "2.0", id: 1, method: "tools/call", params }).stdout.toString();
  };
  /** A program that says that it is this version of Node, and runs nothing. */
  const brokenNode = (path, version) => {
    writeFiles(at(""), { [path]: `#!/bin/sh\necho ${version}\n` });
    chmodSync(at(path), 0o755);
  };
  const remove = (path) => rmSync(at(path), { recursive: true });
  return { ...box, at, link, install, hook, recall, brokenNode, remove };
}

const BRIEFED = {
  hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: expect.stringContaining(FACT) },
};

test.each([
  { by: "nvm", old: ".nvm/versions/node/v20.19.0", now: ".nvm/versions/node/v24.1.0" },
  { by: "fnm", old: "fnm/node-versions/v22.9.0/installation", now: "fnm/node-versions/v22.10.0/installation" },
  { by: "mise", old: "mise/installs/node/22.9.0", now: "mise/installs/node/24.0.1" },
])("hooks and the server go on when $by replaces the folder of both Node and Kedge", ({ old, now }) => {
  const { link, install, remove, hook, recall, brokenNode } = project();
  for (const folder of [old, now]) {
    link(`${folder}/bin/node`, process.execPath);
    link(`${folder}/${KEDGE}`, KEDGE_BIN);
  }
  install(`${old}/bin/node`, `${old}/${KEDGE}`);
  remove(old);
  brokenNode(`${old.replace(/\d+\.\d+\.\d+/, "18.20.0")}/bin/node`, "v18.20.0");
  expect(hook(start())).toEqual(BRIEFED);
  expect(recall()).toContain(FACT);
  // No entry changes, so Codex has nothing new to trust.
  expect(install(`${now}/bin/node`, `${now}/${KEDGE}`)).toEqual([]);
});

test("Homebrew's new Node is used, even while the old one is left without its libraries", () => {
  const { at, link, install, remove, hook, recall, brokenNode } = project();
  link("Cellar/node/24.1.0/bin/node", process.execPath);
  link("opt/node", at("Cellar/node/24.1.0"));
  link(KEDGE, KEDGE_BIN);
  install("Cellar/node/24.1.0/bin/node", KEDGE);
  for (const path of ["opt/node", "Cellar/node/24.1.0"]) remove(path);
  brokenNode("Cellar/node/24.1.0/bin/node", "v24.1.0");
  link("Cellar/node/24.1.0_1/bin/node", process.execPath);
  link("opt/node", at("Cellar/node/24.1.0_1"));
  expect(hook(start())).toEqual(BRIEFED);
  expect(recall()).toContain(FACT);
});

test.each([
  { gone: "Node", kept: [KEDGE, KEDGE_BIN], onPath: ["bin/node", process.execPath] },
  { gone: "Kedge", kept: ["old/node", process.execPath], onPath: ["bin/kedge", KEDGE_BIN] },
])("when $gone is gone, the one on PATH is used; with none, the user is told", ({ kept, onPath }) => {
  const { link, install, hook, recall } = project();
  link(...kept);
  install("old/node", KEDGE);
  expect(hook(start())).toEqual({ systemMessage: expect.stringContaining("Kedge cannot start") });
  expect(hook(prompt("Go on."))).toEqual({});
  link(...onPath);
  expect(hook(start(), "../it's here/bin")).toHaveProperty("systemMessage");
  expect(hook(start())).toEqual(BRIEFED);
  expect(recall()).toContain(FACT);
});

test("a home that a container shares still starts the host's Kedge after the container's init", () => {
  const { link, install, hook, remove } = project();
  const put = (side) => [link(`${side}/node`, process.execPath), link(`${side}/${KEDGE}`, KEDGE_BIN)];
  for (const side of ["host", "container"]) {
    put(side);
    install(`${side}/node`, `${side}/${KEDGE}`);
    remove(side);
  }
  put("host");
  expect(hook(start())).toEqual(BRIEFED);
});
