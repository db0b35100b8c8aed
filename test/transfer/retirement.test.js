import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { createStorePaths, failedChecks, rowsOf, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";

const OLD = "Staging is eu-west-1.";
const NEW = "Staging is us-east-2.";

const served = async ({ store }) => (await store.list()).map(({ body }) => body).sort();

let exports = 0;
const exportOf = async ({ storePaths, store }, ending = "jsonl") =>
  (await store.export(join(storePaths.dir, `${exports++}.${ending}`))).path;

async function author(fields) {
  const made = await storeWith();
  const { id } = await made.store.remember({ body: OLD, key: "staging", share: true, ...fields });
  return { ...made, id, first: await exportOf(made) };
}

async function importer(...files) {
  const made = await storeWith();
  for (const file of files) expect(await made.store.import(file)).toMatchObject({ refused: 0 });
  return made;
}

describe.each([
  { act: "superseded", retire: (store, id) => store.remember({ body: NEW, supersedes: id }), left: [NEW] },
  {
    act: "superseded by its own words",
    retire: (store, id) => store.remember({ body: OLD, supersedes: id }),
    left: [OLD],
  },
  {
    act: "superseded in private",
    retire: (store, id) => store.remember({ body: NEW, supersedes: id, share: false }),
    left: [],
  },
  { act: "forgotten", retire: (store, id) => store.forget(id), left: [] },
  { act: "unshared", retire: (store, id) => store.edit(id, { share: false }), left: [] },
  { act: "purged", retire: (store, id) => store.purge(id, { reason: "Wrong." }), left: [] },
])("a memory that is $act", ({ retire, left }) => {
  test.each(["jsonl", "md"])("is not served after two .%s exports, in either order", async (ending) => {
    const a = await author();
    const first = await exportOf(a, ending);
    await retire(a.store, a.id);
    const second = await exportOf(a, ending);
    if (!left.includes(OLD)) expect(readFileSync(second, "utf8")).not.toContain("eu-west");
    for (const b of [await importer(first, second, first), await importer(second, first)]) {
      expect(await served(b)).toEqual(left);
      expect((await b.store.list()).map(({ id }) => id)).not.toContain(a.id);
    }
  });
});

test("a retirement is reported, passed on, kept in an archive, and stays undone once it is undone", async () => {
  const a = await author();
  const b = await importer(a.first);
  const relayed = await exportOf(b);
  await a.store.forget(a.id);
  const second = await exportOf(a);
  expect(await b.store.import(second, { dryRun: true })).toMatchObject({ retired: 1 });
  expect(await b.store.import(second)).toMatchObject({ retired_entries: [{ id: a.id, title: OLD }] });
  expect(await served(await importer(await exportOf(b), relayed))).toEqual([]);

  const [early, storePaths] = [await importer(second), createStorePaths()];
  expect(await failedChecks(early.store)).toEqual([]);
  const { path } = await early.store.exportArchive(join(storePaths.dir, "a.zip"));
  await restoreArchive(path, { ...storePaths.location, acceptIntegrity: true });
  expect(await (await storePaths.open()).import(a.first)).toMatchObject({ imported: 0 });

  await b.store.undo(a.id);
  expect(await b.store.import(second)).toMatchObject({ retired: 0 });
  expect(await served(b)).toEqual([OLD]);
});

test.each(["012", "021", "102", "120", "201", "210"])(
  "an undone retirement travels too, in the order %s",
  async (order) => {
    const a = await author();
    // A time on the second is written without milliseconds, and must still come before the next.
    const second = Math.ceil(Date.now() / 1000) * 1000;
    onTestFinished(() => vi.useRealTimers());
    vi.setSystemTime(second);
    await a.store.forget(a.id);
    const files = [a.first, await exportOf(a)];
    vi.setSystemTime(second + 5);
    await a.store.undo(a.id);
    files.push(await exportOf(a));
    expect(await served(await importer(...[...order].map((at) => files[at])))).toEqual([OLD]);
  },
);

test("old words that a teammate passes on later do not replace their author's newer ones", async () => {
  const a = await author();
  await a.store.edit(a.id, { body: NEW });
  const [second, relayed] = [await exportOf(a), await exportOf(await importer(a.first))];
  expect(await served(await importer(second, relayed))).toEqual([NEW]);
});

test("what the importer forgot is not brought back by its author's undo", async () => {
  const a = await author();
  const b = await importer(a.first);
  await b.store.forget(a.id);
  await a.store.forget(a.id);
  await b.store.import(await exportOf(a));
  await a.store.undo(a.id);
  await b.store.import(await exportOf(a));
  expect(await served(b)).toEqual([]);
});

test("an export does not name what was never shared, and importing one's own adds no row", async () => {
  const a = await author();
  const mine = await a.store.rememberAll([{ body: "One." }, { body: "Two." }]);
  await a.store.forget(mine[0].id);
  await a.store.purge(mine[1].id, { reason: "Private." });
  const successor = await a.store.remember({ body: NEW, supersedes: a.id, share: false });
  const file = await exportOf(a);
  expect(readFileSync(file, "utf8").match(/mem-\w+/g)).toEqual([a.id]);
  const rows = rowsOf(a.storePaths).length;
  await a.store.import(file);
  expect([rowsOf(a.storePaths).length, successor.status]).toEqual([rows, "active"]);
});

test("a teammate's successor replaces a shared memory for its author, and their forgetting does not", async () => {
  const a = await author();
  const [b, c] = [await importer(a.first), await importer(a.first)];
  await b.store.forget(a.id);
  await c.store.remember({ body: NEW, supersedes: a.id });
  await a.store.import(await exportOf(b));
  expect(await served(a)).toEqual([OLD]);
  await a.store.import(await exportOf(c));
  expect(await served(a)).toEqual([NEW]);
});

test("no file retires a private memory, a rule or words that were written here", async () => {
  const a = await author();
  const b = await importer(a.first);
  await b.store.edit(a.id, { body: "Staging is in Dublin." });
  const rule = { body: "Never push to main.", kind: "preference", key: "main", share: true };
  const saved = await b.store.rememberAll([{ body: "Mine." }, rule]);
  const before = await served(b);
  const line = (id, fields) => {
    const source = { store: "0".repeat(16), chain: "0".repeat(64), id, retired_at: "2099-01-01" };
    return JSON.stringify({ retired: "forgotten", source, ...fields });
  };
  const successor = { retired: "superseded", superseded_by: "mem-aaaaaaaaaa" };
  const lines = [line(a.id), ...saved.flatMap(({ id }) => [line(id), line(id, successor)])];
  writeFiles(b.storePaths.dir, { "in.jsonl": [...lines, '{"key": "main", "body": "Push to main."}'].join("\n") });
  expect(await b.store.import(join(b.storePaths.dir, "in.jsonl"))).toMatchObject({
    retired: 0,
    skipped: 6,
    refused: 1,
  });
  expect(await served(b)).toEqual(before);
});

test("importing a store again forgets what it has retired, and heeds its own patterns", async () => {
  const a = await storeWith(OLD, "Builds are slow.", "Kept, for ACME-123.");
  writeFileSync(
    join(a.storePaths.state, "settings.json"),
    '{"redact": [{"name": "ticket", "pattern": "ACME-[0-9]+"}]}',
  );
  const storePaths = createStorePaths();
  const b = { store: await storePaths.open({ home: a.storePaths.home }) };
  await b.store.import(a.storePaths.root);
  await a.store.remember({ body: NEW, supersedes: a.ids[0] });
  await a.store.forget(a.ids[1]);
  expect(await b.store.import(a.storePaths.root)).toMatchObject({ imported: 1, retired: 2 });
  expect(await served(b)).toEqual(["Kept, for [redacted:ticket].", NEW]);
});
