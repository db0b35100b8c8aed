import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, createTeam } from "../support.js";

export function published(hub) {
  test("a memory that is on the hub and in git is served once, and goes with its file", async () => {
    const shop = createProject(hub);
    const team = createTeam({ "README.md": "# Shop\n" });
    const [ada, ben] = [team.clone("ada"), team.clone("ben")];
    for (const [name, one] of Object.entries({ ada, ben })) {
      one.json(["init", "--host", "none"]);
      one.json(["hub", "join", hub.url, "--project", shop.project], {
        env: { KEDGE_HUB_TOKEN: await shop.token("writer", name) },
      });
    }
    const land = () => {
      for (const args of [
        ["add", "-A"],
        ["commit", "-qm", "Change"],
        ["push", "-q"],
      ])
        ada.git(...args);
      ben.git("pull", "-q");
      for (const one of [ada, ben]) expect(one.json(["sync"])).toMatchObject({ ok: true, conflicts: [] });
    };
    const served = () => [ada, ben].map((one) => one.json(["list"]).memories.map(({ id }) => id));
    const { id } = ada.json(["remember", "Never use npm.", "--guard-command", "npm", "--share"]);
    for (const one of [ada, ben]) one.json(["sync"]);
    ben.json(["inbox", "accept", id]);
    const [{ file }] = ada.json(["publish", id]).published;
    land();
    expect(served()).toEqual([[id], [id]]);
    const { context } = ben.hook({ hook_event_name: "SessionStart", source: "startup" });
    expect(context.match(/.*Never use npm.*/g)).toEqual([`- [${id} rule, published] Never use npm.`]);
    const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "npm ci" } };
    expect(ben.hook(call).stdout).toContain('"deny"');
    rmSync(join(ada.repo, file));
    land();
    expect(served()).toEqual([[], []]);
  });
}
