import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { noteExposure } from "../../src/capture/extract/exposure.ts";
import { copyOfState, openState } from "../../src/store/index.ts";
import { offWindows } from "../support/environment.js";
import { createStorePaths } from "./support.js";

const CALLER = { agent: "claude", session: "s1" };
const stateFiles = ({ state }) =>
  readdirSync(state).flatMap((name) => (name.startsWith("state.sqlite") ? join(state, name) : []));

async function storeInUse() {
  const storePaths = createStorePaths();
  const store = await storePaths.open(CALLER);
  expect(await store.remember({ body: "Otters swim." })).toMatchObject({ status: "active" });
  return { storePaths, store };
}

function markExposed(storePaths) {
  const state = openState(storePaths, () => {}, 1000);
  onTestFinished(() => state.close());
  noteExposure(state, CALLER);
}

test.each([
  { fate: "left alone", befall: () => {} },
  ...offWindows(
    { fate: "deleted", befall: (file) => rmSync(file) },
    {
      fate: "replaced by garbage",
      befall(file) {
        rmSync(file);
        writeFileSync(file, "garbage!".repeat(1000));
      },
    },
  ),
])("an open store sees a later mark in a state database that was $fate", async ({ befall }) => {
  const { storePaths, store } = await storeInUse();
  for (const file of stateFiles(storePaths)) befall(file);
  markExposed(storePaths);
  expect(await store.remember({ body: "Voles hide." })).toMatchObject({ status: "candidate" });
});

test("a copy of the state database holds what an open connection has written", async () => {
  const { storePaths } = await storeInUse();
  markExposed(storePaths);
  const copy = copyOfState(storePaths);
  onTestFinished(() => copy.close());
  expect(copy.all("SELECT session, is_exposed FROM sessions")).toEqual([{ session: "s1", is_exposed: 1 }]);
});
