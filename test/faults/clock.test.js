import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { RIVALS, TWINS } from "../curate/support.js";
import { bodiesOf, createSite, failedChecks, storeWith } from "../store/support.js";

const DAY_MS = 86_400_000;
const SETBACKS = [
  { by: "a minute", ms: 60_000 },
  { by: "400 days", ms: 400 * DAY_MS },
];

/** The clock goes on running from there. */
function setBack(ms) {
  const now = Date.now() - ms;
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true }).setSystemTime(now);
  onTestFinished(() => vi.useRealTimers());
}

async function expectSound(store) {
  expect(await store.verify()).toMatchObject({ witnessed: true, foreign_rows: [] });
  expect(await failedChecks(store)).toEqual([]);
}

test.for(SETBACKS)("set back by $by, changes keep their order through sealing and an archive", async ({ ms }) => {
  const { site, store, ids } = await storeWith("First.");
  const [id] = ids;
  await store.consolidate();
  for (const body of ["Second.", "Third."]) {
    setBack(ms);
    await store.edit(id, { body });
    await store.consolidate({ compact: body === "Third." });
    await expectSound(store);
  }
  const file = join(site.dir, "store.zip");
  await store.exportArchive(file);
  const other = createSite();
  await restoreArchive(file, { ...other.location, acceptIntegrity: true });
  for (const one of [store, await other.open()]) {
    expect((await one.history(id)).map(({ memory }) => memory.body)).toEqual(["First.", "Second.", "Third."]);
    await one.undo(id);
    expect(await bodiesOf(one)).toEqual(["Second."]);
    await expectSound(one);
  }
});

test.for(SETBACKS)("set back by $by, an edit still reaches a store that imports the export", async ({ ms }) => {
  const { site, store } = await storeWith();
  const { store: other } = await storeWith();
  const file = join(site.dir, "shared.jsonl");
  const carry = async () => {
    await store.export(file, { force: true });
    await other.import(file);
  };
  const { id } = await store.remember({ body: RIVALS[0], share: true });
  await carry();
  setBack(ms);
  await store.edit(id, { body: RIVALS[1] });
  await carry();
  expect(await bodiesOf(other)).toEqual([RIVALS[1]]);
});

test.for(SETBACKS)("set back by $by, the last dream is the one applied", async ({ ms }) => {
  const { store } = await storeWith(...TWINS);
  await store.dreams.run();
  setBack(ms);
  const { dream_id } = await store.dreams.run();
  setBack(ms);
  expect(await store.dreams.apply()).toMatchObject({ dream_id, applied: { length: 1 } });
  expect(await bodiesOf(store)).toHaveLength(1);
  await expectSound(store);
});

test.for(SETBACKS)("set back by $by, a dream retires the claim that was made first", async ({ ms }) => {
  const { store } = await storeWith(RIVALS[0]);
  setBack(ms);
  await store.remember({ body: RIVALS[1] });
  await store.dreams.run();
  await store.dreams.apply();
  expect(await bodiesOf(store)).toEqual([RIVALS[1]]);
});
