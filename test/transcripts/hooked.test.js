import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { claudeSession, cursorHook, memoriesOf, ran } from "../capture/session.js";
import { prompt } from "../hooks/support.js";
import { rowsOf } from "../store/support.js";
import { createSandbox, filesHolding, inState, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";

const now = () => new Date().toISOString();
const END = { hook_event_name: "SessionEnd", reason: "other" };
const turnsOf = (box, id) =>
  box.json(["transcript", "read", id]).turns.map(({ role, content }) => `${role}: ${content}`);
const statesOf = (box) =>
  box
    .json(["transcript", "list"])
    .transcripts.map((one) => `${one.session_id} ${one.state}`)
    .sort();

function recording(classification = "confidential") {
  const box = createSandbox();
  box.json(["config", "transcripts", classification]);
  return box;
}

test("nothing is recorded unless the owner asks", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.hook(prompt("Explain the billing module."));
  session.turn("Explain the billing module.");
  expect(existsSync(join(box.store, "sessions"))).toBe(false);
  expect(statesOf(box)).toEqual([]);
});

test("sessions are recorded side by side, each row names its own, and none is the active one", () => {
  const box = recording();
  const [one, two] = ["one", "two"].map((id) => claudeSession(box, id, { now }));
  one.hook(prompt("Explain the billing module."));
  const asOne = { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "one" } };
  const saved = box.json(["remember", "Mara owns billing."], asOne);
  one.turn("Explain the billing module.", "It sends invoices.", [ran("env", `TOKEN=${githubToken()}`)]);
  two.turn("Explain the search module.", "It ranks products by their sales.");
  one.turn("Add a discount. We always keep money as integer cents.");
  const owners = box.json(["remember", "Deploys run on Fridays."]);
  expect(existsSync(join(box.store, "sessions/.active"))).toBe(false);
  expect(turnsOf(box, "two")).toEqual([
    "user: Explain the search module.",
    "assistant: It ranks products by their sales.",
  ]);
  expect(turnsOf(box, "one")[1]).toMatch(/^tool: \$ env\nTOKEN=\[redacted/);

  const sourceOf = ({ id }) => box.json(["history", id]).history[0];
  expect(sourceOf(saved)).toMatchObject({ session_id: "one", turns: { from: 0, to: 2 } });
  expect(sourceOf(memoriesOf(box, "preference")[0])).toMatchObject({ session_id: "one", turns: { from: 3, to: 4 } });
  expect(sourceOf(memoriesOf(box, "episode").find(({ session }) => session === "two")).session_id).toBe("two");
  expect(sourceOf(owners)).not.toHaveProperty("session_id");

  one.hook(END);
  expect(statesOf(box)).toEqual(["one ended", "two open"]);
  one.hook(prompt("Now the refunds."));
  one.turn("Now the refunds.");
  utimesSync(
    join(box.store, rowsOf({ root: box.store }).find(({ extra }) => extra.client_session === "two").path),
    1,
    1,
  );
  box.json(["refresh"]);
  expect(statesOf(box)).toEqual(["one ended", "one.2 open", "two ended"]);
  expect(box.json(["doctor"]).state).toBe("READY");
});

test("turns wait, encrypted, while the store is locked, and are then written once", async () => {
  const box = recording("restricted");
  const session = claudeSession(box, "one", { now });
  const unlock = await takeFileLock(inState(box, "lock.sqlite"), 0);
  session.turn("List the hangars.", "Done.", [ran("ls", "zeppelin")]);
  unlock();
  expect(filesHolding(box.kedgeHome, "zeppelin")).toEqual([]);
  session.stop();
  box.json(["refresh"]);
  expect(turnsOf(box, "one")).toEqual(["user: List the hangars.", "tool: $ ls\nzeppelin", "assistant: Done."]);
  expect(filesHolding(box.kedgeHome, "zeppelin")).toEqual([]);
});

test.for(["fsyncSync one.binlog", "half one.binlog"])(
  "a hook that is killed at %s loses and repeats no turn",
  (KILL_AT) => {
    const box = recording();
    const env = { KILL_AT, NODE_OPTIONS: `--import ${new URL("../store/kill-at-step.js", import.meta.url)}` };
    const session = claudeSession(box, "one", { now });
    session.write("List the hangars.", "There are two.", [ran("ls")]);
    const stop = { hook_event_name: "Stop", session_id: "one", transcript_path: session.path };
    expect(box.hook(stop, { env }).signal).toBe("SIGKILL");
    box.json(["refresh"]);
    expect(turnsOf(box, "one")).toEqual(["user: List the hangars.", "tool: $ ls\nok", "assistant: There are two."]);
  },
);

test("what the owner excludes, denies or keeps private is not recorded", () => {
  const box = recording();
  box.json(["config", "capture_exclude", JSON.stringify([{ path: "event.text", contains: "salary" }])]);
  box.json(["config", "denylist", JSON.stringify([{ id: "ships", pattern: "zeppelin" }])]);
  const session = claudeSession(box, "one", { now });
  session.turn("What is my salary?", "It is seven crowns.");
  session.turn("List <private>the secret</private> hangars.", "Done.", [ran("ls", "zeppelin")]);
  expect(turnsOf(box, "one").join()).toMatch(/^user: List \[redacted.*denylist\],assistant: Done.$/);
});

test("a session goes on in a new transcript once encryption is asked for", () => {
  const box = recording();
  const session = claudeSession(box, "one", { now });
  session.turn("List the piers.");
  box.json(["config", "transcripts", "restricted"]);
  session.turn("List the hangars.", "Done.", [ran("ls", "zeppelin")]);
  expect([statesOf(box), filesHolding(box.kedgeHome, "zeppelin")]).toEqual([["one ended", "one.2 open"], []]);
  expect(turnsOf(box, "one.2")).toHaveLength(3);
});

test("a client whose record is its hook events is recorded too", () => {
  const box = recording();
  cursorHook(box, "beforeSubmitPrompt", { prompt: "Explain the billing module." });
  cursorHook(box, "afterAgentResponse", { text: "It sends invoices." });
  cursorHook(box, "stop", { status: "completed" });
  expect(turnsOf(box, "cursor-1")).toEqual(["user: Explain the billing module.", "assistant: It sends invoices."]);
});

test("where access rules forbid transcripts, memories are still captured, and status says why", () => {
  const box = recording();
  writeFiles(box.store, { "sessions/STORE.yaml": "store_id: talks\ndefault_mode: deny\nacl: []\n" });
  claudeSession(box).turn("Add a discount. We always keep money as integer cents.");
  expect([statesOf(box), memoriesOf(box, "preference").length]).toEqual([[], 1]);
  expect(JSON.stringify(box.json(["status"]))).toContain("were not recorded");
});
