import { readFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { writeSetting } from "../../src/store/home/settings.ts";
import { bodiesOf, claudeSession } from "../capture/session.js";
import { connect } from "../mcp/support.js";
import { rowsOf, storeWith } from "../store/support.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";
import { jsonLines } from "./support.js";

const YAML = normalize("/yaml/");
const SALARIES = [{ id: "no-salaries", pattern: "[Ss]alary" }];

test("STORE.yaml binds an agent's shell, its MCP calls and its captured sessions", async () => {
  const box = createSandbox();
  writeFiles(box.store, {
    "memories/preferences/STORE.yaml": "store_id: rules\nacl:\n  - actor: claude\n    mode: read\n",
  });
  const request = { body: "Use tabs.", kind: "preference" };
  const args = ["remember", request.body, "--kind", request.kind];

  expect(box.json([...args, "--agent", "owner"], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } })).toMatchObject({
    exit_code: 2,
    code: "ACL_DENIED",
  });
  const { call } = await connect(box);
  expect(await call("remember", request)).toMatchObject({ isError: true, text: expect.stringContaining("STORE.yaml") });
  claudeSession(box).turn("Add a discount. We always keep money as integer cents.", "It is applied before tax.");

  const denials = rowsOf({ root: box.store }).filter(({ op }) => op === "memory.acl_denied");
  expect(denials.map(({ actor, extra }) => [actor, extra.mode])).toEqual(Array(3).fill(["claude", "read"]));
  expect(bodiesOf(box, "episode")).toHaveLength(1);
  expect(box.json(["status"]).store).toBe(box.store);
  expect(box.json(args).ok).toBe(true);
  expect(bodiesOf(box, "preference")).toEqual([request.body]);
}, 60_000);

test("a hook's write loads the YAML parser only where there is a STORE.yaml", () => {
  const box = createSandbox();
  const loaded = join(box.root, "loaded.txt");
  const spy = `process.on("exit", () => require("node:fs").writeFileSync(${JSON.stringify(loaded)}, Object.keys(require.cache).join()));`;
  writeFiles(box.root, { "spy.cjs": `if (process.argv.includes("hook")) ${spy}` });
  const session = claudeSession(box, "one", { env: { NODE_OPTIONS: `--require ${join(box.root, "spy.cjs")}` } });
  session.turn("We always keep money as integer cents.");
  expect(readFileSync(loaded, "utf8")).not.toContain(YAML);
  writeFiles(box.store, { "STORE.yaml": "store_id: shop\nacl: []\n" });
  session.turn("Never commit the build folder.");
  expect(readFileSync(loaded, "utf8")).toContain(YAML);
  expect(bodiesOf(box, "preference")).toHaveLength(2);
}, 60_000);

test("the CLI sets a denylist, to which a project can only add, and refuses a broken one", () => {
  const box = createSandbox();
  box.run(["config", "--global", "denylist", JSON.stringify(SALARIES)]);
  expect(box.json(["config", "denylist", "[]"]).ok).toBe(true);
  expect(box.json(["config", "denylist", '[{"id": "open", "pattern": "("}]']).code).toBe("INVALID_SETTINGS");
  expect(box.json(["remember", "The salary is 91234."])).toMatchObject({
    exit_code: 2,
    code: "CONTENT_DENIED",
    error: expect.stringContaining('"no-salaries"'),
  });
  expect(filesHolding(box.kedgeHome, "is 91234")).toEqual([]);
}, 60_000);

test("the denylist sees every new text, and not what is already held", async () => {
  const { storePaths, store, ids } = await storeWith("Salary bands are private.");
  const [id] = ids;
  writeSetting(join(storePaths.home, "settings.json"), "denylist", SALARIES);
  for (const write of [
    () => store.remember({ body: "A salary." }, { dryRun: true }),
    () => store.remember({ body: "Fine.", title: "A salary" }),
    () => store.remember({ body: "Fine.", tags: ["salary"] }),
    () => store.edit(id, { body: "A salary." }),
    () => store.forget(id, { reason: "A salary." }),
    () => store.apply([{ op: "put", path: "meta/a.md", content: "A salary." }]),
  ]) {
    await expect(write()).rejects.toMatchObject({ code: "CONTENT_DENIED" });
  }
  expect(rowsOf(storePaths)).toHaveLength(1);
  const report = await store.import(Readable.from([jsonLines({ body: "A salary." }, { body: "Seals clap." })]));
  expect(report).toMatchObject({ imported: 1, errors: [{ line: 1, error: expect.stringContaining("no-salaries") }] });
  expect(await store.remember({ body: "Ask finance.", supersedes: id })).toMatchObject({ outcome: "created" });
});
