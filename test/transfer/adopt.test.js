import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { adoptStore, openStore } from "../../src/index.ts";
import { writeLease } from "../../src/ledger/lease.ts";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { userSettingsFile, writeSetting } from "../../src/store/home/settings.ts";
import { encodeSessionFrame } from "../../src/store/transcripts/session-frames.ts";
import { obstacleToCarrying } from "../../src/transfer/carried-files.ts";
import { crashes } from "../store/crashes.js";
import {
  alter,
  appendForeign,
  bodiesOf,
  createStorePaths,
  failedChecks,
  fingerprint,
  rowsOf,
  runClient,
  storeWith,
} from "../store/support.js";
import { createSandbox, filesHolding, scratchDir, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { tracesOf } from "../support/traces.js";
import { brainFile, otherToolsStore, putAsOtherTool } from "./support.js";

const [TOMATOES, BEANS] = ["memories/facts/2e/1c/tomatoes.md", "memories/facts/0f/f8/beans.md"];
const GARDEN = {
  [TOMATOES]: brainFile("TOMATOES", "Tomatoes grow by the quillabrazen."),
  [BEANS]: brainFile("BEANS", "Beans climb."),
};

function start(inPlace, files = GARDEN) {
  const storePaths = createStorePaths();
  const source = otherToolsStore(inPlace ? storePaths.root : join(scratchDir(), "old"), files);
  const run = (options) => adoptStore(source, { ...storePaths.location, inPlace, ...options });
  const apply = async () => run({ snapshot: (await run()).snapshot, writersStopped: true });
  return { storePaths, source, run, apply };
}

describe.each([false, true])("in place: %s", (inPlace) => {
  test("needs the preview's hash and the owner's word, and then carries the ledger on", async () => {
    const { storePaths, source, run } = start(inPlace);
    putAsOtherTool(source, "memories/facts/aa/bb/old.md", brainFile("OLD", "The hose is short."), "create");
    appendForeign(
      { root: source },
      { op: "delete", path: BEANS, content_sha256: sha256Hex(GARDEN[BEANS]), extra: { mode: "tombstone" } },
    );
    const [before, theirRows] = [fingerprint(source), rowsOf({ root: source })];
    const { snapshot, ...preview } = await run();
    expect(preview).toMatchObject({ applied: false, rows: 4, counts: { memories: 2, forgotten: 1 }, problems: [] });
    await expect(run({ snapshot })).rejects.toMatchObject({
      code: "NOT_ACCEPTED",
      remedy: expect.stringContaining("not proof"),
    });
    await expect(run({ snapshot: "0".repeat(64), writersStopped: true })).rejects.toMatchObject({ code: "CONFLICT" });
    expect([fingerprint(source), existsSync(storePaths.home)]).toEqual([before, false]);

    expect(await run({ snapshot, writersStopped: true })).toMatchObject({ applied: true, store: storePaths.root });
    if (!inPlace) expect(fingerprint(source)).toEqual(before);
    const store = await storePaths.open();
    expect(rowsOf(storePaths).slice(0, 5)).toMatchObject([...theirRows, { op: "store.adopt", extra: { snapshot } }]);
    expect(await bodiesOf(store)).toEqual(["The hose is short.", "Tomatoes grow by the quillabrazen."]);
    const { hits } = await store.recall({ query: "tomatoes" });
    expect(await store.show(hits[0].id)).toMatchObject({
      ...{
        agent: "alice",
        origin: "imported",
        tags: ["garden"],
        created_at: "2026-01-01T00:00:00.123Z",
        file: join(storePaths.root, TOMATOES),
      },
      extra: {
        imported_from: { record: `TOMATOES at ${TOMATOES}`, store: "00112233aabbccdd", chain: theirRows[0].chain },
      },
    });
    expect(readFileSync(join(storePaths.root, "manifest.json"), "utf8")).toContain("1767225600123456789");
    expect(await failedChecks(store)).toEqual([]);
    await store.purge(hits[0].id, { reason: "Private." });
    expect(tracesOf(storePaths.dir, "quillabrazen")).toEqual([]);
  });

  test("what is missing, malformed or unexplained is reported and never served, and review can settle it", async () => {
    const [missing, malformed, person] = ["missing", "malformed", "person"].map(
      (name) => `memories/facts/aa/bb/${name}.md`,
    );
    const { storePaths, source, apply } = start(inPlace, {
      ...GARDEN,
      [missing]: brainFile("M", "Lost."),
      [malformed]: "No front matter.",
      [person]: brainFile("P", "Mara is ill.", { kind: "person" }),
    });
    rmSync(join(source, missing));
    writeFiles(source, {
      [BEANS]: brainFile("BEANS", "Beans fly."),
      "memories/facts/aa/bb/planted.md": brainFile("X", "Planted."),
    });
    const { problems } = await apply();
    for (const cause of [
      "missing.md is missing",
      "beans.md was changed",
      "planted.md has no row",
      "malformed.md cannot become",
      "person.md is about a person",
    ]) {
      expect(problems.map(({ message }) => message).join()).toContain(cause);
    }
    const store = await storePaths.open();
    expect((await store.list({ all: true })).map(({ body }) => body)).toEqual(["Tomatoes grow by the quillabrazen."]);
    const review = store.review();
    const { changes } = await review.scan({ capture: true });
    expect(changes.map(({ reason }) => reason).sort()).toEqual(["deleted", "edited", "new"]);
    for (const { change_id } of changes)
      await review.resolve({ change_id, digest: (await review.preview(change_id)).digest, discard: true });
    expect((await review.scan()).changes).toEqual([]);
    expect((await failedChecks(store)).map(({ id }) => id)).toEqual(["personnel-requires-consent"]);
  });

  test("the preview names a file whose tag the denylist refuses, and counts no memory for it", async () => {
    const path = "memories/facts/plans.md";
    const { storePaths, run, apply } = start(inPlace, {
      ...GARDEN,
      [path]: brainFile("P", "Dig.", { tags: ["zanzibar"] }),
    });
    writeSetting(userSettingsFile(storePaths.home), "denylist", [{ id: "plans", pattern: "zanzibar" }]);
    const outcome = { counts: { memories: 2, other_files: 1 }, problems: [{ message: expect.stringContaining(path) }] };
    expect(await run()).toMatchObject(outcome);
    expect(await apply()).toMatchObject(outcome);
    expect(await bodiesOf(await storePaths.open())).toHaveLength(2);
  });

  test("no secret in a memory is kept", async () => {
    const { storePaths, apply } = start(inPlace, {
      [BEANS]: brainFile("BEANS", `The shed's token is ${githubToken()}.`),
    });
    expect(await apply()).toMatchObject({ counts: { memories: 1, secrets: 1 } });
    expect(await bodiesOf(await storePaths.open())).toEqual([expect.stringContaining("[redacted")]);
    expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
  });

  test.each([
    [
      "a changed row",
      (root) => alter(join(root, "audit/current.binlog"), (bytes) => bytes.fill("X", 40, 41)),
      "first bad ordinal 1",
    ],
    ["lost rows", (root) => writeFileSync(join(root, "audit/current.binlog"), ""), "HEAD says 2"],
    [
      "a secret in a row",
      (root) => appendForeign({ root }, { extra: { reason: githubToken() } }),
      "Row 3 holds a secret",
    ],
    ["a linked ledger", (root) => symlinkSync("current.binlog", join(root, "audit/revisions.sqlite")), "is a link"],
  ])("a store with %s cannot be adopted", async (_damage, damage, cause) => {
    const { source, apply } = start(inPlace);
    damage(source);
    const before = fingerprint(source);
    await expect(apply()).rejects.toMatchObject({ code: "STORE_DAMAGED", message: expect.stringContaining(cause) });
    expect(fingerprint(source)).toEqual(before);
  });

  test("a write or a lease after the preview stops it", async () => {
    const { source, run, apply } = start(inPlace);
    const { snapshot } = await run();
    putAsOtherTool(source, BEANS, brainFile("BEANS", "Beans grow."));
    await expect(run({ snapshot, writersStopped: true })).rejects.toMatchObject({ code: "CONFLICT" });
    writeLease(source);
    await expect(apply()).rejects.toMatchObject({ code: "LOCKED" });
  });

  test("killed at any step, it is finished by running it again", async () => {
    const { storePaths, source, run, apply } = start(inPlace);
    const options = { inPlace, snapshot: (await run()).snapshot, writersStopped: true };
    for await (const step of crashes(storePaths, [["adoptStore", source, options]])) {
      const { code, message } = await run(options).catch((error) => error);
      if (code && !message.includes("already Kedge's")) await apply();
      const store = await storePaths.open();
      expect(await bodiesOf(store), step).toEqual(["Beans climb.", "Tomatoes grow by the quillabrazen."]);
      expect([await failedChecks(store), (await store.status()).problems], step).toEqual([[], []]);
      await store.close();
    }
  });
});

test("a later write by the old tool is an outside change to a store that was adopted in place", async () => {
  const { storePaths, source, apply } = start(true);
  await apply();
  putAsOtherTool(source, BEANS, brainFile("BEANS", "Beans grow."));
  putAsOtherTool(source, "memories/facts/aa/bb/peas.md", brainFile("PEAS", "Peas grow."));
  const store = await storePaths.open();
  expect((await store.recall({ query: "beans peas" })).hits).toEqual([]);
  const review = store.review();
  const { changes } = await review.scan({ capture: true });
  expect(changes.map(({ reason }) => reason)).toEqual(["foreign", "new"]);
  const { change_id } = changes[0];
  await review.resolve({ change_id, digest: (await review.preview(change_id)).digest, adopt: ["body"] });
  expect(await bodiesOf(store)).toContain("Beans grow.");
});

test("a later write to the source of a new root shows in status, until it is imported", async () => {
  const { storePaths, source, apply } = start(false);
  await apply();
  putAsOtherTool(source, BEANS, brainFile("BEANS", "Beans grow."));
  const store = await storePaths.open();
  expect((await store.status()).warnings).toEqual([expect.stringContaining("has added 1 row")]);
  expect(await store.import(source)).toMatchObject({ format: "store", imported: 1, duplicates: 1 });
  expect(await bodiesOf(store)).toEqual(["Beans grow.", "Tomatoes grow by the quillabrazen."]);
  expect((await store.status()).warnings).toEqual([]);
});

test("the command takes the project's store while it is empty, and else a new one", async () => {
  const box = createSandbox();
  const adopt = (name, files) => {
    const source = otherToolsStore(join(box.root, name), files);
    const { stdout } = box.run(["adopt", source]);
    expect(stdout).toContain("your statement, not proof");
    expect(box.json(["adopt", source], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
      code: "OWNER_ONLY",
    });
    return box.json(/^ {2}kedge (.*)$/m.exec(stdout)[1].split(" "));
  };
  expect(adopt("first", GARDEN)).toMatchObject({ applied: true, store: box.store, in_use: true });
  const second = adopt("second", { [BEANS]: GARDEN[BEANS] });
  expect(second).toMatchObject({ applied: true, in_use: false });
  const store = await openStore({ path: second.store, env: box.env });
  expect(await bodiesOf(store).finally(() => store.close())).toEqual(["Beans climb."]);
  expect(box.json(["adopt", box.store])).toMatchObject({ error: expect.stringContaining("already Kedge's") });
});

test("importing another store takes only what its ledger explains and serves", async () => {
  const [other, own] = [await storeWith("Herons wade.", "Otters swim.", "Voles dig."), await storeWith()];
  await other.store.forget(other.ids[1]);
  alter((await other.store.show(other.ids[2])).file, (bytes) => `${bytes}More.`);
  writeFiles(other.storePaths.root, { "memories/facts/00/planted.md": brainFile("X", "Planted.") });
  const report = await own.store.import(other.storePaths.root);
  expect(report.reasons).toEqual({ "deleted there": 1, refused: 1, "no row on the ledger explains it": 1 });
  expect(await own.store.list()).toMatchObject([{ id: other.ids[0], sync_class: "private" }]);
  expect(rowsOf(own.storePaths)).toMatchObject([{ extra: { foreign_chain: rowsOf(other.storePaths)[0].chain } }]);
});

test("an adoption that was killed before its ledger arrived does not take a store that has been written to since", async () => {
  const { storePaths, source, run } = start(false);
  const options = { snapshot: (await run()).snapshot, writersStopped: true };
  expect(
    await runClient(storePaths, [["adoptStore", source, options]], { killAt: "mkdirSync .arriving" }),
  ).toMatchObject({
    killed: true,
  });
  const store = await storePaths.open();
  await store.remember({ body: "A hook came first." });
  await expect(run(options)).rejects.toMatchObject({ message: expect.stringContaining("already has a ledger") });
  expect((await store.status()).problems).toEqual([]);
});

test("a plain file with a secret, which an adoption in place leaves, does not go into an archive", async () => {
  const { storePaths, apply } = start(true, { "meta/notes.md": `The token is ${githubToken()}.` });
  await apply();
  const { path, left_out } = await (await storePaths.open()).exportArchive(join(storePaths.dir, "a.zip"));
  expect([left_out.at(-1).what, readFileSync(path).includes(githubToken())]).toEqual(["meta/notes.md", false]);
});

const frameOf = (text) => encodeSessionFrame({ turnSeq: 0, tsNs: 1n, payload: Buffer.from(text) });

test.each([
  { part: "a turn", bytes: (text) => frameOf(JSON.stringify({ content: text })), says: /holds a secret/ },
  { part: "a frame that is not a turn", bytes: frameOf, says: /holds a secret/ },
  { part: "a torn end", bytes: (text) => frameOf(`${text} More.`).subarray(0, -3), says: /holds a secret/ },
  { part: "what does not decompress", ending: ".zst", bytes: () => "garbage", says: /cannot be searched/ },
])("another tool's transcript stays behind for $part", ({ ending = "", bytes, says }) => {
  const [root, path] = [scratchDir(), `sessions/2026-01-01/s.binlog${ending}`];
  writeFiles(root, { [path]: bytes(`The token is ${githubToken()}.`) });
  expect(obstacleToCarrying(root, path, createRedactor())).toMatch(says);
});
