// The samples were recorded from Copilot's CLI, with its long texts cut short and most of its bookkeeping left out.
import { expect, test } from "vitest";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { jsonLines, readAll, readerOf, sample, saved, told } from "../support/transcripts.js";

const read = (text) => readAll("copilot", saved(text));
const record = (type, data) => ({ type, data });

test("a session at the terminal gives what the user typed, chose and approved, and nothing that hooks added", () => {
  const { events, facts, unknown, failed } = read(sample("copilot", "terminal.jsonl"));
  expect({ unknown, failed, facts }).toMatchObject({ unknown: 0, failed: 0, facts: { isUnattended: false } });
  expect(told(events).filter((line) => !line.startsWith("reply"))).toEqual([
    "prompt: Never use floats for money. Add the tax.",
    "answer: Which rounding? Half up",
    "mid-turn: Never leave scratch files in this repo.",
    "worked: sleep 4",
    "template: /ship now",
    expect.stringMatching(/^rewind: The user explicitly invoked.*Never ship on Fridays/s),
    "template: /init",
    expect.stringMatching(/^rewind: Analyze this codebase/),
    "prompt: Never round down. Plan the refunds.",
    "prompt: What is left?",
    "plan: Refund in cents through the gateway.",
  ]);
  expect(sample("copilot", "terminal.jsonl")).toContain("postToolUse hooks:\\nKedge has kept");
  expect(JSON.stringify(events)).not.toContain("Kedge");
});

test("a subagent gives only what it read, a command ends where its output does, and a stop hook is not the user", () => {
  const { events, facts } = read(sample("copilot", "extras.jsonl"));
  expect(facts).toMatchObject({ cwd: "/home/dev/shop", branch: "main", isUnattended: true });
  expect(told(events)).toEqual([
    "prompt: Look around.",
    "outside: wiki-page",
    "ran: sleep 1; npm test",
    "failed: sleep 1; npm test",
    "edit: /home/dev/shop/docs/tax.md",
    "reply: I have looked.",
    "rewind: Never stop before the linter has run.",
    "reply: The linter has run.",
  ]);
});

test("steering joins its turn, and messages that the client or a program sends are left out", () => {
  const answer = { responseKind: "user_input", question: "Which?", answer: "The first" };
  const { events, unknown } = read(
    jsonLines(
      record("user.message", { content: "Use cents.", delivery: "steering" }),
      record("user.message", { content: "Never skim a PDF.", source: "skill-pdf" }),
      record("user.message", { content: "Never stop.", isAutopilotContinuation: true }),
      record("human_response.recorded", { actor: "host_automation", response: answer }),
      record("human_response.recorded", { actor: "human_response", response: answer }),
      record("user.said", { content: "A record of a later version." }),
    ),
  );
  expect([told(events), unknown]).toEqual([["mid-turn: Use cents.", "answer: Which? The first"], 1]);
});

test("only the logs that name this project are found, under COPILOT_HOME", () => {
  const COPILOT_HOME = scratchDir();
  const log = (sessionId, context) => [
    `session-state/${sessionId}/events.jsonl`,
    jsonLines(record("session.start", { sessionId, context })),
  ];
  const logs = [log("here", { cwd: "/work/shop/src" }), log("other", { cwd: "/work/blog" }), log("unnamed")];
  writeFiles(COPILOT_HOME, Object.fromEntries(logs));
  const found = readerOf("copilot").find(["/work/shop"], { userHome: scratchDir(), env: { COPILOT_HOME } });
  expect(found.map(({ session }) => session)).toEqual(["here"]);
});

test.each(["", "\n", "\n{"])("a result whose call has the id %j is passed over", (toolCallId) => {
  const said = (content) => record("user.message", { content });
  const result = record("tool.execution_complete", { toolCallId, success: true });
  const { events } = read(jsonLines(said("Add the tax."), said("Round it."), result, said("Ship it.")));
  expect(told(events)).toEqual(["prompt: Add the tax.", "prompt: Round it.", "prompt: Ship it."]);
});
