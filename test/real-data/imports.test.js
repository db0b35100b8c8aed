import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adoptStore, restoreArchive } from "../../src/index.ts";
import { createStorePaths, failedChecks, fingerprint, rowsOf } from "../store/support.js";
import { fixturePath } from "../support/fixtures.js";
import { createSandbox, scratchDir } from "../support/sandbox.js";
import { everythingIn } from "../transfer/support.js";

const imports = (name) => fixturePath("fixtures", "imports", name);
const expected = JSON.parse(readFileSync(imports("expected.json")));
const { stores } = JSON.parse(readFileSync(fixturePath("fixtures", "brain-stores", "expected.json")));

test("claude-mem's own database comes in, project by project, and is left as it was", () => {
  const { titles, summaryRequests, byProjectAndSource, userPrompts, toolUses } = expected["claude-mem.db"];
  const [box, before] = [createSandbox(), fingerprint(imports("."))];
  const args = ["import", imports("claude-mem.db")];
  expect(box.json(args)).toMatchObject({ exit_code: 2, remedy: "Choose one with --project: shop-api, trail-notes." });
  expect(box.json([...args, "--project", "shop-api"]).reasons).toEqual({
    "another project's": 5,
    "raw prompt": userPrompts,
    "raw tool call": toolUses,
  });
  const observations = box.json(["list"]).memories.filter(({ kind }) => kind !== "episode");
  for (const { platform_source, observations: count } of byProjectAndSource.filter(
    ({ project }) => project === "shop-api",
  )) {
    expect(observations.filter(({ agent }) => agent === platform_source)).toHaveLength(count);
  }
  box.json([...args, "--project", "trail-notes"]);
  expect(
    box
      .json(["list"])
      .memories.map(({ title }) => title)
      .sort(),
  ).toEqual([...titles, ...summaryRequests].sort());
  expect(box.json([...args, "--project", "shop-api"])).toMatchObject({ imported: 0, duplicates: 10 });
  expect(fingerprint(imports("."))).toEqual(before);
});

test("server-memory's own file comes in, and each entity is found", () => {
  const { observations, relations, entityNames } = expected["server-memory.jsonl"];
  const box = createSandbox();
  // One entity has no observation, and is a memory by its type alone.
  expect(box.json(["import", imports("server-memory.jsonl")])).toMatchObject({
    imported: observations + relations + 1,
    skipped: 0,
  });
  for (const name of entityNames) expect(box.json(["recall", name]).hits[0].snippet).toContain(name);
});

const CASES = [
  { name: "a-node-only", problem: "manifest.json is missing" },
  { name: "b-python-full", problem: "company/hours.md cannot become a memory" },
  { name: "c-consolidated" },
  { name: "c2-pruned" },
  { name: "d-stray-dirs", problem: '"adrs" does not belong', inPlaceFails: ["layout-root-canonical"] },
  { name: "e-head-behind", problem: "HEAD is at row 4" },
  { name: "e2-head-and-peaks-behind", problem: "HEAD is at row 4" },
  { name: "f-torn-tail", problem: "The bytes after row 5", fails: ["files-match-ledger"] },
];

function unpack(name) {
  const dir = scratchDir();
  execFileSync("tar", ["-xzf", fixturePath("fixtures", "brain-stores", `${name}.tar.gz`), "-C", dir]);
  return join(dir, "store");
}

test.each(CASES.flatMap((one) => [false, true].map((inPlace) => ({ ...one, inPlace }))))(
  "CyberOS's $name is adopted (in place: $inPlace), and goes through an archive",
  async ({ name, problem, inPlace, fails = [], inPlaceFails = fails }) => {
    const [source, storePaths] = [unpack(name), createStorePaths()];
    const options = { ...storePaths.location, inPlace };
    const preview = await adoptStore(source, options);
    expect(preview.problems[0]?.message).toEqual(problem && expect.stringContaining(problem));
    const { store: path } = await adoptStore(source, { ...options, snapshot: preview.snapshot, writersStopped: true });
    const store = await storePaths.open({ path });
    const { live, ledger } = stores[name];
    const files = (await store.list()).map(({ file }) => file.slice(path.length + 1));
    expect(files.sort()).toEqual(
      Object.keys(live)
        .filter((file) => file.startsWith("memories/"))
        .sort(),
    );
    expect(
      rowsOf({ root: path })
        .slice(0, ledger.length)
        .map(({ chain }) => chain),
    ).toEqual(ledger.map(({ chain }) => chain));
    expect((await failedChecks(store)).map(({ id }) => id)).toEqual(inPlace ? inPlaceFails : fails);

    const copy = createStorePaths();
    await restoreArchive((await store.exportArchive(join(storePaths.dir, "a.zip"))).path, {
      ...copy.location,
      acceptIntegrity: true,
    });
    expect(await everythingIn(await copy.open())).toEqual(await everythingIn(store));
  },
);

test("CyberOS's store with an altered row is neither adopted nor imported", () => {
  const [box, source] = [createSandbox(), unpack("g-altered-row")];
  const { snapshot, ...preview } = box.json(["adopt", source]);
  expect(preview).toMatchObject({
    exit_code: 1,
    problems: [{ blocks: true, message: expect.stringContaining("ordinal 8") }],
  });
  expect(box.json(["adopt", source, "--snapshot", snapshot, "--writers-stopped"])).toMatchObject({ exit_code: 4 });
  expect(box.json(["import", source])).toMatchObject({ exit_code: 4 });
});
