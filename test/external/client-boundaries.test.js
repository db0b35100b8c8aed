// The real clients, in sessions that are out of the ordinary: above two repositories, with Kedge off, or of one command.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";

const rulesOf = (box, cwd) => box.json(["list", "--kind", "preference"], { cwd }).memories.map(({ body }) => body);

// One whose folder follows the agent's, and one whose folder stays.
test.each([
  ["claude", []],
  ["codex", ["--skip-git-repo-check"]],
])("%s, started above two repositories, gives each its own turn", (client, args) => {
  const box = createSandbox({ init: false });
  const work = join(box.root, "work");
  const repos = ["alpha", "beta"].map((name) => box.makeRepo(join(work, name)));
  for (const cwd of repos) box.json(["init", "--host", client], { cwd });
  const rules = ["Never use var.", "Never use eval."];
  const turns = repos.map((repo, n) => ({ prompt: rules[n], steps: [{ shell: `cd ${repo} && git gc` }] }));
  runClient(client, { ...box, repo: work }, turns, { args });
  expect(repos.map((repo) => rulesOf(box, repo))).toEqual(rules.map((rule) => [rule]));
  for (const cwd of repos)
    expect(box.json(["import", "--from", client], { cwd })).toMatchObject({ sessions: 1, imported: 0 });
});

// One with command hooks and a file, one with a plugin and a database, and one that writes its file late.
test.each(["claude", "opencode", "copilot"])("a session of %s with KEDGE=off is not imported", (client) => {
  const box = createSandbox({ init: false });
  box.json(["init", "--host", client]);
  const turn = { prompt: "Why is Larkspur late?", steps: [{ say: "The cause is Larkspur's lawyers." }] };
  runClient(client, box, [turn], { env: { KEDGE: "off" } });
  expect(box.json(["import", "--from", client])).toMatchObject({ imported: 0, turns_off: 1 });
  expect(filesHolding(box.kedgeHome, "Larkspur")).toEqual([]);
});

test("gemini -p still expands a command, and is briefed", () => {
  const box = createSandbox({ init: false });
  box.json(["init", "--host", "gemini"]);
  box.json(["remember", "Never use var.", "--kind", "preference"]);
  writeFiles(box.home, { ".gemini/commands/task.toml": 'prompt = "Do this with care: {{args}}"' });
  const request = runClient("gemini", box, [{ prompt: "/task add up" }], { attended: false }).at(-1);
  expect(request).toMatch(/Do this with care: add up.*Never use var/s);
});
