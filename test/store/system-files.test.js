import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { offWindows } from "../support/environment.js";
import { writeFiles } from "../support/sandbox.js";
import { createStorePaths, failedChecks, storeWith } from "./support.js";

const NAMES = [
  ...["desktop.ini", "Desktop.ini", "Thumbs.db", "ehthumbs.db", "HEAD:Zone.Identifier", "$RECYCLE.BIN/a.md"],
  ...[
    ".DS_Store",
    ...offWindows("Icon\r"),
    "._HEAD",
    "._current.binlog",
    "._a.md",
    "._a.json",
    "._a.md.meta.json",
    ".fseventsd/log",
  ],
  ...[".directory", ".stfolder/marker", ".stversions/a.md", ".dropbox", "~syncthing~a.md.tmp", "@eaDir/a.md"],
  ...[".a.md.swp", "a.md~", "#a.md#", "~$a.md", ".nfs0001"],
];
const clutter = Object.fromEntries(NAMES.map((name) => [name, "\0\x05\x16\x07"]));

test("the system's own files, in every folder of a store, are no fault and stop nothing", async () => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  await store.consolidate();
  const folders = readdirSync(storePaths.root, { recursive: true, withFileTypes: true }).filter((one) =>
    one.isDirectory(),
  );
  for (const folder of [storePaths.root, ...folders.map(({ parentPath, name }) => join(parentPath, name))]) {
    writeFiles(folder, clutter);
  }
  await store.remember({ body: "The cache lives in Redis." });
  expect(await failedChecks(store)).toEqual([]);
  expect(await store.status()).toMatchObject({ problems: [], warnings: [], counts: { active: 2 } });
  expect(await store.review().scan()).toMatchObject({ changes: [], unavailable: [] });
  expect(await store.verify()).toMatchObject({ tree_heads: 1 });
  const { left_out } = await store.exportArchive(join(storePaths.dir, "all.zip"));
  expect(left_out.filter(({ what }) => NAMES.some((name) => what.endsWith(name)))).toEqual([]);
});

test("a folder that holds nothing else can become a store", async () => {
  const storePaths = createStorePaths();
  writeFiles(storePaths.root, clutter);
  expect(await (await storePaths.open()).remember({ body: "Prices are cents." })).toMatchObject({ outcome: "created" });
});
