import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { createSandbox, scratchDir } from "../support/sandbox.js";
import { fingerprint, runClient, storeWith } from "./support.js";

const NOBODY = 65534;

/** Root ignores permissions, so under root the client runs as another user. */
async function runReadOnly(storePaths, calls) {
  const dropRoot = process.getuid() === 0 ? { uid: NOBODY, scratch: scratchDir() } : undefined;
  if (dropRoot) execFileSync("chown", ["-R", String(NOBODY), storePaths.dir]);
  execFileSync("chmod", ["-R", "a-w", storePaths.dir]);
  try {
    return (await runClient(storePaths, calls, { dropRoot })).answers;
  } finally {
    execFileSync("chmod", ["-R", "u+w", storePaths.dir]);
  }
}

test.each([
  { state: "at rest", rows: 2 },
  { state: "without an index", rows: 2, spoil: (storePaths) => rmSync(dirname(storePaths.index), { recursive: true }) },
  {
    state: "with an index that is behind",
    rows: 2,
    spoil: (storePaths, early) => writeFileSync(storePaths.index, early),
  },
  {
    state: "with a garbage index",
    rows: 2,
    spoil: (storePaths) => writeFileSync(storePaths.index, "garbage!".repeat(999)),
  },
  { state: "after a torn append", rows: 1, killAt: "half current.binlog" },
  { state: "after a crash before the files", rows: 2, killAt: "fsyncSync current.binlog" },
])("a read-only home $state can be read, and points writers to MCP", async ({ rows, spoil, killAt }) => {
  const { storePaths, store } = await storeWith("Otters swim.");
  await store.close();
  const early = readFileSync(storePaths.index);
  await runClient(storePaths, [["remember", { body: "Otters dive." }]], { killAt });
  spoil?.(storePaths, early);
  const before = fingerprint(storePaths.dir);

  const calls = [["recall", { query: "otters" }], ["verify"], ["remember", { body: "New." }], ["list"]];
  const [recalled, verified, refusal, listed] = await runReadOnly(storePaths, calls);
  expect(recalled).toMatchObject({ hits: { length: rows }, withheld: [] });
  expect(verified).toMatchObject({ rows, foreign_rows: [] });
  expect(refusal).toMatchObject({ code: "READ_ONLY", remedy: expect.stringContaining("MCP") });
  expect(listed).toHaveLength(rows);
  expect(fingerprint(storePaths.dir)).toEqual(before);
});

test("a read-only home serves the map that it has, and says that it is behind", async () => {
  const box = createSandbox({ files: { "a.js": "/** Counts otters. */" } });
  const { commit } = box.json(["refresh"]);
  box.git("commit", "--allow-empty", "-m", "Move on");
  const storePaths = { dir: box.root, location: { cwd: box.repo, home: box.kedgeHome } };
  const [map, recalled] = await runReadOnly(storePaths, [["map"], ["recall", { query: "otters" }]]);
  expect(map).toMatchObject({ units: [{ dir: ".", commit }], notes: [expect.stringContaining("cannot write")] });
  expect(recalled.hits).toMatchObject([{ kind: "map" }]);
});
