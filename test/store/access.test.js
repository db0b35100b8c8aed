import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { MemoryPlan } from "../../src/store/memories/memory-plan.ts";
import { AccessRules } from "../../src/store/write/acl.ts";
import { materialise } from "../../src/store/write/materialise.ts";
import { jsonLines } from "../api/support.js";
import { IS_WINDOWS } from "../support/environment.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { bodiesOf, fingerprint, refusalOf, rowsOf, storeWith } from "./support.js";

const rules = (mode, ...entries) =>
  `store_id: shop\n${mode ? `default_mode: ${mode}\n` : ""}acl: ${JSON.stringify(entries.map(([actor, mode]) => ({ actor, mode })))}\n`;
const put = (path) => ({ op: "put", path, content: "one" });

const SHUT = "company/deep/a.md";
const OPEN = "meta/a.md";

test.each([
  { operation: put("company/new.md"), path: "company/new.md", kind: "put" },
  { operation: { ...put(SHUT), op: "put_if", expected: sha256Hex("one") }, path: SHUT, kind: "put_if" },
  { operation: { ...put(SHUT), op: "put_if", expected: null }, path: SHUT, kind: "put_if" },
  { operation: { op: "move", path: SHUT, to: "meta/b.md" }, path: SHUT, kind: "move" },
  { operation: { op: "move", path: OPEN, to: "company/b.md" }, path: "company/b.md", kind: "move" },
  { operation: { op: "tombstone", path: SHUT }, path: SHUT, kind: "delete" },
])("a denied $kind at $path writes only its row, and a dry run nothing", async ({ operation, path, kind }) => {
  const { storePaths, store } = await storeWith();
  await store.apply([put(SHUT), put(OPEN)]);
  writeFiles(storePaths.root, { "company/STORE.yaml": rules(null, ["own*", "read"]) });
  const batch = [put("meta/c.md"), operation];
  const before = fingerprint(storePaths.dir);
  await expect(store.apply(batch, { dryRun: true })).rejects.toMatchObject({ code: "ACL_DENIED" });
  expect(fingerprint(storePaths.dir)).toEqual(before);

  await expect(store.apply(batch)).rejects.toMatchObject({ code: "ACL_DENIED", exitCode: 2 });
  const rows = rowsOf(storePaths).slice(2);
  expect(rows).toMatchObject([{ op: "memory.acl_denied", actor: "owner", path, content_sha256: "" }]);
  expect(rows[0].extra).toEqual({
    actor: "owner",
    target_path: path,
    store_id: "shop",
    yaml_path: "company/STORE.yaml",
    mode: "read",
    matched_entry: "entry 1",
    attempt_kind: kind,
    warn_only: false,
  });
  expect(readdirSync(join(storePaths.root, "meta"))).toEqual(["a.md"]);
  expect(await store.verify()).toMatchObject({ rows: 3 });
});

describe("who may write", () => {
  function denialWith(files, path = "sessions/2026-01-01/a.binlog") {
    const root = scratchDir();
    writeFiles(root, files);
    return new AccessRules(root).denial("codex", path);
  }

  test.each([
    ["no entry and no default", rules(null), undefined],
    ["the default", rules("read"), "read"],
    ["the first match", rules("deny", ["c*", "read-write"], ["codex", "deny"]), undefined],
    ["a later match", rules(null, ["claude", "read-write"], ["*", "deny"]), "deny"],
    ["another case", rules(null, ["Codex", "deny"]), undefined],
    ["part of a name", rules(null, ["code", "deny"]), undefined],
    ["? and a set", rules(null, ["[a-d]?de[!y]", "deny"]), "deny"],
    ["a BOM and CRLF", `\ufeff${rules("read").replaceAll("\n", "\r\n")}`, "read"],
  ])("%s", (_name, text, mode) => {
    const denial = denialWith({ "STORE.yaml": text });
    expect([denial?.mode, denial?.fault]).toEqual([mode, undefined]);
  });

  test("the nearest file decides alone, for a file or a folder", () => {
    const files = { "STORE.yaml": rules(null, ["codex", "deny"]), "sessions/STORE.yaml": rules(null) };
    expect(denialWith(files)).toBeUndefined();
    expect(denialWith(files, "sessions/")).toBeUndefined();
    expect(denialWith(files, "dreams/")).toMatchObject({ yamlPath: "STORE.yaml" });
  });

  test.each([
    ["", /must be a mapping/],
    ["store_id: shop\n", /"acl" is missing/],
    [rules("write"), /"default_mode" must be one of/],
    [`${rules(null)}owner: me\n`, /unknown field "owner"/i],
    ["store_id: shop\nacl:\n  - actor: *\n    mode: read\n", /in quotes/],
    [Buffer.from(`\ufeff${rules(null)}`, "utf16le"), /UTF-8/],
    [`${rules(null)}${"#".repeat(70_000)}`, /64 KiB/],
  ])("a malformed file denies, and says why (%#)", (text, fault) => {
    expect(denialWith({ "STORE.yaml": text })).toMatchObject({ mode: "deny", fault: expect.stringMatching(fault) });
  });
});

test("every change to a memory is held to the rules as they are now, and reads go on", async () => {
  const { storePaths, store, ids } = await storeWith("Otters hold hands.");
  const [id] = ids;
  const codex = await storePaths.open({ agent: "codex" });
  const { id: own } = await codex.remember({ body: "Use pnpm.", kind: "decision" });
  writeFiles(storePaths.root, { "memories/facts/STORE.yaml": rules(null, ["codex", "deny"]) });
  for (const change of [
    () => codex.remember({ body: "Seals clap." }),
    () => codex.remember({ body: "Seals clap.", agent: "claude" }),
    () => codex.remember({ body: "Otters let go.", kind: "decision", supersedes: id }),
    () => codex.edit(id, { body: "Otters let go." }),
    () => codex.edit(id, { kind: "decision" }),
    () => codex.edit(own, { kind: "fact" }),
    () => codex.forget(id),
    () => codex.undo(id),
  ]) {
    const { length } = rowsOf(storePaths);
    await expect(change()).rejects.toMatchObject({ code: "ACL_DENIED" });
    expect(rowsOf(storePaths).slice(length)).toMatchObject([{ op: "memory.acl_denied", actor: "codex" }]);
  }
  expect(await bodiesOf(codex)).toEqual(["Otters hold hands.", "Use pnpm."]);
  expect(await store.edit(id, { body: "Otters let go." })).toMatchObject({ outcome: "updated" });
});

test("an import records each denied line and goes on", async () => {
  const { storePaths, store } = await storeWith();
  writeFiles(storePaths.root, { "memories/facts/STORE.yaml": rules("read") });
  const lines = jsonLines({ body: "Seals clap.", key: "a" }, { body: "Use pnpm.", key: "a", kind: "decision" });
  for (const dryRun of [true, false]) {
    expect(rowsOf(storePaths)).toEqual([]);
    const report = await store.import(Readable.from([lines]), { dryRun });
    expect(report).toMatchObject({ imported: 1, refused: 1, errors: [{ line: 1 }] });
  }
  expect(rowsOf(storePaths).map(({ op }) => op)).toEqual(["memory.acl_denied", "put"]);
});

test("an item that is denied half-way leaves none of its change", async () => {
  const { storePaths, store } = await storeWith();
  await store.remember({ body: "Seals clap.", key: "a" });
  const engine = openEngine(storePaths);
  engine.migrate();
  await engine.write((plan) => {
    const memories = new MemoryPlan(engine, plan, { origin: "owner" });
    const current = memories.byId(memories.idOfKey("a"));
    const half = () => {
      memories.revise(current, { kind: "decision", key: "b" });
      plan.put("owner", SHUT, Buffer.from("one"), {});
    };
    writeFiles(storePaths.root, { "company/STORE.yaml": rules("read") });
    expect(() => plan.attempt(half)).toThrow(/may not change/);
    expect([memories.idOfKey("b"), memories.byId(current.memory.id)]).toEqual([undefined, current]);
    memories.revise(current, { body: "Seals bark." });
  });
  await engine.close();
  expect(rowsOf(storePaths).map(({ op }) => op)).toEqual(["put", "memory.acl_denied", "put"]);
  expect(await store.list()).toMatchObject([{ kind: "fact", body: "Seals bark." }]);
});

describe("no write leaves its place", () => {
  test.each([
    "HEAD",
    ".lock",
    "audit/current.binlog",
    "audit/x.json",
    "Audit/x.json",
    "meta/../audit/x.json",
    "meta\\..\\x.md",
    "meta/STORE.yaml",
    "meta/STORE.yaml/x.md",
  ])("%s is no target", async (path) => {
    const { storePaths, store } = await storeWith();
    await store.apply([put(OPEN)]);
    for (const operation of [put(path), { op: "move", path: OPEN, to: path }, { op: "tombstone", path }]) {
      await expect(store.apply([operation])).rejects.toMatchObject({ code: "INVALID_INPUT" });
    }
    expect(rowsOf(storePaths)).toHaveLength(1);
  });

  test.skipIf(IS_WINDOWS).each([
    ["company", "../outside"],
    ["company", "../nowhere"],
    ["company", "audit"],
    ["company/deep", "../../outside"],
    [SHUT, "../../HEAD"],
    [SHUT, "../../../outside/new.md"],
  ])("through %s linked to %s", async (link, target) => {
    const { storePaths, store } = await storeWith();
    await store.apply([put(OPEN)]);
    mkdirSync(join(storePaths.dir, "outside"));
    mkdirSync(join(storePaths.root, link, ".."), { recursive: true });
    symlinkSync(target, join(storePaths.root, link));
    const before = fingerprint(storePaths.dir);
    for (const operation of [put(SHUT), { op: "move", path: OPEN, to: SHUT }]) {
      expect(await refusalOf(store.apply([operation]))).toMatchObject({ code: "OUTSIDE_EDIT" });
    }
    expect(fingerprint(storePaths.dir)).toEqual(before);
  });

  test.skipIf(IS_WINDOWS)("recovery puts no file through a link that appeared after the plan", async () => {
    const [root, outside] = [scratchDir(), scratchDir()];
    symlinkSync(outside, join(root, "company"));
    const rows = [SHUT, OPEN].map((path) => ({ op: "put", path, content_sha256: sha256Hex("one"), extra: {} }));
    await materialise(root, rows, () => Buffer.from("one"));
    expect([readdirSync(outside), readdirSync(join(root, "meta"))]).toEqual([[], ["a.md"]]);
  });

  test.skipIf(IS_WINDOWS)("an edited file is not set aside through a link", async () => {
    const { storePaths, store, ids } = await storeWith("Otters hold hands.");
    const outside = scratchDir();
    symlinkSync(outside, join(storePaths.root, "conflicts"));
    writeFileSync(join(storePaths.root, rowsOf(storePaths)[0].path), "mine");
    await expect(store.undo(ids[0])).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
    expect(readdirSync(outside)).toEqual([]);
  });

  test.skipIf(IS_WINDOWS).each(["index", "index/.cache"])(
    "a linked %s is left alone, and the store still reads",
    async (name) => {
      const { storePaths, store: first } = await storeWith("Otters hold hands.");
      await first.close();
      const outside = scratchDir();
      rmSync(join(storePaths.root, name), { recursive: true });
      symlinkSync(outside, join(storePaths.root, name));
      const store = await storePaths.open();
      expect(await bodiesOf(store)).toEqual(["Otters hold hands."]);
      await expect(store.remember({ body: "Seals clap." })).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
      await expect(store.refresh()).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
      expect(readdirSync(outside)).toEqual([]);
    },
  );

  test.skipIf(IS_WINDOWS).each([".lock", "audit", "audit/current.binlog"])(
    "nothing is written through a linked %s",
    async (name) => {
      const { storePaths, store } = await storeWith("Otters hold hands.");
      const outside = scratchDir();
      renameSync(join(storePaths.root, name), join(outside, "moved"));
      symlinkSync(join(outside, "moved"), join(storePaths.root, name));
      const before = fingerprint(outside);
      for (const dryRun of [true, false]) {
        await expect(store.remember({ body: "Seals clap." }, { dryRun })).rejects.toMatchObject({
          code: "OUTSIDE_EDIT",
        });
      }
      expect(await bodiesOf(store)).toEqual(["Otters hold hands."]);
      expect(fingerprint(outside)).toEqual(before);
      rmSync(join(storePaths.root, name));
      renameSync(join(outside, "moved"), join(storePaths.root, name));
      expect(await store.remember({ body: "Seals clap." })).toMatchObject({ seq: 2 });
    },
  );
});
