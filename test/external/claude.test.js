import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

const FACT = "Money in the cart is kept as integer cents, never floats.";
const RULE = "Always round tax half up with Math.round.";

function createShop() {
  const shop = createSandbox({ files: SHOP_FILES, init: false });
  expect(shop.json(["init", "--host", "claude"])).toMatchObject({ ok: true });
  return { ...shop, session: (prompt, ...steps) => runClient("claude", shop, [{ prompt, steps }]) };
}

const remember = (input) => ({ mcp: { server: "kedge", tool: "remember", input } });

test("what one session saves through MCP reaches the model in the next", () => {
  const shop = createShop();
  const [opening] = shop.session("Note how we keep amounts.", remember({ body: FACT }));
  expect(opening).not.toContain(FACT);
  expect(JSON.parse(opening).tools.map(({ name }) => name)).toContain("mcp__kedge__remember");
  const { hits } = shop.json(["recall", "integer cents"]);
  expect(hits).toMatchObject([{ agent: "claude" }]);

  const [next] = shop.session("How is money kept in the cart?");
  expect(next).toContain(FACT);
  expect(next).toContain(hits[0].id);
  expect(shop.git("status", "--porcelain", "--ignored")).toBe("");
});

test("a test that passes after failing twice gets a decision from the agent, which Codex is given", () => {
  const shop = createShop();
  writeFiles(shop.repo, { "limit.js": "1\n", "test.sh": "grep -q 3 limit.js\n" });
  const run = { shell: "sh test.sh" };
  const edit = (from, to) => ({ edit: { path: "limit.js", from, to } });
  const body = "The cart limit is 3 because the kiosk shows three rows; paging was rejected as too slow.";
  const save = remember({ body, kind: "decision", anchors: ["limit.js"] });
  const steps = [{ read: "limit.js" }, run, edit("1", "2"), run, edit("2", "3"), run, save, run];
  const requests = shop.session("Mend the cart limit.", ...steps);
  const asks = requests.map((request) => request.split("passes after failing repeatedly").length - 1);
  expect(asks).toEqual([0, 0, 0, 0, 0, 0, 1, 1, 1]);

  const { memories } = shop.json(["list", "--all"]);
  const { session } = memories.find(({ kind }) => kind === "episode");
  const decisions = memories.filter(({ origin }) => origin === "agent");
  expect(decisions).toMatchObject([{ body, kind: "decision", status: "active", audience: "project", session }]);
  const start = { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "cat limit.js" } };
  expect(shop.hook(start, { host: "codex" }).context).toContain(body);
});

test("a subagent is given the user's rules", () => {
  const shop = createShop();
  shop.session("Note my rule.", remember({ body: RULE, kind: "preference" }));

  const task = "Find out which test script this repo defines.";
  const prompt = "Delegate the search.";
  const requests = shop.session(prompt, { subagent: { prompt: task, steps: [{ say: "It is test:unit." }] } });
  const subagents = requests.filter((request) => request.includes(task) && !request.includes(prompt));
  expect(subagents).toEqual([expect.stringContaining(RULE)]);
});

test("after uninstall the client keeps its own state and hears nothing from Kedge", () => {
  const shop = createShop();
  shop.session("Note how we keep amounts.", remember({ body: FACT }));
  expect(shop.json(["list", "--kind", "fact"]).memories).toMatchObject([{ body: FACT }]);
  const stateFile = join(shop.home, ".claude.json");
  const { mcpServers, ...ownState } = JSON.parse(readFileSync(stateFile, "utf8"));
  expect(mcpServers).toHaveProperty("kedge");

  expect(shop.json(["uninstall"])).toMatchObject({ ok: true });
  expect(JSON.parse(readFileSync(stateFile, "utf8"))).toEqual(ownState);
  expect(existsSync(join(shop.home, ".claude/settings.json"))).toBe(false);

  const [request] = shop.session("How is money kept in the cart?");
  expect(request).not.toContain(FACT);
  expect(request).not.toContain("mcp__kedge");
});
