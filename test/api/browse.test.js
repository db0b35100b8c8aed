import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { halfTyped } from "../../src/recall/index/half-typed.ts";
import { termsOf } from "../../src/recall/index/terms.ts";
import { rewrite } from "../review/support.js";
import { idsFound, storeWith } from "../store/support.js";

const BODIES = [
  "The deployment needs approval.",
  "Keep the mem tests running.",
  "The runtime was written in Go.",
  "Call `roundTotal` once.",
  "Das Menü öffnet sich langsam.",
];
const idsOf = async (store, input) => (await store.browse(input)).memories.map(({ id }) => id);

test("the last word and an id may be half typed, whatever the memory's status", async () => {
  const { store, ids } = await storeWith(...BODIES);
  const typed = {
    deplo: 0,
    deployme: 0,
    deploy: 0,
    runni: 1,
    "the tests runn": 1,
    runti: 2,
    writt: 2,
    roundTota: 3,
    öffn: 4,
  };
  const cases = [...Object.entries(typed), [ids[2].slice(0, 10), 2]];
  for (const [query, at] of cases) expect(await idsOf(store, { query }), query).toEqual([ids[at]]);
  expect(await idsOf(store, { query: "run" })).toEqual([ids[1], ids[2]]);
  expect(await idsOf(store, { query: "deplo zebra" })).toEqual([]);
  expect(await idsFound(store, "deplo")).toEqual([]);

  for (const id of ids) await store.forget(id);
  for (const [query, at] of cases) expect(await idsOf(store, { query, status: "all" }), query).toEqual([ids[at]]);
});

test("every start of every word in the architecture's page leads to that word", () => {
  const page = readFileSync(new URL("../../docs/architecture.md", import.meta.url), "utf8");
  const missed = [...new Set(page.toLowerCase().match(/[a-z]{4,}/g))].flatMap((word) => {
    const [term] = termsOf(word);
    const starts = [...word].map((_, at) => word.slice(0, at + 1));
    return starts.filter((start) => !term.startsWith(start) && !halfTyped(start).matches(term));
  });
  expect(missed).toEqual([]);
});

test("a match is on the first page however many memories the filter passes over", async () => {
  const { storePaths, store } = await storeWith();
  const agent = await storePaths.open({ agent: "codex" });
  const rare = await agent.remember({ body: "After a long wait and two checks, someone may deploy the herons." });
  await store.rememberAll(Array.from({ length: 620 }, (_, n) => ({ body: `Deploy service${n}.` })));
  const only = { memories: [{ id: rare.id }], next: null };
  expect(await store.browse({ query: "deploy", origin: "agent" })).toMatchObject(only);

  rewrite((await store.show(rare.id)).file, "herons.", "otters.");
  for (const capture of [false, true]) {
    if (capture) await store.review().scan({ capture });
    for (const query of [undefined, "deplo"])
      expect(await store.browse({ status: "quarantined", query })).toMatchObject(only);
  }

  const pages = [];
  for (let cursor = 0; cursor !== null; cursor = pages.at(-1).next)
    pages.push(await store.browse({ query: "servi", limit: 200, cursor }));
  expect(pages.map(({ memories }) => memories.length)).toEqual([200, 200, 200, 20]);
  expect(new Set(pages.flatMap(({ memories }) => memories.map(({ id }) => id))).size).toBe(620);
});

test("rules, guarded rules and decisions can be listed alone", async () => {
  const { storePaths, store } = await storeWith("Otters swim.");
  const [rule, guarded, decision] = await store.rememberAll([
    { body: "Keep commits small.", kind: "preference" },
    { body: "Never use npm.", kind: "preference", guard: { commands: ["npm"] } },
    { body: "We chose SQLite.", kind: "decision" },
  ]);
  await (await storePaths.open({ agent: "codex" })).remember({ body: "Tabs look nice.", kind: "preference" });
  expect(await idsOf(store, { rule: true })).toEqual([guarded.id, rule.id]);
  expect(await idsOf(store, { has_guard: true })).toEqual([guarded.id]);
  expect(await idsOf(store, { kind: "decision" })).toEqual([decision.id]);
  expect(await idsOf(store, { published: true })).toEqual([]);
});
