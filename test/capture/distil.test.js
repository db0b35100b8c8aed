import { execFile } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writeSetting } from "../../src/store/home/settings.ts";
import { openIn } from "../api/support.js";
import { createSandbox, filesHolding, inState, KEDGE_BIN, readFiles } from "../support/sandbox.js";
import { awsKey, randomText } from "../support/secrets.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url);
const HOUR_MS = 3_600_000;
const KEY = randomText(32);
const EPISODE = "Asked why totals were off.\nWe moved prices to   integer cents.";
const FINDING = { kind: "decision", text: "Prices are integer cents.", evidence: "moved prices to integer cents" };
const WIRE = {
  openai: { base: "/v1", url: "/v1/chat/completions", wrap: (content) => ({ choices: [{ message: { content } }] }) },
  anthropic: { base: "", url: "/v1/messages", wrap: (text) => ({ content: [{ type: "text", text }] }) },
};

/** A store with episodes, and a loopback endpoint. `answer` gives a list of memories, raw text or an HTTP status. */
async function setUp({ provider = "openai", episodes = [EPISODE], answer = () => [], ...settings } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const sent = JSON.parse(body.messages.at(-1).content).episodes;
    requests.push({ url: request.url, headers: request.headers, body, sent });
    const reply = await answer(sent);
    const isError = typeof reply === "number";
    const text = typeof reply === "string" ? reply : `\`\`\`json\n${JSON.stringify({ memories: reply })}\n\`\`\``;
    response.writeHead(isError ? reply : 200, { "content-type": "application/json", location: request.url });
    response.end(JSON.stringify(isError ? { error: { message: `Bad key ${KEY}` } } : WIRE[provider].wrap(text)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const box = createSandbox();
  Object.assign(box.env, { MOCK_KEY: KEY, OPENAI_API_KEY: KEY });
  const set = (name, value) => writeSetting(join(box.kedgeHome, "settings.json"), name, value);
  const base_url = `http://127.0.0.1:${server.address().port}${WIRE[provider].base}`;
  set("distiller", { provider, model: "mock", base_url, api_key_env: "MOCK_KEY", ...settings });
  const store = await openIn(box);
  const saved = await store.rememberAll(episodes.map((body) => ({ body, kind: "episode", agent: "codex" })));
  const start = (...args) => {
    let child;
    const ended = new Promise((resolve) => {
      const options = { cwd: box.repo, env: box.env };
      child = execFile(process.execPath, [KEDGE_BIN, "--json", ...args], options, (_error, out) => resolve(out));
    });
    return { child, ended };
  };
  const run = async (...args) => JSON.parse(await start(...args).ended);
  const database = inState(box, "distiller.sqlite");
  return { box, store, set, start, run, requests, database, ids: saved.map(({ id }) => id) };
}

const many = (count) => Array.from({ length: count }, (_, n) => `Looked into ticket number ${n}.`);
const finding = ([{ id }]) => [{ episode: id, ...FINDING }];

test("a finding that the owner's rules refuse is skipped, and not paid for again", async () => {
  const { set, run } = await setUp({ answer: finding });
  set("denylist", [{ id: "prices", pattern: "Prices are" }]);
  expect(await run("distil")).toMatchObject({ ok: true, calls: 1, saved: [], skipped: 1, waiting: 0 });
});

describe.each(["openai", "anthropic"])("%s", (provider) => {
  test("findings with real evidence become candidates, once", async () => {
    const answer = ([other, { id }]) => [
      { episode: id, ...FINDING, text: `${FINDING.text} ${awsKey()}` },
      { episode: id, ...FINDING, evidence: "we moved prices to floats" },
      { episode: id, ...FINDING, evidence: "We" },
      { episode: id, ...FINDING, kind: "episode" },
      { episode: other.id, ...FINDING },
      null,
    ];
    const { box, store, run, requests, ids, database } = await setUp({
      provider,
      answer,
      episodes: [EPISODE, "Other."],
    });
    const result = await run("distil");
    expect(result).toMatchObject({ ok: true, calls: 1, calls_left: 19, dropped: 5, waiting: 0, saved: { length: 1 } });
    const candidate = await store.show(result.saved[0]);
    expect(candidate).toMatchObject({ status: "candidate", origin: "captured", agent: "codex", kind: "decision" });
    expect(candidate.body).toContain(`Evidence, from ${ids[0]}:\n> ${FINDING.evidence}`);
    expect(await store.distil()).toMatchObject({ calls: 0 });
    expect(requests).toMatchObject([{ url: WIRE[provider].url, body: { model: "mock" } }]);
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
    expect([KEY, awsKey()].flatMap((secret) => filesHolding(box.home, secret))).toEqual([]);
    expect(readFileSync(database).includes("cents")).toBe(false);
  });

  test("the built library sends the named key, and none of the agent client's credentials", async () => {
    const { box, requests } = await setUp({ provider });
    const theirs = randomText(24);
    const header = `x-gateway-key: ${theirs}`;
    const inherited = { ANTHROPIC_AUTH_TOKEN: theirs, ANTHROPIC_API_KEY: theirs, OPENAI_API_KEY: theirs };
    const env = { ...box.env, ...inherited, ANTHROPIC_CUSTOM_HEADERS: header, OPENAI_CUSTOM_HEADERS: header };
    const script = `const store = await (await import("${LIBRARY}")).openStore(); await store.distil(); await store.close();`;
    await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { cwd: box.repo, env });
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
    expect(JSON.stringify(requests)).not.toContain(theirs);
  });

  test.each([429, 307])("HTTP %i costs one counted request, and the episode waits", async (status) => {
    const { store, requests } = await setUp({ provider, answer: () => status, daily_calls: 4 });
    const first = await store.distil();
    expect(first).toMatchObject({ calls: 1, calls_left: 3, failure: { message: expect.stringContaining("endpoint") } });
    expect(JSON.stringify(first)).not.toContain(KEY);
    for (let run = 0; run < 4; run++) await store.distil();
    expect(await store.distil()).toMatchObject({ calls: 0, waiting: 1, given_up: 0 });
    expect(requests).toHaveLength(4);
  });
});

test("100 episodes and four processes stay under the cap, and none is sent twice", async () => {
  const { run, requests } = await setUp({ episodes: many(100), daily_calls: 5 });
  const results = await Promise.all([1, 2, 3, 4].map(() => run("distil")));
  expect(results.map(({ calls }) => calls).sort()).toEqual([0, 0, 0, 5]);
  expect(requests).toHaveLength(5);
  expect(new Set(requests.flatMap(({ sent }) => sent.map(({ id }) => id))).size).toBe(40);
});

test("a call counts even if its process is killed", async () => {
  const { store, start, requests } = await setUp({ answer: () => new Promise(() => {}), daily_calls: 1 });
  const { child, ended } = start("distil");
  await vi.waitUntil(() => requests.length > 0, { timeout: 60_000 });
  child.kill("SIGKILL");
  await ended;
  expect(await store.distil()).toMatchObject({ calls: 0, calls_left: 0, waiting: 1 });
});

test("the cap returns after a day, and not by setting the clock back", async () => {
  const { store } = await setUp({ episodes: many(8), daily_calls: 2 });
  const now = Date.now();
  onTestFinished(() => vi.useRealTimers());
  const calls = [];
  for (const hours of [0, -48, -96, 0, 23, 25]) {
    vi.useFakeTimers({ toFake: ["Date"], now: now + hours * HOUR_MS });
    calls.push((await store.distil()).calls);
    await store.remember({ body: `Work at hour ${hours}, run ${calls.length}.`, kind: "episode" });
  }
  expect(calls).toEqual([1, 1, 0, 0, 0, 1]);
});

test.each([400, "I would rather not."])("an episode that always gives %j is given up, alone", async (bad) => {
  const answer = (sent) => (sent.some(({ text }) => text === "Poison.") ? bad : finding(sent));
  const { store } = await setUp({ episodes: [EPISODE, "Poison."], answer });
  for (let run = 0; run < 3; run++) await store.distil();
  expect(await store.distil()).toMatchObject({ calls: 0, waiting: 0, given_up: 1 });
  expect(await store.list({ all: true, kind: "decision" })).toHaveLength(1);
});

test("only episodes that would be served are sent, under today's redaction", async () => {
  const { store, set, requests, ids } = await setUp({ episodes: ["Fixed ACME-123456.", "Forgotten.", "Tampered."] });
  await store.remember({ body: "A plain fact." });
  await store.forget(ids[1]);
  appendFileSync((await store.show(ids[2])).file, "More.");
  set("redact", [{ name: "ticket", pattern: "ACME-[0-9]{6}" }]);
  await store.distil();
  expect(requests.map(({ sent }) => sent)).toEqual([[{ id: ids[0], text: "Fixed [redacted:ticket]." }]]);
});

test("isolated agents share no call", async () => {
  const { store, set } = await setUp();
  await store.remember({ body: "Claude's turn.", kind: "episode", agent: "claude" });
  set("isolate_agents", true);
  expect(await store.distil()).toMatchObject({ calls: 2, waiting: 0 });
});

test("an edited episode is read again, but a rejected finding stays rejected", async () => {
  const { store, ids } = await setUp({ answer: finding });
  await store.reject((await store.distil()).saved);
  await store.edit(ids[0], { body: `${EPISODE} Then we shipped.` });
  expect(await store.distil()).toMatchObject({ calls: 1, saved: [], skipped: 1 });
});

test("a dry run sends nothing and keeps nothing", async () => {
  const { box, store, requests } = await setUp({ episodes: many(20), daily_calls: 2 });
  expect(await store.distil({ dryRun: true })).toMatchObject({ calls: 2, episodes: { length: 16 }, waiting: 4 });
  expect(requests).toEqual([]);
  expect(Object.keys(readFiles(box.kedgeHome)).filter((path) => path.includes("distiller"))).toEqual([]);
});

test("the provider's own key is not sent to another address unless it is named", async () => {
  const { store, requests } = await setUp({ api_key_env: undefined });
  await store.distil();
  expect(requests[0].headers.authorization).toBe("Bearer none");
});

test.each([
  ["no distiller", ({ set }) => set("distiller", null), "No distiller"],
  ["no key", ({ box }) => delete box.env.MOCK_KEY, "$MOCK_KEY"],
  ["an agent's shell", ({ box }) => Object.assign(box.env, { CLAUDE_CODE_CHILD_SESSION: "1" }), "Only the owner"],
  ["a damaged count", ({ database }) => writeFileSync(database, "garbage ".repeat(100)), "cannot be read"],
])("%s is refused before any call", async (_name, spoil, cause) => {
  const rig = await setUp();
  spoil(rig);
  expect(await rig.run("distil")).toMatchObject({ ok: false, error: expect.stringContaining(cause) });
  expect(rig.requests).toEqual([]);
});

test("a refresh distils, and a finding is recalled only once it is accepted", async () => {
  const { store } = await setUp({ answer: finding });
  const recalled = async () => (await store.recall({ query: "prices", kind: "decision" })).hits.map(({ id }) => id);
  expect((await store.refresh()).notes).toContain("The distiller made 1 call and saved 1 candidate.");
  expect(await recalled()).toEqual([]);
  const ids = (await store.inbox()).map(({ id }) => id);
  await store.accept(ids);
  expect(await recalled()).toEqual([ids[0]]);
});

test("a background refresh logs a failed call without failing", async () => {
  const { box, run, requests } = await setUp({ answer: () => 503 });
  box.env.CLAUDE_CODE_CHILD_SESSION = "1";
  expect(await run("refresh", "--background")).toMatchObject({ ok: true });
  expect(requests).toHaveLength(1);
  expect(filesHolding(box.kedgeHome, "HTTP 503").map((path) => basename(path))).toEqual(["kedge.log"]);
});

test("the hook's bundle holds no distiller, and the command's holds no SDK", () => {
  const bundle = (name) => readFileSync(join(dirname(KEDGE_BIN), name), "utf8");
  expect(bundle("hook.cjs").includes("api.openai.com")).toBe(false);
  expect(bundle("cli.cjs").includes("api.openai.com")).toBe(true);
  expect(/x-stainless/i.test(bundle("cli.cjs"))).toBe(false);
});
