// Rules that version 0.1.0 captured, by looser patterns than today's.

import { expect, test } from "vitest";
import { sourceKey } from "../../src/capture/extract/finding.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { openState } from "../../src/store/db/state.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { MemoryPlan } from "../../src/store/memories/memory-plan.ts";
import { planRemember } from "../../src/store/memories/remember.ts";
import { prompt, start } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import { briefingOf, memoriesOf, messageOf, rulesIn } from "./session.js";

const PASSES = "Never push to main.";
const FLOOR = "Don't use Math.floor for tax.";
const PNPM = "Use pnpm, not npm.";
const HEADLESS = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "0" };

/** That version stored a rule as a captured preference, with no mark that its words were checked as typed. */
async function upgradedProject() {
  const box = createSandbox();
  const engine = openEngine(storePathsOf(box.kedgeHome, box.store));
  const [, floor, pnpm] = await engine.write((plan) => {
    const memories = new MemoryPlan(engine, plan, { origin: "captured", agent: "claude", session: "old" });
    const fields = { kind: "preference", anchors: [], hasGivenAnchors: false };
    return [PASSES, FLOOR, PNPM].map((body) => planRemember(memories, { ...fields, body, key: sourceKey(body) }).id);
  });
  await engine.close();
  return { box, floor, pnpm };
}

test("they stay stored and searchable, but hooks serve only those that would pass today", async () => {
  const { box, floor, pnpm } = await upgradedProject();
  const lapsed = memoriesOf(box, "preference").filter(({ lapsed }) => lapsed);
  expect(lapsed.map(({ id }) => id).sort()).toEqual([floor, pnpm].sort());
  expect(box.json(["recall", "pnpm"]).hits).toMatchObject([{ id: pnpm }]);
  expect(box.run(["list", "--kind", "preference"]).stdout).toContain(`(lapsed) ${PNPM}`);

  for (const event of [start(), { hook_event_name: "SubagentStart", agent_id: "a" }]) {
    const { context } = box.hook(event);
    expect(rulesIn(context)).toEqual([PASSES]);
    expect(context).not.toMatch(/pnpm|Math\.floor/);
  }
  const ask = (session_id) => box.hook(prompt("Where is Math.floor used for tax?", { session_id })).context;
  expect(ask("before")).toBe("");
  box.json(["inbox", "accept", floor]);
  expect(ask("after")).toContain(FLOOR);
});

test("the next attended session tells the user once, and accepting one keeps it", async () => {
  const { box, pnpm } = await upgradedProject();
  const told = (session_id, env) => messageOf(box.hook(start("startup", { session_id }), { env }));
  expect(told("script", HEADLESS)).toBeUndefined();
  expect(told("first")).toMatch(/2 rules .* no longer briefed.*`kedge inbox accept ID`.*`kedge forget --lapsed`/);
  expect(told("second")).toBeUndefined();

  expect(box.run(["show", pnpm]).stdout).toContain(`kedge inbox accept ${pnpm}`);
  expect(box.json(["inbox", "accept", pnpm], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
    code: "OWNER_ONLY",
  });
  expect(box.json(["inbox", "accept", pnpm])).toMatchObject({ accepted: [{ id: pnpm }] });
  expect(rulesIn(briefingOf(box)).sort()).toEqual([PASSES, PNPM]);
});

test("one that its user types again, plainly marked, is briefed in its new words", async () => {
  const { box } = await upgradedProject();
  box.hook(prompt("From now on use pnpm, not npm."));
  expect(rulesIn(briefingOf(box))).toEqual([PASSES, "From now on use pnpm, not npm."]);
});

test.each([
  { asked: "Fix the cart total. [rule].", entrypoint: "cli", rules: [PASSES] },
  { asked: "Fix the cart total. [rule].", entrypoint: "sdk-cli", rules: [], why: "it is from an unattended run" },
  { asked: "Build a release script. [rule].", entrypoint: "cli", rules: [], why: "one requirement of a task" },
  {
    asked: "Implement the following plan: Release on tags. [rule].",
    entrypoint: "cli",
    rules: [],
    why: "from a plan,",
  },
])("one from $asked in a session of $entrypoint gives $rules", async ({ asked, entrypoint, rules, why }) => {
  const box = createSandbox();
  const storePaths = storePathsOf(box.kedgeHome, box.store);
  const engine = openEngine(storePaths);
  await engine.write((plan) => {
    const memories = new MemoryPlan(engine, plan, { origin: "captured", agent: "claude", session: "old" });
    for (const [kind, body] of Object.entries({ preference: PASSES, episode: `Asked: ${asked}\nConcluded: Done.` }))
      planRemember(memories, { kind, body, anchors: [], hasGivenAnchors: false });
  });
  await engine.close();
  const state = openState(storePaths, () => {}, 1000);
  const facts = JSON.stringify({ meta: { entrypoint } });
  state.run("INSERT INTO sessions (agent, session, facts, seen_ms) VALUES ('claude', 'old', ?, ?)", facts, Date.now());
  const [{ id }] = memoriesOf(box, "preference");
  expect(box.run(["why", id]).stdout).toContain(why ?? "every session is told it");
  expect(box.run(["forget", "--kind", "preference", "--dry-run"]).stdout.includes("(lapsed)")).toBe(!!why);
  expect(rulesIn(briefingOf(box))).toEqual(rules);
  state.run("DELETE FROM sessions");
  state.close();
  expect(rulesIn(box.hook(start("startup", { session_id: "months later" })).context)).toEqual(rules);
  box.json(["remember", PASSES, "--kind", "preference"]);
  expect(rulesIn(briefingOf(box))).toEqual([PASSES]);
});
