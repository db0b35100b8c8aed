import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { filesHolding } from "../support/sandbox.js";
import { crashes } from "./crashes.js";
import { alter, bodiesOf, createStorePaths, idsFound, rowsOf, runClient, storeWith } from "./support.js";

const BEFORE = ["Deploys run on Fridays.", "Mara owns billing."];
const AFTER = ["Deploys run on Mondays.", "Retry the zeppelin job.", "Tomas owns billing."];

/** A store, and a batch that creates, moves and replaces files. Each kind has its own folder, so the steps never vary. */
async function prepare() {
  const { storePaths, store } = await storeWith();
  const [, old] = await store.rememberAll([
    { body: BEFORE[0], key: "deploys" },
    { body: BEFORE[1], kind: "project" },
  ]);
  await store.close();
  const batch = [
    { body: AFTER[0], key: "deploys", kind: "preference" },
    { body: AFTER[1], kind: "fix" },
    { body: AFTER[2], kind: "decision", supersedes: old.id },
  ];
  const calls = [["rememberAll", batch]];
  return { storePaths, calls, commit: (killAt) => runClient(storePaths, calls, { killAt }) };
}

/** Checks all that must hold after any crash, and says whether the batch is there. */
async function expectSound(storePaths, step) {
  const store = await storePaths.open();
  const bodies = await bodiesOf(store);
  expect([BEFORE, AFTER], step).toContainEqual(bodies);
  const isWhole = bodies.length === AFTER.length;
  expect(await store.verify(), step).toMatchObject({ rows: isWhole ? 7 : 2, foreign_rows: [] });
  expect(await store.status(), step).toMatchObject({ withheld: [], problems: [] });
  expect(await idsFound(store, "zeppelin"), step).toHaveLength(isWhole ? 1 : 0);
  expect(filesHolding(join(storePaths.root, "memories"), "owns billing"), step).toHaveLength(isWhole ? 2 : 1);
  expect(filesHolding(join(storePaths.root, "memories"), "Deploys run"), step).toHaveLength(1);
  if (!isWhole) expect(filesHolding(storePaths.dir, "zeppelin"), step).toEqual([]);
  expect(await store.remember({ body: "Life goes on." }), step).toMatchObject({ seq: isWhole ? 8 : 3 });
  expect(readdirSync(dirname(storePaths.witness)), step).toHaveLength(1);
  await store.close();
  return isWhole;
}

test("killed at any step of a commit, the batch is whole or absent", async () => {
  const { storePaths, calls } = await prepare();
  const outcomes = [];
  for await (const step of crashes(storePaths, calls, "current.binlog"))
    outcomes.push({ step, isWhole: await expectSound(storePaths, step) });
  const commitPoint = outcomes.findIndex(({ step }) => step === "after half current.binlog");
  expect(commitPoint).toBeGreaterThan(0);
  expect(outcomes.map(({ isWhole }) => isWhole)).toEqual(outcomes.map((_, index) => index > commitPoint));
});

test.for([
  { crash: "half current.binlog", isWhole: false, includes: "before ftruncateSync current.binlog" },
  { crash: "fsyncSync current.binlog", isWhole: true, includes: "before fsyncSync current.binlog" },
])("killed at any step of the recovery from $crash, the next one finishes", async ({ crash, isWhole, includes }) => {
  const { storePaths, commit } = await prepare();
  await commit(crash);
  const steps = [];
  for await (const step of crashes(storePaths, [["refresh"]], includes)) {
    expect(await expectSound(storePaths, step), step).toBe(isWhole);
    steps.push(step);
  }
  expect(steps).toContain(includes);
});

test("killed at any step of its creation, a store is made by the next open", async () => {
  const storePaths = createStorePaths();
  const steps = [];
  for await (const step of crashes(storePaths, [], "half manifest.tmp")) {
    const store = await storePaths.open();
    expect(await store.remember({ body: "First." }), step).toMatchObject({ seq: 1 });
    expect(readdirSync(storePaths.root).sort().join(" "), step).toBe(".lock HEAD audit index manifest.json memories");
    await store.close();
    steps.push(step);
  }
  expect(steps).toContain("after half manifest.tmp");
});

test.each([
  { first: "verify", crash: "half current.binlog", isWhole: false },
  { first: "verify", crash: "fsyncSync current.binlog", isWhole: true },
  { first: "acceptLedger", crash: "half current.binlog", isWhole: false },
  { first: "acceptLedger", crash: "fsyncSync current.binlog", isWhole: true },
])("$first recovers from a crash at $crash before it judges", async ({ first, crash, isWhole }) => {
  const { storePaths, commit } = await prepare();
  await commit(crash);
  expect(await (await storePaths.open())[first]()).toMatchObject({ rows: isWhole ? 7 : 2 });
  expect(await expectSound(storePaths)).toBe(isWhole);
});

test("a batch that is cut between two of its rows is dropped", async () => {
  const { storePaths, commit } = await prepare();
  await commit("fsyncSync current.binlog");
  truncateSync(storePaths.ledger, rowsOf(storePaths)[3].end);
  expect(await expectSound(storePaths)).toBe(false);
  expect(storePaths.log()).toContain("recovery: dropped the unacknowledged commit at row 3");
});

test.each([
  { where: "before the batch", crash: "half current.binlog", row: 1 },
  { where: "in a batch that HEAD covers", crash: "renameSync peaks.bin.tmp", row: 4 },
])("an open intent does not excuse damage $where", async ({ crash, row }) => {
  const { storePaths, commit } = await prepare();
  await commit(crash);
  const { offset } = rowsOf(storePaths)[row - 1];
  alter(storePaths.ledger, (bytes) => bytes.fill(0, offset + 40, offset + 44));
  const damaged = readFileSync(storePaths.ledger);
  const store = await storePaths.open();
  await expect(store.remember({ body: "More." })).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  await expect(store.verify()).rejects.toThrow(`first bad ordinal ${row}:`);
  expect(readFileSync(storePaths.ledger)).toEqual(damaged);
});

test.each([
  { change: "an edit", make: (file) => writeFileSync(file, "Mine.") },
  { change: "a dangling link", make: (file) => symlinkSync(`${file}.gone`, file) },
])("recovery leaves $change made after the crash, and withholds it", async ({ make }) => {
  const { storePaths, commit } = await prepare();
  await commit("fsyncSync current.binlog");
  const { path, extra } = rowsOf(storePaths).at(-1);
  rmSync(join(storePaths.root, path));
  make(join(storePaths.root, path));
  const store = await storePaths.open();
  expect(await store.show(extra.id)).toMatchObject({ status: "quarantined" });
  expect(await bodiesOf(store)).toEqual(AFTER);
  expect(existsSync(join(storePaths.root, "conflicts"))).toBe(false);
});

test("a witness whose last line was torn counts as the line before it", async () => {
  const { storePaths, store } = await storeWith();
  await store.remember({ body: BEFORE[0] });
  await store.close();
  const whole = readFileSync(storePaths.witness, "utf8");
  const lastLine = whole.lastIndexOf("\n");
  // First the line that closes a commit is torn, then the intent of one that got no further.
  for (const torn of [whole.slice(0, -20), `${whole}${whole.slice(lastLine, -20)}`]) {
    writeFileSync(storePaths.witness, torn);
    const reopened = await storePaths.open();
    expect(await bodiesOf(reopened)).toEqual([BEFORE[0]]);
    expect(await reopened.verify()).toMatchObject({ rows: 1, foreign_rows: [] });
    await reopened.close();
  }
});

test("the witness stops growing, however many writes there are", async () => {
  const { storePaths, store } = await storeWith();
  const sizes = [];
  for (let n = 0; n < 100; n++) {
    await store.remember({ body: `Queue ${n} is drained hourly.` });
    sizes.push(readFileSync(storePaths.witness).length);
  }
  expect(Math.max(...sizes)).toBeLessThan(100 * 1024);
  expect(sizes.some((size, n) => size < sizes[n - 1])).toBe(true);
  expect(await store.verify()).toMatchObject({ rows: 100, foreign_rows: [] });
  await store.close();
});
