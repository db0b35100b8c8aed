import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rewrite } from "../review/support.js";
import { rowsOf, storeWith } from "../store/support.js";
import { importing } from "./support.js";

const CODE = { "src/a.js": "export function parse(text) {\n  return text;\n}\n" };
const AWKWARD = {
  title: "Odd --> title",
  body: '## Heading\n\n<!-- kedge {"x":1} -->\n\\<!-- kedge \n---\n税 🌱',
  tags: ["a>b"],
  key: "odd",
};
const portable = ({ id, title, body, kind, tags, key, agent, created_at, anchors }) => ({
  id,
  title,
  body,
  kind,
  tags,
  key,
  agent,
  created_at,
  anchors,
});

describe.each(["shared.jsonl", "shared.md"])("%s", (name) => {
  test("holds only what is shareable and active, and goes round twice with no loss and no twins", async () => {
    const [a, b] = [await importing(CODE), await importing(CODE)];
    const shared = [
      AWKWARD,
      { body: "parse in src/a.js takes one parameter, `text`.", agent: "codex", session: "ocelot" },
    ];
    await a.store.rememberAll(shared.map((memory) => ({ ...memory, share: true })));
    const expected = (await a.memories()).map(portable);
    const [, forgotten, edited] = await a.store.rememberAll([
      { body: "Private." },
      { body: "Dropped.", share: true },
      { body: "Edited.", share: true },
    ]);
    await a.store.forget(forgotten.id);
    rewrite((await a.store.show(edited.id)).file, "\nEdited.", "\nPlanted.");

    const [out, back] = [join(a.box.root, name), join(b.box.root, name)];
    expect(await a.store.export(out)).toMatchObject({
      exported: 2,
      retired: 1,
      skipped: 3,
      reasons: { private: 1, forgotten: 1, withheld: 1 },
    });
    expect(readFileSync(out, "utf8")).not.toMatch(/Private|Dropped|Planted|ocelot/);
    expect(await b.store.import(out)).toMatchObject({ imported: 2, skipped: 1, refused: 0 });
    expect(await b.store.import(out)).toMatchObject({ imported: 0, duplicates: 3 });
    expect((await b.memories()).map(portable)).toEqual(expected);
    await b.store.export(back);
    expect(await a.store.import(back)).toMatchObject({ imported: 0, duplicates: 2 });
  });

  test("becomes fresh rows that name the other store and its rows, whatever the line endings", async () => {
    const [a, b] = [await storeWith("First row."), await storeWith()];
    await a.store.remember({ ...AWKWARD, share: true });
    const { path } = await a.store.export(join(a.storePaths.dir, name));
    writeFileSync(path, `\ufeff\r\n${readFileSync(path, "utf8").trimEnd().replaceAll("\n", "\r\n")}`);
    await b.store.import(path);
    const { fingerprint } = JSON.parse(readFileSync(join(a.storePaths.root, "manifest.json")));
    const { chain } = rowsOf(a.storePaths)[1];
    expect(rowsOf(b.storePaths)).toMatchObject([
      { prev_chain: "0".repeat(64), extra: { imported_from: fingerprint, foreign_chain: chain } },
    ]);
    expect(await b.store.list()).toMatchObject([
      { ...AWKWARD, origin: "imported", extra: { imported_from: { store: fingerprint, chain } } },
    ]);
  });
});

test("what was stale where it was exported is stale where it is imported", async () => {
  const [a, b] = [
    await importing(CODE),
    await importing({ "src/a.js": CODE["src/a.js"].replace("(text)", "(text, options)") }),
  ];
  await a.store.remember({ body: "parse in src/a.js takes one parameter, `text`.", share: true });
  const { path } = await a.store.export(join(a.box.root, "s.jsonl"));
  expect(await b.store.import(path)).toMatchObject({
    stale: 1,
    stale_entries: [{ reason: expect.stringContaining("now takes") }],
  });
});

test("a later export brings a memory forward, an earlier one does not take it back, and a purge holds", async () => {
  const [a, b] = [await storeWith(), await storeWith()];
  const { id } = await a.store.remember({ body: "Version one.", share: true });
  const exported = async (name) => (await a.store.export(join(a.storePaths.dir, name))).path;
  const files = [await exported("1.jsonl")];
  for (const body of ["Version two.", "Version three."]) {
    await a.store.edit(id, { body });
    files.push(await exported(`${body}jsonl`));
  }
  for (const index of [0, 2, 1, 0]) await b.store.import(files[index]);
  expect((await b.store.history(id)).map(({ memory }) => memory.body)).toEqual(["Version one.", "Version three."]);
  await b.store.purge(id, { reason: "Private." });
  expect(await b.store.import(files[1])).toMatchObject({ imported: 0, duplicates: 1 });
});

test("an export replaces an earlier one, and no other file unless it is forced to", async () => {
  const { storePaths, store } = await storeWith();
  await store.remember({ body: "Shared.", share: true });
  const file = join(storePaths.dir, "README.md");
  writeFileSync(file, "# Mine\n");
  await expect(store.export(file)).rejects.toMatchObject({ code: "CONFLICT" });
  await expect(store.exportArchive(file)).rejects.toMatchObject({ code: "CONFLICT" });
  expect(readFileSync(file, "utf8")).toBe("# Mine\n");
  await store.export(file, { force: true });
  expect(await store.export(file)).toMatchObject({ format: "markdown", exported: 1 });
  for (const path of [
    join(storePaths.root, "out.jsonl"),
    join(storePaths.dir, "no/such.jsonl"),
    join(storePaths.dir, "a.zip"),
    storePaths.dir,
  ]) {
    await expect(store.export(path)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }
});
