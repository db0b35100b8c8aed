import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyStore } from "../../src/index.ts";
import { appendFrames } from "../../src/ledger/append.ts";
import { publishHead, publishTip } from "../../src/ledger/head.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { readWatermark, writeWatermark } from "../../src/store/brain/watermark.ts";
import { draft, flipByte, TIME } from "../ledger/support.js";
import { bodiesOf, createStorePaths, refusalOf, rowsOf, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";
import { githubToken, password, privateKey } from "../support/secrets.js";
import { appendTo, snapshot } from "./support.js";

async function withoutWitness() {
  const storePaths = createStorePaths();
  for (let row = 0; row < 3; row++) await appendTo(storePaths);
  return storePaths;
}

async function withWitness() {
  const { storePaths, store } = await storeWith("One fact.", "Another fact.", "A third fact.");
  await store.close();
  return storePaths;
}

function addForeignRow({ root }, fields) {
  const { bytes, tip } = sealRows(walkLedger(root).tip, [draft(fields)], TIME);
  appendFrames(root, bytes);
  publishTip(root, tip);
}

const lease = (seconds) =>
  JSON.stringify({ pid: 1, host: "elsewhere", expiry_ns: Number(process.hrtime.bigint()) + seconds * 1e9 });
const put = (files) => (storePaths) => writeFiles(storePaths.root, files);

/** Runs the dry run, which must touch nothing and foretell the real append, and then that. */
async function rehearseAndAppend(storePaths, options) {
  const settle = (promise) => promise.catch(({ exitCode, message }) => ({ exitCode, message }));
  const before = snapshot(storePaths.dir);
  const planned = await settle(appendTo(storePaths, { ...options, dryRun: true }));
  expect(snapshot(storePaths.dir)).toEqual(before);
  expect(await settle(appendTo(storePaths, options))).toEqual(planned);
  return planned;
}

const STATES = [
  { state: "sound", change() {}, outcome: { seq: 4, bootstrap: false, head_note: null } },
  { state: "a stale lease", change: put({ ".lock": lease(-1) }), outcome: { seq: 4 } },
  { state: "an expired lease with no holder", change: put({ ".lock": '{"expiry_ns":1}' }), outcome: { seq: 4 } },
  { state: "a stray folder", change: put({ "adrs/one.md": "x" }), outcome: { seq: 4 } },
  { state: "malformed peaks", change: put({ "audit/mmr/peaks.bin": "x" }), outcome: { seq: 4 } },
  {
    state: "no manifest",
    change: ({ root }) => rmSync(join(root, "manifest.json"), { force: true }),
    outcome: { seq: 4 },
  },
  { state: "another writer's row", change: (storePaths) => addForeignRow(storePaths), outcome: { seq: 5 } },
  {
    state: "HEAD one behind",
    change: ({ root }) => publishHead(root, 2),
    outcome: { seq: 4, head_note: expect.stringContaining("behind") },
  },
  { state: "HEAD two behind", change: ({ root }) => publishHead(root, 1), outcome: { exitCode: 4 } },
  { state: "HEAD ahead", change: ({ root }) => publishHead(root, 4), outcome: { exitCode: 4 } },
  { state: "a short HEAD", change: put({ HEAD: "3" }), outcome: { exitCode: 4 } },
  { state: "rows without HEAD", change: ({ root }) => rmSync(join(root, "HEAD")), outcome: { exitCode: 4 } },
  {
    state: "an altered row",
    change: ({ ledger }) => flipByte(ledger, 40),
    outcome: { exitCode: 4, message: expect.stringMatching(/^first bad ordinal 1:/) },
  },
  {
    state: "a torn tail",
    change: ({ ledger }) => appendFileSync(ledger, "torn"),
    outcome: { exitCode: 4, message: expect.stringMatching(/^first bad ordinal 4:/) },
  },
];

test.each(STATES.flatMap((state) => [withWitness, withoutWitness].map((make) => ({ ...state, make, on: make.name }))))(
  "$state, $on",
  async ({ make, change, outcome }) => {
    const storePaths = await make();
    change(storePaths);
    const ledger = readFileSync(storePaths.ledger);
    expect(await rehearseAndAppend(storePaths)).toMatchObject(outcome);
    if (outcome.exitCode) expect(readFileSync(storePaths.ledger)).toEqual(ledger);
    else expect(await verifyStore(storePaths.location)).toMatchObject({ rows: outcome.seq, head: outcome.seq });
  },
);

test("a live or unreadable lease is exit 3", async () => {
  const locked = async (text) => {
    const storePaths = await withoutWitness();
    writeFiles(storePaths.root, { ".lock": text });
    expect(await rehearseAndAppend(storePaths)).toMatchObject({ exitCode: 3 });
    expect(readFileSync(join(storePaths.root, ".lock"), "utf8")).toBe(text);
  };
  await Promise.all([locked(lease(9.5)), locked("{")]);
});

test.each([
  { root: "missing", change() {}, outcome: { seq: 1, bootstrap: true, prev_chain: "0".repeat(64) } },
  { root: "empty", change: ({ root }) => mkdirSync(root), outcome: { seq: 1, bootstrap: true } },
  { root: "a file", change: ({ root }) => writeFileSync(root, ""), outcome: { exitCode: 2 } },
])("a root that is $root", async ({ change, outcome }) => {
  const storePaths = createStorePaths();
  change(storePaths);
  expect(await rehearseAndAppend(storePaths)).toMatchObject(outcome);
});

test("only a real append sweeps other writers' temp files", async () => {
  const storePaths = await withoutWitness();
  const temps = ["HEAD.tmp", "HEAD.tmp.a1", "audit/current.binlog.tmp.a1"];
  writeFiles(storePaths.root, Object.fromEntries(temps.map((name) => [name, "x"])));
  await rehearseAndAppend(storePaths);
  expect(temps.filter((name) => existsSync(join(storePaths.root, name)))).toEqual([]);
});

const override = { actor: "bob", task_id: "T-1", prior_status: "open", new_status: "done", reason: "Checked." };

test.each([
  { cause: "kind", kind: "put" },
  { cause: "not a JSON object", payload: [] },
  { cause: "not a JSON object", payload: null },
  { cause: "lacks reason", kind: "status_overridden", payload: { ...override, reason: " " } },
  { cause: "lacks actor", kind: "status_overridden", payload: { ...override, actor: 7 } },
  { cause: "path", payload: { task_id: "../x" } },
  { cause: "path", payload: { task: 7 } },
  { cause: '"_"', payload: { _hidden: 1 } },
  { cause: "surrogate", payload: { note: "\ud83c" } },
  { cause: "time", now: "soon" },
  { cause: "time", now: "1969-01-01T00:00:00Z" },
  { cause: "dry_run", dry_run: true },
  { cause: "secret", payload: { log: [`pushed with\n${githubToken()}`] } },
  { cause: "secret", payload: { [githubToken()]: true } },
  { cause: "secret", payload: { db: { password: password() } } },
  { cause: "secret", payload: { key: privateKey() } },
  { cause: "secret", actor: githubToken() },
])("bad input %# names its $cause, and leaves nothing", async ({ cause, ...options }) => {
  const storePaths = createStorePaths();
  const refusal = await rehearseAndAppend(storePaths, options);
  expect(refusal).toMatchObject({ exitCode: 2, message: expect.stringContaining(cause) });
  expect(refusal.message).not.toContain(githubToken());
  expect(Object.keys(snapshot(storePaths.dir))).toEqual([""]);
});

test.each([
  { payload: { task_id: "A", task: "B" }, path: "A" },
  { payload: { task_id: null, task: "B.1" }, path: "B.1" },
  { payload: { nested: { _fine: 1 }, commit: sha256Hex("x"), tokens: 412 }, path: "run" },
  { payload: override, kind: "status_overridden", path: "T-1" },
])("a payload for $path is stored as given", async ({ path, ...options }) => {
  const storePaths = createStorePaths();
  await appendTo(storePaths, options);
  expect(rowsOf(storePaths)).toMatchObject([
    { actor: "doc-driven", content_sha256: "", path: `meta/workflow/${path}.json`, extra: options.payload },
  ]);
});

test("the watermark spares the walk, and is no witness", async () => {
  const storePaths = await withoutWitness();
  rmSync(storePaths.state, { recursive: true });
  await verifyStore(storePaths.location);
  expect(await verifyStore(storePaths.location)).toMatchObject({ witnessed: false });
  // Only a walk could show that this is not the ledger's tip.
  const mark = readWatermark(storePaths);
  writeWatermark(storePaths, { ...mark, tip: { ...mark.tip, chain: "1".repeat(64) } });
  expect(await appendTo(storePaths, { dryRun: true })).toMatchObject({ prev_chain: "1".repeat(64) });
  writeFileSync(join(storePaths.state, "watermark.json"), "{");
  expect(await appendTo(storePaths)).toMatchObject({ prev_chain: mark.tip.chain });
});

test("an append does not accept a store whose witness is gone", async () => {
  const storePaths = await withWitness();
  rmSync(storePaths.witness);
  expect(await appendTo(storePaths)).toMatchObject({ seq: 4 });
  expect(await refusalOf((await storePaths.open()).list())).toMatchObject({ code: "NO_WITNESS" });
});

test.each([withWitness, withoutWitness])("verify of a named root with no HEAD is exit 2 (%#)", async (make) => {
  const storePaths = await make();
  rmSync(join(storePaths.root, "HEAD"));
  const message = expect.stringContaining("has a ledger, but no HEAD");
  expect(await refusalOf(verifyStore(storePaths.location))).toMatchObject({ exitCode: 2, message });
});

test.each([withWitness, withoutWitness])("verify passes stale peaks with a note (%#)", async (make) => {
  const storePaths = await make();
  const peaks = { "audit/mmr/peaks.bin": readFileSync(join(storePaths.root, "audit/mmr/peaks.bin")) };
  await appendTo(storePaths);
  writeFiles(storePaths.root, peaks);
  expect(await verifyStore(storePaths.location)).toMatchObject({
    rows: 4,
    peaks_note: expect.stringContaining("row 3"),
  });
  await appendTo(storePaths);
  expect(await verifyStore(storePaths.location)).toMatchObject({ rows: 5, peaks_note: null });
});

test("an append needs no home", async () => {
  const storePaths = createStorePaths();
  writeFileSync(storePaths.home, "");
  await appendTo(storePaths);
  expect(await rehearseAndAppend(storePaths)).toMatchObject({ seq: 2 });
});

test("on our own store, the row is ours and an open store goes on", async () => {
  const { storePaths, store } = await storeWith("Mara owns billing.");
  await store.consolidate();
  const { seq } = await appendTo(storePaths);
  expect(await store.doctor()).toMatchObject({ state: "READY" });
  expect(await store.remember({ body: "Tax rounds half up." })).toMatchObject({ seq: seq + 1 });
  expect(await store.verify()).toMatchObject({ rows: seq + 1, witnessed: true, foreign_rows: [] });
  expect(await store.status()).toMatchObject({ withheld: [], problems: [] });
});

test("an append vouches neither for a planted file nor for the row that put it", async () => {
  const { storePaths, store, ids } = await storeWith("Mara owns billing.");
  const { file } = await store.show(ids[0]);
  const planted = readFileSync(file, "utf8").replaceAll("Mara", "Mallory");
  const path = file.slice(storePaths.root.length + 1);
  writeFileSync(file, planted);
  addForeignRow(storePaths, { path, content_sha256: sha256Hex(planted), extra: { id: ids[0] } });
  await appendTo(storePaths, {
    kind: "artefact_write",
    payload: { id: ids[0], path, content_sha256: sha256Hex(planted) },
  });
  expect(await store.verify()).toMatchObject({ rows: 3, foreign_rows: [[2, 2]] });
  expect(await bodiesOf(store)).not.toContain("Mallory owns billing.");
});

test("an append does not paper over a rollback of our own store", async () => {
  const storePaths = await withWitness();
  truncateSync(storePaths.ledger, rowsOf(storePaths)[1].end);
  publishTip(storePaths.root, walkLedger(storePaths.root).tip);
  expect(await rehearseAndAppend(storePaths)).toMatchObject({ exitCode: 4 });
});

test("appends at once form one chain, from the bootstrap on", async () => {
  const storePaths = createStorePaths();
  const appended = await Promise.all(Array.from({ length: 8 }, () => appendTo(storePaths)));
  expect(appended.map(({ seq }) => seq).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(await verifyStore(storePaths.location)).toMatchObject({ rows: 8 });
});
