// A published rule, in the real clients.
import { expect, test } from "vitest";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox } from "../support/sandbox.js";

const RULE = "Never round tax before the total is known.";

test.each(["claude", "codex"])(
  "%s in a fresh clone and home is told the team's rule, until its file is deleted",
  (client) => {
    const shop = createSandbox({ files: { ...SHOP_FILES, ".kedge/tax.md": RULE }, init: false });
    const clone = { ...shop, repo: `${shop.repo}-clone` };
    shop.git("clone", "-q", shop.repo, clone.repo);
    shop.json(["init", "--host", client], { cwd: clone.repo });
    const isTold = () =>
      runClient(client, clone, [{ prompt: "Get on with it.", steps: [] }]).some((request) => request.includes(RULE));
    expect(isTold()).toBe(true);
    shop.git("rm", "-q", ".kedge/tax.md");
    shop.git("commit", "-q", "-m", "Retire the rule");
    shop.gitIn(clone.repo, "fetch", "-q");
    expect(isTold()).toBe(false);
  },
);
