import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installModel, openStore } from "../../src/index.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { prompt } from "../hooks/support.js";
import { connect, idsIn } from "../mcp/support.js";
import { runClient } from "../rig/rig.js";
import { networkEnv } from "../support/network.js";
import { createSandbox, filesHolding, KEDGE_BIN, writeFiles } from "../support/sandbox.js";
import { hookCall, keyOf } from "../support/server-hooks.js";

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

test("a model comes from a folder too, and a reranker or one that does not run replaces nothing", async () => {
  const { json, root, kedgeHome } = createSandbox({ spawns: true });
  const env = { ...networkEnv(), npm_config_cache: join(shared, ".npm") };
  const from = join(installed.folder, "embedder");
  expect(json(["model", "install", "--from", from], { env })).toMatchObject({
    tag: installed.tag,
    reranker: false,
    pinned: true,
  });

  writeFiles(root, { "bad/tokenizer.json": "{}", "bad/tokenizer_config.json": "{}", "bad/model.onnx": "text" });
  for (const folder of [join(root, "bad"), join(installed.folder, "reranker")])
    expect(json(["model", "install", "--from", folder], { env }).code).toBe("MODEL_BROKEN");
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

describe("a prompt that the server answers", () => {
  /** `given` is the ids that a new session gets. The model may miss its deadline, so tests of its work poll. */
  async function serve(box) {
    const key = keyOf(box.kedgeHome);
    const { client, call } = await connect(box);
    let sessions = 0;
    const given = async (text) => {
      const payload = { session_id: `session-${sessions++}`, cwd: box.repo, ...prompt(text) };
      return idsIn((await client.callTool(hookCall("claude", key, payload))).content[0].text);
    };
    const soon = (text) => expect.poll(() => given(text), { timeout: 30_000 });
    return { given, soon, call };
  }

  test("gets the note that answers its question in other words, before and after a recall", async () => {
    const { library, ...box } = await withModel();
    const { given, soon, call } = await serve(box);
    const [{ id }] = await library.rememberAll([PAYMENTS, ...filler(3)]);
    await soon(QUESTION).toEqual([id]);
    expect(idsIn((await call("recall", { query: QUESTION })).text)).toEqual([id]);
    await soon(QUESTION).toEqual([id]);
    for (const text of ["We store money.", "how do we feed giraffes?", "thanks"]) expect(await given(text)).toEqual([]);
    expect(box.hook(prompt(QUESTION)).context).toBe("");
  });

  test.each([
    { note: "is forgotten", change: ({ library }, id) => library.forget(id) },
    { note: "has gone stale", change: ({ repo }) => rmSync(join(repo, "a.js")) },
    { note: "has a close rival", change: ({ library }) => library.remember({ body: "Cash is held in a safe." }) },
  ])("gets nothing by meaning once the note $note", async ({ change }) => {
    const { library, ...box } = await withModel({ "a.js": "export function total(cents) {}\n" });
    const { given, soon } = await serve(box);
    const { id } = await library.remember({ ...PAYMENTS, anchors: ["a.js#total"] });
    await soon(QUESTION).toEqual([id]);
    await change({ ...box, library }, id);
    expect(await given(QUESTION)).toEqual([]);
  });

  test("loses a match that only shares words, and keeps one that quotes its error far down", async () => {
    const { library, ...box } = await withModel();
    const error = "TypeError: Arguments to path.join must be strings";
    const prose = "The team meets on Mondays to plan the coming week of work. ".repeat(18);
    const [chance, quoting] = await library.rememberAll([
      { body: "The office plants need water in spring, and the boot rack is by the door." },
      { body: `${prose}${error}` },
    ]);
    await library.embed();
    const asked = "Upgrade Spring Boot and its Maven plugin";
    expect(box.hook(prompt(asked)).context).toContain(chance.id);
    const { given, soon } = await serve(box);
    await soon(asked).toEqual([]);
    expect(await given(error)).toEqual([quoting.id]);
  });

  test("loses a runner-up that is far behind the closest match", async () => {
    const { library, ...box } = await withModel();
    const [talk, version] = await library.rememberAll([
      { body: "Our Spring Boot talk is on Friday in the large meeting room." },
      { body: "Spring Boot is pinned in the parent pom." },
    ]);
    const asked = "Upgrade Spring Boot and its Maven plugin";
    expect(idsIn(box.hook(prompt(asked)).context)).toEqual([version.id, talk.id]);
    const { soon } = await serve(box);
    await soon(asked).toEqual([version.id]);
  });

  test("follows a model that is installed, removed, broken and mended meanwhile", async () => {
    const { library, ...box } = await withModel();
    const models = join(box.kedgeHome, "models");
    const { id } = await library.remember(PAYMENTS);
    const { given, soon } = await serve(box);
    const goesByWords = async () => {
      expect(await given(QUESTION)).toEqual([]);
      expect(await given("Are prices integer cents?")).toEqual([id]);
    };
    rmSync(models);
    await goesByWords();
    for (let round = 0; round < 2; round++) {
      symlinkSync(installed.folder, models);
      await soon(QUESTION).toEqual([id]);
      rmSync(models);
      await goesByWords();
      writeFiles(models, { "installed.json": JSON.stringify({ name: "lost", tag: "lost" }) });
      await goesByWords();
      rmSync(models, { recursive: true });
    }
  });

  test("gets no lone note from a model to which all texts are close", async () => {
    const box = createSandbox({ spawns: true });
    const from = join(box.root, "other");
    cpSync(join(installed.folder, "embedder"), join(from, "embedder"), { recursive: true });
    cpSync(join(installed.folder, "runtime"), join(from, "runtime"), { recursive: true, verbatimSymlinks: true });
    // Every text now opens with the same long phrase.
    const tokenizer = JSON.parse(readFileSync(join(from, "embedder/tokenizer.json"), "utf8"));
    const opening = { type: "Prepend", prepend: "the grey whale swims north along the coast in winter. ".repeat(4) };
    tokenizer.normalizer = { type: "Sequence", normalizers: [opening, tokenizer.normalizer] };
    const receipt = { name: "other", tag: installed.tag, reranker: false };
    writeFiles(from, {
      "embedder/tokenizer.json": JSON.stringify(tokenizer),
      "installed.json": JSON.stringify(receipt),
    });
    expect(box.json(["model", "install", "--from", from])).toMatchObject({ pinned: false });
    const { id } = box.json(["remember", PAYMENTS.body]);
    const asked = "how do we feed giraffes?";
    const { hits } = box.json(["recall", asked, "--explain"]);
    // The score is 2.5 times the cosine.
    expect(hits).toMatchObject([{ id, why: { meaning: expect.toSatisfy((score) => score > 1.5) } }]);
    const { given } = await serve(box);
    for (let round = 0; round < 3; round++) expect(await given(asked)).toEqual([]);
  });

  test("uses the model in OpenCode's child, which ends cleanly with its input", async () => {
    const { library, repo, env } = await withModel();
    const { id } = await library.remember(PAYMENTS);
    const child = spawn(process.execPath, [KEDGE_BIN, "hook", "opencode", "--stay"], { cwd: repo, env });
    onTestFinished(() => child.kill());
    const errors = child.stderr.toArray();
    const lines = createInterface({ input: child.stdout });
    const output = { parts: [{ type: "text", text: QUESTION }] };
    const payload = { hook: "chat.message", input: { sessionID: "ses_1" }, output, cwd: repo };
    const given = async () => {
      child.stdin.write(`${JSON.stringify({ id: 1, payload })}\n`);
      return idsIn((await once(lines, "line"))[0]);
    };
    await expect.poll(given, { timeout: 30_000 }).toEqual([id]);
    child.stdin.end();
    // The model's process shares this stderr, so it has ended too once that closes.
    expect(await once(child, "close")).toEqual([0, null]);
    expect(await errors).toEqual([]);
  });

  test("reaches the real Claude Code with a session's first prompt", async () => {
    const { library, ...box } = await withModel();
    box.json(["init", "--host", "claude"]);
    await library.remember(PAYMENTS);
    const [request] = runClient("claude", box, [{ prompt: QUESTION, steps: [] }]);
    expect(request).toContain(PAYMENTS.body);
  });
});
