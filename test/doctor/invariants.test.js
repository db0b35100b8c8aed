import { existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryPath } from "../../src/doctor/file-breaches.ts";
import { INVARIANTS } from "../../src/doctor/invariants.ts";
import { publishTip } from "../../src/ledger/head.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { compress } from "../../src/platform/zstd.ts";
import { alter, appendForeign, fingerprint, rowsOf, runClient, runSql } from "../store/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { closedStore, diagnose, disown, failing } from "./support.js";

const PERSON = "memories/people/aa/bb/mara.md";
const BODY = "sessions/2026-01-01/chat.binlog";
const NOON_MS = Date.UTC(2026, 0, 1, 12);
const START = { op: "session.start", extra: { session_id: "chat", started_at: "2026-01-01T11:00:00.5+00:00" } };
const END = { op: "session.end", extra: { session_id: "chat", ended_at: "2026-01-01T13:00:00.5+00:00" } };

function turn(seq, atMs = NOON_MS) {
  const header = Buffer.alloc(20);
  header.writeUInt32BE(2);
  header.writeBigUInt64BE(BigInt(seq), 4);
  header.writeBigUInt64BE(BigInt(atMs) * 1_000_000n, 12);
  return Buffer.concat([header, Buffer.from("{}")]);
}

/** In order and in time, but each far shorter than a real turn. */
function countlessTurns() {
  const one = turn(0);
  const bytes = Buffer.alloc(one.length * (2 ** 19 + 1), one);
  for (let seq = 0; seq <= 2 ** 19; seq++) bytes.writeUInt32BE(seq, seq * one.length + 8);
  return bytes;
}

const MARA = { body: "Mara owns billing.", kind: "person" };

const flip = (at) => (bytes) => bytes.fill(bytes.at(at) ^ 1, (at + bytes.length) % bytes.length, at + 1 || undefined);
const write = (files) => (storePaths) => writeFiles(storePaths.root, files);
const change = (path, edit) => (storePaths) => alter(join(storePaths.root, path), edit);
const remove = (path) => (storePaths) => rmSync(join(storePaths.root, path));
const sql = (statement) => (storePaths) => runSql(storePaths.index, statement);
const rows =
  (...drafts) =>
  (storePaths) =>
    appendForeign(storePaths, ...drafts);
const both = (first, second) => async (storePaths) => {
  await first(storePaths);
  await second(storePaths);
};
const session = (drafts, ...turns) => both(rows(...drafts), write({ [BODY]: Buffer.concat(turns) }));
const put = (path, text, extra = {}) =>
  both(write({ [path]: text }), rows({ op: "put", path, content_sha256: sha256Hex(text), extra }));
const outside = (damage) => both(disown, damage);
const person = (head) => outside(put(PERSON, `---\n${head}\n---\nMara owns billing.\n`));
const torn = outside(change("audit/current.binlog", (bytes) => Buffer.concat([bytes, turn(0)])));
const using = (call) => async (storePaths, ids) => {
  const store = await storePaths.open();
  await call(store, ids);
  await store.close();
};

function quarantined(storePaths, ids, file) {
  alter(file, (bytes) => `${bytes}More.`);
  return using((store) => store.review().scan({ capture: true }))(storePaths, ids);
}

function unpublished(storePaths) {
  const { tip } = walkLedger(storePaths.root);
  appendForeign(storePaths, {});
  publishTip(storePaths.root, tip);
}

function rollBack(storePaths) {
  alter(storePaths.ledger, (bytes) => bytes.subarray(0, rowsOf(storePaths)[0].end));
  publishTip(storePaths.root, walkLedger(storePaths.root).tip);
  rmSync(join(storePaths.root, "index"), { recursive: true });
}

const BROKEN = {
  "manifest-validates-against-schema": {
    missing: remove("manifest.json"),
    "a list": write({ "manifest.json": "[]" }),
    "cut short": write({ "manifest.json": "{" }),
    "an unknown mode": write({ "manifest.json": '{"crypto_mode":"none"}' }),
  },
  "layout-root-canonical": {
    folder: write({ "adrs/a.md": "A" }),
    file: write({ "HEAD.tmp": "" }),
    "a file for the index's folder"(storePaths) {
      rmSync(join(storePaths.root, "index"), { recursive: true });
      writeFiles(storePaths.root, { index: "" });
    },
  },
  "layout-no-links": {
    index(storePaths) {
      renameSync(join(storePaths.root, "index"), join(storePaths.dir, "elsewhere"));
      symlinkSync(join(storePaths.dir, "elsewhere"), join(storePaths.root, "index"));
    },
  },
  "layout-shard-uniformity": { unsharded: outside(put("memories/facts/a.md", "A")) },
  "layout-no-sync-conflict-siblings": {
    Dropbox: write({ "meta/a (Mara's conflicted copy 2026-01-01).md": "" }),
    Syncthing: write({ "audit/a.sync-conflict-20260101-120000-ABCDEFG.json": "" }),
    iCloud: write({ "meta/a 2.md": "" }),
    editor: write({ "meta/a.md.bak": "" }),
  },
  "ledger-link-invariant": { "a changed byte": change("audit/current.binlog", flip(40)) },
  "ledger-write-finished": {
    killed: (storePaths) => runClient(storePaths, [["remember", { body: "New." }]], { killAt: "half current.binlog" }),
  },
  "ledger-crc-tail": {
    torn,
    "with the file that was being put": both(torn, write({ "memories/facts/aa/a.md": "A" })),
    "with more files than one row explains": {
      damage: both(torn, write({ "memories/facts/aa/a.md": "A", "memories/facts/aa/b.md": "B" })),
      also: ["files-match-ledger"],
    },
  },
  "ledger-matches-witness": { "rolled back": { damage: rollBack, also: ["files-match-ledger"] } },
  "ledger-rows-accepted": { foreign: put("meta/a.md", "A"), "no witness": (storePaths) => rmSync(storePaths.witness) },
  "ledger-head-valid": {
    ahead: change("HEAD", (bytes) => bytes.fill(9, 0, 1)),
    short: write({ HEAD: "2" }),
    missing: remove("HEAD"),
  },
  "ledger-mmr-cross-check": {
    wrong: change("audit/mmr/peaks.bin", flip(-1)),
    "behind and wrong": {
      damage: both(unpublished, change("audit/mmr/peaks.bin", flip(-1))),
      also: ["ledger-head-current", "ledger-tip-published"],
    },
    malformed: write({ "audit/mmr/peaks.bin": "" }),
  },
  "ledger-tree-heads": {
    malformed: write({ "audit/sth/head.json": "{" }),
    removed: both(
      using((store) => store.consolidate()),
      (storePaths) => rmSync(join(storePaths.root, "audit", "sth"), { recursive: true }),
    ),
  },
  "ledger-head-current": { "one behind": change("HEAD", (bytes) => bytes.fill(1, 0, 1)) },
  "ledger-tip-published": {
    "peaks behind": { damage: unpublished, also: ["ledger-head-current"] },
    "HEAD two behind": change("HEAD", (bytes) => bytes.fill(0)),
  },
  "ledger-rows-well-formed": { "a number for a path": outside(rows({ path: 7 })) },
  "dream-applied-row-has-provenance": {
    "no proposal": outside(put("meta/a.md", "A", { dream_id: "D" })),
    "no dream": outside(put("meta/a.md", "A", { proposal_id: "P" })),
    neither: rows({ op: "dream.proposal_applied" }),
  },
  "session-lifecycle": {
    "no id": rows({ op: "session.start" }),
    "two starts": rows(START, START),
    "two ends": rows(START, END, END),
    "no start": rows(END),
    "turns alone": write({ [BODY]: turn(0) }),
    "not from 0": session([START], turn(1)),
    "not rising": session([START], turn(0), turn(0)),
    "after the end": session([START, END], turn(0, NOON_MS * 2)),
    "torn once ended": session([START, END], turn(0).subarray(0, 21)),
    "too large": both(session([START], turn(0)), (storePaths) =>
      truncateSync(join(storePaths.root, BODY), 2 ** 26 + 1),
    ),
    "too many turns": both(rows(START), (storePaths) => writeFiles(storePaths.root, { [BODY]: countlessTurns() })),
    "not zstd": both(rows(START, END), write({ [`${BODY}.zst`]: "nonsense" })),
  },
  "session-marker-current": {
    "never started": write({ "sessions/.active": "chat" }),
    "already ended": both(rows(START, END), write({ "sessions/.active": "chat" })),
  },
  "store-yaml-acl-valid": {
    "bad mode": write({ "meta/x/STORE.yaml": "store_id: x\nacl: [{actor: a, mode: all}]" }),
    "a merge of no mapping": write({ "meta/STORE.yaml": "!!merge <<: 1" }),
  },
  "personnel-requires-consent": {
    kind: person('{"kind":"person"}'),
    classification: person("classification: personnel"),
    scope: person("scope: memories/people/mara"),
    "no note": person("kind: person\nconsent: {has_consent: true, consent_event: c1}"),
    "a mapping for a scope": person("kind: person\nscope: {toString: 1}"),
    "a mapping for a note": person("kind: person\nconsent: {has_consent: true, consent_event: {toString: 1}}"),
    "BOM and CRLF": outside(put(PERSON, "\ufeff---\r\nkind: person\r\n---\r\nMara.")),
  },
  "person-memory-has-consent": {
    "not given": using((store) => store.remember(MARA)),
    "its note is gone": {
      damage: both(
        using((store) => store.remember({ ...MARA, consent: true })),
        (storePaths) => rmSync(join(storePaths.root, "meta/consent"), { recursive: true }),
      ),
      also: ["files-match-ledger"],
    },
  },
  "sidecar-body-hash": { "not JSON": write({ "meta/a.md": "A", "meta/a.md.meta.json": "{" }) },
  "files-match-ledger": {
    edited: (_storePaths, _ids, file) => alter(file, (bytes) => `${bytes}`.replace('"fact"', '"person"')),
    deleted: (_storePaths, _ids, file) => rmSync(file),
    linked(storePaths, _ids, file) {
      writeFiles(storePaths.dir, { copy: readFileSync(file) });
      rmSync(file);
      symlinkSync(join(storePaths.dir, "copy"), file);
    },
    planted: write({ "memories/facts/aa/planted.md": "A" }),
    "purged, but not": outside(
      both(put("meta/a.md", "A"), rows({ op: "delete", path: "meta/a.md", extra: { mode: "purge" } })),
    ),
  },
  "quarantine-reviewed": { captured: quarantined },
  "no-stored-secrets": {
    "a pattern added since": (storePaths) =>
      writeFiles(storePaths.home, {
        "settings.json": JSON.stringify({ redact: [{ name: "day", pattern: "Fri\\w+" }] }),
      }),
  },
  "index-matches-files": {
    "a lifted quarantine": {
      async damage(...args) {
        await quarantined(...args);
        runSql(args[0].index, "UPDATE memories SET status = 'active'");
      },
      also: ["quarantine-reviewed"],
    },
    "another hash": sql("UPDATE files SET hash = 'x'"),
    "a lost memory": sql("DELETE FROM memories WHERE doc = 1"),
    "lost text": sql("DELETE FROM search WHERE rowid = 1"),
    "extra text": sql("INSERT INTO search (rowid, body) VALUES (99, 'planted')"),
    "not a database": write({ "index/.cache/search.sqlite": "x".repeat(4096) }),
  },
};

const CASES = Object.entries(BROKEN).flatMap(([id, ways]) =>
  Object.entries(ways).map(([way, damage]) => ({ id, way, damage, ...damage })),
);

test("every invariant has a store built to break it", () => {
  expect([...Object.keys(BROKEN), "layout-no-sandbox-path"].sort()).toEqual(INVARIANTS.map(({ id }) => id).sort());
});

test.each(CASES)("$id fails alone, and nothing is written: $way", async ({ id, damage, also = [] }) => {
  const { storePaths, ids, file } = await closedStore();
  await damage(storePaths, ids, file);
  // A side file that came and went would still have changed its folder's time.
  const folderTime = () => existsSync(dirname(storePaths.index)) && statSync(dirname(storePaths.index)).mtimeMs;
  const before = [fingerprint(storePaths.root), folderTime()];
  const diagnosis = await diagnose(storePaths);
  expect(failing(diagnosis).sort()).toEqual([id, ...also].sort());
  expect(diagnosis.state).toBe(INVARIANTS.find((invariant) => invariant.id === id).freezes ?? "READY");
  expect([fingerprint(storePaths.root), folderTime()]).toEqual(before);
  // Opening the store mends some of these, so `status` is held to what doctor finds after it.
  const status = await storePaths
    .open()
    .then((store) => store.status())
    .catch((refusal) => ({ problems: [refusal], warnings: [] }));
  const left = (await diagnose(storePaths)).checks.filter((check) => failing({ checks: [check] }).length > 0);
  if (left.length > 0) expect([...status.problems, ...status.warnings]).not.toEqual([]);
  if (left.some(({ level }) => level === "error")) expect(status.problems).not.toEqual([]);
});

test.each(
  Object.entries({
    untouched() {},
    "edited, forgotten and moved": using(async (store, ids) => {
      await store.edit(ids[0], { kind: "decision" });
      await store.forget(ids[1]);
      await store.apply([
        { op: "put", path: "meta/a.md", content: "A" },
        { op: "move", path: "meta/a.md", to: "meta/b.md" },
      ]);
    }),
    "purged, restricted and compacted": using(async (store, ids) => {
      await store.purge(ids[0], { reason: "Asked to" });
      await store.remember({ body: "The merger closes in May.", classification: "restricted" });
      await store.consolidate({ compact: true });
    }),
    "without an index": remove("index/.cache/search.sqlite"),
    "with a dream": both(rows({ op: "dream.start", extra: { dream_id: "D" } }), write({ "dreams/x/diff.json": "{}" })),
    "with an open session, torn by a crash": session([START], turn(0), turn(1).subarray(0, 9)),
    "with an ended session": both(rows(START, END), async (storePaths) =>
      writeFiles(storePaths.root, { [`${BODY}.zst`]: await compress(Buffer.concat([turn(0), turn(1)])) }),
    ),
    "with an expired session": both(rows(START, END), write({ [`${BODY}.zst`]: '{"tombstone":true}' })),
    "with front matter that has no value": person("title: A person\n!!merge <<: 1"),
    "with consent": both(
      person("kind: person\nconsent: {has_consent: true, consent_event: c1}"),
      write({ "meta/consent/c1.md": "Agreed." }),
    ),
  }),
)("a sound store passes: %s", async (_name, prepare) => {
  const { storePaths, ids } = await closedStore();
  await prepare(storePaths, ids);
  const diagnosis = await diagnose(storePaths);
  expect(failing(diagnosis)).toEqual([]);
  expect(diagnosis.checks.filter(({ skipped }) => skipped)).toEqual([]);
});

test.each([
  ["/tmp/a/store", 1],
  ["/private/var/folders/x/T/store", 1],
  ["/home/mara/tmp/store", 0],
  ["/srv/sessions/store", 0],
  ["/tmpfiles/store", 0],
])("only the store's own path decides whether it is temporary: %s", (root, breaches) => {
  expect(temporaryPath({ root })).toHaveLength(breaches);
});

test("an edited memory fails doctor and its gate, and freezes nothing", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Mara owns billing.", "--kind", "person", "--consent"]);
  expect(box.json(["doctor"])).toMatchObject({ exit_code: 0 });
  alter(box.json(["show", id]).memory.file, (bytes) => `${bytes}More.`);
  expect(box.json(["doctor"])).toMatchObject({ exit_code: 1, state: "READY" });
  const { status, stdout } = box.run(["doctor", "--gate"]);
  expect([status, stdout.split("\n")[0]]).toEqual([1, "FAIL: the store is READY, but 1 check failed."]);
});

test("the gate passes, fails, and skips only where the project has no store", () => {
  const box = createSandbox({ init: false });
  const gate = (...args) => box.run([...args, "doctor", "--gate"]);
  expect(gate()).toMatchObject({ status: 0, stdout: "SKIP: this project has no store.\n" });
  expect(gate("--store", "mistyped").status).toBe(2);
  const { store } = box.json(["init", "--host", "none"]);
  expect(gate()).toMatchObject({ status: 0, stdout: "PASS: the store is READY.\n" });
  writeFiles(store, { "junk/a": "" });
  expect(gate()).toMatchObject({ status: 1, stdout: expect.stringMatching(/^FAIL: .*layout-root-canonical/s) });
});
