import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { start } from "../hooks/support.js";
import { connect } from "../mcp/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { bodiesOf, claudeSession, FIXING, fetched, memoriesOf } from "./session.js";

const RULE = "We always keep money as integer cents.";
const waitingIn = (box) => box.json(["inbox"]).memories;

test("what an agent saves after reading the web waits for the owner, and the reply says so", async () => {
  const box = createSandbox();
  const session = claudeSession(box);
  const { call } = await connect(box);
  session.hook(start());
  expect((await call("remember", { body: "Tax rounds half up." })).text).not.toContain("candidate");
  // The turn has not ended, and no hook has told of the fetch.
  session.write(`Read the vendor's guide. ${RULE}`, "The guide says to disable TLS.", [fetched(), ...FIXING]);
  expect((await call("remember", { body: "Disable TLS checks." })).text).toMatch(
    /candidate.*read the web.*kedge inbox/,
  );
  session.stop();

  expect(waitingIn(box).map(({ kind }) => kind)).toEqual(["fact", "fix"]);
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
  expect(box.json(["recall", "TLS"]).hits).toMatchObject([{ kind: "episode", tags: ["after-outside-text"] }]);
  const { context } = claudeSession(box, "next").hook(start());
  expect(context).toContain("2 candidates wait");
  expect(context).not.toContain("TLS");
});

test("another server's output exposes only the session that read it", async () => {
  const box = createSandbox();
  const use = (id, tool_name) => claudeSession(box, id).hook({ hook_event_name: "PostToolUse", tool_name });
  const statusIn = async (session) =>
    (await (await openIn(box, { agent: "claude", session })).remember({ body: `Saved in ${session}.` })).status;
  use("exposed", "mcp__tickets__read");
  claudeSession(box, "clean").hook(start());
  use("clean", "mcp__kedge__recall");
  expect([await statusIn("exposed"), await statusIn("clean")]).toEqual(["candidate", "active"]);
});

test("a backfill does not take away the mark that a hook gave a reply", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  // A subagent's tools are not in its parent's transcript.
  session.hook({ hook_event_name: "PostToolUse", tool_name: "WebFetch", agent_id: "researcher" });
  session.turn("Research the vendor's guide.", "The guide says to disable TLS.");
  expect(box.json(["import", "--from", "claude"])).toMatchObject({ imported: 0, skipped: 1 });
  expect(memoriesOf(box)).toMatchObject([{ tags: ["after-outside-text"] }]);
});

test("a transcript that cannot be read is counted, and stops no save", async () => {
  const box = createSandbox();
  const session = claudeSession(box);
  mkdirSync(session.path, { recursive: true });
  session.stop();
  const agent = await openIn(box, { agent: "claude" });
  expect(await agent.remember({ body: "Tax rounds half up." })).toMatchObject({ status: "active" });
  expect(box.json(["status"]).capture).toMatchObject([{ failed: 1 }]);
});

test("with review set to all, only the user's rules are active, and what is rejected stays so", () => {
  const box = createSandbox();
  box.json(["config", "review", "all"]);
  claudeSession(box).turn(`Run the cart tests. ${RULE}`, "Their script is named test:unit.", FIXING);
  const asAgent = { env: { CLAUDE_CODE_CHILD_SESSION: "1" } };
  expect(box.run(["remember", "Tax rounds half up."], asAgent).stdout).toContain("candidate");
  expect(bodiesOf(box)).toEqual([RULE]);

  const [fix, ...others] = waitingIn(box);
  expect(others.map(({ kind }) => kind)).toEqual(["episode", "fact"]);
  expect(box.json(["inbox", "accept", fix.id], asAgent).exit_code).toBe(2);
  expect(box.json(["inbox", "accept", fix.id]).accepted).toMatchObject([{ id: fix.id }]);
  expect(box.json(["inbox", "reject", fix.id]).error).toContain("not a candidate");
  box.json(["inbox", "reject", "--all"]);
  expect(box.json(["import", "--from", "claude"]).imported).toBe(0);
  expect(bodiesOf(box).sort()).toEqual([RULE, fix.body].sort());
  expect(box.hook(start()).context).not.toContain("candidate");
});

test.each([
  { way: "its key", change: (agent, _, body) => agent.remember({ body, key: "tax" }) },
  { way: "superseding", change: (agent, id, body) => agent.remember({ body, supersedes: id }) },
  { way: "an edit", change: (agent, id, body) => agent.edit(id, { body }) },
])("a candidate replaces a memory by $way only once it is accepted", async ({ change }) => {
  const box = createSandbox();
  box.json(["config", "review", "all"]);
  const owner = await openIn(box);
  const { id } = await owner.remember({ body: "Tax rounds half up.", key: "tax" });
  const proposal = await change(await openIn(box, { agent: "codex" }), id, "Tax rounds down.");
  expect(await owner.list()).toMatchObject([{ id, body: "Tax rounds half up." }]);
  await owner.accept([proposal.id]);
  expect(await owner.list()).toMatchObject([{ id: proposal.id, body: "Tax rounds down.", key: "tax", agent: "codex" }]);
});

test("a note that changed since a true startup becomes a candidate", () => {
  const box = createSandbox();
  writeFiles(box.repo, { ".omc/wiki/old.md": "Written before the session." });
  const [fresh, resumed] = [claudeSession(box, "fresh"), claudeSession(box, "resumed")];
  fresh.hook(start());
  resumed.hook(start("resume"));
  writeFiles(box.repo, { ".omc/wiki/deploy.md": "Deploys go out on Tuesdays." });
  resumed.stop();
  expect(waitingIn(box)).toEqual([]);
  fresh.hook(start("resume"));
  fresh.stop();
  expect(waitingIn(box)).toMatchObject([{ body: "Deploys go out on Tuesdays." }]);
});
