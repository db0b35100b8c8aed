// How real clients take the entries that start Kedge.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { planInstall } from "../../src/setup/clients.ts";
import { launcherFor } from "../../src/setup/start-script.ts";
import { runClient } from "../rig/rig.js";
import { createSandbox, KEDGE_BIN } from "../support/sandbox.js";

const RULE = "Never round prices.";
const FACT = "Invoices are numbered by the ledger service.";
const ASK = [{ prompt: "How are invoices numbered?" }];

function createShop() {
  const shop = createSandbox();
  shop.json(["remember", RULE, "--kind", "preference"]);
  return shop;
}

test("Codex goes on trusting the hooks, and starts the server, after the Node that ran init is replaced", () => {
  const shop = createShop();
  const [old, now] = ["v22.1.0", "v24.2.0"].map((version) => join(shop.root, "nvm", version, "bin/node"));
  for (const node of [old, now]) mkdirSync(dirname(node), { recursive: true });
  copyFileSync(process.execPath, old);
  execFileSync(old, [KEDGE_BIN, "init", "--host", "codex"], { cwd: shop.repo, env: shop.env });
  expect(readFileSync(join(shop.kedgeHome, "kedge.sh"), "utf8")).toContain(old);
  expect(runClient("codex", shop, [{ prompt: "Hello." }])[0]).toContain(RULE);

  rmSync(old);
  symlinkSync(process.execPath, now);
  shop.json(["remember", FACT]);
  const [opening] = runClient("codex", shop, ASK, { trust: false });
  for (const text of [RULE, FACT]) expect(opening).toContain(text);
  expect(shop.json(["init", "--host", "codex"]).clients).toEqual([{ name: "codex", files: [], notes: [] }]);
});

// On Linux, Claude Code runs the form with no shell, and Codex must accept `commandWindows` beside `command`.
test.each(["claude", "codex"])("%s takes the entries that are written on Windows", (client) => {
  const shop = createShop();
  const places = { userHome: shop.home, kedgeHome: shop.kedgeHome, env: shop.env };
  const launcher = launcherFor({ node: process.execPath, script: KEDGE_BIN }, places, true);
  planInstall([client], { ...places, launcher }).apply();
  expect(runClient(client, shop, [{ prompt: "Hello." }])[0]).toContain(RULE);
});
