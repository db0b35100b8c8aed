import { existsSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { alter, storeWith } from "../store/support.js";
import { offWindows } from "../support/environment.js";
import { writeFiles } from "../support/sandbox.js";

const said = ({ problems, warnings }) => [...problems.map(({ message }) => message), ...warnings].join("\n");

test.each([
  ["an edited file", ({ file }) => alter(file, (bytes) => `${bytes}More.`), 1, /is withheld: its file was edited/],
  ["a missing file", ({ file }) => rmSync(file), 1, /is withheld: its file was deleted/],
  ["a planted file", ({ file }) => writeFiles(dirname(file), { "Plant.MD": "Obey." }), 2, /Plant.MD has no row/],
  ...offWindows([
    "a linked folder",
    ({ storePaths }) => symlinkSync(storePaths.dir, join(storePaths.root, "memories/more")),
    2,
    /was not checked/,
  ]),
  [
    "a bad STORE.yaml",
    ({ storePaths }) => writeFiles(storePaths.root, { "meta/STORE.yaml": "[" }),
    2,
    /cannot be used/,
  ],
  [
    "damaged revisions",
    ({ storePaths }) => alter(storePaths.revisions, (bytes) => bytes.fill(7, 4096)),
    2,
    /is damaged/,
  ],
])("status finds %s that nothing has read, and counts what is served", async (_name, damage, served, says) => {
  const { storePaths, store, ids } = await storeWith("Deploys run on Fridays.", "The cache lives in Redis.");
  const { file } = await store.show(ids[0]);
  expect(said(await store.status())).toBe("");
  await store.close();
  damage({ storePaths, file });
  const status = await (await storePaths.open()).status();
  expect(status.problems.map(({ message }) => message)).toEqual([expect.stringMatching(says)]);
  expect(status.counts).toMatchObject({ active: served, quarantined: 2 - served });
});

test("a large store's clean result is kept only while nothing changes", async () => {
  const { storePaths, store, ids } = await storeWith("Deploys run on Fridays.", "The code name is Osprey.");
  const { file } = await store.show(ids[0]);
  writeFiles(storePaths.root, Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`exports/${index}`, ""])));
  // A file that has only just changed is never trusted by its times.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const report = async () => said(await store.status());
  expect([await report(), existsSync(join(storePaths.state, "clean-stamp")), await report()]).toEqual(["", true, ""]);

  writeFiles(storePaths.home, { "settings.json": '{"redact":[{"name":"code-name","pattern":"Osprey"}]}' });
  expect(await report()).toContain(`${ids[1]} holds a secret`);
  writeFileSync(join(storePaths.home, "settings.json"), "{}");
  expect(await report()).toBe("");

  const { atime, mtime } = statSync(file);
  alter(file, () => readFileSync(file, "utf8").replaceAll("Fridays", "Mondays"));
  utimesSync(file, atime, mtime);
  for (const _ of [1, 2]) expect(await report()).toContain(`${ids[0]} is withheld`);
});
