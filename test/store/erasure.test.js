import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { purge } from "../../src/api/memories/purge.ts";
import { peek } from "../../src/capture/save/pending.ts";
import { addToJournal } from "../../src/capture/sessions/journal.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { openState } from "../../src/store/db/state.ts";
import { Passages } from "../../src/store/erasure/passages.ts";
import { claudeSession, cursorHook } from "../capture/session.js";
import { IS_WINDOWS } from "../support/environment.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";
import { bodiesOf, failedChecks, fingerprint, idsFound, refusalOf, rowsOf, runClient, storeWith } from "./support.js";

const WORDS = ["Quorvandelix", "Zhembrotask", "Vilnoquarth", "Oxtrapundel", "Krezmoliant"];
const FIRST = `The courier ${WORDS[0]} lives above the bakery.`;
const SECOND = `The courier ${WORDS[1]} lives behind the station.`;
const OTHER = "The courier delivers to the bakery on Mondays.";
const REASON = { reason: "Personal data." };

const jsonLines = (...lines) => Readable.from([Buffer.from(lines.map((line) => JSON.stringify(line)).join("\n"))]);

/** A memory with two revisions, a title, a tag and a key, that has changed folders. */
async function prepare() {
  const { storePaths, store, ids } = await storeWith(OTHER);
  const { id } = await store.remember({ body: FIRST, title: WORDS[2], tags: [WORDS[3]], key: WORDS[4] });
  await store.edit(id, { body: SECOND, kind: "decision" });
  return { storePaths, store, id, other: ids[0], file: (await store.show(id)).file };
}

test("a purge leaves no trace under the home, while the store is open and another process has the index open", async () => {
  const { storePaths, store, id, other, file } = await prepare();
  const reader = await storePaths.open();
  expect(await idsFound(reader, WORDS[1])).toEqual([id]);
  writeFileSync(file, `${SECOND} Edited by hand.`);
  await store.undo(id);
  writeFileSync(`${file}.bak`, SECOND);
  const state = openState(storePaths, () => {}, 1000);
  onTestFinished(() => state.close());
  for (const finding of [
    { key: "copy", body: FIRST },
    { key: "turn", body: `Asked: who?\nConcluded: I hear that ${SECOND.toLowerCase()}\nFiles: a.js` },
  ])
    state.run(
      "INSERT INTO pending (key, finding, at_ms) VALUES (?, ?, unixepoch() * 1000)",
      finding.key,
      JSON.stringify(finding),
    );
  addToJournal(state, { agent: "cursor", session: "s" }, { type: "reply", text: FIRST }, (text) => text);
  expect(tracesOf(storePaths.dir, ...WORDS).map((path) => basename(path).replace(/^mem-.*\./, ""))).toEqual(
    expect.arrayContaining(["md", "bak", "q", "revisions.sqlite", "search.sqlite-wal", "state.sqlite-wal"]),
  );

  const { seq } = await store.purge(id, REASON);

  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
  expect(peek(state, 9)).toEqual([{ key: "turn", body: "Asked: who?\nConcluded: I hear that [purged].\nFiles: a.js" }]);
  const { op, content_sha256: hash, extra } = rowsOf(storePaths).at(-1);
  const marker = `<<<CYBEROS:PURGED ${hash} ${seq}>>>\n`;
  expect(readFileSync(file, "utf8")).toBe(marker);
  expect({ op, ...extra }).toMatchObject({
    op: "delete",
    mode: "purge",
    ...REASON,
    redacted_sha256: hash,
    purge_marker_size: marker.length,
  });
  expect(await store.verify()).toMatchObject({ rows: seq });
  expect(await store.status()).toMatchObject({ withheld: [], problems: [] });
  expect(await failedChecks(store)).toEqual([]);
  expect(await idsFound(reader, "courier bakery")).toEqual([other]);
  expect(await store.show(id)).toMatchObject({ status: "forgotten", purged: true, body: "", key: null });
  expect((await store.history(id)).at(-1)).toMatchObject({ action: "purged", ...REASON });
  for (const revival of [store.undo(id), store.edit(id, { body: "Back." })]) {
    expect(await refusalOf(revival)).toMatchObject({ code: "PURGED" });
  }
  expect(await store.purge(id, REASON)).toMatchObject({ seq });
});

test("a dry run and each refusal change nothing", async () => {
  const { storePaths, store, id } = await prepare();
  const agent = await storePaths.open({ agent: "codex" });
  const before = fingerprint(storePaths.dir);
  expect(await store.purge(id, REASON, { dryRun: true })).toMatchObject({ id, seq: 5 });
  expect(await refusalOf(agent.purge(id, REASON, { dryRun: true }))).toMatchObject({ code: "OWNER_ONLY" });
  expect(await refusalOf(store.purge(id, { reason: " " }))).toMatchObject({ code: "INVALID_INPUT" });
  expect(fingerprint(storePaths.dir)).toEqual(before);
  expect((await refusalOf(store.purge(id, { reason: `It said: ${FIRST}` }))).message).toContain("quotes the text");
  expect(await bodiesOf(store)).toContain(SECOND);
});

test.for([
  { damage: "is deleted", harm: ({ file }) => rmSync(file) },
  { damage: "is not text", harm: ({ file }) => writeFileSync(file, Buffer.from(`\xff\0${SECOND}`, "latin1")) },
  {
    damage: "is a folder",
    harm({ file }) {
      rmSync(file);
      mkdirSync(file);
      writeFiles(file, { "copy.md": SECOND });
    },
  },
  {
    damage: "is a link",
    harm({ file, storePaths }) {
      rmSync(file);
      symlinkSync(join(storePaths.dir, "mine.txt"), file);
    },
  },
  {
    damage: "and revisions are lost",
    harm({ file, storePaths }) {
      rmSync(storePaths.revisions);
      writeFileSync(file, "?");
    },
  },
])("a memory whose file $damage is purged and stays out", async ({ harm }) => {
  const prepared = await prepare();
  const { storePaths, store, id, file } = prepared;
  writeFiles(storePaths.dir, { "mine.txt": "Mine." });
  harm(prepared);
  await store.purge(id, REASON);
  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
  expect(readFileSync(file, "utf8")).toMatch(/^<<<CYBEROS:PURGED/);
  expect(readFileSync(join(storePaths.dir, "mine.txt"), "utf8")).toBe("Mine.");
  expect(await store.import(jsonLines({ body: SECOND }))).toMatchObject({ imported: 0, skipped: 1 });
});

test("only the owner brings the text back, even after the index is rebuilt", async () => {
  const { storePaths, store: first, id, other } = await prepare();
  await first.purge(id, REASON);
  await first.close();
  rmSync(join(storePaths.root, "index"), { recursive: true });
  const [store, agent] = [await storePaths.open(), await storePaths.open({ agent: "codex" })];

  const lines = [
    { body: FIRST.replaceAll(" ", "  ") },
    { body: `Some news. ${SECOND.toUpperCase()}` },
    { body: "Reworded at the source.", key: WORDS[4] },
    { body: "Nothing to do with it." },
  ];
  expect(await store.import(jsonLines(...lines))).toMatchObject({ imported: 1, skipped: 3, refused: 0 });
  expect(await refusalOf(agent.remember({ body: FIRST }))).toMatchObject({ code: "PURGED" });
  expect(await refusalOf(agent.edit(other, { body: SECOND, kind: "fix" }))).toMatchObject({ code: "PURGED" });
  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
  expect(await store.remember({ body: FIRST })).toMatchObject({ outcome: "created" });
});

test("candidates that came from it go with it, and other memories are spared and named", async () => {
  const { storePaths, store } = await storeWith();
  const [{ id }, twin] = await store.rememberAll([
    { body: FIRST, key: "one" },
    { body: FIRST, key: "two" },
  ]);
  writeFiles(storePaths.state, { "settings.json": '{"review":"all"}' });
  const agent = await storePaths.open({ agent: "codex" });
  const rewording = await agent.edit(id, { body: `${FIRST} ${SECOND}` });
  const replacement = await agent.remember({ body: OTHER, supersedes: id });

  expect(await store.purge(id, REASON)).toMatchObject({ candidates: [rewording.id], kept_by: [twin.id] });

  expect(tracesOf(storePaths.dir, WORDS[1])).toEqual([]);
  expect(await idsFound(store, WORDS[0])).toEqual([twin.id]);
  expect(await store.history(twin.id)).toMatchObject([{ memory: { body: FIRST } }]);
  expect(await store.accept([replacement.id])).toHaveLength(1);
  expect(await store.import(jsonLines({ body: FIRST, key: "two", tags: ["post"] }))).toMatchObject({ imported: 1 });
  await store.purge(twin.id, REASON);
  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
});

test.for([
  { killAt: "half current.binlog", isPurged: false },
  { killAt: "fsyncSync current.binlog", isPurged: true },
  { killAt: "half memory.tmp", isPurged: true },
  { killAt: `${IS_WINDOWS ? "unlinkSync" : "rmSync"} erasing`, isPurged: true },
])("killed at $killAt, a purge is absent or is finished by the next read", async ({ killAt, isPurged }) => {
  const { storePaths, store, id } = await prepare();
  await store.close();
  expect(await runClient(storePaths, [["purge", id, REASON]], { killAt })).toMatchObject({ killed: true });
  const reopened = await storePaths.open();
  expect(await bodiesOf(reopened)).toEqual(isPurged ? [OTHER] : [SECOND, OTHER]);
  expect(tracesOf(storePaths.dir, ...WORDS).length === 0).toBe(isPurged);
  expect(await reopened.verify()).toMatchObject({ rows: isPurged ? 5 : 4 });
  expect(existsSync(join(storePaths.state, "erasing"))).toBe(false);
});

test("a purge that another program holds up says so, and is finished once that lets go", async () => {
  const { storePaths, store, id } = await prepare();
  const hurried = openEngine(storePaths, { waitMs: 10 });
  const program = Database.open(storePaths.index, 0);
  onTestFinished(() => hurried.close());
  program.exec("BEGIN; SELECT count(*) FROM memories");
  const attempt = purge({ engine: hurried, caller: { origin: "owner" } }, id, REASON, false);
  expect(await refusalOf(attempt)).toMatchObject({
    code: "WRITE_UNFINISHED",
    message: expect.stringContaining("the search index could not be erased"),
  });
  expect(await hurried.read(() => hurried.catalog.memories({}, { status: "active" }))).toHaveLength(1);
  program.close();
  expect(await bodiesOf(store)).toEqual([OTHER]);
  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
});

test("the command erases what was captured, names the transcripts, and reading them again brings nothing back", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.turn(`Always address the courier as ${WORDS[0]}.`, "Noted.");
  session.turn("Where does the courier live these days?", SECOND);
  const ids = box.json(["list"]).memories.flatMap(({ id, body }) => (/Quorv|Zhemb/.test(body) ? id : []));
  expect(ids).toHaveLength(2);
  const purge = (id, ...flags) => ["forget", id, "--purge", "--reason", REASON.reason, ...flags];

  expect(box.json(["forget", ids[0], "--purge", "--yes"]).error).toContain("needs a reason");
  expect(box.json(purge(ids[0]))).toMatchObject({ exit_code: 2, remedy: expect.stringContaining("--yes") });
  expect(box.json(purge(ids[0], "--yes"), { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
    code: "OWNER_ONLY",
  });
  expect(box.run(purge(ids[0], "--yes")).stdout).toContain(`claude: ${session.path}`);
  expect(box.json(purge(ids[1], "--yes"))).toMatchObject({ ok: true, transcripts: [{ path: session.path }] });
  expect(tracesOf(box.kedgeHome, ...WORDS)).toEqual([]);

  expect(box.json(["import", "--from", "claude"])).toMatchObject({ ok: true, imported: 0 });
  claudeSession(box, "claude-2").turn("Tell me about the parcel rounds.", `At six. I was told "${SECOND}"`);
  cursorHook(box, "afterAgentResponse", { text: SECOND });
  expect(filesHolding(box.kedgeHome, '"text":"[purged]."')).not.toEqual([]);
  expect(box.json(["list"]).memories[0].body).toContain('At six. I was told "[purged]."');
  expect(tracesOf(box.kedgeHome, ...WORDS)).toEqual([]);
});

test.for([
  { text: "hunter2-x", within: "It was HUNTER2-X, then hunter2-x.", left: "It was [purged], then [purged]." },
  { text: "Ann lives at 4 Elm Road.", within: "So ann lives\nat 4 Elm Road!", left: "So [purged]!" },
  { text: "Ann lives at 4 Elm Road.", within: "İİ: Ann lives at 4 Elm Road\nEnd", left: "İİ: [purged]\nEnd" },
  { text: "Yes.", within: "Yes. Two  eyes.", left: "Yes. Two  eyes." },
])("$text is blanked in $within", ({ text, within, left }) => {
  expect(new Passages([text]).blank(within)).toBe(left);
});
