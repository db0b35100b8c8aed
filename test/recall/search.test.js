import fc from "fast-check";
import { expect, test } from "vitest";
import { scaled } from "../support/runs.js";
import { storeWith } from "./support.js";

const MEMORIES = {
  camel: "getUserById caches its result for five minutes.",
  snake: "The orders table joins on user_id.",
  acronym: "XMLHttpRequest is banned; use fetch.",
  tax: "Tax is rounded half up with Math.round before totals are stored.",
  chinese: "我们在生产环境使用数据库连接池来降低延迟。",
  japanese: "デプロイの前に必ずテストを実行してください。",
  korean: "결제는 항상 정수로 저장합니다.",
  thai: "ฐานข้อมูลต้องสำรองทุกวัน",
  french: "Le café est déployé à Zürich.",
  vietnamese: "Thiếu kiểm thử cho đơn hàng.",
  russian: "Миграции запускаются при старте.",
  cpp: "The codec is written in C++.",
  csharp: "The launcher is written in C#.",
  shell: "Never run rm -rf on the uploads folder.",
  digits: "We need python3 here.",
  pair: "Labels have the form k:v.",
  band: "It was the who of it all.",
};

const keysFor = async (store, query, more) => (await store.recall({ query, ...more })).hits.map(({ key }) => key);
const sample = () => storeWith(Object.entries(MEMORIES).map(([key, body]) => ({ key: `n${key.length}${key}x`, body })));

test("finds what a person would expect first", async () => {
  const store = await sample();
  const cases = {
    "how do we round taxes?": "tax",
    getUserById: "camel",
    get_user_by_id: "camel",
    getuserbyid: "camel",
    "http request": "acronym",
    数据库: "chinese",
    池: "chinese",
    "为什么要用连接池？": "chinese",
    テスト: "japanese",
    ﾃｽﾄ: "japanese",
    결제를: "korean",
    ฐานข้อมูล: "thai",
    "cafe zurich": "french",
    "CAFE\u0301": "french",
    "don hang": "vietnamese",
    миграции: "russian",
    "C++": "cpp",
    "c#": "csharp",
    "rm -rf": "shell",
    "k:v": "pair",
    python: "digits",
    "the who": "band",
  };
  for (const [query, key] of Object.entries(cases)) {
    expect((await keysFor(store, query))[0], query).toBe(`n${key.length}${key}x`);
  }
  expect((await keysFor(store, "user id")).sort()).toEqual(["n5camelx", "n5snakex"]);
});

test("no query is a syntax error", async () => {
  const store = await sample();
  for (const query of [
    '"',
    "'",
    "NEAR(",
    "a AND",
    "NOT",
    "*",
    "^x",
    "title:",
    "{a b}: c",
    "a\0b",
    "\ud800x",
    "(((",
    "%_",
  ]) {
    await expect(store.recall({ query }), query).resolves.toHaveProperty("hits");
  }
  const text = fc.string({ unit: "binary" }).map((noise) => `${noise} uploads`);
  const property = fc.asyncProperty(text, async (query) =>
    (await keysFor(store, query, { limit: 50 })).includes("n5shellx"),
  );
  await fc.assert(property, { seed: 7, numRuns: scaled(150) });
});

test("a rare word outweighs a common one, and a title outweighs a body", async () => {
  const store = await storeWith([
    { key: "one", body: "deploy deploy deploy the service" },
    { key: "two", body: "deploy needs a canary first" },
    { key: "three", title: "Rollback", body: "deploy the last good build again" },
    { key: "four", body: "deploy logs mention a rollback once" },
  ]);
  expect((await keysFor(store, "deploy canary"))[0]).toBe("two");
  expect(await keysFor(store, "rollback")).toEqual(["three", "four"]);
});

test("a scope's only match is found behind any number of better ones", async () => {
  const crowd = Array.from({ length: 300 }, (_, index) => ({ body: `cache cache note ${index}`, agent: "claude" }));
  const store = await storeWith([
    { key: "theirs", agent: "codex", body: "A long remark that names the cache just once." },
    ...crowd,
  ]);
  expect(await keysFor(store, "cache", { agent: "codex" })).toEqual(["theirs"]);
  expect(await keysFor(store, "cache", { limit: 1000 })).toHaveLength(301);
});

test("old text stops matching when a memory is edited or forgotten", async () => {
  const store = await storeWith([{ key: "region", body: "Staging runs in Dublin." }]);
  const { id } = await store.remember({ key: "region", body: "Staging runs in Frankfurt." });
  expect(await keysFor(store, "dublin")).toEqual([]);
  expect(await keysFor(store, "frankfurt")).toEqual(["region"]);
  await store.forget(id);
  expect(await keysFor(store, "staging")).toEqual([]);
});

test("the snippet of a long memory shows the part that matched", async () => {
  const store = await storeWith([
    `${"Nothing of note here. ".repeat(200)}The zeppelin flag must be set. ${"More filler. ".repeat(50)}`,
  ]);
  const [{ snippet }] = (await store.recall({ query: "zeppelin" })).hits;
  expect(snippet).toMatch(/^…The zeppelin flag must be set\./);
  expect(snippet.length).toBeLessThanOrEqual(240);
});
