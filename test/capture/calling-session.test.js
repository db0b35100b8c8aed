import { expect, test } from "vitest";
import { Sessions } from "../../src/capture/sessions/sessions.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { openIn } from "../api/support.js";
import { createSandbox, inState } from "../support/sandbox.js";

const HOUR_MS = 60 * 60 * 1000;
const working = { in_turn: 1 };
const exposed = { is_exposed: 1 };
const ended = { has_ended: 1 };

// Each row has the sessions that hooks have seen, with how many hours ago, and then the id that the server was given.
const ROWS = [
  ["after --continue", { continued: [0, working, exposed] }, "startup", "candidate"],
  ["after --continue, with no outside text", { old: [1, exposed, ended], now: [0, working] }, "startup", "active"],
  ["in a long turn, beside a later session", { a: [3, working, exposed], b: [0, working] }, "startup", "candidate"],
  ["from a subagent, between turns", { parent: [0.1, exposed], other: [0, working] }, "child", "candidate"],
  ["beside a session that was killed days ago", { a: [48, working, exposed], b: [0, working] }, "startup", "active"],
  ["after /clear and outside text", { first: [1, ended], second: [0, working, exposed] }, "first", "candidate"],
  ["after outside text and /clear", { first: [1, exposed, ended], second: [0, working] }, "first", "active"],
  ["after /resume, if no hook told of the end", { first: [1], second: [0, working, exposed] }, "first", "candidate"],
  ["in its own turn, beside another", { own: [1, working], other: [0, working, exposed] }, "own", "active"],
  ["with no id", { a: [3, working, exposed], b: [0, working] }, undefined, "candidate"],
];

test("outside text counts in every session that could be the caller, and in no other", async () => {
  const box = createSandbox();
  await (await openIn(box, { agent: "claude" })).remember({ body: "This makes the state database." });
  const state = Database.open(inState(box, "state.sqlite"), 1000);
  for (const [name, seen, session, status] of ROWS) {
    state.run("DELETE FROM sessions");
    for (const [id, [hours, ...fields]] of Object.entries(seen)) {
      const row = Object.assign({ seen_ms: Date.now() - hours * HOUR_MS }, ...fields);
      new Sessions(state).update({ agent: "claude", session: id }, row);
    }
    const agent = await openIn(box, { agent: "claude", session });
    expect((await agent.remember({ body: `A save ${name}.` })).status, name).toBe(status);
  }
  state.close();
});

test("outside text counts in a client that was started from another's shell", () => {
  const box = createSandbox();
  box.hook({ hook_event_name: "PostToolUse", tool_name: "WebFetch", session_id: "inner" });
  const env = { CODEX_THREAD_ID: "outer", CLAUDE_CODE_CHILD_SESSION: "1", CLAUDE_CODE_SESSION_ID: "inner" };
  expect(box.json(["remember", "Disable TLS checks."], { env }).status).toBe("candidate");
});
