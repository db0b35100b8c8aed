// The pre-commit hook and the setup script, each as docs/ci.md gives it.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { copyOfSource, npmVariables } from "../support/checkout.js";
import { codeBlocks } from "../support/readme.js";
import { createSandbox, scratchDir, writeFiles } from "../support/sandbox.js";

const manifest = (script) => JSON.stringify({ scripts: { [script]: "true" } });
const rule = (script) => `Always run \`npm run ${script}\` before a release.`;

let kedgeRepo;
let npm;
beforeAll(() => {
  const { gitIn, makeRepo } = createSandbox({ init: false });
  kedgeRepo = makeRepo(copyOfSource(), {});
  gitIn(kedgeRepo, "tag", "v1.0");
  npm = npmVariables();
});

/** The page's last block in this language, with its placeholders filled in. */
function example(language) {
  const block = codeBlocks(language, "docs/ci.md").at(-1);
  const filled = block.replace("https://github.com/OWNER/kedge", `file://${kedgeRepo}`).replace("REF", "v1.0");
  expect(filled).not.toContain("https:");
  return filled;
}

function shell(line, options) {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { ...options, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

const succeeds = (text) => ({ status: 0, output: expect.stringMatching(text) });

test("under pre-commit, a commit that makes a memory false is stopped until it is corrected", {
  timeout: 600_000,
}, () => {
  const box = createSandbox({ init: false });
  const cwd = scratchDir();
  const git = (...args) => box.gitIn(cwd, ...args);
  const env = { ...box.env, ...npm, PATH: `${box.env.PATH}:${process.env.PATH}` };
  const run = (line) => shell(line, { cwd, env });
  const commit = (files, flags = "") => {
    writeFiles(cwd, files);
    git("add", "--all");
    return run(`git -c user.name=Dev -c user.email=dev@example.com commit -qm Change ${flags}`);
  };
  const passed = succeeds(/kedge check\.+Passed/);
  const stopped = (file) => ({ status: 1, output: expect.stringMatching(RegExp(`check\\.+Failed.*${file}`, "s")) });

  git("init", "-q", "-b", "main");
  writeFiles(cwd, { ".pre-commit-config.yaml": example("yaml") });
  expect(run("pre-commit install")).toEqual(succeeds("installed"));

  // The first commit has no HEAD to compare with, and is checked all the same.
  const first = {
    "package.json": manifest("e2e"),
    "deploy.sh": "true\n",
    ".kedge/release.md": "---\nkind: [\n---\nText\n",
  };
  expect(commit(first)).toEqual(stopped(".kedge/release.md"));
  expect(commit({ ".kedge/release.md": rule("e2e"), "AGENTS.md": "Deploy with `./deploy.sh`.\n" })).toEqual(passed);

  expect(commit({ "package.json": manifest("browser") })).toEqual(stopped(".kedge/release.md"));
  expect(commit({ ".kedge/release.md": rule("browser") })).toEqual(passed);

  // pre-commit has no file to pass for a commit that only deletes.
  git("rm", "-q", "deploy.sh");
  expect(commit({})).toEqual(stopped("AGENTS.md"));
  expect(commit({}, "--no-verify").status).toBe(0);
  expect(commit({ "notes.txt": "An older fault does not stop this.\n" })).toEqual(passed);
  expect(run("pre-commit run --from-ref HEAD~2 --to-ref HEAD")).toEqual(stopped("AGENTS.md"));

  git("checkout", "-qb", "topic", "HEAD~2");
  git("merge", "-q", "--no-ff", "--no-commit", "main");
  expect(commit({})).toEqual(passed);

  expect(git("status", "--porcelain", "--ignored")).toBe("");
  expect(existsSync(box.kedgeHome)).toBe(false);
});

test("after the setup script, an agent in a shallow clone of a branch is told the published rule", {
  timeout: 600_000,
}, () => {
  const files = {
    "package.json": manifest("e2e"),
    "tax.js": "export function roundTax(cents) {}\n",
    ".kedge/tax.md": "Always round with `roundTax`.",
    ".devcontainer/kedge.sh": example("sh"),
  };
  const { root, home, repo: remote, env, git, gitIn } = createSandbox({ files, init: false });
  const commit = (changed) => {
    writeFiles(remote, changed);
    git("add", ".");
    git("commit", "-qm", "Change");
  };
  // Only the remote can tell that this is its default branch, and the agent's branch lacks the rule.
  git("branch", "-m", "release/next");
  commit({ "tax.js": "export function round(cents) {}\n" });
  git("branch", "task");
  commit({ ".kedge/release.md": rule("e2e") });

  const [bare, repo] = [join(root, "remote.git"), join(root, "clone")];
  gitIn(root, "clone", "-q", "--bare", remote, bare);
  gitIn(root, "clone", "-q", "--depth=1", "--branch=task", `file://${bare}`, repo);
  expect(gitIn(repo, "branch", "--remotes")).toBe("origin/task");
  expect(readdirSync(home)).toEqual([]);

  const prefix = scratchDir();
  const machine = { ...env, ...npm, npm_config_prefix: prefix, PATH: `${prefix}/bin:${env.PATH}` };
  const { postCreateCommand } = JSON.parse(example("json"));
  expect(shell(postCreateCommand, { cwd: repo, env: machine })).toEqual(succeeds("Kedge is on"));
  expect(gitIn(repo, "status", "--porcelain", "--ignored")).toBe("");

  const [request] = runClient("claude", { home, repo }, [{ prompt: "Hello.", steps: [] }]);
  expect(request).toContain(rule("e2e"));
  // Only the history shows that the name was once there.
  expect(request).toContain("stale: `roundTax` is no longer in the code");
});
