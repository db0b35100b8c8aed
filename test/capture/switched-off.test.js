// What was said while Kedge was off stays out, whoever reads the transcript later.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../hooks/support.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";
import { jsonLines } from "../support/transcripts.js";
import { bodiesOf, claudeSession, cursorHook, FIXING } from "./session.js";

const OFF = { KEDGE: "off" };
const PRIVATE = ["Never mention Larkspur. Why is the Larkspur deal late?", "The cause is Larkspur's lawyers.", FIXING];
const now = () => new Date().toISOString();

test.each([
  { way: "KEDGE=off", env: OFF },
  { way: "capture false", off: ["config", "capture", "false"], on: ["config", "capture", "true"] },
  { way: "uninstall", off: ["uninstall"], on: ["init", "--host", "none"] },
])("with $way, a turn is left out of a resumed session, a refresh and an import", ({ env, off, on }) => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.write("Never use var.");
  if (off) box.json(off);
  const quiet = claudeSession(box, "claude-1", { env });
  quiet.hook(start("resume", { session_id: "claude-1" }));
  quiet.rewindTo(session.position());
  quiet.say(...PRIVATE);
  session.rewindTo(quiet.position());
  if (on) box.json(on);
  session.turn("Never use eval.");
  box.json(["refresh"]);
  expect(box.json(["import", "--from", "claude"])).toMatchObject({ imported: 0, turns_off: 1 });
  expect(bodiesOf(box).sort()).toEqual(["Never use eval.", "Never use var."]);
  expect(filesHolding(box.kedgeHome, "Larkspur")).toEqual([]);
});

test("a session that was killed while off, and a fork of it, are left out, and one from before init is not", () => {
  const box = createSandbox({ init: false });
  claudeSession(box, "before").say("Never use var.");
  const killed = claudeSession(box, "killed", { env: OFF });
  killed.hook({ hook_event_name: "UserPromptSubmit", prompt: PRIVATE[0] });
  killed.write(...PRIVATE);
  box.json(["init", "--host", "none"]);
  const fork = claudeSession(box, "fork");
  const copies = readFileSync(killed.path, "utf8").replaceAll('"killed"', '"fork"').trim().split("\n");
  fork.append(...copies.map((line) => JSON.parse(line)));
  fork.turn("Never use eval.");
  expect(box.json(["import", "--from", "claude"])).toMatchObject({ imported: 1, turns_off: 2 });
  expect(bodiesOf(box).sort()).toEqual(["Never use eval.", "Never use var."]);
});

test.each([
  { off: "uninstall", on: "init --host none" },
  { off: "config capture false", on: "config capture true" },
  { off: "config capture false --global", on: "config capture true --global" },
])("the time after $off is left out, though no hook ran", ({ off, on }) => {
  const box = createSandbox();
  const session = claudeSession(box, "unheard", { now });
  session.write("Never use var.");
  box.json(off.split(" "));
  session.write(...PRIVATE);
  box.json(on.split(" "));
  session.write("Never use eval.");
  box.json(["import", "--from", "claude"]);
  expect(bodiesOf(box).sort()).toEqual(["Never use eval.", "Never use var."]);
});

test("OpenCode's turns are marked by their times, and Cursor's, which have none, by their place", () => {
  const box = createSandbox();
  const [exported, lines] = ["export.json", "c.jsonl"].map((name) => join(box.home, name));
  const message = (text, created = Date.now()) => ({
    info: { role: "user", time: { created } },
    parts: [{ type: "text", text }],
  });
  const line = (text) => ({ role: "user", message: { content: [{ type: "text", text }] } });
  // A turn does not end in the millisecond in which it began.
  const first = message(PRIVATE[0], Date.now() - 1000);
  const idle = { type: "session.idle", properties: { sessionID: "s" } };
  expect(box.run(["hook", "opencode", "--is-on"], { input: "{}", env: OFF }).stdout).toBe("on");
  box.hook({ hook: "event", input: { event: idle } }, { host: "opencode", env: OFF });
  writeFiles(box.home, { "c.jsonl": jsonLines(line(PRIVATE[0])) });
  cursorHook({ hook: (payload, options) => box.hook(payload, { ...options, env: OFF }) }, "stop", {
    conversation_id: "c",
    transcript_path: lines,
  });
  writeFiles(box.home, {
    "export.json": JSON.stringify({
      info: { id: "s", directory: box.repo },
      messages: [first, message("Never use var.")],
    }),
    "c.jsonl": jsonLines(line(PRIVATE[0]), line("Never use eval.")),
  });
  box.json(["import", "--from", "opencode", exported]);
  box.json(["import", "--from", "cursor", lines]);
  expect(bodiesOf(box).sort()).toEqual(["Never use eval.", "Never use var."]);
});

test("a session that ran with Kedge off is no sign that the hooks are broken", () => {
  const box = createSandbox();
  box.json(["init", "--host", "claude"]);
  claudeSession(box, "off", { env: OFF, now }).turn(...PRIVATE);
  expect(box.run(["status"])).toMatchObject({ status: 0 });
});
