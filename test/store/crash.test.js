import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { filesHolding } from "../support/sandbox.js";
import { alter, bodiesOf, createSite, idsFound, rowsOf, runClient, storeWith } from "./support.js";

const BEFORE = ["Deploys run on Fridays.", "Mara owns billing."];
const AFTER = ["Deploys run on Mondays.", "Retry the zeppelin job.", "Tomas owns billing."];
const SWEEP = { timeout: 600_000 };

/** A store, and a batch that creates, moves and replaces files. Each kind has its own folder, so the steps never vary. */
async function prepare() {
  const { site, store } = await storeWith();
  const [, old] = await store.rememberAll([
    { body: BEFORE[0], key: "deploys" },
    { body: BEFORE[1], kind: "person" },
  ]);
  await store.close();
  const batch = [
    { body: AFTER[0], key: "deploys", kind: "preference" },
    { body: AFTER[1], kind: "fix" },
    { body: AFTER[2], kind: "decision", supersedes: old.id },
  ];
  return { site, commit: (killAt) => runClient(site, [["rememberAll", batch]], { killAt }) };
}

/** Checks all that must hold after any crash, and says whether the batch is there. */
async function expectSound(site, step) {
  const store = await site.open();
  const bodies = await bodiesOf(store);
  expect([BEFORE, AFTER], step).toContainEqual(bodies);
  const isWhole = bodies.length === AFTER.length;
  expect(await store.verify(), step).toMatchObject({ rows: isWhole ? 7 : 2, foreign_rows: [] });
  expect(await store.status(), step).toMatchObject({ withheld: [], problems: [] });
  expect(await idsFound(store, "zeppelin"), step).toHaveLength(isWhole ? 1 : 0);
  expect(filesHolding(join(site.root, "memories"), "owns billing"), step).toHaveLength(isWhole ? 2 : 1);
  expect(filesHolding(join(site.root, "memories"), "Deploys run"), step).toHaveLength(1);
  if (!isWhole) expect(filesHolding(site.dir, "zeppelin"), step).toEqual([]);
  expect(await store.remember({ body: "Life goes on." }), step).toMatchObject({ seq: isWhole ? 8 : 3 });
  expect(readdirSync(dirname(site.witness)), step).toHaveLength(1);
  await store.close();
  return isWhole;
}

/** Runs `attempt` for step 1, 2, … two at a time, until its process outlives the last step. */
async function sweep(attempt) {
  const outcomes = [];
  while (outcomes.at(-1)?.killed !== false) {
    outcomes.push(...(await Promise.all([attempt(outcomes.length + 1), attempt(outcomes.length + 2)])));
  }
  return outcomes;
}

test("killed at any step of a commit, the batch is whole or absent", SWEEP, async () => {
  const outcomes = await sweep(async (killAt) => {
    const { site, commit } = await prepare();
    const run = await commit(killAt);
    return { ...run, isWhole: await expectSound(site, run.step) };
  });
  const commitPoint = outcomes.findIndex(({ step }) => step === "after half current.binlog");
  expect(commitPoint).toBeGreaterThan(0);
  expect(outcomes.map(({ isWhole }) => isWhole)).toEqual(outcomes.map((_, index) => index > commitPoint));
});

test.for([
  { crash: "half current.binlog", isWhole: false, includes: "before ftruncateSync current.binlog" },
  { crash: "fsyncSync current.binlog", isWhole: true, includes: "before fsyncSync current.binlog" },
])(
  "killed at any step of the recovery from $crash, the next one finishes",
  SWEEP,
  async ({ crash, isWhole, includes }) => {
    const outcomes = await sweep(async (killAt) => {
      const { site, commit } = await prepare();
      await commit(crash);
      const run = await runClient(site, [["refresh"]], { killAt });
      expect(await expectSound(site, run.step), run.step).toBe(isWhole);
      return run;
    });
    expect(outcomes.map(({ step }) => step)).toContain(includes);
  },
);

test("killed at any step of its creation, a store is made by the next open", SWEEP, async () => {
  const outcomes = await sweep(async (killAt) => {
    const site = createSite();
    const run = await runClient(site, [], { killAt });
    const store = await site.open();
    expect(await store.remember({ body: "First." }), run.step).toMatchObject({ seq: 1 });
    expect(readdirSync(site.root).sort(), run.step).toEqual([
      ".lock",
      "HEAD",
      "audit",
      "index",
      "manifest.json",
      "memories",
    ]);
    return run;
  });
  expect(outcomes.map(({ step }) => step)).toContain("after half manifest.tmp");
});

test.each([
  { first: "verify", crash: "half current.binlog", isWhole: false },
  { first: "verify", crash: "fsyncSync current.binlog", isWhole: true },
  { first: "accept", crash: "half current.binlog", isWhole: false },
  { first: "accept", crash: "fsyncSync current.binlog", isWhole: true },
])("$first recovers from a crash at $crash before it judges", async ({ first, crash, isWhole }) => {
  const { site, commit } = await prepare();
  await commit(crash);
  expect(await (await site.open())[first]()).toMatchObject({ rows: isWhole ? 7 : 2 });
  expect(await expectSound(site)).toBe(isWhole);
});

test("a batch that is cut between two of its rows is dropped", async () => {
  const { site, commit } = await prepare();
  await commit("fsyncSync current.binlog");
  truncateSync(site.ledger, rowsOf(site)[3].end);
  expect(await expectSound(site)).toBe(false);
  expect(site.log()).toContain("recovery: dropped the unacknowledged commit at row 3");
});

test.each([
  { where: "before the batch", crash: "half current.binlog", row: 1 },
  { where: "in a batch that HEAD covers", crash: "renameSync peaks.bin.tmp", row: 4 },
])("an open intent does not excuse damage $where", async ({ crash, row }) => {
  const { site, commit } = await prepare();
  await commit(crash);
  const { offset } = rowsOf(site)[row - 1];
  alter(site.ledger, (bytes) => bytes.fill(0, offset + 40, offset + 44));
  const damaged = readFileSync(site.ledger);
  const store = await site.open();
  await expect(store.remember({ body: "More." })).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  await expect(store.verify()).rejects.toThrow(`first bad ordinal ${row}:`);
  expect(readFileSync(site.ledger)).toEqual(damaged);
});

test.each([
  { change: "an edit", make: (file) => writeFileSync(file, "Mine.") },
  { change: "a dangling link", make: (file) => symlinkSync(`${file}.gone`, file) },
])("recovery leaves $change made after the crash, and withholds it", async ({ make }) => {
  const { site, commit } = await prepare();
  await commit("fsyncSync current.binlog");
  const { path, extra } = rowsOf(site).at(-1);
  rmSync(join(site.root, path));
  make(join(site.root, path));
  const store = await site.open();
  expect(await store.show(extra.id)).toMatchObject({ status: "quarantined" });
  expect(await bodiesOf(store)).toEqual(AFTER);
  expect(existsSync(join(site.root, "conflicts"))).toBe(false);
});
