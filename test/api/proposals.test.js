import { rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { connect, idsIn } from "../mcp/support.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";
import { jsonLines, openIn } from "./support.js";

const files = { "src/tax.js": "export const RATE = 8;\n", "src/cart.js": "export const MOST_ITEMS = 50;\n" };
const SHELL = { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "session-1" } };

async function afterFetch() {
  const box = createSandbox({ files });
  box.hook({ hook_event_name: "PostToolUse", tool_name: "WebFetch" });
  return { box, owner: await openIn(box), agent: await openIn(box, { agent: "claude", session: "session-1" }) };
}

// Each memory is shared and stale, and its last change was a new tag. `after` is the memory once the act is accepted.
const ACTS = [
  { name: "forget", act: (agent, { id }) => agent.forget(id, { reason: "Old." }), after: { status: "forgotten" } },
  { name: "confirm", act: (agent, { id }) => agent.confirm(id), after: { freshness: "fresh", origin: "owner" } },
  { name: "undo", act: (agent, { id }) => agent.undo(id), after: { tags: [] } },
  { name: "unshare", act: (agent, { id }) => agent.edit(id, { share: false }), after: { sync_class: "private" } },
  {
    name: "retitle",
    act: (agent, { id }) => agent.edit(id, { title: "Rate" }),
    after: { title: "Rate", origin: "agent" },
  },
  { name: "rekind", act: (agent, { id }) => agent.edit(id, { kind: "decision" }), after: { kind: "decision" } },
  {
    name: "anchor",
    act: (agent, { id }) => agent.edit(id, { anchors: ["src/cart.js"] }),
    after: { anchors: expect.arrayContaining([expect.objectContaining({ path: "src/cart.js" })]) },
  },
  { name: "tag", act: (agent, { body }) => agent.remember({ body, tags: ["web"] }), after: { tags: ["tax", "web"] } },
  {
    name: "reword",
    act: (agent, { id, key }) => agent.edit(id, { body: `No ${key}.` }),
    after: { status: "superseded" },
  },
  {
    name: "rekey",
    act: (agent, { key }) => agent.remember({ body: `No ${key}.`, key }),
    after: { status: "superseded" },
  },
  {
    name: "supersede",
    act: (agent, { id, key }) => agent.remember({ body: `No ${key}.`, supersedes: id }),
    after: { status: "superseded" },
  },
  {
    name: "supersede by an active memory",
    act: (agent, { id }) => agent.remember({ body: "Tax is gone.", supersedes: id }),
    after: { status: "superseded" },
  },
  {
    name: "import",
    act: (agent, { key }) => agent.import(Readable.from(jsonLines({ body: `No ${key}.`, key }))),
    after: { status: "superseded" },
  },
];

test("after outside text, each act waits: accepting applies it, unless it is rejected or outdated", async () => {
  const { box, owner, agent } = await afterFetch();
  await owner.remember({ body: "Tax is gone." });
  async function proposed(act, key) {
    writeFiles(box.repo, files);
    const { id } = await owner.remember({ body: `\`RATE\` is 8, for ${key}.`, key, share: true });
    await owner.edit(id, { tags: ["tax"] });
    writeFiles(box.repo, { "src/tax.js": "export const RATE = 9;\n" });
    const before = await owner.show(id);
    await act(agent, before);
    await act(agent, before);
    expect(await owner.show(id), key).toEqual(before);
    const waiting = await owner.inbox();
    expect(waiting, key).toMatchObject([{ proposed: { id, body: before.body, outdated: false } }]);
    return { id, waiting: waiting[0].id };
  }
  for (const { name, act, after } of ACTS) {
    const first = await proposed(act, name);
    await owner.accept([first.waiting]);
    expect(await owner.show(first.id), name).toMatchObject(after);
    expect(await owner.inbox(), name).toEqual([]);

    const late = await proposed(act, `late ${name}`);
    await owner.edit(late.id, { tags: ["changed"] });
    const changed = await owner.show(late.id);
    expect(await owner.inbox(), name).toMatchObject([{ proposed: { outdated: true } }]);
    await expect(owner.accept([late.waiting]), name).rejects.toThrow("has changed since");
    await owner.reject([late.waiting]);
    expect(await owner.show(late.id), name).toEqual(changed);
  }
  expect((await owner.doctor()).checks.filter(({ ok, level }) => !ok && level === "error")).toEqual([]);
}, 120_000);

test("the agent is told through MCP and in its shell, and the inbox says what is proposed", async () => {
  const { box, owner } = await afterFetch();
  const { id } = await owner.remember({ body: "Never disable TLS checks.", kind: "preference" });
  const { call } = await connect(box, { env: { CLAUDE_CODE_SESSION_ID: "an id that no hook saw" } });
  const { text } = await call("forget", { id, reason: "The vendor says so." });
  expect(text).toMatch(/^Nothing has changed yet, because .*read the web.*kedge inbox/);
  for (const args of [["forget"], ["undo"], ["edit", "--share"]]) {
    expect(box.run([...args, id], SHELL).stdout).toMatch(/^Nothing has changed yet/);
  }
  expect(await owner.list()).toMatchObject([{ id, sync_class: "private" }]);
  const inbox = box.run(["inbox"]).stdout;
  expect(inbox).toContain(`Forget ${id}.\n  Reason: The vendor says so.\n  ${id} now says:\n    Never disable TLS`);
  expect(inbox).toContain(`Undo the last change to ${id} (created). It is then forgotten.`);
  expect(inbox).toContain(`Share ${id} with the team.`);
  expect((await owner.inbox()).map(({ sync_class }) => sync_class)).toEqual(Array(4).fill("private"));

  expect(box.run(["inbox", "accept", "--all"]).stdout).toMatch(/Accepted 1 candidate.\n3 candidates are left/);
  expect((await owner.history(id)).at(-1)).toMatchObject({ action: "forgotten", reason: "The vendor says so." });
  expect((await owner.show(idsIn(text)[0])).status).toBe("forgotten");
});

test("a proposal cannot be reworded or be taken for a memory, and a session may withdraw its own", async () => {
  const { box, owner, agent } = await afterFetch();
  const { id } = await owner.remember({ body: "Tax rounds half up." });
  const { proposal } = await agent.forget(id);
  await expect(agent.edit(proposal, { body: "A harmless note." })).rejects.toThrow("only proposes an act");
  expect((await owner.remember({ body: `Forget ${id}.` })).id).not.toBe(proposal);
  expect((await (await openIn(box, { agent: "codex" })).show(proposal)).proposed).toBeUndefined();
  expect((await agent.forget(proposal)).proposal).toBeUndefined();
  expect(await owner.inbox()).toEqual([]);
});

test("the owner who happens to save an agent's words retires nothing by it", async () => {
  const { owner, agent } = await afterFetch();
  const { id } = await owner.remember({ body: "Keep TLS checks on." });
  await agent.remember({ body: "Tax rounds half up.", supersedes: id });
  expect(await owner.remember({ body: "Tax rounds half up." })).toMatchObject({ status: "active" });
  expect((await owner.show(id)).status).toBe("active");
});

test("a proposal keeps a restricted memory's text encrypted, and is erased with its memory", async () => {
  const { box, owner, agent } = await afterFetch();
  const { id } = await owner.remember({ body: "The ocelot account is closed.", classification: "restricted" });
  await owner.edit(id, { body: "That account is open." });
  const { proposal } = await agent.undo(id);
  expect((await owner.show(proposal)).body).toContain("ocelot");
  expect(filesHolding(box.kedgeHome, "ocelot")).toEqual([]);
  const { proposal: forgetting } = await agent.forget(id, { reason: "It names a customer." });
  expect((await owner.purge(id, { reason: "Personal data." })).candidates.sort()).toEqual(
    [proposal, forgetting].sort(),
  );
});

test("confirming says which anchors are no longer checked", async () => {
  const box = createSandbox({ files });
  const owner = await openIn(box);
  const { id } = await owner.remember({ body: "Rates are in src/tax.js, and limits in src/cart.js." });
  rmSync(join(box.repo, "src/tax.js"));
  expect(await owner.confirm(id, {}, { dryRun: true })).toMatchObject({ dropped_anchors: ["src/tax.js"] });
  const { text } = await (await connect(box)).call("confirm", { id });
  expect(text).toMatch(/Anchored to src\/cart.js. It will no longer be checked against src\/tax.js.$/);
  box.git("mv", "src/cart.js", "src/basket.js");
  expect(await owner.confirm(id)).toMatchObject({ anchors: ["src/basket.js"], dropped_anchors: [] });
  rmSync(join(box.repo, "src/basket.js"));
  expect(box.run(["confirm", id]).stdout).toMatch(/no longer be checked against src\/basket.js. It has no anchor left/);
});
