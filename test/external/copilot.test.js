// What is particular to Copilot's CLI, in the real one.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox, filesHolding, readFiles, writeFiles } from "../support/sandbox.js";

const RULE = "Always round tax half up.";
const WIKI = { command: process.execPath, args: [fileURLToPath(new URL("../rig/wiki-server.js", import.meta.url))] };

function createShop(hosts = "copilot") {
  const shop = createSandbox({ files: SHOP_FILES, init: false });
  writeFiles(shop.home, { ".copilot/mcp-config.json": JSON.stringify({ mcpServers: { wiki: WIKI } }) });
  shop.json(["init", "--host", hosts]);
  shop.json(["remember", RULE, "--kind", "preference"]);
  return { ...shop, rules: () => shop.json(["list", "--kind", "preference"]).memories.map(({ body }) => body) };
}

const times = (request, text) => request.split(text).length - 1;

test("subagents get the rules, what a nested one reads counts, and no text but the user's gives a rule", () => {
  const shop = createShop();
  const block = JSON.stringify({ decision: "block", reason: "Never stop before the linter has run." });
  const command = `grep -q agent_id || test -e ~/sent-on || { touch ~/sent-on; echo '${block}'; }`;
  writeFiles(shop.home, { ".copilot/hooks/lint.json": JSON.stringify({ hooks: { Stop: [{ command }] } }) });
  const nested = {
    subagent: { prompt: "Fetch the page.", steps: [{ mcp: { server: "wiki", tool: "page", input: {} } }] },
  };
  const steps = [
    { subagent: { prompt: "Always answer in French. Delegate.", steps: [nested] } },
    { mcp: { server: "kedge", tool: "remember", input: { body: "Refunds go through the gateway." } } },
    { say: "I have looked." },
    { say: "The linter has run." },
  ];
  const requests = runClient("copilot", shop, [{ prompt: "Never use var. Look around.", steps }]);
  expect(requests.map((request) => times(request, RULE))).toEqual(requests.map(() => 1));
  expect(shop.json(["inbox"]).memories).toContainEqual(
    expect.objectContaining({ body: "Refunds go through the gateway." }),
  );
  expect(shop.rules().sort()).toEqual([RULE, "Never use var."]);
  expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });
});

test("`copilot -p` still has the rules after a compaction, and its prompt gives no rule, live or imported", () => {
  const shop = createShop();
  const steps = [{ shell: "true", tokens: 990_000 }, { shell: "sleep 1" }, { read: "src/cart.js" }];
  const turns = [{ prompt: "Never use var. Look around.", steps }, { prompt: "Go on." }];
  const requests = runClient("copilot", shop, turns, { attended: false });
  expect(requests[0]).not.toContain("Kedge has kept the rule");
  expect(requests.at(-1)).toMatch(/Scripted summary/);
  expect(requests.at(-1)).toContain(RULE);
  expect(shop.json(["import", "--from", "copilot"])).toMatchObject({ sessions: 1, imported: 0 });
  expect(shop.rules()).toEqual([RULE]);
});

test("a resumed session gets its rules again, and nothing that its history still holds", () => {
  const shop = createShop();
  const scoped = "Keep each function pure.";
  shop.json(["remember", scoped, "--paths", "src/**"]);
  const turn = { prompt: "Look at the cart.", steps: [{ read: "src/cart.js" }] };
  const last = runClient("copilot", shop, [turn, turn]).at(-1);
  expect(last).toContain(RULE);
  expect(times(last, scoped)).toBe(1);
});

test("tools still run once Kedge has gone", () => {
  const shop = createShop();
  rmSync(shop.kedgeHome, { recursive: true });
  runClient("copilot", shop, [{ prompt: "Hello.", steps: [{ shell: "touch ran" }] }]);
  expect(existsSync(join(shop.repo, "ran"))).toBe(true);
});

test.each([
  { hosts: "claude,copilot", told: 1, agents: ["copilot"] },
  // The CLI runs them, but takes no context in the form that Claude Code does.
  { hosts: "claude", told: 0, agents: [] },
])("Claude Code's hooks in the repository do no harm, with $hosts connected", ({ hosts, told, agents }) => {
  const shop = createShop(hosts);
  shop.json(["init", "--host", hosts, "--command-hooks"]);
  writeFiles(shop.repo, { ".claude/settings.json": readFiles(join(shop.home, ".claude"))["settings.json"] });
  const delegate = (n) => ({ subagent: { prompt: `Count to ${n}.`, steps: [] } });
  const steps = [1, 2, 3]
    .map(delegate)
    .concat({ shell: "touch ran" }, { say: "The cause is the missing test script." });
  const [first] = runClient("copilot", shop, [{ prompt: "Why do the tests fail?", steps }], {
    env: { GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "true" },
  });
  expect(filesHolding(join(shop.home, ".copilot/session-state"), '"hookType":"subagentStart"')).toHaveLength(1);
  expect(times(first, RULE)).toBe(told);
  expect(existsSync(join(shop.repo, "ran"))).toBe(true);
  expect(shop.json(["list", "--kind", "episode"]).memories.map(({ agent }) => agent)).toEqual(agents);
  expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });
});
