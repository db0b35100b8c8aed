// Turns, fixes and secrets that version 0.1.0 stored.

import { expect, test } from "vitest";
import { sourceKey } from "../../src/capture/extract/finding.ts";
import { isoTime } from "../../src/model/dates.ts";
import { signatureTag } from "../../src/recall/index/error-signature.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { openState } from "../../src/store/db/state.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { MemoryPlan } from "../../src/store/memories/memory-plan.ts";
import { planRemember } from "../../src/store/memories/remember.ts";
import { prompt, start } from "../hooks/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { briefingOf, claudeSession, edited, memoriesOf, rulesIn } from "./session.js";

const AT = isoTime(Date.now() - 3_600_123);
const AGENT = { env: { AI_AGENT: "claude" } };
const PLAN =
  "Implement the following plan:\n\n# Round the tax\n\n## Context\n\nFrom now on tax is rounded once, because rounding each line loses cents.\n\n" +
  "If you need specific details from before exiting plan mode, read the full transcript at: /logs/a.jsonl";
const DONE = "Tax is now rounded once for the whole cart, because the lines did not add up.";

/** Saves as that version did, for which none of these texts holds a secret. */
async function storedEarlier(box, ...fields) {
  const engine = openEngine(storePathsOf(box.kedgeHome, box.store));
  const ids = await engine.write((plan) => {
    engine.redact = (text) => ({ text, kinds: [] });
    return fields.map(({ origin = "captured", session = "old", ...memory }) => {
      const caller = { origin, ...(origin === "captured" && { agent: "claude", session }) };
      const request = { anchors: [], hasGivenAnchors: false, created_at: AT, ...memory };
      return planRemember(new MemoryPlan(engine, plan, caller), request).id;
    });
  });
  await engine.close();
  return ids;
}

async function earlierTurn(asked, ...others) {
  const box = createSandbox();
  claudeSession(box, "old", { now: () => AT }).write(asked, DONE, [edited("src/cart.js")]);
  const body = `Asked: ${asked.replace(/\s+/g, " ")}\nConcluded: Done.`;
  const [id] = await storedEarlier(box, { kind: "episode", key: sourceKey("claude", AT, asked), body }, ...others);
  return { box, id, reread: () => box.json(["import", "--from", "claude"]) };
}

test.each([
  { what: "a plan", asked: PLAN },
  { what: "a secret that was not known as one", asked: `Round the tax, and push with ${githubToken()}` },
])("a turn with $what is revised in place, and stays forgotten or purged", async ({ asked }) => {
  const { box, id, reread } = await earlierTurn(asked);
  reread();
  expect(memoriesOf(box, "episode")).toMatchObject([{ id, body: expect.stringContaining(DONE) }]);
  for (const flags of [[], ["--purge", "--reason", "Private.", "--yes"]]) {
    const gone = await earlierTurn(asked);
    gone.box.json(["forget", gone.id, ...flags]);
    expect(gone.reread()).toMatchObject({ sessions: 1, imported: 0 });
  }
});

test("a rule from a plan stays lapsed once its episode is reworded", async () => {
  const rule = { kind: "preference", body: "From now on tax is rounded once, because rounding each line loses cents." };
  const { box, reread } = await earlierTurn(PLAN, rule);
  reread();
  expect(memoriesOf(box, "decision")).toHaveLength(1);
  expect(rulesIn(briefingOf(box))).toEqual([]);
});

test("a stored secret reaches no agent, and is not copied into the state", async () => {
  const box = createSandbox();
  const token = githubToken();
  const [fact] = await storedEarlier(
    box,
    { origin: "owner", kind: "fact", body: `The staging deploy of the invoice exporter uses ${token} on Fridays.` },
    { origin: "owner", kind: "preference", title: `Use ${token}`, body: `Always push releases with ${token}.` },
  );
  const given = [
    box.hook(start()).context,
    box.hook(prompt("How does the staging deploy of the invoice exporter work?", { session_id: "next" })).context,
    ...[["show", fact], ["list"], ["recall", "staging deploy"], ["why", fact]].map((args) =>
      JSON.stringify(box.json(args, AGENT)),
    ),
  ];
  for (const text of given) {
    expect(text).toContain("[redacted:");
    expect(text).not.toContain(token.slice(0, 12));
  }
  expect(filesHolding(storePathsOf(box.kedgeHome, box.store).state, token)).toEqual([]);
  expect(box.json(["show", fact]).memory.body).toContain(token);
});

test("a pattern that the owner adds later holds for hooks at once", () => {
  const box = createSandbox();
  box.json(["remember", "Always bill to account ACME-4471.", "--kind", "preference"]);
  box.json(["config", "redact", JSON.stringify([{ name: "account", pattern: "ACME-[0-9]{4}" }])]);
  expect(rulesIn(briefingOf(box))).toEqual(["Always bill to account [redacted:account]."]);
});

test("what has lapsed is marked everywhere, and one filter clears it", async () => {
  const box = createSandbox();
  const error = "AssertionError: expected the invoice total to be 2";
  const fix = (step, session) => ({
    ...{ kind: "fix", session, key: sourceKey(step), tags: [signatureTag(error)] },
    body: `\`npm test\` failed: ${error}\nIt worked after \`${step}\`.`,
  });
  const [kept, ...lapsed] = await storedEarlier(
    box,
    { kind: "preference", body: "Never push to main." },
    fix("rm -rf build", "old"),
    fix("rm -rf build/", "older"),
    { kind: "preference", body: "The main button must be blue." },
  );
  const idsOf = (...flags) => box.json(["list", ...flags]).memories.map(({ id }) => id);
  expect(idsOf("--lapsed").sort()).toEqual(lapsed.toSorted());
  expect(box.json(["recall", "main button"]).hits).toMatchObject([{ id: kept }, { lapsed: true }]);
  expect(box.hook(prompt(`npm test failed: ${error}`)).context).not.toContain("rm -rf");
  expect(box.run(["why", lapsed[0]]).stdout).toMatch(/as a fix, but .* no hook gives it/);
  expect(box.run(["dream"]).stdout).not.toContain("AGENTS.md");
  expect(box.json(["status"]).week).toMatchObject({ kept: 4, kept_rules: 1 });
  box.json(["edit", lapsed[1], "--body", "A wrong invoice total in the tests means an old build: delete build/."]);
  box.json(["forget", "--lapsed"]);
  expect(idsOf().sort()).toEqual([kept, lapsed[1]].sort());
});

test("status does not say that lines from before the upgrade cost nothing", () => {
  const box = createSandbox();
  const state = openState(storePathsOf(box.kedgeHome, box.store), () => {}, 1000);
  state.run("INSERT INTO injections (occasion, at_ms) VALUES ('prompt', ?)", Date.now());
  state.close();
  expect(box.run(["status"]).stdout).toMatch(/served +1 line.*cost +not measured/s);
});

test.each([[[]], [["--purge", "--reason", "Private.", "--yes"]]])(
  "a turn stays gone when a second secret of it becomes known: %j",
  (flags) => {
    const box = createSandbox();
    const asked = `Round the tax of account ACME-445566, and push with ${githubToken()}`;
    claudeSession(box, "old", { now: () => AT }).write(asked, DONE, [edited("src/cart.js")]);
    const reread = () => box.json(["import", "--from", "claude"]);
    expect(reread()).toMatchObject({ imported: 1 });
    box.json(["forget", memoriesOf(box, "episode")[0].id, ...flags]);
    box.json(["config", "redact", JSON.stringify([{ name: "account", pattern: "ACME-[0-9]+" }])]);
    expect(reread()).toMatchObject({ sessions: 1, imported: 0 });
    expect(memoriesOf(box, "episode")).toEqual([]);
  },
);
