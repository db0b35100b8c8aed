import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { storeWith } from "./support.js";

const keysFor = async (store, query) => (await store.recall({ query })).hits.map(({ key }) => key);
const turns = (session, ...bodies) => bodies.map((body, index) => ({ body, session, key: `${session}-${index}` }));

test("a reply is found by the words of its question, and only in its own session", async () => {
  const store = await storeWith([
    ...turns("a", "Which queue did we pick for invoices?", "RabbitMQ, since ops already run it."),
    ...turns("b", "Redis holds the carts."),
  ]);
  expect((await keysFor(store, "invoice queue")).sort()).toEqual(["a-0", "a-1"]);
});

test.each([
  { query: "the outage in March 2024", first: "march" },
  { query: "outage on 2024-07-09", first: "july" },
  { query: "what happened on 9 July 2024?", first: "july" },
])("a date in the query counts: $query", async ({ query, first }) => {
  const store = await storeWith([
    { key: "march", body: "The outage came from a full disk.", created_at: "2024-03-12T10:00:00Z" },
    { key: "july", body: "The outage came from an expired certificate.", created_at: "2024-07-09T10:00:00Z" },
    { key: "later", body: "An outage needs a report.", created_at: "2025-01-09T10:00:00Z" },
  ]);
  expect((await keysFor(store, query))[0]).toBe(first);
});

describe("a question about a period", () => {
  // A Wednesday, so that last week is the 8th to the 14th in every time zone.
  beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: new Date(2025, 8, 17, 15) }));
  afterEach(() => void vi.useRealTimers());
  const on = (day, kind, key, body) => ({ key, kind, body, created_at: new Date(2025, 8, day, 12).toISOString() });
  const MEMORIES = [
    on(1, "episode", "old", "Decided what the last week of the sprint is for."),
    on(9, "episode", "cart", "Moved the carts to Redis."),
    on(10, "decision", "tax", "Tax rounds half up."),
    on(11, "preference", "rule", "Always run the linter last, and do the work in a branch."),
    on(12, "fact", "port", "Staging listens on port 8081."),
    on(16, "episode", "report", "Mended the report for each week."),
    on(17, "fact", "end", "The old API closes on 2025-09-09."),
  ];

  test.each([
    ["what did we do last week", ["tax", "cart", "port"]],
    ["What did we work on last week?", ["tax", "cart", "port"]],
    ["what was decided Last Week", ["tax", "cart", "port"]],
    ["what did we tackle last week", ["tax", "cart", "port"]],
    ["yesterday", ["report"]],
    ["what happened this week?", ["report", "end", "port"]],
    ["carts last week", ["cart"]],
    ["sprint yesterday", ["old", "report"]],
  ])("%s", async (query, keys) => {
    expect(await keysFor(await storeWith(MEMORIES), query)).toEqual(keys);
  });

  test("a date is also found where a memory names it", async () => {
    const keys = await keysFor(await storeWith(MEMORIES), "2025-09-09");
    expect([keys[0], keys.at(-1)]).toEqual(["cart", "end"]);
  });
});

test("a negation improves a match, and does not make one", async () => {
  const store = await storeWith([
    { key: "not", body: "Layers are not cached on forks." },
    { key: "plain", body: "Layers are cached on main." },
    { key: "other", body: "Tabs are not allowed." },
  ]);
  expect(await keysFor(store, "layers not cached")).toEqual(["not", "plain"]);
});

describe("near-duplicates", () => {
  const FIRST = "The nightly export job writes its report to the shared bucket after 30 minutes.";
  test.each([
    { other: "Nightly export jobs write their reports to the shared bucket after 30 minutes!", hits: 1 },
    { other: FIRST.replace("30", "45"), hits: 2 },
    { other: FIRST.replace("writes", "never writes"), hits: 2 },
    { other: FIRST.replace("shared", "private"), hits: 2 },
    { other: FIRST.replace("writes", "shouldn't write"), hits: 2 },
    { other: FIRST.replace("nightly", "staging nightly"), hits: 2 },
    { other: FIRST.replace("30", "> 30"), hits: 2 },
    { other: FIRST.replace("30", "-30"), hits: 2 },
  ])("$hits for $other", async ({ other, hits: count }) => {
    const { hits } = await (await storeWith([FIRST, other])).recall({ query: "export report" });
    expect(hits).toHaveLength(count);
    expect(hits[0].duplicates?.length ?? 0).toBe(2 - count);
  });

  test("a prompt gets one of them", () => {
    const { run, hook } = createSandbox();
    for (const text of [FIRST, `Note: ${FIRST}`]) run(["remember", text]);
    const { context } = hook({
      hook_event_name: "UserPromptSubmit",
      prompt: "Where does the nightly export job write?",
    });
    expect(context.match(/mem-\w+/g)).toHaveLength(1);
  });
});

test("--explain gives the parts that add up to each score", () => {
  const { run, json } = createSandbox();
  run(["remember", "Totals are rounded once, at the end.", "--title", "Rounding of totals"]);
  const [{ why, score }] = json(["recall", "rounding", "--explain"]).hits;
  expect(Object.keys(why)).toEqual(expect.arrayContaining(["words", "title"]));
  expect(Object.values(why).reduce((sum, part) => sum + part)).toBeCloseTo(score, 2);
  expect(run(["recall", "rounding", "--explain"]).stdout).toMatch(/\d\.\d{3} {2}matching title/);
  expect(json(["recall", "rounding"]).hits[0].why).toBeUndefined();
});

describe("without a working model", () => {
  test("`model index` says how to get one", () => {
    const { json } = createSandbox();
    expect(json(["model", "index"])).toMatchObject({ exit_code: 2, remedy: expect.stringContaining("model install") });
    expect(json(["status"])).toMatchObject({ exit_code: 0, model: { state: "absent" } });
  });

  test.each(["{", "{}", '{"name":"gone","tag":"0","reranker":true}'])(
    "recall goes by words, and status says so: %s",
    (receipt) => {
      const { json, kedgeHome } = createSandbox();
      json(["remember", "Totals are rounded once."]);
      writeFiles(kedgeHome, { "models/installed.json": receipt });
      expect(json(["recall", "rounding"])).toMatchObject({ method: "lexical", hits: [{ kind: "fact" }] });
      expect(json(["refresh"]).ok).toBe(true);
      expect(json(["status"])).toMatchObject({ exit_code: 1, model: { state: "broken" } });
      expect(json(["model", "remove"]).removed).toBe(true);
      expect(json(["status"]).exit_code).toBe(0);
    },
  );

  test("an install is refused from a folder with no model, and from an agent's shell", () => {
    const { json } = createSandbox({ files: { "m/tokenizer.json": "{}" } });
    expect(json(["model", "install", "--from", "."]).error).toContain("no model in");
    expect(json(["model", "install", "--from", "m"]).error).toContain("has no model.onnx");
    expect(json(["model", "install", "--from", "m"], { env: { CLAUDE_CODE_CHILD_SESSION: "1" } }).code).toBe(
      "OWNER_ONLY",
    );
  });
});

test("an identifier finds the memories that have the whole of it first, and marks those found beside them", async () => {
  const store = await storeWith([
    ...turns(
      "a",
      "Can we retry more? Raise MAX_RETRY_PASSES, which caps the loop in the old queue worker.",
      "It passes.",
      "Good.",
    ),
    ...turns("b", "Max passes the retry on.", "Retry passes, max."),
    { key: "fact", body: "In the worker, which drains the invoice queue at night, `MAX_RETRY_PASSES` is 15." },
  ]);
  const { hits } = await store.recall({ query: "MAX_RETRY_PASSES" });
  expect(
    hits
      .slice(0, 2)
      .map(({ key }) => key)
      .sort(),
  ).toEqual(["a-0", "fact"]);
  expect(hits.filter((hit) => hit.beside_match).map(({ key }) => key)).toEqual(["a-2"]);
});
