import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { KedgeError, openStore } from "../../src/index.ts";
import { scratchDir } from "../support/sandbox.js";
import { jsonLines, openIn } from "./support.js";

function open(options) {
  const root = scratchDir();
  return openIn({ repo: root, env: { HOME: root } }, { path: join(root, "store"), ...options });
}

const body = "Staging is eu-west-1.";

test.each([
  ["remember", (store, options) => store.remember({ body }, options)],
  ["rememberAll", (store, options) => store.rememberAll([{ body }], options)],
  ["import", (store, options) => store.import(Readable.from([jsonLines({ body })]), options)],
  ["acceptLedger", (store, options) => store.acceptLedger(options)],
])("%s writes nothing in a dry run, or when that option is misspelt", async (_name, write) => {
  const store = await open();
  await write(store, { dryRun: true });
  await expect(write(store, { dry_run: true })).rejects.toThrow('Unknown field "dry_run"');
  expect(await store.verify()).toMatchObject({ rows: 0 });
});

test("a batch with one bad entry names it and saves none", async () => {
  const store = await open();
  await expect(store.rememberAll([{ body }, { body: "" }])).rejects.toThrow('"[1].body" is empty');
  expect(await store.list()).toEqual([]);
});

test.each([
  ["acceptLedger", (store) => store.acceptLedger()],
  ["apply", (store) => store.apply([{ op: "put", path: "memories/a.md", content: "a" }])],
  ["readFile", (store) => store.readFile("memories/a.md")],
])("%s is refused to an agent", async (_name, act) => {
  await expect(act(await open({ agent: "codex" }))).rejects.toMatchObject({ code: "OWNER_ONLY" });
});

test("an agent is not shown the text of a forgotten memory", async () => {
  const store = await open({ agent: "codex" });
  const { id } = await store.remember({ body });
  await store.forget(id);
  const seen = [await store.show(id), await store.list({ all: true }), await store.history(id)];
  expect(seen[0].status).toBe("forgotten");
  expect(JSON.stringify(seen)).not.toContain("eu-west");
});

test("a project without a store, and a closed store, reject with a KedgeError", async () => {
  const root = scratchDir();
  const failure = await openStore({ cwd: root, env: { HOME: root } }).catch((error) => error);
  expect(failure).toBeInstanceOf(KedgeError);
  expect(failure).toMatchObject({ code: "NOT_INITIALISED", remedy: expect.stringContaining("kedge init") });
  const store = await open();
  await store.close();
  await expect(store.list()).rejects.toMatchObject({ code: "STORE_CLOSED" });
});
