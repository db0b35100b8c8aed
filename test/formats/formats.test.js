// Each sample was written by an earlier Kedge and is never written again. docs/store.md says what to do if one fails.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { FORMAT_VERSION } from "../../src/store/home/manifest.ts";
import { ARCHIVE_VERSION } from "../../src/transfer/archive/layout.ts";
import { openIn } from "../api/support.js";
import { failedChecks } from "../store/support.js";
import { createSandbox } from "../support/sandbox.js";
import { readZip } from "../transfer/support.js";
import { CODE, contentsOf, SAMPLES, STORE_ID, writeKeys } from "./sample.js";

const readJson = (...parts) => JSON.parse(readFileSync(join(SAMPLES, ...parts)));

function start() {
  const box = createSandbox({ files: CODE, init: false });
  writeKeys(box.kedgeHome);
  return { box, location: { cwd: box.repo, env: box.env, path: join(box.kedgeHome, "stores", STORE_ID) } };
}

describe.each(readdirSync(SAMPLES))("%s", (name) => {
  const contents = readJson(name, "contents.json");

  async function expectWhole(store) {
    expect(await contentsOf(store)).toMatchObject(contents);
    expect((await failedChecks(store)).map(({ id }) => id)).toEqual(["quarantine-reviewed"]);
    expect(await store.remember({ body: "Written by a later build." })).toMatchObject({
      seq: contents.ledger.rows + 1,
    });
    const line = JSON.stringify({ body: "This sentence is about to be purged." });
    expect(await store.import([line].values())).toMatchObject({ imported: 0, duplicates: 1 });
  }

  test("its home opens whole, with its settings and usage, and takes new writes", async () => {
    const { box, location } = start();
    cpSync(join(SAMPLES, name, "home"), box.kedgeHome, { recursive: true });
    const store = await openIn(box, location);
    const restricted = contents.memories.find(({ classification }) => classification);
    expect(await store.usage(restricted.id)).toMatchObject({ opened: 1 });
    await expectWhole(store);
    const agent = await openIn(box, { ...location, agent: "codex" });
    expect(await agent.remember({ body: "Waits for review." })).toMatchObject({ status: "candidate" });
  });

  test("its archive restores whole", async () => {
    const { box, location } = start();
    const restored = await restoreArchive(join(SAMPLES, name, "archive.zip"), { ...location, acceptIntegrity: true });
    expect(restored).toMatchObject(
      name === "v1" ? { archive_left_out: [{ what: "settings" }] } : { settings: { review: "all" } },
    );
    await expectWhole(await openIn(box, location));
  });

  test("its exports and its archive are known as its own, and replaced", async () => {
    const { box, location } = start();
    cpSync(join(SAMPLES, name), box.root, { recursive: true, filter: (path) => !path.endsWith("home") });
    cpSync(join(SAMPLES, name, "home"), box.kedgeHome, { recursive: true });
    const store = await openIn(box, location);
    for (const file of ["shared.jsonl", "shared.md"])
      expect(await store.export(join(box.root, file))).toMatchObject({ exported: 2 });
    expect(await store.exportArchive(join(box.root, "archive.zip"))).toMatchObject({ version: ARCHIVE_VERSION });
  });

  test.each(["shared.jsonl", "shared.md"])("its %s imports whole", async (file) => {
    const { box, location } = start();
    const store = await openIn(box, location);
    await store.import(join(SAMPLES, name, file));
    const shared = contents.memories.filter(
      ({ sync_class, status }) => sync_class === "shareable" && status === "active",
    );
    expect(await store.list()).toMatchObject(
      shared.map(({ id, title, body, tags, anchors }) => ({ id, title, body, tags, anchors })),
    );
  });
});

test("the formats that this build writes have a sample", async () => {
  const versionsOf = async (name) => [
    readJson(name, "home", "stores", STORE_ID, "manifest.json").kedge.format,
    JSON.parse((await readZip(join(SAMPLES, name, "archive.zip")))["archive.json"]).kedge_archive,
  ];
  expect(await Promise.all(readdirSync(SAMPLES).map(versionsOf))).toContainEqual([FORMAT_VERSION, ARCHIVE_VERSION]);
});
