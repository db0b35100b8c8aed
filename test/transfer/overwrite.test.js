import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { createStorePaths, storeWith } from "../store/support.js";
import { readZip, writeZip } from "./support.js";

const write = (store, file, options) =>
  file.endsWith(".zip") ? store.exportArchive(file, options) : store.export(file, options);

async function exported(name) {
  const made = await storeWith();
  const saved = await made.store.rememberAll(["Herons wade.", "Otters swim."].map((body) => ({ body, share: true })));
  const file = join(made.storePaths.dir, name);
  await write(made.store, file);
  return { ...made, ids: saved.map(({ id }) => id), file };
}

async function expectKept(store, file, cause) {
  const before = readFileSync(file);
  await expect(write(store, file)).rejects.toMatchObject({ code: "CONFLICT", message: expect.stringContaining(cause) });
  expect(readFileSync(file)).toEqual(before);
}

describe.each(["TEAM.md", "team.jsonl", "store.zip"])("%s", (name) => {
  test("is replaced by its own store, whatever has happened to the memories since", async () => {
    const { store, storePaths, ids, file } = await exported(name);
    for (const change of [
      () => store.edit(ids[0], { body: " Herons wade at ACME-1.\n\n" }),
      () => writeFileSync(join(storePaths.state, "settings.json"), '{"redact": [{"name": "a", "pattern": "ACME-1"}]}'),
      () => store.forget(ids[0]),
      () => store.purge(ids[1], { reason: "Private." }),
      () => {},
    ]) {
      await change();
      await write(store, file);
    }
    expect(readFileSync(file, "utf8")).not.toContain("Otters");
  });

  test("is kept from a teammate, even one who has its memories, unless they force it", async () => {
    const [{ file }, { store, storePaths }] = [await exported(name), await storeWith()];
    if (name.endsWith(".zip")) {
      await store.remember({ body: "Mine." });
      await restoreArchive(file, { ...storePaths.location, acceptIntegrity: true });
    } else await store.import(file);
    await expectKept(store, file, "another store");
    await write(store, file, { force: true });
    await write(store, file);
  });

  test("is kept from its own store once that has been restored to before it", async () => {
    const { store, storePaths, file } = await exported(name);
    const { path } = await store.exportArchive(join(storePaths.dir, "older.zip"));
    await store.remember({ body: "Voles dig.", share: true });
    await write(store, file);
    const restored = createStorePaths();
    await restoreArchive(path, { ...restored.location, acceptIntegrity: true });
    const behind = await restored.open();
    await behind.remember({ body: "Another third row." });
    await expectKept(behind, file, "that this store does not");
  });

  test("is kept if something else writes it during the export", async () => {
    const { store, file } = await exported(name);
    await expect(write(store, file, { onProgress: () => writeFileSync(file, "Theirs.") })).rejects.toThrow("meanwhile");
    expect(readFileSync(file, "utf8")).toBe("Theirs.");
  });
});

describe.each(["TEAM.md", "team.jsonl"])("%s", (name) => {
  test.each([
    { edit: "a line at its end", change: (text) => `${text}{"body": "By hand."}\n` },
    { edit: "a line at its start", change: (text) => `Our notes\n${text}` },
    { edit: "another kind", change: (text) => text.replace('"fact"', '"decision"') },
    { edit: "other words", change: (text) => text.replaceAll("wade", "fly") },
  ])("is kept once it has $edit", async ({ change }) => {
    const { store, file } = await exported(name);
    writeFileSync(file, change(readFileSync(file, "utf8")));
    await expectKept(store, file, "(line ");
  });

  test("is kept once a teammate's export is merged into it, but not for its line endings", async () => {
    const [{ store, file }, other] = [await exported(name), await exported(name)];
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("\n", "\r\n"));
    await write(store, file);
    appendFileSync(file, readFileSync(other.file));
    await expectKept(store, file, "another store");
  });
});

test("an archive is kept if it was added to, or holds a revision that the store has lost", async () => {
  const { store, storePaths, ids, file } = await exported("store.zip");
  const added = await writeZip(join(storePaths.dir, "added.zip"), {
    ...(await readZip(file)),
    "store/meta/a.md": "Mine.",
  });
  await expectKept(store, added, "is not an archive");
  await store.edit(ids[0], { body: "Herons fly." });
  await store.close();
  rmSync(storePaths.revisions);
  await expectKept(await storePaths.open(), file, "that this store does not");
});
