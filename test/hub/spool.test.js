import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { statePath } from "../../src/store/home/state-files.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { spoolUse } from "../../src/store/sharing/usage-spool.ts";
import { filesIn, shipSpools } from "../../src/sync/send-usage.ts";
import { scratchDir } from "../support/sandbox.js";

const [SHARED, PRIVATE] = ["mem-aaaaaaaaaa", "mem-bbbbbbbbbb"];

test("a spool holds ids and hashes, and a failure at any step of shipping loses and doubles nothing", async () => {
  const home = scratchDir();
  const storePaths = storePathsOf(home, `${home}/store`);
  const folder = statePath(storePaths, "spool");
  mkdirSync(folder, { recursive: true });
  const use = (session) =>
    spoolUse(storePaths, session, "injected", [{ id: SHARED }, { id: PRIVATE }, { id: "map:src" }]);
  for (const session of ["first session", "first session", "second session"]) use(session);
  const files = filesIn(folder);
  expect(files).toHaveLength(2);
  expect(files.map((file) => file + readFileSync(file)).join()).not.toMatch(/first|second|map:/);
  for (const file of files) appendFileSync(file, '\n{"event":"torn by a cra');
  use("second session");

  const received = new Map();
  const shipWith = (answer) =>
    shipSpools({ call: async (_route, { events }) => answer(events) }, folder, (id) => id === SHARED);
  const take = (events) => {
    for (const { event, id } of events) received.set(event, id);
    return { counted: events.length };
  };
  const lose = () => Promise.reject(new Error("lost"));
  await expect(shipWith(lose)).rejects.toThrow("lost");
  use("first session");
  await expect(shipWith((events) => take(events) && lose())).rejects.toThrow("lost");
  await shipWith(take);
  expect([[...received.values()], filesIn(folder)]).toEqual([Array(5).fill(SHARED), []]);
});
