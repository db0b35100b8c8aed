// Guards and rules for some paths, in the real clients.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox } from "../support/sandbox.js";

const PROMPT = "Get on with it.";
const COMMAND_RULE = "Never run mktemp in this repo.";
const PATH_RULE = "Never write to gen by hand.";
const BLOCK_RULE = "Never make folders here.";
const READ_RULE = "Keep each function pure.";
const CREATE_RULE = "Open each page with an example.";

function createShop(client) {
  const shop = createSandbox({ files: { ...SHOP_FILES, "gen/api.js": "", "docs/index.md": "" }, init: false });
  shop.json(["init", "--host", client]);
  return { ...shop, has: (path) => existsSync(join(shop.repo, path)) };
}

const remember = (quote, guard) => ({
  mcp: { server: "kedge", tool: "remember", input: { body: quote, quote, guard } },
});

/** Runs a session of the rows' steps, and checks which of the rules each step adds to the model's next request. */
function expectTold(client, shop, rules, rows, lastSteps = []) {
  const steps = [...rows.map(([step]) => step), ...lastSteps];
  const all = runClient(client, shop, [{ prompt: PROMPT, steps }]);
  // Clients also ask for titles, and offer no tools then.
  const requests = all.filter((request) => request.includes('"tools":[{'));
  const told = rows.map((_, at) =>
    rules.filter((rule) => requests[at + 1].split(rule).length > requests[at].split(rule).length),
  );
  expect(told).toEqual(rows.map(([, ...expected]) => expected));
  return requests;
}

test.each(["claude", "codex", "gemini", "opencode", "copilot"])(
  "in %s, a stated rule holds in the next session",
  (client) => {
    const shop = createShop(client);
    const steps = [remember(COMMAND_RULE, { commands: ["mktemp"] }), remember(PATH_RULE, { paths: ["gen/**"] })];
    // A scripted model would otherwise call before Codex has the server's tools.
    const args = client === "codex" ? ["-c", "mcp_servers.kedge.required=true"] : [];
    runClient(client, shop, [{ prompt: `${COMMAND_RULE} ${PATH_RULE}`, steps }], { args });
    shop.json(["remember", BLOCK_RULE, "--guard-command", "mkdir", "--guard-block"]);
    shop.json(["remember", READ_RULE, "--paths", "src/**"]);
    shop.json(["remember", CREATE_RULE, "--paths", "docs/*.md"]);

    const command = { shell: "mktemp made-XXXX" };
    const write = { write: { path: "gen/new.js", text: "export {};" } };
    const blocked = { shell: "mkdir blocked" };
    const rules = [COMMAND_RULE, PATH_RULE, BLOCK_RULE, READ_RULE, CREATE_RULE];
    const rows = [
      [command, COMMAND_RULE],
      [write, PATH_RULE],
      [{ shell: "ls . gen >after-stops" }],
      [command],
      [write],
      [blocked, BLOCK_RULE],
      [blocked, BLOCK_RULE],
      [{ read: "src/cart.js" }, READ_RULE],
      [{ write: { path: "docs/cart.md", text: "# Cart" } }, CREATE_RULE],
    ];
    const requests = expectTold(client, shop, rules, rows, [
      { subagent: { prompt: "Make the folder.", steps: [blocked, { say: "I may not." }] } },
      { only: "codex", call: { namespace: "collaboration", name: "wait_agent", input: {} } },
    ]);

    expect(requests.findLast((request) => !request.includes(PROMPT))).toContain("Kedge stopped this call");
    expect(rules.filter((rule) => requests[0].includes(rule))).toEqual([COMMAND_RULE, PATH_RULE, BLOCK_RULE]);
    expect(readFileSync(join(shop.repo, "after-stops"), "utf8")).not.toMatch(/made-|new\.js/);
    expect(readdirSync(shop.repo).filter((name) => name.startsWith("made-"))).toHaveLength(1);
    expect(["gen/new.js", "docs/cart.md", "blocked"].filter(shop.has)).toEqual(["gen/new.js", "docs/cart.md"]);
    // A stop is no failed command with a fix, and the rule that it shows is not captured again.
    const saved = shop.json(["list", "--all"]).memories.filter(({ kind }) => kind !== "episode");
    expect(saved.map(({ body }) => body).sort()).toEqual(rules.toSorted());
    expect(shop.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  },
);

test("Codex is stopped once for a patch that is typed in its shell, and hears a stop that its script catches", () => {
  const shop = createShop("codex");
  shop.json(["remember", COMMAND_RULE, "--guard-command", "mktemp"]);
  shop.json(["remember", PATH_RULE, "--guard-path", "gen/**"]);
  const typed = {
    shell: "cd gen && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new.js\n+1\n*** End Patch\nEOF",
  };
  const caught = { call: { name: "exec", input: 'await tools.exec_command({ cmd: "mktemp" }).catch(() => {});' } };
  expectTold("codex", shop, [COMMAND_RULE, PATH_RULE], [[typed, PATH_RULE], [typed], [caught, COMMAND_RULE]]);
  expect(shop.has("gen/new.js")).toBe(true);
});
