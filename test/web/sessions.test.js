import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeSession, edited } from "../capture/session.js";
import { projectWith } from "../dreams/support.js";
import { prompt, start } from "../hooks/support.js";
import { runSql } from "../store/support.js";
import { inState } from "../support/sandbox.js";

const RESET = "The staging database is reset every Sunday night.";
const RULE = { body: "Never deploy on Fridays.", kind: "preference" };

const stateText = (box) =>
  readdirSync(inState(box))
    .filter((name) => name.startsWith("state.sqlite"))
    .map((name) => readFileSync(inState(box, name), "latin1"))
    .join();
const injectionsOf = async (store, session) => (await store.session({ agent: "claude", session })).injections;

test("a session's log has the lines that were injected, through a revision, 0.1.0's format and a purge", async () => {
  const { box, store, ids } = await projectWith([RULE, RESET]);
  const session = claudeSession(box, "one");
  const said = [start(), prompt("When is the staging database reset?")].map((event) => session.hook(event).context);
  const lines = said.map((context) => /^- \[mem-.*/m.exec(context)[0]);
  await store.edit(ids[1], { body: "The staging database is never reset." });
  expect(await injectionsOf(store, "one")).toMatchObject([
    { told: { as: "line", text: lines[0] }, memory: { is_revised: false } },
    { told: { as: "line", text: lines[1] }, memory: { is_revised: true } },
  ]);

  await store.purge(ids[0], { reason: "Not ours." });
  expect(stateText(box)).not.toContain("deploy on Fridays");
  const state = inState(box, "state.sqlite");
  runSql(state, "ALTER TABLE injections DROP COLUMN line");
  const told = async () => (await injectionsOf(store, "one")).map(({ told }) => told);
  expect(await told()).toEqual([{ as: "purged" }, { as: "revision", text: RESET }]);
  runSql(state, "UPDATE injections SET text_hash = ''");
  expect(await told()).toEqual([{ as: "purged" }, { as: "unknown" }]);
});

test("a purge also clears another memory's line that quotes it", async () => {
  const { box, store } = await projectWith([RESET], { "src/cart.ts": "export const total = 1;\n" });
  const earlier = claudeSession(box, "earlier");
  earlier.turn("Make the zebra totals use integer cents.", "The zebra totals are in cents now.", [
    edited("src/cart.ts"),
  ]);
  earlier.turn("Why is the checkout page slow to load?", "Most of the time goes to the tax lookup.");
  const [, quoted] = /main edit before that \((mem-\w+)\)/.exec(claudeSession(box, "later").hook(start()).context);
  expect(JSON.stringify(await injectionsOf(store, "later"))).toContain("zebra");
  await store.purge(quoted, { reason: "Private." });
  expect(stateText(box)).not.toContain("zebra");
});

test("a restricted memory that an agent opened is in the log without its text", async () => {
  const { box, store, ids } = await projectWith([{ body: "Mara earns more than Tom.", classification: "restricted" }]);
  const { stdout } = box.run(["show", ids[0]]);
  const call = { tool_name: "mcp__kedge__recall", tool_input: { id: ids[0] } };
  claudeSession(box, "one").hook({
    hook_event_name: "PostToolUse",
    ...call,
    tool_response: `- [${ids[0]} fact] ${stdout}`,
  });
  expect(await injectionsOf(store, "one")).toMatchObject([{ why: "reply", told: { as: "restricted" } }]);
  expect(stateText(box)).not.toContain("Mara");
});
