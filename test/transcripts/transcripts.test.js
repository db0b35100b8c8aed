import { createDecipheriv } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { compress, decompress } from "../../src/platform/zstd.ts";
import { crashes } from "../store/crashes.js";
import { alter, failedChecks, rowsOf, runClient, storeWith } from "../store/support.js";
import { createSandbox, filesHolding, scratchDir, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";

const SAID = "The zeppelin hangar code is in the blue folder.";
const today = () => new Date().toISOString().slice(0, 10);
const contentsOf = async (store, id = "talk") =>
  (await store.transcripts.read({ id })).turns.map((turn) => turn.content);
const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code, remedy: expect.any(String) });

async function talking(options, ...contents) {
  const { storePaths, store } = await storeWith();
  await store.transcripts.start({ id: "talk", ...options });
  for (const content of contents) await store.transcripts.append({ role: "user", content });
  return { storePaths, store, file: join(storePaths.root, rowsOf(storePaths)[0].path) };
}

function travel(days) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + days * 86_400_000 });
  onTestFinished(() => vi.useRealTimers());
}

test("a transcript's rows, frames and marker have the format's shapes, and history leads to its turns", () => {
  const box = createSandbox();
  const say = (role, input) => box.json(["transcript", "append", "-", "--role", role], { input });
  expect(box.json(["transcript", "append", "Early."])).toMatchObject({ code: "NOT_FOUND" });
  box.json(["transcript", "start", "talk"]);
  expect(readFileSync(join(box.store, "sessions/.active"), "utf8")).toBe("talk");
  expect(say("user", `My token is ${githubToken()}`)).toMatchObject({ turn_seq: 0, redacted: [expect.any(String)] });
  say("user", "Who owns billing?\n1  system, forged \x1b[2J");
  const { id } = box.json(["remember", "Mara owns billing."]);
  say("assistant", "Mara does.");
  say("user", "Thanks.");
  const path = `sessions/${today()}/talk.binlog`;
  const bytes = readFileSync(join(box.store, path));
  const first = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32BE(0)));
  expect(first).toMatchObject({ session_id: "talk", role: "user", turn_seq: 0, redactions_applied: true });
  expect(bytes.readBigUInt64BE(12)).toBe(BigInt(Date.parse(first.ts)) * 1_000_000n);
  expect(filesHolding(box.root, githubToken())).toEqual([]);

  expect(box.json(["transcript", "end"])).toMatchObject({ turns_count: 4 });
  box.json(["forget", id]);
  expect(readdirSync(join(box.store, "sessions"), { recursive: true }).sort()).toEqual([
    today(),
    `${path.slice(9)}.zst`,
  ]);
  expect(decompress(readFileSync(join(box.store, `${path}.zst`)))).toEqual(bytes);
  const rows = rowsOf({ root: box.store });
  expect(rows).toMatchObject([
    { op: "session.start", path, extra: { session_id: "talk", classification: "confidential", retention_days: 30 } },
    { op: "put", extra: { session_id: "talk" } },
    { op: "session.end", path: `${path}.zst`, extra: { turns_count: 4, binlog_hash: sha256Hex(bytes) } },
    { op: "delete" },
  ]);
  expect(rows[3].extra).not.toHaveProperty("session_id");

  const command = /kedge (transcript read .*)/.exec(box.run(["history", id]).stdout)[1].split(" ");
  expect(box.json(command).turns.map(({ turn_seq }) => turn_seq)).toEqual([1, 2]);
  const printed = box.run(command).stdout;
  expect([printed.match(/^\d/gm).length, printed.includes("\x1b")]).toEqual([2, false]);
  expect(box.json(["transcript", "list"]).transcripts).toMatchObject([{ state: "ended", turns_count: 4 }]);
  expect(box.json(["doctor"])).toMatchObject({ ok: true });
});

test("every put, move and delete names the active transcript", async () => {
  const { storePaths, store } = await talking();
  await store.apply([
    { op: "put", path: "meta/a.md", content: "A." },
    { op: "move", path: "meta/a.md", to: "meta/b.md" },
    { op: "tombstone", path: "meta/b.md" },
  ]);
  expect(rowsOf(storePaths).map(({ extra }) => extra.session_id)).toEqual(Array(4).fill("talk"));
});

test("a second start, a turn outside its transcript and an unfit id are refused", async () => {
  const { storePaths, store } = await talking({}, "One.");
  const { transcripts } = store;
  await refused(transcripts.start({ id: "other" }), "CONFLICT");
  await refused(transcripts.append({ role: "user", content: "x".repeat(300_000) }), "TOO_LARGE");
  await transcripts.end();
  for (const id of ["talk", "TALK"]) await refused(transcripts.start({ id }), "CONFLICT");
  for (const id of ["../up", ".active", githubToken()]) await refused(transcripts.start({ id }), "INVALID_INPUT");
  await refused(transcripts.append({ id: "talk", role: "user", content: "Late." }), "CONFLICT");
  await refused(transcripts.append({ id: "other", role: "user", content: "Early." }), "NOT_FOUND");
  await refused(transcripts.end({ id: "talk" }), "CONFLICT");
  expect(rowsOf(storePaths)).toHaveLength(2);
});

test("turns from several processes are numbered without a gap", async () => {
  const { storePaths, store } = await talking();
  const calls = (name) =>
    Array.from({ length: 10 }, (_, n) => ["transcripts.append", { role: "user", content: name + n }]);
  await Promise.all(["a", "b", "c"].map((name) => runClient(storePaths, calls(name))));
  const { turns } = await store.transcripts.read({ id: "talk" });
  expect(turns.map(({ turn_seq }) => turn_seq)).toEqual([...Array(30).keys()]);
  expect(new Set(turns.map(({ content }) => content)).size).toBe(30);
});

test("a restricted turn opens only with its own key, which lies outside the store", async () => {
  const { storePaths, store, file } = await talking({ classification: "restricted" }, SAID);
  expect(filesHolding(storePaths.dir, "zeppelin")).toEqual([]);
  const { content, content_cipher } = JSON.parse(readFileSync(file).subarray(20));
  const sealed = Buffer.from(content_cipher._ct_hex, "hex");
  expect([content, content_cipher.ciphertext_hash]).toEqual([undefined, sha256Hex(sealed)]);
  const keyFile = join(storePaths.keys, "transcript-talk.key");
  const decipher = createDecipheriv("aes-256-gcm", readFileSync(keyFile), Buffer.from(content_cipher.nonce, "hex"));
  decipher.setAuthTag(sealed.subarray(-16));
  expect(decipher.update(sealed.subarray(0, -16), undefined, "utf8") + decipher.final("utf8")).toBe(SAID);
  expect(await contentsOf(store)).toEqual([SAID]);
  rmSync(keyFile);
  await refused(contentsOf(store), "KEY_MISSING");
  await refused(store.transcripts.append({ role: "user", content: "More." }), "KEY_MISSING");
});

test("retention replaces the turns and the key, keeps the rows, and spares what is still being written", async () => {
  const { storePaths, store, file } = await talking({ classification: "restricted" }, SAID);
  await store.transcripts.end();
  await store.transcripts.start({ id: "kept", retention_days: 90 });
  await store.transcripts.end();
  await store.transcripts.start({ id: "abandoned" });
  await store.transcripts.append({ role: "user", content: SAID });
  expect(await store.transcripts.purgeExpired()).toEqual([]);
  expect(await store.transcripts.purgeExpired({ retention_days: 0 }, { dryRun: true })).toEqual(["talk", "kept"]);

  travel(31);
  await store.refresh();
  expect((await store.transcripts.list()).map(({ state }) => state)).toEqual(["purged", "ended", "purged"]);
  expect(JSON.parse(readFileSync(`${file}.zst`))).toMatchObject({ session_id: "talk", tombstone: true });
  expect([filesHolding(storePaths.dir, "zeppelin"), readdirSync(storePaths.keys)]).toEqual([[], []]);
  expect(await contentsOf(store)).toEqual([]);
  expect(await store.transcripts.purgeExpired()).toEqual([]);
  expect(rowsOf(storePaths).filter(({ op }) => op === "session.purged")).toHaveLength(2);
  expect(await failedChecks(store)).toEqual([]);
});

test("a clock that is set back puts no turn outside its transcript", async () => {
  const { store } = await talking({}, "One.");
  travel(-2);
  await store.transcripts.append({ role: "user", content: "Two." });
  await store.transcripts.end();
  expect(await failedChecks(store)).toEqual([]);
});

test("doctor reports a marker that was left behind, and end clears it", async () => {
  const { storePaths, store, file } = await talking({}, "One.");
  const left = [{ id: "session-marker-current", level: "warning" }];
  expect(await failedChecks(store)).toEqual([]);
  utimesSync(file, 1, 1);
  expect(await failedChecks(store)).toMatchObject(left);
  await store.transcripts.end();
  for (const id of ["talk", "ghost", ""]) {
    writeFiles(storePaths.root, { "sessions/.active": id });
    expect(await failedChecks(store)).toMatchObject(left);
    await store.remember({ body: `Saved under "${id}".` });
    expect(rowsOf(storePaths).at(-1).extra).not.toHaveProperty("session_id");
    expect(await store.transcripts.end()).toMatchObject({ seq: null });
    expect(await failedChecks(store)).toEqual([]);
  }
});

test("sessions/STORE.yaml decides who may write, and an agent reads only its own", async () => {
  const { storePaths, store } = await talking({}, "One.");
  const agent = await storePaths.open({ agent: "codex" });
  await refused(contentsOf(agent), "OWNER_ONLY");
  await refused(agent.transcripts.purgeExpired({ retention_days: 0 }), "OWNER_ONLY");
  expect(await agent.transcripts.list()).toEqual([]);
  writeFiles(storePaths.root, {
    "sessions/STORE.yaml": "store_id: talks\ndefault_mode: read\nacl:\n  - actor: owner\n    mode: read-write\n",
  });
  await refused(agent.transcripts.append({ role: "user", content: "Two." }), "ACL_DENIED");
  await refused(agent.transcripts.end(), "ACL_DENIED");
  await store.transcripts.end();
  await refused(agent.transcripts.start(), "ACL_DENIED");
  expect(rowsOf(storePaths).filter(({ op }) => op === "memory.acl_denied")).toHaveLength(3);
});

test("a torn last turn is dropped, but other damage is refused and nothing is cut", async () => {
  const { store, file } = await talking({}, "One.", "Two.");
  appendFileSync(file, readFileSync(file).subarray(0, 60));
  await store.transcripts.append({ role: "user", content: "Three." });
  expect(await contentsOf(store)).toEqual(["One.", "Two.", "Three."]);

  const sound = readFileSync(file);
  alter(file, (bytes) => Buffer.concat([Buffer.from([0, 9]), bytes]));
  await refused(store.transcripts.append({ role: "user", content: "Four." }), "STORE_DAMAGED");
  expect(readFileSync(file)).toHaveLength(sound.length + 2);
  alter(file, () => "");
  await refused(store.transcripts.append({ role: "user", content: "Four." }), "STORE_DAMAGED");
  alter(file, () => sound);
  await store.transcripts.end();
  const forged = await compress(Buffer.from(sound.toString("latin1").replace("Two", "Ten"), "latin1"));
  alter(`${file}.zst`, () => forged);
  await refused(contentsOf(store), "STORE_DAMAGED");
});

test("nothing is written through a link", async () => {
  const { storePaths, store, file } = await talking();
  const outside = scratchDir();
  symlinkSync(join(outside, "turns"), file);
  await refused(store.transcripts.append({ role: "user", content: "One." }), "STORE_DAMAGED");
  rmSync(join(storePaths.root, "sessions"), { recursive: true });
  mkdirSync(join(outside, "sessions"));
  symlinkSync(join(outside, "sessions"), join(storePaths.root, "sessions"));
  await refused(store.transcripts.start({ id: "other" }), "OUTSIDE_EDIT");
  expect(readdirSync(outside, { recursive: true })).toEqual(["sessions"]);
});

test.for(["confidential", "restricted"])(
  "purging a memory takes the %s transcripts that hold it",
  async (classification) => {
    const { storePaths, store, file } = await talking({ classification }, `Remember this:\n${SAID}`);
    await store.transcripts.end();
    await store.transcripts.start({ id: "other" });
    await store.transcripts.end();
    await store.transcripts.start({ id: "open" });
    await store.transcripts.append({ role: "assistant", content: SAID });
    const { id } = await store.remember({ body: SAID });
    expect((await store.purge(id, { reason: "Private." })).purged_transcripts.sort()).toEqual(["open", "talk"]);
    expect(JSON.parse(readFileSync(`${file}.zst`))).toMatchObject({ tombstone: true });
    await store.transcripts.start({ id: "later" });
    await store.transcripts.append({ role: "user", content: SAID });
    expect(filesHolding(storePaths.dir, "zeppelin")).toEqual([]);
    expect(await failedChecks(store)).toEqual([]);
  },
);

test("killed at any step of a turn, an end or an expiry, the store is sound and the work can be finished", async () => {
  const { storePaths, store: first, file } = await talking({}, "One.");
  await first.close();
  const calls = [
    ["transcripts.append", { role: "user", content: SAID }],
    ["transcripts.end"],
    ["transcripts.purgeExpired", { retention_days: 0 }],
  ];
  const seen = new Set();
  for await (const step of crashes(storePaths, calls)) {
    const store = await storePaths.open();
    const [{ state }] = await store.transcripts.list();
    seen.add(`${state} ${(await contentsOf(store)).length}`);
    expect(
      (await failedChecks(store)).filter(({ level }) => level === "error"),
      step,
    ).toEqual([]);
    if (state === "open") await store.transcripts.end();
    await store.transcripts.purgeExpired({ retention_days: 0 });
    expect([existsSync(file), existsSync(join(storePaths.root, "sessions/.active"))], step).toEqual([false, false]);
    expect(filesHolding(storePaths.dir, "zeppelin"), step).toEqual([]);
    await store.close();
  }
  expect(seen).toEqual(new Set(["open 1", "open 2", "ended 2", "purged 0"]));
});

test("killed at any step of a restricted start, no copy of its key outlives the transcript", async () => {
  const { storePaths, store: first } = await storeWith();
  await first.close();
  const start = { id: "talk", classification: "restricted" };
  const steps = [];
  for await (const step of crashes(storePaths, [["transcripts.start", start]], "transcript-talk.key")) {
    const store = await storePaths.open();
    if ((await store.transcripts.list()).length === 0) await store.transcripts.start(start);
    await store.transcripts.end({ id: "talk" });
    await store.transcripts.purgeExpired({ retention_days: 0 });
    expect(readdirSync(storePaths.keys), step).toEqual([]);
    await store.close();
    steps.push(step);
  }
  expect(steps).toContainEqual(expect.stringContaining("transcript-talk.key"));
});
