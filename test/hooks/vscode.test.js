// VS Code's own agent, on payloads and logs that follow its source.
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox } from "../support/sandbox.js";
import { vsCodeSession } from "../support/vscode.js";

const RULE = "Always round tax half up.";
const NO_SCRIPT = 'npm error Missing script: "test"\n\nCommand exited with code 1';

const holding = (text) => expect.stringContaining(text);
const told = (hookEventName, text) => [{ hookSpecificOutput: { hookEventName, additionalContext: holding(text) } }];

function createShop(hosts = "copilot") {
  const shop = createSandbox({ files: SHOP_FILES, init: false });
  shop.json(["init", "--host", hosts, "--command-hooks"]);
  shop.json(["remember", RULE, "--kind", "preference"]);
  const bodies = (kind) => shop.json(["list", "--kind", kind]).memories.map(({ body }) => body);
  return { ...shop, bodies, cart: join(shop.repo, "src/cart.js") };
}

function addTax(chat, { cart }) {
  chat.start();
  const answer = chat.prompt("Never use floats for money. Add 8% tax to total().");
  chat.delegate("Always answer in French. Find the cart.", "Le panier est dans src.");
  chat.terminal("npm test", NO_SCRIPT);
  chat.terminal("npm run test:unit", "1 passed");
  chat.tool("replace_string_in_file", { filePath: cart, oldString: "subtotal;", newString: "taxed;" });
  chat.end("Added 8% tax to total() in src/cart.js, in integer cents.");
  return answer;
}

test("a turn gives its rule, its fix and its episode, and an import adds nothing", () => {
  const shop = createShop();
  expect(addTax(vsCodeSession(shop), shop)).toMatchObject([{ systemMessage: holding("Kedge kept a rule") }]);
  expect(shop.bodies("preference").sort()).toEqual([RULE, "Never use floats for money."]);
  expect(shop.bodies("fix")).toEqual([holding("`npm run test:unit` worked instead")]);
  expect(shop.bodies("episode")).toEqual([expect.stringMatching(/Added 8% tax.*src\/cart\.js/s)]);
  expect(shop.json(["import", "--from", "copilot"])).toMatchObject({ sessions: 1, imported: 0 });
  expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });

  const next = vsCodeSession(shop, { session: "chat-2" });
  expect(next.start()).toEqual(told("SessionStart", RULE));
  expect(next.delegate("Count the tests.", "One.")).toEqual(told("SubagentStart", RULE));
  expect(next.terminal("npm test", NO_SCRIPT)).toEqual(told("PostToolUse", "npm run test:unit"));
});

test("an import reads this workspace's sessions, without their subagents' words", () => {
  const shop = createShop();
  addTax(vsCodeSession(shop, { hosts: [] }), shop);
  const other = vsCodeSession(shop, { hosts: [], session: "chat-2", folder: shop.makeRepo(join(shop.root, "blog")) });
  other.start();
  other.prompt("Never publish drafts.");
  expect(shop.json(["import", "--from", "copilot"])).toMatchObject({ sessions: 1, unreadable: 0 });
  expect(shop.bodies("preference").sort()).toEqual([RULE, "Never use floats for money."]);
  expect(shop.bodies("episode")).toEqual([expect.not.stringMatching(/French|panier/)]);
});

test("guards stop the terminal and each editing tool, and a rule for a file comes when it is read", () => {
  const shop = createShop();
  shop.json(["remember", "Never run the whole suite.", "--guard-command", "npm test", "--guard-block"]);
  shop.json(["remember", "Never touch the cart.", "--guard-path", "src/cart.js", "--guard-block"]);
  shop.json(["remember", "Keep each test short.", "--paths", "test/**"]);
  const chat = vsCodeSession(shop);
  const filePath = shop.cart;
  const reasons = [
    chat.terminal("npm test"),
    chat.tool("create_file", { filePath, content: "" }),
    chat.tool("insert_edit_into_file", { filePath, code: "" }),
    chat.tool("multi_replace_string_in_file", { replacements: [{ filePath: "README.md" }, { filePath }] }),
    chat.tool("apply_patch", { input: `*** Begin Patch\n*** Delete File: ${filePath}\n*** End Patch` }),
  ].map(([output]) => output?.hookSpecificOutput.permissionDecisionReason);
  expect(reasons).toEqual([holding("whole suite"), ...Array(4).fill(holding("Never touch the cart."))]);
  expect(chat.tool("list_dir", { path: shop.repo })).toEqual([]);
  expect(chat.tool("read_file", { filePath: join(shop.repo, "test/cart.js") })).toEqual(told("PostToolUse", "short"));
});

test.each([
  { tool: "fetch_webpage", status: "candidate" },
  { tool: "mcp_wiki_page", status: "candidate" },
  { tool: "mcp_kedge_recall", status: "active" },
])("after $tool, what the agent saves is $status", ({ tool, status }) => {
  const shop = createShop();
  const chat = vsCodeSession(shop);
  chat.start();
  chat.prompt("How do refunds work?");
  chat.tool(tool, {});
  const saved = shop.json(["remember", "Refunds go through the gateway."], { env: { COPILOT_AGENT: "1" } });
  expect(shop.json(["list", "--all"]).memories.find(({ id }) => id === saved.id)).toMatchObject({ status });
});

test.each([
  { connected: "claude,copilot", episodes: 1 },
  { connected: "claude", episodes: 0 },
])("with Claude Code's hooks on and $connected connected, all is said once and capture is sound", (row) => {
  const shop = createShop(row.connected);
  const chat = vsCodeSession(shop, { hosts: row.connected.split(",") });
  expect(chat.start()).toEqual(told("SessionStart", RULE));
  expect(chat.delegate("Always answer in French.", "Oui.")).toEqual(told("SubagentStart", RULE));
  for (let turn = 0; turn < 3; turn++) {
    chat.prompt("Why do the tests fail?");
    chat.end("The cause is the missing test script.");
  }
  expect(shop.bodies("episode")).toHaveLength(row.episodes);
  expect(shop.bodies("preference")).toEqual([RULE]);
  expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });
});
