import { appendFileSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { installModel, openStore } from "../../src/index.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { networkEnv } from "../support/network.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";

const shared = mkdtempSync(join(tmpdir(), "kedge-model-"));
const installEnv = { ...networkEnv(), HOME: shared, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
const steps = new Set();
let installed;

beforeAll(async () => {
  installed = await installModel({ env: installEnv, onProgress: ({ step }) => steps.add(step) });
}, 400_000);
afterAll(() => rmSync(shared, { recursive: true }));

// Commands are spawned, because a process keeps the model that it has loaded.
async function withModel(files) {
  const sandbox = createSandbox({ spawns: true, files });
  symlinkSync(installed.folder, join(sandbox.kedgeHome, "models"));
  const open = async (options) => {
    const store = await openStore({ cwd: sandbox.repo, env: sandbox.env, ...options });
    onTestFinished(() => store.close());
    return store;
  };
  const index = () => Database.open(join(sandbox.store, "index", ".cache", "search.sqlite"), 5000);
  return { ...sandbox, open, index, library: await open() };
}

const QUESTION = "how do we store money?";
const PAYMENTS = { key: "k1", body: "Prices are kept as integer cents." };
const filler = (count) => Array.from({ length: count }, (_, index) => ({ body: `Lint rule ${index} is on.` }));
const keysFor = async (store, query, more) => (await store.recall({ query, ...more })).hits.map(({ key }) => key);

test("the CLI finds a paraphrase that shares no word, and nothing for another subject", async () => {
  const { json, library } = await withModel();
  await library.rememberAll([PAYMENTS, ...filler(3)]);
  expect(steps.size).toBeGreaterThan(1);
  const found = json(["recall", QUESTION, "--explain"]);
  expect(found.method).toBe(installed.reranker ? "reranked" : "hybrid");
  expect(found.hits).toMatchObject([{ key: "k1", why: { meaning: expect.any(Number) } }]);
  expect(json(["recall", QUESTION, "--method", "lexical"]).hits).toEqual([]);
  expect(json(["recall", "giraffe"]).hits).toEqual([]);
});

test("a memory is found before it has a vector, and embedding resumes where it stopped", async () => {
  const { json, library, index } = await withModel();
  await library.rememberAll([PAYMENTS, ...filler(70)]);
  expect(await keysFor(library, "integer cents rule")).toContain("k1");
  const stop = () => {
    throw new Error("Stopped.");
  };
  await expect(library.embed({ onProgress: stop })).rejects.toThrow("Stopped.");
  const { embedded, missing } = (await library.status()).model;
  expect([embedded, missing]).toEqual([40, 31]);
  expect(json(["model", "index"])).toMatchObject({ embedded: 31, missing: 0 });
  expect(await keysFor(library, QUESTION)).toEqual(["k1"]);

  const db = index();
  db.exec("UPDATE vectors SET model = 'another'");
  db.close();
  await library.refresh();
  expect((await library.status()).model).toMatchObject({ embedded: 71, missing: 0 });
});

test("an edited, stale, forgotten, restricted or out-of-scope memory is not found by its meaning", async () => {
  const { library, open, repo } = await withModel({ "a.js": "export function total(cents) {}\n" });
  const codex = await open({ agent: "codex" });
  const [edited, forgotten] = await library.rememberAll([PAYMENTS, { body: "Amounts of cash are whole numbers." }]);
  const stale = await library.remember({ body: "Cash and dollars are added up here.", anchors: ["a.js#total"] });
  await library.remember({ body: "Salaries are paid in euros.", classification: "restricted" });
  await codex.remember({ key: "episode", kind: "episode", body: "Looked at currency and cash." });
  expect(await library.embed()).toEqual({ embedded: 4, missing: 0 });
  expect(await keysFor(library, QUESTION)).toHaveLength(4);

  await library.edit(edited.id, { body: "Tabs are four wide." });
  await library.forget(forgotten.id);
  rmSync(join(repo, "a.js"));
  const other = await (await open({ agent: "claude" })).recall({ query: QUESTION });
  expect(other).toMatchObject({ hits: [], withheld: [{ id: stale.id }] });
  expect(await keysFor(codex, QUESTION)).toEqual(["episode"]);
});

test("a purge leaves no byte of the vector", async () => {
  const { library, index, kedgeHome } = await withModel();
  const [{ id }] = await library.rememberAll([PAYMENTS, ...filler(2)]);
  await library.embed();
  const db = index();
  const parts = Object.values(db.get("SELECT signs, bytes FROM vectors ORDER BY doc"));
  db.close();
  rmSync(join(kedgeHome, "models"));
  for (const part of parts) expect(filesHolding(kedgeHome, part)).not.toEqual([]);
  await library.purge(id, { reason: "Asked to." });
  for (const part of parts) expect(filesHolding(kedgeHome, part)).toEqual([]);
});

test("a model comes from a folder too, and one that does not run replaces nothing", async () => {
  const { json, root, kedgeHome } = createSandbox({ spawns: true });
  const env = { ...networkEnv(), npm_config_cache: join(shared, ".npm") };
  const from = join(installed.folder, "embedder");
  expect(json(["model", "install", "--from", from], { env })).toMatchObject({
    tag: installed.tag,
    reranker: false,
    pinned: true,
  });

  writeFiles(root, { "bad/tokenizer.json": "{}", "bad/tokenizer_config.json": "{}", "bad/model.onnx": "text" });
  expect(json(["model", "install", "--from", join(root, "bad")], { env }).code).toBe("MODEL_BROKEN");
  expect(json(["status"]).model.state).toBe("ready");

  writeFileSync(join(kedgeHome, "models", "embedder", "model.onnx"), "cut short");
  json(["remember", PAYMENTS.body]);
  expect(json(["recall", "cents"])).toMatchObject({ method: "lexical", hits: [{ kind: "fact" }] });
  expect(json(["status"]).model.state).toBe("broken");
}, 400_000);

test("a models folder installs with no network; a broken reranker leaves hybrid recall, and a broken runtime words", () => {
  const { json, kedgeHome } = createSandbox({ spawns: true });
  const offline = { env: { npm_config_offline: "true" } };
  expect(json(["model", "install", "--from", installed.folder], offline)).toMatchObject({ reranker: true });
  json(["remember", PAYMENTS.body]);
  writeFileSync(join(kedgeHome, "models/reranker/model.onnx"), "cut short");
  expect(json(["recall", QUESTION])).toMatchObject({ method: "hybrid", hits: [{ kind: "fact" }] });
  expect(json(["status"]).problems).toMatchObject([{ message: expect.stringContaining("reranker") }]);

  const packages = join(kedgeHome, "models/runtime/node_modules");
  const extension = readdirSync(packages, { recursive: true }).find((path) => /vec0\.\w+$/.test(path));
  writeFileSync(join(packages, extension), "junk");
  expect([json(["status"]).model.state, json(["refresh"]).ok]).toEqual(["broken", true]);
});

test("a model that 0.1.0 downloaded goes on working while it has the pinned checksums", () => {
  const { json, kedgeHome } = createSandbox({ spawns: true });
  json(["model", "install", "--from", installed.folder]);
  const { name, tag, reranker } = installed;
  writeFiles(kedgeHome, { "models/installed.json": JSON.stringify({ name, tag, reranker }) });
  expect(json(["status"]).model.state).toBe("ready");
  // It would still load.
  appendFileSync(join(kedgeHome, "models/embedder/tokenizer.json"), "\n");
  expect(json(["status"]).model).toMatchObject({ state: "broken", message: expect.stringContaining("checksum") });
});

test("a reranker is refused as an embedder", () => {
  const { json } = createSandbox({ spawns: true });
  const env = { ...networkEnv(), npm_config_cache: join(shared, ".npm") };
  expect(json(["model", "install", "--from", join(installed.folder, "reranker")], { env }).code).toBe("MODEL_BROKEN");
}, 400_000);

test("a session's start has memories embedded, also where nothing else is due", async () => {
  const { json, hook, library } = await withModel();
  await library.refresh();
  await library.rememberAll([PAYMENTS, ...filler(20)]);
  hook({ hook_event_name: "SessionStart", source: "startup" });
  expect(json(["status"]).model).toMatchObject({ embedded: 21, missing: 0 });
});

test("the reranker reads the part of a long memory that matched", async () => {
  const { library } = await withModel();
  const prose = "The team meets on Mondays to plan the coming week of work. ".repeat(18);
  await library.rememberAll([
    { key: "exact", body: `${prose}ECONNRESET comes from the proxy idle timeout.` },
    { key: "alike", body: "ECONNREFUSED means that the database is not up." },
  ]);
  expect((await keysFor(library, "ECONNRESET"))[0]).toBe("exact");
});
