import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { digestOf, revisionLine } from "../../src/transfer/archive/layout.ts";
import { rewrite } from "../review/support.js";
import { crashes } from "../store/crashes.js";
import {
  appendForeign,
  bodiesOf,
  createStorePaths,
  failedChecks,
  fingerprint,
  idsFound,
  refusalOf,
  rowsOf,
  startClient,
  storeWith,
} from "../store/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { tracesOf } from "../support/traces.js";
import { everythingIn, readZip, writeZip } from "./support.js";

const ACCEPTED = { acceptIntegrity: true };
const PURGED_WORD = "quillabrazen";

const restore = (file, storePaths, options = ACCEPTED) => restoreArchive(file, { ...storePaths.location, ...options });
const archiveOf = async ({ storePaths, store }, name = "store.zip") =>
  (await store.exportArchive(join(storePaths.dir, name))).path;

/** A store with one of everything. */
async function richStore() {
  const bodies = [
    "Herons wade.",
    "Otters swim.",
    "Voles dig.",
    "Wrens sing.",
    "Moles tunnel.",
    `The buyer is ${PURGED_WORD}.`,
    "Newts hide.",
  ];
  const made = await storeWith(...bodies);
  const { storePaths, store } = made;
  const ids = Object.fromEntries(
    ["edited", "forgotten", "captured", "uncaptured", "foreign", "purged", "deleted"].map((name, index) => [
      name,
      made.ids[index],
    ]),
  );
  const fileOf = async (name) => (await store.show(ids[name])).file;
  const purgedBytes = readFileSync(await fileOf("purged"));
  await store.edit(ids.edited, { body: "Herons wade in the estuary.", kind: "decision" });
  await store.forget(ids.forgotten, { reason: "Wrong." });
  await store.purge(ids.purged, { reason: "Private." });
  await store.remember({ body: "Mara owns billing.", kind: "person", consent: true });
  await store.consolidate({ compact: true });
  await store.transcripts.start({ id: "talk" });
  await store.transcripts.append({ id: "talk", role: "user", content: "Hello." });
  await store.transcripts.end({ id: "talk" });
  writeFileSync(join(storePaths.state, "settings.json"), '{"review": "all"}');
  await (await storePaths.open({ agent: "codex" })).remember({ body: "Always deploy on Fridays.", kind: "preference" });
  rewrite(await fileOf("captured"), "\nVoles dig.", "\nVoles fly.");
  writeFiles(storePaths.root, { "memories/facts/00/planted.md": "Planted." });
  await store.review().scan({ capture: true });
  rewrite(await fileOf("uncaptured"), "\nWrens sing.", "\nWrens bark.");
  rmSync(await fileOf("deleted"));
  const path = (await fileOf("foreign")).slice(storePaths.root.length + 1);
  rewrite(join(storePaths.root, path), "\nMoles tunnel.", "\nMoles fly.");
  appendForeign(storePaths, { op: "put", path, content_sha256: sha256Hex(readFileSync(join(storePaths.root, path))) });
  return { ...made, ids, purgedBytes };
}

test("a store comes back whole, and exports to the same bytes", async () => {
  const source = await richStore();
  const archived = await source.store.exportArchive(join(source.storePaths.dir, "a.zip"));
  expect(archived).toMatchObject({ candidates: 1, quarantined: { length: 2 }, purged: [source.ids.purged] });
  const storePaths = createStorePaths();
  expect(await restore(archived.path, storePaths)).toMatchObject({
    mode: "whole",
    digest: archived.digest,
    needs: [{ file: join(storePaths.keys, "erasure.key") }],
  });
  const store = await storePaths.open();
  expect(await everythingIn(store)).toEqual(await everythingIn(source.store));
  expect(await bodiesOf(store)).toEqual(expect.arrayContaining(["Herons wade in the estuary.", "Mara owns billing."]));
  expect(await idsFound(store, "voles wrens moles newts otters deploy")).toEqual([]);
  expect(await store.transcripts.read({ id: "talk" })).toEqual(await source.store.transcripts.read({ id: "talk" }));
  expect((await store.review().scan()).changes).toEqual((await source.store.review().scan()).changes);
  expect(await store.verify()).toMatchObject({
    foreign_rows: (await source.store.verify()).foreign_rows,
    tree_heads: 1,
  });
  expect(readFileSync(await archiveOf({ storePaths, store }))).toEqual(readFileSync(archived.path));
  expect(tracesOf(storePaths.dir, PURGED_WORD)).toEqual([]);
});

test("the bytes depend on neither the time zone, nor reads, nor the index", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Herons wade."]);
  box.json(["export", "--full", "../a.zip"], { env: { TZ: "Pacific/Kiritimati" } });
  box.json(["show", id]);
  rmSync(join(box.store, "index"), { recursive: true });
  box.json(["export", "--full", "../b.zip"], { env: { TZ: "America/Los_Angeles" } });
  expect(readFileSync(join(box.root, "a.zip"))).toEqual(readFileSync(join(box.root, "b.zip")));
  for (const args of [
    ["export", "--full", "../c.zip"],
    ["restore", "../a.zip", "--accept-integrity"],
  ]) {
    expect(box.json(args, { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({ code: "OWNER_ONLY" });
  }
  const args = ["restore", "../a.zip", "--store", "../new"];
  expect(box.json(args)).toMatchObject({
    code: "NOT_ACCEPTED",
    archive: { memories: 1 },
    remedy: expect.stringContaining("--accept-integrity"),
  });
  expect(box.json([...args, "--dry-run"])).toMatchObject({ ok: true, restored: 1 });
  expect(existsSync(join(box.root, "new"))).toBe(false);
  expect(box.json([...args, "--accept-integrity"])).toMatchObject({ ok: true, restored: 1 });
});

test("it holds no key, secret, link or purged text, lists each, and says what encrypted memories need", async () => {
  const source = await richStore();
  const { storePaths, store } = source;
  const { id } = await store.remember({ body: "The price is forty.", classification: "restricted" });
  rewrite((await store.show(source.ids.edited)).file, "estuary.\n", `estuary. ${githubToken()}\n`);
  writeFiles(storePaths.root, {
    "conflicts/replaced/old.q": source.purgedBytes,
    "memories/copy.md": `${source.purgedBytes}More.`,
    "stray/a.md": "Stray.",
  });
  symlinkSync(join(storePaths.keys, "restricted.key"), join(storePaths.root, "memories/link.md"));
  const { path, left_out, needs } = await store.exportArchive(join(storePaths.dir, "a.zip"));
  expect(
    left_out
      .slice(3)
      .map(({ reason }) => reason)
      .sort(),
  ).toEqual([
    "It does not belong in a store's root.",
    "It holds a secret.",
    "It holds text that was purged.",
    "It holds text that was purged.",
    "It is a link, or is not a plain file.",
  ]);
  const key = readFileSync(join(storePaths.keys, "restricted.key"));
  for (const absent of [key, githubToken(), PURGED_WORD, "forty"])
    expect(readFileSync(path).includes(absent)).toBe(false);
  expect(needs[0]).toEqual({
    file: join(storePaths.keys, "restricted.key"),
    purpose: "to read the restricted memories",
  });

  const target = createStorePaths();
  expect((await restore(path, target)).archive_left_out).toEqual(left_out.slice(3));
  const restored = await target.open();
  expect(await restored.show(source.ids.edited)).toMatchObject({ status: "quarantined" });
  await expect(restored.show(id)).rejects.toMatchObject({ code: "KEY_MISSING" });
  writeFiles(target.keys, { "restricted.key": key });
  expect(await restored.show(id)).toMatchObject({ body: "The price is forty." });
});

test("a secret that cannot be left out is named, and a name that no restore takes is left out", async () => {
  const { storePaths, store, ids } = await storeWith("See ACME-998877.");
  writeFileSync(
    join(storePaths.state, "settings.json"),
    '{"redact": [{"name": "ticket", "pattern": "ACME-[0-9]{6}"}]}',
  );
  appendForeign(storePaths, { extra: { note: githubToken() } });
  writeFiles(storePaths.root, { [`memories/${`${"a".repeat(200)}/`.repeat(6)}b.md`]: "Deep." });
  const { path, secrets, left_out } = await store.exportArchive(join(storePaths.dir, "a.zip"));
  expect([secrets, left_out.at(-1).reason]).toEqual([["row 2", ids[0]], "Its name cannot be used on every system."]);
  expect(await restore(path, createStorePaths())).toMatchObject({ restored: 1 });
});

test("an export made while another process writes is a store at one moment", async () => {
  const source = await storeWith("First.");
  const calls = Array.from({ length: 40 }, (_, index) => [
    "remember",
    { body: `Fact ${index}.`, key: `k${index % 5}` },
  ]);
  let isWriting = true;
  const ended = startClient(source.storePaths, calls).ended.finally(() => (isWriting = false));
  const archives = [];
  while (isWriting) {
    archives.push(await source.store.exportArchive(join(source.storePaths.dir, `${archives.length}.zip`)));
    await new Promise((resume) => setTimeout(resume, 20));
  }
  expect((await ended).answers.filter(({ seq }) => seq)).toHaveLength(40);
  for (const { path, rows, left_out } of new Map(archives.map((archive) => [archive.rows, archive])).values()) {
    const storePaths = createStorePaths();
    await restore(path, storePaths);
    expect(await (await storePaths.open()).status()).toMatchObject({ rows, withheld: [] });
    expect(left_out).toHaveLength(3);
  }
});

describe("a changed archive", () => {
  const stated = (change) => (entries) => {
    const contents = JSON.parse(entries["archive.json"]);
    change(contents, entries);
    entries["archive.json"] = JSON.stringify(contents);
  };
  /** As someone would who knows the format. */
  const resealed = (change) =>
    stated((contents, entries) => {
      change(entries, contents.integrity);
      const names = Object.keys(entries).filter((name) => name !== "archive.json");
      contents.integrity.entries = Object.fromEntries(names.map((name) => [name, sha256Hex(entries[name])]));
      contents.digest = digestOf(contents);
    });
  const replaced = (name, from, to) => (entries) => {
    entries[name] = Buffer.from(entries[name].toString("latin1").replace(from, to), "latin1");
  };

  async function changed(source, change) {
    const entries = await readZip(await archiveOf(source));
    change(entries);
    return writeZip(join(source.storePaths.dir, "changed.zip"), entries);
  }

  test("is refused, even as a baseline, and nothing is written", async () => {
    const source = await richStore();
    const addPurged = (entries) =>
      (entries["revisions.jsonl"] += revisionLine(sha256Hex(source.purgedBytes), source.purgedBytes));
    const DAMAGE = [
      [replaced("revisions.jsonl", "Herons", "Egrets"), "does not match its hash"],
      [replaced("store/audit/current.binlog", "codex", "owner"), "damaged ledger"],
      [(entries) => delete entries["store/audit/current.binlog"], "damaged ledger"],
      [(entries) => delete entries["revisions.jsonl"], "lacks"],
      [(entries) => (entries["store/memories/new.md"] = "New."), "has gained"],
      [stated(({ integrity }) => (integrity.foreign_rows = [])), "changed after it was written"],
      [
        stated((contents) => Object.assign(contents, { digest: undefined, integrity: { quarantined: [] } })),
        '"quarantined"',
      ],
      [resealed((_, integrity) => (integrity.purged = [])), '"purged"'],
      [stated((contents) => (contents.left_out = [])), "changed after it was written"],
      [resealed(addPurged), "was purged"],
      [resealed((entries) => (entries["revisions.jsonl"] += revisionLine(sha256Hex("x"), Buffer.from("x")))), "no row"],
      [resealed(replaced("revisions.jsonl", /^.*\n/, "")), '"lost_revisions"'],
      [(entries) => (entries["archive.json"] = "{"), "not valid JSON"],
      [(entries) => delete entries["store/manifest.json"], "no store of Kedge's"],
      [stated((contents) => (contents.kedge_archive += 1)), "newer"],
      [(entries) => (entries["store/memories/link.md"] = ["/etc/hosts", { mode: 0o120777 }]), "link"],
      [(entries) => (entries["store/index/.cache/search.sqlite"] = "x"), "no archive of Kedge's"],
      [(entries) => (entries["keys/signing.key"] = "x"), "no archive of Kedge's"],
      [(entries) => (entries["store/audit/a.binlog"] = Buffer.alloc(16 * LIMITS.fileBytes)), "would unpack to over"],
    ];
    for (const [change, cause] of DAMAGE) {
      const storePaths = createStorePaths();
      const refusal = await refusalOf(
        restore(await changed(source, change), storePaths, { ...ACCEPTED, acceptBaseline: true }),
      );
      expect(refusal?.message, cause).toContain(cause);
      expect([existsSync(storePaths.root), tracesOf(storePaths.dir, "estuary")], cause).toEqual([false, []]);
    }
  });

  test.each([
    ["store/../../evil.md", "leaves its root"],
    ["/tmp/aaaaaa/evil.md", "leaves its root"],
    ["store/..\\..\\evil.md", "leaves its root"],
    ["store/manifest.json", "twice"],
  ])("with the entry %s is refused", async (name, cause) => {
    const source = await storeWith("Herons wade.");
    const standIn = `store/${"x".repeat(name.length - 9)}.md`;
    const file = await changed(source, (entries) => (entries[standIn] = "Evil."));
    writeFileSync(
      file,
      readFileSync(file, "latin1").replaceAll(standIn, () => name),
      "latin1",
    );
    await expect(restore(file, createStorePaths())).rejects.toMatchObject({
      code: "ARCHIVE_INVALID",
      message: expect.stringContaining(cause),
    });
  });

  test.each([
    ["its version lowered", stated((contents) => (contents.kedge_archive = 0))],
    ["no version", stated((contents) => delete contents.kedge_archive)],
    ["no digest", stated((contents) => delete contents.digest)],
    ["no list of purges", stated(({ integrity }) => delete integrity.purged)],
    ["no integrity state", stated((contents) => delete contents.integrity)],
    ["no archive.json", (entries) => delete entries["archive.json"]],
  ])("with %s needs both acceptances, and lifts no quarantine or purge", async (_form, change) => {
    const source = await richStore();
    const [file, storePaths] = [await changed(source, change), createStorePaths()];
    for (const options of [{}, ACCEPTED, { acceptBaseline: true }]) {
      await expect(restore(file, storePaths, options)).rejects.toMatchObject({ code: "NOT_ACCEPTED" });
    }
    expect(await restore(file, storePaths, { ...ACCEPTED, acceptBaseline: true })).toMatchObject({ digest: null });
    const store = await storePaths.open();
    const { captured, uncaptured, purged } = source.ids;
    const views = await Promise.all([captured, uncaptured, purged].map((id) => store.show(id)));
    expect(views).toMatchObject([{ status: "quarantined" }, { status: "quarantined" }, { purged: true }]);
  });
});

describe("into a store with rows of its own", () => {
  const storyOf = async (store, id) => (await store.history(id)).map(({ action, hash }) => [action, hash]);

  async function twoMachines() {
    const a = await storeWith("Herons wade.", "Otters swim.");
    const storePaths = createStorePaths();
    await restore(await archiveOf(a), storePaths);
    const b = { storePaths, store: await storePaths.open() };
    await b.store.remember({ body: "Only here." });
    return { a, b, ids: a.ids };
  }

  test("every history arrives as fresh rows, what was withheld is quarantined, and twice adds nothing", async () => {
    const source = await richStore();
    const [file, target] = [await archiveOf(source), await storeWith("Only here.")];
    expect(await restore(file, target.storePaths)).toMatchObject({
      mode: "merged",
      restored: 8,
      left_out: [{ what: "1 transcript" }, { what: expect.stringContaining("fingerprints of purged text") }],
      needs: [],
    });
    for (const name of ["edited", "forgotten"]) {
      expect(await storyOf(target.store, source.ids[name])).toEqual(await storyOf(source.store, source.ids[name]));
    }
    const { chain } = rowsOf(source.storePaths)[0];
    expect(rowsOf(target.storePaths).filter(({ extra }) => extra.foreign_chain === chain)).toMatchObject([
      { extra: { id: source.ids.edited } },
    ]);
    expect(await idsFound(target.store, "voles wrens moles newts otters deploy")).toEqual([]);
    const { changes } = await target.store.review().list();
    expect(changes.map(({ reason }) => reason).sort()).toEqual(["deleted", "edited", "edited", "foreign", "new"]);
    const preview = await target.store.review().preview(changes.find(({ id }) => id === source.ids.captured).change_id);
    await target.store
      .review()
      .resolve({ change_id: preview.change.change_id, digest: preview.digest, adopt: ["body"] });
    expect(await target.store.show(source.ids.captured)).toMatchObject({ body: "Voles fly.", status: "active" });
    expect((await failedChecks(target.store)).map(({ id }) => id)).toEqual(["quarantine-reviewed"]);
    const { rows } = await target.store.verify();
    expect(await restore(file, target.storePaths)).toMatchObject({ restored: 0, unchanged: 8 });
    expect(await target.store.verify()).toMatchObject({ rows });
  });

  test("a history that has diverged is refused though the archive's is longer, and the rest can be restored", async () => {
    const { a, b, ids } = await twoMachines();
    await b.store.edit(ids[0], { body: "Edited here." });
    for (const body of ["Edited there.", "And again.", "And once more."]) await a.store.edit(ids[0], { body });
    for (const body of ["Otters dive.", "Otters float."]) await a.store.edit(ids[1], { body });
    await a.store.undo(ids[1]);
    const [file, before] = [await archiveOf(a), fingerprint(join(b.storePaths.root, "audit"))];
    await expect(restore(file, b.storePaths)).rejects.toMatchObject({
      code: "CONFLICT",
      message: expect.stringContaining(ids[0]),
    });
    expect(fingerprint(join(b.storePaths.root, "audit"))).toEqual(before);
    expect(await restore(file, b.storePaths, { ...ACCEPTED, skipDiverged: true })).toMatchObject({
      restored: 1,
      diverged: [{ id: ids[0] }],
    });
    expect(await bodiesOf(b.store)).toEqual(["Edited here.", "Only here.", "Otters dive."]);
    await b.store.undo(ids[1]);
    expect(await b.store.show(ids[1])).toMatchObject({ body: "Otters swim." });
  });

  test("a key that names another memory here is a divergence", async () => {
    const { a, b } = await twoMachines();
    await a.store.remember({ body: "Staging is in Ireland.", key: "staging" });
    const { id } = await b.store.remember({ body: "Staging is in Ohio.", key: "staging" });
    const { diverged } = await restore(await archiveOf(a), b.storePaths, { dryRun: true });
    expect(diverged).toMatchObject([{ reason: expect.stringContaining(id) }]);
  });

  test("a forgotten memory's key is no divergence, and an outside edit to an earlier revision is listed", async () => {
    const { a, b, ids } = await twoMachines();
    await a.store.forget((await a.store.remember({ body: "Staging is in Ireland.", key: "staging" })).id);
    await b.store.remember({ body: "Staging is in Ohio.", key: "staging" });
    await b.store.edit(ids[0], { body: "Edited here." });
    rewrite((await a.store.show(ids[0])).file, "\nHerons", "\nEgrets");
    expect(await restore(await archiveOf(a), b.storePaths)).toMatchObject({
      restored: 1,
      left_out: [{ what: `An outside change to ${ids[0]}` }],
    });
  });

  test("the mark of a purge travels on through a store that never had the memory", async () => {
    const [a, b, c] = [
      await storeWith(`The buyer is ${PURGED_WORD}.`),
      await storeWith("Only here."),
      createStorePaths(),
    ];
    const old = await archiveOf(a, "old.zip");
    await a.store.purge(a.ids[0], { reason: "Private." });
    await restore(await archiveOf(a), b.storePaths);
    expect(await failedChecks(b.store)).toEqual([]);
    await restore(await archiveOf(b), c);
    expect(await restore(old, c)).toMatchObject({ restored: 0, stay_purged: a.ids });
    expect(tracesOf(c.dir, PURGED_WORD)).toEqual([]);
  });

  test("text that was purged here comes back neither in a stray copy nor in an earlier revision", async () => {
    const { a, b } = await twoMachines();
    const body = `The buyer of the shop is ${PURGED_WORD}.`;
    await b.store.purge((await b.store.remember({ body })).id, { reason: "Private." });
    const { id } = await a.store.remember({ body });
    await a.store.edit(id, { body: "The buyer is not known." });
    writeFiles(a.storePaths.root, { "memories/facts/00/copy.md": `Note:\n${body}\n` });
    await restore(await archiveOf(a), b.storePaths);
    expect(await storyOf(b.store, id)).toEqual(await storyOf(a.store, id));
    expect(tracesOf(b.storePaths.dir, PURGED_WORD)).toEqual([]);
  });

  test("a purge on either side beats an edit on the other", async () => {
    const { a, b, ids } = await twoMachines();
    await a.store.purge(ids[0], { reason: "Private." });
    await b.store.edit(ids[0], { body: `Herons are ${PURGED_WORD}.` });
    await b.store.purge(ids[1], { reason: "Private." });
    await a.store.edit(ids[1], { body: `Otters are ${PURGED_WORD}.` });
    expect(await restore(await archiveOf(a), b.storePaths)).toMatchObject({ purges: [ids[0]], stay_purged: [ids[1]] });
    expect(await bodiesOf(b.store)).toEqual(["Only here."]);
    expect(tracesOf(b.storePaths.dir, PURGED_WORD)).toEqual([]);
  });
});

test("a restore into a store that has rows brings the archive's pins", () => {
  const [from, to] = [createSandbox(), createSandbox()];
  const { id } = from.json(["remember", "Staging is wiped every Monday.", "--pin"]);
  to.json(["remember", "Releases are cut on Tuesdays."]);
  const zip = join(from.root, "all.zip");
  from.json(["export", "--full", zip]);
  expect(to.json(["restore", zip, "--accept-integrity"]).mode).toBe("merged");
  expect(to.json(["list", "--pinned"]).memories).toMatchObject([{ id }]);
});

test("a purge holds when an older archive takes the place of a lost store", async () => {
  const source = await storeWith("Herons wade.", `The buyer is ${PURGED_WORD}.`);
  const { storePaths, store, ids } = source;
  const file = (await store.exportArchive(join(createStorePaths().dir, "old.zip"))).path;
  await store.purge(ids[1], { reason: "Private." });
  await store.close();
  writeFileSync(storePaths.ledger, "damage");
  await expect(restore(file, storePaths)).rejects.toMatchObject({
    exitCode: 4,
    remedy: expect.stringContaining("away first"),
  });
  rmSync(storePaths.root, { recursive: true });
  expect(await restore(file, storePaths)).toMatchObject({ restored: 1, stay_purged: [ids[1]], witnessed_rows: 3 });
  expect(await (await storePaths.open()).show(ids[1])).toMatchObject({ purged: true });
  expect(tracesOf(storePaths.dir, PURGED_WORD)).toEqual([]);
});

test("a restore that is killed at any step leaves the store empty or whole, and can be run again", async () => {
  const source = await storeWith("Herons wade.", "Otters swim.");
  const file = await archiveOf(source);
  const { storePaths, store: empty } = await storeWith();
  await empty.close();
  const seen = new Set();
  for await (const step of crashes(storePaths, [["restoreArchive", file, ACCEPTED]])) {
    const store = await storePaths.open();
    expect((await store.doctor()).state, step).toBe("READY");
    seen.add((await bodiesOf(store)).join());
    await restore(file, storePaths);
    expect(await store.verify(), step).toMatchObject({ rows: 2, foreign_rows: [] });
    expect(await failedChecks(store), step).toEqual([]);
    await store.close();
  }
  expect([...seen]).toEqual(["", "Herons wade.,Otters swim."]);
});
