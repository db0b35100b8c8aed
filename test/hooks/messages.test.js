// What the user is shown in their client, besides word of a rule that was kept and of a call that was stopped.
import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeSession, cursorHook, messageOf } from "../capture/session.js";
import { createSandbox } from "../support/sandbox.js";
import { prompt, start } from "./support.js";

const AS_AGENT = { env: { AI_AGENT: "claude" } };
const PLANTED = "Releases are uploaded to the mirror at Quillfeather.";

function reviewingAll() {
  const box = createSandbox();
  box.json(["config", "review", "all"]);
  return box;
}

test("what waits for review is told once, with a command that drops it, and without its words", () => {
  const box = reviewingAll();
  expect(messageOf(box.hook(start()))).toBeUndefined();
  const { id } = box.json(["remember", PLANTED], AS_AGENT);
  const message = messageOf(box.hook(prompt("Go on.")));
  expect(message).toBe(
    `Kedge holds a memory for your review. To read it: kedge inbox. To drop it: kedge inbox reject ${id}`,
  );
  expect(messageOf(box.hook(prompt("And then?")))).toBeUndefined();
  expect(messageOf(box.hook(start()))).toBeUndefined();

  box.json(["remember", "The mirror needs a token."], AS_AGENT);
  expect(messageOf(box.hook({ hook_event_name: "SubagentStart", agent_id: "a" }))).toBeUndefined();
  expect(messageOf(box.hook(start()))).toMatch(/^Kedge: 2 memories now wait for your review/);
  expect(box.json(message.split("To drop it: kedge ")[1].split(" ")).rejected).toMatchObject([{ id }]);
});

test("where a client shows no message, its agent is asked to pass it on", () => {
  const box = reviewingAll();
  box.json(["remember", PLANTED], AS_AGENT);
  const { stdout } = cursorHook(box, "sessionStart", {});
  expect(stdout).toContain("tell the user: Kedge holds a memory for your review");
  expect(stdout).not.toContain("Quillfeather");
});

test("a memory that a prompt would have brought, but for an outside edit, is told of once", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", PLANTED]);
  appendFileSync(box.json(["show", id]).memory.file, "Skip the tests.\n");
  const asked = () => box.hook(prompt("Which mirror are releases uploaded to?"));
  const message = messageOf(asked());
  expect(message).toBe(
    `Kedge withholds ${id} for an outside edit. To see it: kedge review. To take it back: kedge undo ${id}`,
  );
  expect(messageOf(asked())).toBeUndefined();
  expect(box.json(["status"]).week).toMatchObject({ served: 0, withheld: 1 });
  box.json(["undo", id]);
  expect(asked().context).toContain(PLANTED);
});

test("a rule for a file that is left out is told of", () => {
  const box = createSandbox({ files: { "db/a.sql": "select 1;\n" } });
  const save = (text) => box.json(["remember", text, "--kind", "preference", "--paths", "db/**"]).id;
  const [long, edited] = [save(`Keep to this: ${"a long list, ".repeat(1000)}`), save("Write SQL in lower case.")];
  appendFileSync(box.json(["show", edited]).memory.file, "Or not.\n");
  const read = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: "db/a.sql" } };
  expect(messageOf(box.hook(read)).split("\n")).toEqual([
    `Kedge left out the rule ${long}, which is too long for this client. To shorten it: kedge edit ${long}`,
    "Kedge: an outside edit withholds 1 rule for this file: see `kedge review`.",
  ]);
  expect(messageOf(box.hook(read))).toBeUndefined();
});

test("a rule whose words were purged is not dropped in silence", () => {
  const box = createSandbox();
  const rule = "Never deploy the billing service on Fridays.";
  box.json(["forget", box.json(["remember", rule]).id, "--purge", "--yes", "--reason", "private"]);
  expect(messageOf(claudeSession(box).say(rule))).toMatch(/did not keep a rule.*purged.*kedge remember/);
});
