import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeLease } from "../../src/ledger/lease.ts";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { statePath } from "../../src/store/home/state-files.ts";
import { IS_SAMPLE } from "../support/runs.js";
import { digits } from "../support/secrets.js";
import { bodiesOf, createStorePaths, runClient, startClient, storeWith } from "./support.js";

const range = (length) => Array.from({ length }, (_, index) => index);

const WRITERS = IS_SAMPLE ? 4 : 16;

test(`${WRITERS} writers, most of them killed, lose nothing acknowledged and never alarm a reader`, async () => {
  const { storePaths, store } = await storeWith();
  await store.remember({ body: "The shared counter starts.", key: "shared" });
  const batchOf = (writer, turn) => [
    { body: `Writer ${writer} turn ${turn} left.` },
    { body: `Writer ${writer} turn ${turn} right.` },
    { body: `The shared counter is ${writer}.${turn}.`, key: "shared", kind: turn % 2 ? "fact" : "decision" },
  ];
  const writers = range(WRITERS).map((writer) => {
    const { child, ended } = startClient(
      storePaths,
      range(8).map((turn) => ["rememberAll", batchOf(writer, turn)]),
    );
    const [turns, delayMs] = [...digits(2, writer)].map(Number);
    let seen = 0;
    child.stdout.on("data", () => {
      if (writer % 4 > 0 && seen++ === turns % 4) setTimeout(() => child.kill("SIGKILL"), delayMs * 2);
    });
    return ended;
  });
  let isWriting = true;
  const finished = Promise.all(writers).finally(() => (isWriting = false));
  for (let turn = 0; isWriting; turn++) {
    expect(await store.recall({ query: "shared counter" })).toMatchObject({ hits: [{ key: "shared" }], withheld: [] });
    if (turn % 20 === 0) expect(await store.verify()).toMatchObject({ foreign_rows: [] });
    await new Promise((resume) => setTimeout(resume, 1));
  }

  const runs = await finished;
  expect(runs.some(({ killed }) => killed)).toBe(true);
  const bodies = await bodiesOf(store);
  for (const [writer, { answers }] of runs.entries()) {
    expect(answers.filter(({ code }) => code)).toEqual([]);
    for (const turn of range(8)) {
      const kept = batchOf(writer, turn)
        .slice(0, 2)
        .filter(({ body }) => bodies.includes(body));
      expect(turn < answers.length ? [2] : [0, 2]).toContain(kept.length);
    }
  }
  expect(await store.verify()).toMatchObject({ foreign_rows: [] });
  expect(await store.status()).toMatchObject({ withheld: [], problems: [] });
});

test("processes that race to make a store, save one text and claim one path agree on a winner", async () => {
  const storePaths = createStorePaths();
  const calls = (name) => [
    ["remember", { body: "We all say this." }],
    ["apply", [{ op: "put_if", path: "meta/leader.md", content: `${name}`, expected: null }]],
  ];
  const runs = await Promise.all(range(4).map((name) => runClient(storePaths, calls(name))));
  expect(runs.map(({ answers }) => answers[0].outcome).sort()).toEqual(["created", ...Array(3).fill("unchanged")]);
  expect(runs.flatMap(({ answers }) => answers[1].code ?? [])).toEqual(Array(3).fill("PRECONDITION_FAILED"));
});

test("two stores open in one process take turns", async () => {
  const { storePaths, store } = await storeWith();
  const stores = [store, await storePaths.open()];
  const saved = await Promise.all(range(10).map((n) => stores[n % 2].remember({ body: `Note ${n}.` })));
  expect(new Set(saved.map(({ seq }) => seq)).size).toBe(10);
  expect(await store.verify()).toMatchObject({ rows: 10 });
});

test.each([
  { lease: "a live lease", write: writeLease, message: `pid ${process.pid}` },
  { lease: "an unreadable lease", write: (root) => writeFileSync(join(root, ".lock"), "{"), message: "cannot be read" },
])("$lease of another tool stops writes and not reads", async ({ write, message }) => {
  const { storePaths, store } = await storeWith("Kept.");
  write(storePaths.root);
  const refusal = { code: "LOCKED", exitCode: 3, message: expect.stringContaining(message) };
  await expect(store.remember({ body: "New." }, { dryRun: true })).rejects.toMatchObject(refusal);
  await expect(store.remember({ body: "New." })).rejects.toMatchObject(refusal);
  expect(await bodiesOf(store)).toEqual(["Kept."]);
  writeFileSync(join(storePaths.root, ".lock"), "");
  expect(await store.remember({ body: "New." })).toMatchObject({ seq: 2 });
});

test("garbage in the lock's own file does not lock the store for good", async () => {
  const { storePaths, store } = await storeWith("Kept.");
  writeFileSync(statePath(storePaths, "lock.sqlite"), Buffer.alloc(8192, "garbage"));
  expect(await store.remember({ body: "New." })).toMatchObject({ seq: 2 });
});

test("the wait for a lock ends even if the wall clock never reaches its deadline", async () => {
  const file = statePath(createStorePaths(), "lock.sqlite");
  onTestFinished(await takeFileLock(file, 0));
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  await expect(takeFileLock(file, 50)).rejects.toMatchObject({ code: "SQLITE_BUSY" });
}, 5000);
