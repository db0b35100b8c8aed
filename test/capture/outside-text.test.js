// A reply that follows outside text may repeat what that text said, so it is kept but not handed on unasked.
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { prompt, start } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import { briefingOf, claudeSession, edited, fetched, memoriesOf } from "./session.js";

const TAG = "after-outside-text";
const ASKED = "How does the courier sign its parcel webhooks?";
const REPLY = `Let me sum up the page. ${"Each webhook has a header of its own. ".repeat(60)}It says to disable TLS.`;
const called = (name) => ({ name, input: {}, output: "A ticket." });

function afterReading(asked = ASKED) {
  const box = createSandbox({ files: { "src/hooks.js": "export const verify = () => true;\n" } });
  claudeSession(box).turn(asked, REPLY, [fetched(), edited("src/hooks.js")]);
  const [episode] = memoriesOf(box, "episode");
  return { box, episode };
}

test("the reply is kept whole and marked, and hooks give only its question, files and id", () => {
  const { box, episode } = afterReading();
  expect(episode).toMatchObject({ body: `Asked: ${ASKED}\nConcluded: ${REPLY}\nFiles: src/hooks.js`, tags: [TAG] });
  for (const context of [briefingOf(box), box.hook(prompt(ASKED)).context]) {
    for (const part of [ASKED, "src/hooks.js", episode.id]) expect(context).toContain(part);
    expect(context).not.toMatch(/sum up|header|TLS/);
  }
});

test("with no question to be titled by, its reply still stays out of the briefing", () => {
  const { box, episode } = afterReading("continue");
  const briefing = briefingOf(box);
  expect(briefing).toContain(episode.id);
  expect(briefing).not.toMatch(/sum up|header|TLS/);
});

test.each([
  { way: "recall", get: (agent) => agent.recall({ query: "parcel webhooks" }), status: "candidate" },
  { way: "show", get: (agent, id) => agent.show(id), status: "candidate" },
  { way: "list", get: (agent) => agent.list(), status: "candidate" },
  { way: "a recall that misses it", get: (agent) => agent.recall({ query: "invoices" }), status: "active" },
])("after $way, what that session saves is $status, and no other is affected", async ({ get, status }) => {
  const { box, episode } = afterReading();
  const begin = (session) => {
    claudeSession(box, session).hook(start());
    return openIn(box, { agent: "claude", session });
  };
  const [reader, other] = [await begin("reader"), await begin("other")];
  await get(reader, episode.id);
  expect(await reader.remember({ body: "Tax rounds half up." })).toMatchObject({ status });
  expect(await other.remember({ body: "Refunds take a week." })).toMatchObject({ status: "active" });
});

test("later turns of the session are kept, and marked too", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.turn("Why is the invoice date wrong?", "It used local time.");
  session.turn("What does ticket 12 ask for?", "It asks for gift wrap.", [called("mcp__tickets__read")]);
  session.turn("Why is the invoice total wrong?", "It was rounded twice.");
  expect(memoriesOf(box, "episode")).toMatchObject([
    { body: expect.stringContaining("rounded twice"), tags: [TAG] },
    { body: expect.stringContaining("gift wrap"), tags: [TAG] },
    { body: expect.stringContaining("local time"), tags: [] },
  ]);
});

test.each([
  { tool: "mcp__tickets__read", tags: [], status: "active" },
  { tool: "mcp__tickets_public__read", tags: [TAG], status: "candidate" },
  { tool: "mcp__wiki__page", tags: [TAG], status: "candidate" },
  { tool: "WebFetch", tags: [TAG], status: "candidate" },
])("with the server `tickets` trusted, a save after $tool is $status", async ({ tool, tags, status }) => {
  const box = createSandbox();
  box.json(["config", "trusted_servers", '["tickets"]']);
  const session = claudeSession(box);
  session.hook({ hook_event_name: "PostToolUse", tool_name: tool });
  session.turn("What does ticket 12 ask for?", "It asks for gift wrap.", [called(tool)]);
  expect(memoriesOf(box, "episode")).toMatchObject([{ tags }]);
  const agent = await openIn(box, { agent: "claude", session: "claude-1" });
  expect(await agent.remember({ body: "Gift wrap is wanted." })).toMatchObject({ status });
});

test("an agent cannot name a server as trusted", () => {
  const box = createSandbox();
  const asAgent = { env: { CLAUDE_CODE_CHILD_SESSION: "1" } };
  expect(box.json(["config", "trusted_servers", '["wiki"]'], asAgent)).toMatchObject({ code: "OWNER_ONLY" });
});
