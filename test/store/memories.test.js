import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bodiesOf, idsFound, rowsOf, storeWith } from "./support.js";

const actionsOf = async (store, id) => (await store.history(id)).map(({ action }) => action);

test("every field is stored and searchable at once, and none of its text is on the ledger", async () => {
  const { storePaths, store } = await storeWith();
  const words = { body: "walrus", title: "narwhal", tags: ["beluga"], key: "orca" };
  const labels = { kind: "decision", agent: "codex", session: "dugong", created_at: "2025-03-04T05:06:07Z" };
  const { id } = await store.remember({ ...words, ...labels, share: true });
  expect(await store.show(id)).toMatchObject({ ...words, ...labels, sync_class: "shareable", origin: "owner" });
  for (const word of Object.values(words).flat()) expect(await idsFound(store, word), word).toEqual([id]);
  expect(readFileSync(storePaths.ledger, "latin1")).not.toMatch(/walrus|narwhal|beluga|orca|dugong/);
});

test.each([
  '---\nid: "mem-aaaaaaaaaa"\n---\nfront matter of its own',
  "  leading and trailing space \n\n",
  "line\u2028separator, \u0085 and \ufeff",
  '日本語 🦦 "quotes" \\ $&',
])("text comes back from its file as it went in: %j", async (text) => {
  const { store } = await storeWith();
  const { id } = await store.remember({ body: text, key: text });
  expect(await store.show(id)).toMatchObject({ body: text, key: text, status: "active" });
});

test.each([
  [{}, "INVALID_INPUT", "body"],
  [{ body: " \n\u200b" }, "INVALID_INPUT", "body"],
  [{ body: "x", title: "" }, "INVALID_INPUT", "title"],
  [{ body: "x", colour: "red" }, "INVALID_INPUT", "colour"],
  [{ body: "x", origin: "owner" }, "INVALID_INPUT", "origin"],
  [{ body: "<private>all of it</private>" }, "INVALID_INPUT", "body"],
  [{ body: "x".repeat(65_537) }, "TOO_LARGE", "body"],
  [{ body: "x", supersedes: "mem-aaaaaaaaaa" }, "NOT_FOUND", "mem-aaaaaaaaaa"],
])("a bad memory is refused by name, and its batch with it (%#)", async (input, code, name) => {
  const { storePaths, store } = await storeWith();
  const refusal = { code, message: expect.stringContaining(name) };
  await expect(store.rememberAll([{ body: "Good." }, input])).rejects.toMatchObject(refusal);
  expect(rowsOf(storePaths)).toEqual([]);
});

test.each([
  { name: "the same text", second: {}, outcome: "unchanged" },
  { name: "other spacing and composition", second: { body: " Cafe\u0301  opens\nearly." }, outcome: "unchanged" },
  { name: "a new tag", second: { tags: ["hours"] }, outcome: "updated" },
  { name: "a first key", second: { key: "a" }, outcome: "updated" },
  { name: "no key after one", first: { key: "a" }, second: {}, outcome: "unchanged" },
  { name: "the same key", first: { key: "a" }, second: { key: "a" }, outcome: "unchanged" },
  { name: "a key's new text", first: { key: "a" }, second: { key: "a", body: "Shut." }, outcome: "updated" },
  { name: "another key", first: { key: "a" }, second: { key: "b" }, outcome: "created" },
  { name: "another title", first: { title: "Oslo" }, second: { title: "Rome" }, outcome: "created" },
])("saving again with $name is $outcome, within a batch too", async ({ first, second, outcome }) => {
  const inputs = [first, second].map((fields) => ({ body: "Café opens early.", ...fields }));
  for (const calls of [[inputs], inputs.map((input) => [input])]) {
    const { storePaths, store } = await storeWith();
    const saved = [];
    for (const batch of calls) saved.push(...(await store.rememberAll(batch)));
    expect(saved[1].outcome).toBe(outcome);
    expect(await store.list()).toHaveLength(outcome === "created" ? 2 : 1);
    expect(rowsOf(storePaths)).toHaveLength(outcome === "unchanged" ? 1 : 2);
  }
});

test("superseding retires the old memory once, and undo swaps them back and forth", async () => {
  const { store, ids } = await storeWith("Use yarn.");
  const request = { body: "Use pnpm.", supersedes: ids[0] };
  const { id } = await store.remember(request);
  expect(await store.show(ids[0])).toMatchObject({ status: "superseded", superseded_by: id });
  expect(await idsFound(store, "yarn")).toEqual([]);
  expect(await store.remember(request)).toMatchObject({ id, outcome: "unchanged" });
  await expect(store.remember({ ...request, body: "Use bun." })).rejects.toMatchObject({ code: "CONFLICT" });
  for (const body of ["Use yarn.", "Use pnpm.", "Use yarn."]) {
    await store.undo(id);
    expect(await bodiesOf(store)).toEqual([body]);
  }
});

test("an edit makes a revision, moves the file with the kind, and belongs to its writer", async () => {
  const { storePaths, store, ids } = await storeWith("Use yarn.");
  const [id] = ids;
  const before = await store.show(id);
  await (await storePaths.open({ agent: "codex" })).edit(id, {
    body: "Use pnpm.",
    kind: "decision",
    if_hash: before.hash,
  });
  const after = await store.show(id);
  expect(after).toMatchObject({ title: expect.stringContaining("pnpm"), parents: [before.rev], origin: "agent" });
  expect([existsSync(before.file), existsSync(after.file)]).toEqual([false, true]);
  expect([await idsFound(store, "yarn"), await idsFound(store, "pnpm")]).toEqual([[], [id]]);
  expect(await store.edit(id, { kind: "decision" })).toMatchObject({ outcome: "unchanged", seq: after.seq });
  await expect(store.edit(id, {})).rejects.toMatchObject({ code: "INVALID_INPUT" });
  const late = store.edit(id, { body: "Use bun.", if_hash: before.hash });
  await expect(late).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
  expect(await bodiesOf(store)).toEqual(["Use pnpm."]);
});

test("each undo goes one change further back, and history keeps them all", async () => {
  const { store, ids } = await storeWith("One.");
  const [id] = ids;
  await store.edit(id, { body: "Two." });
  await store.edit(id, { body: "Three.", kind: "fix" });
  await store.forget(id, { reason: "wrong" });
  await expect(store.edit(id, { body: "Four." })).rejects.toMatchObject({ code: "CONFLICT" });
  const steps = [];
  for (let turn = 0; turn < 5; turn++) steps.push([(await store.undo(id)).undone, ...(await bodiesOf(store))]);
  expect(steps).toEqual([
    ["forgotten", "Three."],
    ["edited", "Two."],
    ["edited", "One."],
    ["created"],
    ["forgotten", "One."],
  ]);
  expect(await store.show(id)).toMatchObject({ kind: "fact" });
  expect((await store.history(id)).slice(0, 6)).toMatchObject([
    { seq: 1, action: "created", actor: "owner", memory: { body: "One." } },
    { action: "edited", memory: { body: "Two." } },
    { action: "moved" },
    { action: "edited", memory: { body: "Three." } },
    { seq: 5, action: "forgotten", reason: "wrong" },
    { action: "restored", undoes: 5 },
  ]);
});

test("a forgotten key is revived by saving it, but not by an import", async () => {
  const { store } = await storeWith();
  const input = { body: "Use yarn.", key: "tool" };
  const { id } = await store.remember(input);
  await store.forget(id);
  await store.import([Buffer.from(JSON.stringify(input))]);
  expect(await bodiesOf(store)).toEqual([]);
  expect(await store.remember(input)).toMatchObject({ id, status: "active" });
  expect(await actionsOf(store, id)).toEqual(["created", "forgotten", "restored"]);
});
