import { expect, test } from "vitest";
import { prompt } from "../hooks/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { bodiesOf, claudeSession, cursorHook, failed, messageOf } from "./session.js";

function denying() {
  const box = createSandbox();
  box.json(["config", "denylist", JSON.stringify([{ id: "codename", pattern: "Lark[s]pur" }])]);
  return box;
}

test("a denied word reaches no file, from a prompt, a reply, a failed command or Cursor's hooks", () => {
  const box = denying();
  claudeSession(box, "asked").turn("Why is Larkspur late?", "The cause is the lawyers.");
  claudeSession(box, "said").turn("Why is it late?", "The cause is Larkspur.", [
    failed("Larkspur go", "bash: Larkspur: command not found"),
  ]);
  cursorHook(box, "beforeSubmitPrompt", { prompt: "Why is Larkspur late?" });
  expect(bodiesOf(box)).toEqual([]);
  expect(filesHolding(box.kedgeHome, "Larkspur")).toEqual([]);
});

test("the user is told, once, of a rule that the denylist refuses", () => {
  const box = denying();
  const session = claudeSession(box);
  expect(messageOf(session.say("Never deploy Larkspur on Fridays."))).toMatch(/did not keep a rule.*denylist/);
  expect(messageOf(session.hook(prompt("Go on.", { session_id: "claude-1" })))).toBeUndefined();
  expect(filesHolding(box.kedgeHome, "Larkspur")).toEqual([]);
});
