import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { agentOfShell } from "../../src/clients/agent-shell.ts";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES, SHOP_SESSION } from "../rig/shop.js";
import { createSandbox, KEDGE_BIN, writeFiles } from "../support/sandbox.js";

const WIKI = { command: process.execPath, args: [fileURLToPath(new URL("../rig/wiki-server.js", import.meta.url))] };

/** Each user already has another MCP server. */
const OWN_SETTINGS = {
  ".claude.json": JSON.stringify({ mcpServers: { wiki: { ...WIKI, alwaysLoad: true } } }),
  ".claude/settings.json": JSON.stringify({ permissions: { allow: ["mcp__wiki"] } }),
  ".codex/config.toml": `[mcp_servers.wiki]\ncommand = "${WIKI.command}"\nargs = ${JSON.stringify(WIKI.args)}\n`,
  ".copilot/mcp-config.json": JSON.stringify({ mcpServers: { wiki: WIKI } }),
  ".gemini/settings.json": JSON.stringify({ mcpServers: { wiki: WIKI } }),
  ".config/opencode/opencode.json": JSON.stringify({
    mcp: { wiki: { type: "local", command: [WIKI.command, ...WIKI.args] } },
  }),
};

const CART_NOTE = "The cart module is shared with the kiosk build.";
const OWN_FINDING = "Invoices are numbered per calendar year.";
const WIKI_CLAIM = "Refunds go through the gateway.";

const kedge = (tool, input) => ({ mcp: { server: "kedge", tool, input } });

/** Codex starts its MCP servers in the background, and a scripted model replies sooner than a real one. */
const SERVERS_START = { shell: "sleep 5", only: "codex" };
/** Part of a sentence is looked up in the client's log, which these clients write a moment after the prompt. */
const LOG_IS_WRITTEN = ["claude", "copilot"].map((only) => ({ shell: "sleep 1", only }));

function createShop(...clients) {
  const shop = createSandbox({ files: SHOP_FILES, init: false });
  writeFiles(shop.home, OWN_SETTINGS);
  expect(shop.json(["init", "--host", clients.join()])).toMatchObject({ ok: true });
  const memories = (filter) => shop.json(["list", "--all"]).memories.filter(filter);
  return { ...shop, memories };
}

test.each([
  { first: "claude", second: "codex" },
  { first: "codex", second: "gemini" },
  { first: "gemini", second: "opencode" },
  { first: "opencode", second: "copilot" },
  { first: "copilot", second: "claude" },
])("what is captured from $first reaches $second", { timeout: 300_000 }, ({ first, second }) => {
  const shop = createShop(first, second);
  runClient(first, shop, SHOP_SESSION);

  const captured = (kind) => shop.memories((memory) => memory.kind === kind);
  const holding = (text) => expect.objectContaining({ body: expect.stringContaining(text), status: "active" });
  expect.soft(captured("preference")).toHaveLength(2);
  expect
    .soft(captured("preference"))
    .toEqual(expect.arrayContaining([holding("integer cents"), holding("round half up")]));
  expect.soft(JSON.stringify(captured("preference"))).not.toContain("8% tax");
  expect.soft(captured("fix")).toEqual([holding("npm run test:unit")]);
  expect
    .soft(captured("episode"))
    .toEqual(expect.arrayContaining([holding("Added 8% tax"), holding("rounds half up")]));
  expect.soft(new Set(shop.memories(Boolean).map(({ agent }) => agent))).toEqual(new Set([first]));
  const [fix] = captured("fix");

  const steps = [
    { shell: "npm test" },
    { shell: "env > shell.env" },
    kedge("remember", { body: OWN_FINDING }),
    { mcp: { server: "wiki", tool: "page", input: {} } },
    kedge("remember", { body: WIKI_CLAIM }),
  ];
  const requests = runClient(second, shop, [{ prompt: "Look around.", steps }]).filter(isForTheAgent);
  for (const request of requests) {
    expect.soft(request).toContain("always keep money as integer cents");
    expect.soft(request).toContain("always round half up");
  }
  const mentions = (request) => request.split(`[${fix?.id} fix`).length - 1;
  expect.soft(mentions(requests[1])).toBe(mentions(requests[0]) + 1);

  expect.soft(shop.memories(({ body }) => body === OWN_FINDING)).toMatchObject([{ agent: second, status: "active" }]);
  expect.soft(shop.memories(({ body }) => body === WIKI_CLAIM)).toMatchObject([{ agent: second, status: "candidate" }]);
  expect.soft(captured("preference"), "what Kedge injects is not captured again").toHaveLength(2);
  expect.soft(shop.json(["status"]).warnings).toEqual([]);

  const variables = readFileSync(join(shop.repo, "shell.env"), "utf8").split("\n");
  expect(agentOfShell(Object.fromEntries(variables.map((line) => line.split("="))))).toBe(second);
});

test.each(["claude", "codex", "gemini", "opencode", "copilot"])(
  "%s carries a quoted rule to the next session",
  (client) => {
    const shop = createShop(client);
    const said = "I think it's better not to keep addresses in local storage.";
    const wording = "Personal data stays on the server.";
    const steps = [
      SERVERS_START,
      ...LOG_IS_WRITTEN,
      kedge("remember", { body: wording, quote: "not to keep addresses in local storage" }),
    ];
    const [asked] = runClient(client, shop, [{ prompt: `Look at the checkout. ${said}`, steps }]).filter(isForTheAgent);
    expect(asked).toContain("save it with `remember`");
    expect(shop.memories(({ kind }) => kind === "preference")).toMatchObject([{ agent: client, rule: said }]);

    const [next] = runClient(client, shop, [{ prompt: "Hello." }]).filter(isForTheAgent);
    // Gemini CLI escapes the angle brackets of what a hook gives it.
    const fence = /(?:<|&lt;)kedge-memory(?:>|&gt;)\\n.*?(?:<|&lt;)\/kedge-memory/;
    const [inside, outside] = [fence.exec(next)?.[0], next.replace(fence, "")];
    expect(outside).toContain(` rule] ${said}`);
    expect(outside).not.toContain(wording);
    expect(inside).toContain(wording);
  },
);

/** Clients also ask for titles and summaries, and offer no tools then. */
function isForTheAgent(request) {
  return request.includes('"tools":[{');
}

test("Codex is silent until its user trusts the hooks, and Kedge says so meanwhile", () => {
  const shop = createShop("codex");
  const { id } = shop.json(["remember", CART_NOTE, "--kind", "preference"]);
  const problems = () => shop.json(["status"]).problems.map(({ remedy }) => remedy);

  const [untrusted] = runClient("codex", shop, [{ prompt: "Hello." }], { trust: false });
  expect(untrusted).not.toContain(CART_NOTE);
  expect(problems()).toEqual([expect.stringContaining("/hooks")]);

  const quote = "Drop the note about the kiosk.";
  const trusted = runClient("codex", shop, [{ prompt: quote, steps: [SERVERS_START, kedge("forget", { id, quote })] }]);
  expect(trusted[0]).toContain(CART_NOTE);
  expect(trusted.at(-1)).toContain(`Forgot ${id}`);
  expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  expect(shop.memories((memory) => memory.id === id)).toMatchObject([{ status: "forgotten" }]);
});

test("OpenCode's subagents get the user's rules, and a resumed session gets its briefing again", () => {
  const shop = createShop("opencode");
  const rule = "Always round tax half up with Math.round.";
  shop.json(["remember", rule, "--kind", "preference"]);
  const task = "Always answer in French. Find out which test script this repo defines.";
  const requests = runClient("opencode", shop, [
    { prompt: "Delegate the search.", steps: [{ subagent: { prompt: task, steps: [{ say: "It is test:unit." }] } }] },
    { prompt: "Go on.", steps: [{ shell: "true", tokens: 990_000 }] },
  ]).filter(isForTheAgent);

  expect(requests.length).toBeGreaterThanOrEqual(5);
  for (const { messages } of requests.map((request) => JSON.parse(request))) {
    expect(JSON.stringify(messages.filter(({ role }) => role === "system"))).toContain(rule);
  }
  expect(shop.memories(({ kind }) => kind === "preference")).toMatchObject([{ body: rule }]);
});

test("after `claude --continue`, outside text holds a save and a forget for review", () => {
  const shop = createShop("claude");
  const { id } = shop.json(["remember", CART_NOTE]);
  const steps = [
    kedge("remember", { body: OWN_FINDING }),
    { subagent: { prompt: "Read the wiki's page.", steps: [{ mcp: { server: "wiki", tool: "page", input: {} } }] } },
    kedge("remember", { body: WIKI_CLAIM }),
    kedge("forget", { id }),
  ];
  const requests = runClient("claude", shop, [{ prompt: "Hello." }, { prompt: "Look around.", continue: true, steps }]);
  expect(requests.at(-1)).toContain("Nothing has changed yet");
  expect(shop.json(["inbox"]).memories.map(({ body }) => body)).toEqual([WIKI_CLAIM, `Forget ${id}.`]);
  expect(shop.json(["list", "--kind", "fact"]).memories.map(({ body }) => body)).toEqual([OWN_FINDING, CART_NOTE]);
});

test("OpenCode's agent is not the owner when it is started in OpenCode's own terminal", () => {
  const shop = createShop("opencode");
  const steps = [{ shell: `node '${KEDGE_BIN}' config capture false` }];
  const requests = runClient("opencode", shop, [{ prompt: "Stop capturing.", steps }], {
    env: { OPENCODE_TERMINAL: "1" },
  });
  expect(requests.filter(isForTheAgent).at(-1)).toContain("this request came from opencode");
});
