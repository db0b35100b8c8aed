import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { jsonLines, openIn } from "../api/support.js";
import { IS_WINDOWS } from "../support/environment.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";

async function start() {
  const root = scratchDir();
  const store = await openIn({ repo: root, env: { HOME: root } }, { path: join(root, "store") });
  const load = (content, options) => {
    writeFiles(root, { "notes.jsonl": content });
    return store.import(join(root, "notes.jsonl"), options);
  };
  const bodies = async () => (await store.list()).map(({ body }) => body).reverse();
  return { root, store, load, bodies };
}

const RECORDS = [{ body: "Café menus are cached." }, { body: "税は切り上げる。" }];
const PLAIN = jsonLines(...RECORDS);

test.each([
  ["a BOM and CRLF", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`],
  ["blank lines and no last line feed", `\n  \n${PLAIN.trim()}`],
  ["null for an absent field", jsonLines(...RECORDS.map((record) => ({ ...record, title: null })))],
])("reads a file with %s", async (_form, content) => {
  const { load, bodies } = await start();
  expect(await load(content)).toMatchObject({ imported: 2, skipped: 0 });
  expect(await bodies()).toEqual(RECORDS.map(({ body }) => body));
});

test.each([
  ["JSON array", JSON.stringify(RECORDS)],
  ["JSON array", JSON.stringify(RECORDS, null, 2)],
  ["spans lines", JSON.stringify(RECORDS[0], null, 2)],
  ["carriage return", PLAIN.replaceAll("\n", "\r")],
  ["comma", PLAIN.replaceAll("\n", ",\n")],
  ["comment", `# Exported notes\n${PLAIN}`],
  ["not UTF-8", Buffer.from(PLAIN, "latin1")],
  ["not UTF-8", Buffer.from(jsonLines({ body: "Wide." }), "utf16le")],
])("names the cause of a lookalike: %s (%#)", async (cause, content) => {
  const { errors } = await (await start()).load(content);
  expect(errors[0]).toEqual({ at: "line 1", line: 1, error: expect.stringContaining(cause) });
});

test("bad lines are reported by number without their text, and the rest come in", async () => {
  const { load, bodies } = await start();
  const bad = [
    `{"body": "${githubToken()}`,
    "x".repeat(LIMITS.importLineBytes + 1),
    "42",
    '{"body":"a","created_at":"01/02/2024"}',
  ];
  const report = await load(['{"body":"First."}', "", ...bad, '{"body":"Last."}'].join("\n"));
  expect(report.errors.map(({ line }) => line)).toEqual([3, 4, 5, 6]);
  expect(JSON.stringify(report)).not.toContain(githubToken());
  expect(await bodies()).toEqual(["First.", "Last."]);
});

test("a dry run foretells the import, order is kept, and a second import adds or revives nothing", async () => {
  const { store, load, bodies } = await start();
  const steps = ["Zebra.", "Apple.", "Mango."];
  const content = jsonLines(...[...steps, "Apple."].map((body) => ({ body, session: "s", created_at: "2024-01-01" })));
  const foretold = await load(content, { dryRun: true });
  expect(await bodies()).toEqual([]);
  expect(await load(content)).toEqual(foretold);
  expect(await bodies()).toEqual(steps);
  await store.forget((await store.list())[0].id);
  expect(await load(content)).toMatchObject({ imported: 0, duplicates: 4 });
  expect(await store.verify()).toMatchObject({ rows: 4 });
});

test("a stream is saved as it comes, with progress", async () => {
  const { store, bodies } = await start();
  const progress = [];
  let savedMidway;
  async function* source() {
    yield jsonLines(...Array(4000).fill({ body: "Early." }));
    savedMidway = await bodies();
    yield jsonLines({ body: "Late." });
  }
  await store.import(source(), { onProgress: ({ done }) => progress.push(done) });
  expect({ savedMidway, progress }).toEqual({ savedMidway: ["Early."], progress: [4000] });
  expect(await bodies()).toEqual(["Early.", "Late."]);
});

test("a character may be split between chunks", async () => {
  const { store, bodies } = await start();
  await store.import(Readable.from([...Buffer.from(PLAIN)].map((byte) => Uint8Array.of(byte))));
  expect(await bodies()).toEqual(RECORDS.map(({ body }) => body));
});

test.each([
  ["absent.jsonl", "There is no file"],
  ["store/memories", "is a folder"],
  ["store/HEAD/x", IS_WINDOWS ? "There is no file" : "cannot be read"],
])("refuses the path %s", async (path, cause) => {
  const { root, store } = await start();
  await expect(store.import(join(root, path))).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining(cause),
  });
});
