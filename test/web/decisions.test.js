import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { servePage } from "../../src/web/serve.ts";
import { openIn } from "../api/support.js";
import { claudeSession, fetched } from "../capture/session.js";
import { projectWith } from "../dreams/support.js";
import { rewrite } from "../review/support.js";
import { signIn } from "./support.js";

const CHANGED = { status: 409, json: { code: "PRECONDITION_FAILED" } };
const seenOf = ({ id, hash, status }) => ({ id, hash, status });

async function served(...project) {
  const made = await projectWith(...project);
  const server = await servePage(made.store, { location: { cwd: made.box.repo, env: made.box.env } });
  onTestFinished(() => server.close());
  const { post } = await signIn(server.newLink());
  return { ...made, post, read: async (...request) => (await post(...request)).json };
}

test("every decision on a memory is refused once it has changed, and without what was shown", async () => {
  const { store, ids, post, read } = await served(["`RETRIES` in a.ts is 3."], {
    "a.ts": "export const RETRIES = 3;\n",
  });
  const [id] = ids;
  const seen = seenOf((await read("memory", { id })).memory);
  await store.edit(id, { tags: ["later"] });
  const { seq } = await store.overview();
  const acts = { edit: { body: "Mine." }, share: { share: true }, confirm: { reason: null }, forget: {}, undo: {} };
  for (const [act, input] of Object.entries(acts)) {
    expect(await post(`memory/${act}`, { ...seen, ...input }), act).toMatchObject(CHANGED);
    expect(await post(`memory/${act}`, { id, ...input }), act).toMatchObject({ status: 400 });
  }
  expect(await store.overview()).toMatchObject({ seq });
});

test("confirming is refused if the code has changed since, and undoing if the file has", async () => {
  const { box, store, ids, post, read } = await served(["`RETRIES` in a.ts is 3."], {
    "a.ts": "export const RETRIES = 3;\n",
  });
  await store.edit(ids[0], { tags: ["later"] });
  const { memory } = await read("memory", { id: ids[0] });
  writeFileSync(join(box.repo, "a.ts"), "export const RETRIES = 5;\n");
  expect(await post("memory/confirm", { ...seenOf(memory), reason: memory.reason })).toMatchObject(CHANGED);
  rewrite(memory.file, "is 3", "is 5");
  expect(await post("memory/undo", seenOf(memory))).toMatchObject(CHANGED);
});

test("an undo is offered for the last change in force, once, and never for the creation", async () => {
  const { store, ids, post, read } = await served(["Herons wade."]);
  const [id] = ids;
  const edited = await store.edit(id, { body: "Herons fish." });
  const forgotten = await store.forget(id);
  for (const { seq } of [forgotten, edited]) {
    const { memory, undoable } = await read("memory", { id });
    expect(undoable).toBe(seq);
    expect(await post("memory/undo", seenOf(memory))).toMatchObject({ status: 200 });
    expect(await post("memory/undo", seenOf(memory))).toMatchObject(CHANGED);
  }
  expect(await read("memory", { id })).toMatchObject({ undoable: null, memory: { body: "Herons wade." } });
});

test("a candidate is not accepted once it, or the memory that it replaces, has changed", async () => {
  const { box, store, ids, post, read } = await served(["Herons wade."]);
  claudeSession(box, "web").turn("Read the page.", "Done.", [fetched()]);
  const agent = await openIn(box, { agent: "claude", session: "web" });
  const { id } = await agent.remember({ body: "Herons swim.", supersedes: ids[0] });
  const look = async () => {
    const { memory, affected } = (await read("inbox")).candidates.find(({ memory }) => memory.id === id);
    expect(affected).toMatchObject([{ id: ids[0], body: "Herons wade." }]);
    return { candidates: [seenOf(memory)], affected: affected.map(seenOf) };
  };
  const first = await look();
  await store.edit(id, { body: "Herons dive." });
  expect(await post("inbox/accept", first)).toMatchObject(CHANGED);
  expect(await post("inbox/reject", { candidates: first.candidates })).toMatchObject(CHANGED);
  const second = await look();
  await store.edit(ids[0], { tags: ["birds"] });
  expect(await post("inbox/accept", second)).toMatchObject(CHANGED);
  expect(await post("inbox/reject", { candidates: second.candidates })).toMatchObject({ status: 200 });
});

test("the counts are those of a scan, before and after the changes are captured", async () => {
  const { store, read } = await served(Array.from({ length: 600 }, (_, n) => `Fact number ${n}.`));
  await read("overview");
  for (const { file } of await store.list({ limit: 40 })) rewrite(file, "Fact number", "Fiction number");
  const counted = { counts: { active: 560, quarantined: 40 }, changes: 40 };
  expect(await read("overview", { rescan: true })).toMatchObject(counted);
  expect(await read("overview")).toMatchObject(counted);
  expect(await read("freshness")).toMatchObject({ counts: { unanchored: 560 } });
  expect((await store.review().scan({ capture: true })).changes).toHaveLength(40);
  expect(await read("overview")).toMatchObject(counted);
});

test("doctor has no verdict while it is checking again", async () => {
  const { read } = await served(["Herons wade."]);
  const verdict = () => vi.waitUntil(async () => (await read("doctor")).finished_at, 60_000);
  await read("doctor");
  await read("doctor", { again: true });
  await verdict();
  expect(await read("doctor", { again: true })).toMatchObject({ running: true, result: null, finished_at: null });
});
