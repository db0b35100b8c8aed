import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rewrite } from "../review/support.js";
import { crashes } from "../store/crashes.js";
import { bodiesOf, failedChecks, rowsOf, storeWith } from "../store/support.js";
import { filesHolding } from "../support/sandbox.js";
import { outline, projectWith, RIVALS, TWINS } from "./support.js";

const ALL = [...TWINS, ...RIVALS].sort();
const TIDY = [TWINS[0], RIVALS[1]];

test("a merge keeps the anchors, tags and provenance of all, under the user's own rule", async () => {
  const files = { "src/a.js": "export const a = 1;\n", "src/b.js": "export const b = 2;\n" };
  const { store, ids } = await projectWith(
    [
      { body: TWINS[0], anchors: ["src/a.js"], tags: ["db"], agent: "codex", session: "one", title: "Audit" },
      { body: TWINS[1], anchors: ["src/b.js"], tags: ["audit"], kind: "preference" },
    ],
    files,
  );
  await store.dreams.run();
  await store.dreams.apply();
  expect(await store.list()).toMatchObject([
    {
      id: ids[1],
      title: "Audit",
      tags: ["audit", "db"],
      anchors: [{ path: "src/b.js" }, { path: "src/a.js" }],
      freshness: "fresh",
      extra: { merged_from: [{ id: ids[0], agent: "codex", session: "one" }] },
    },
  ]);
  expect(await failedChecks(store)).toEqual([]);
});

test("an earlier dream can be found and undone after another", async () => {
  const { box, store } = await projectWith([...TWINS, ...RIVALS]);
  const { dream_id } = await store.dreams.run();
  await store.dreams.apply();
  const later = await store.dreams.run();
  expect(await store.dreams.list()).toMatchObject([
    { dream_id: later.dream_id, applied: 0 },
    { dream_id, applied: 2, undone: 0 },
  ]);
  await store.dreams.undo(dream_id);
  expect(await bodiesOf(store)).toEqual(ALL);
  expect(box.run(["dream", "list"]).stdout).toMatch(new RegExp(`${dream_id}.* 0 applied +2 undone`));
});

test("only chosen proposals are applied, each once, every row names them, and undo reverses them", async () => {
  const { box, store, ids } = await projectWith([...TWINS, ...RIVALS]);
  const { dream_id, proposals } = box.json(["dream"]);
  const [retire, merge] = proposals.map(({ proposal_id }) => proposal_id);
  expect(box.json(["dream", "apply", merge])).toMatchObject({ applied: [merge], proposals: [proposals[1]] });
  const marks = { dream_id, proposal_id: merge };
  expect(rowsOf({ root: box.store }).slice(6)).toMatchObject([
    { op: "put", extra: marks },
    { op: "delete", extra: { ...marks, merged_into: proposals[1].into } },
    { op: "dream.proposal_applied", extra: { ...marks, proposal_op: "merge", affected_paths: proposals[1].paths } },
  ]);
  expect(box.run(["history", ids[1]]).stdout).toContain(`forgotten by ${merge}`);

  // What has been applied is known from the ledger alone.
  rmSync(join(box.store, "index"), { recursive: true });
  expect(box.json(["dream", "apply"])).toMatchObject({ applied: [retire], skipped: [merge] });
  const { rows } = await store.verify();
  expect(box.json(["dream", "apply", dream_id])).toMatchObject({ ok: true, applied: [] });
  expect([(await store.verify()).rows, await bodiesOf(store)]).toEqual([rows, TIDY]);

  expect(box.json(["undo", retire])).toMatchObject({ undone: [retire], memories: [ids[2]] });
  expect(box.json(["undo", dream_id])).toMatchObject({ undone: [merge] });
  expect(await bodiesOf(store)).toEqual(ALL);
  expect((await store.show(ids[0])).extra).toBeUndefined();
  expect(box.json(["undo", dream_id])).toMatchObject({ code: "NOT_FOUND" });
  expect(box.json(["dream", "show"]).states).toEqual({ [retire]: "undone", [merge]: "undone" });
  expect(await failedChecks(store)).toEqual([]);
});

test.for([
  { what: "an edit", change: (store, id) => store.edit(id, { tags: ["new"] }) },
  { what: "a forget", change: (store, id) => store.forget(id) },
  { what: "an outside edit", change: async (store, id) => rewrite((await store.show(id)).file, "The", "An") },
])("after $what of any memory that is assumed, nothing is applied", async ({ change }) => {
  for (const index of [1, 3]) {
    const { store, ids } = await storeWith(...TWINS, ...RIVALS);
    await store.edit(ids[1], { body: `The ${TWINS[0].slice(4, -1)}!` });
    await store.dreams.run();
    await change(store, ids[index]);
    const { rows } = await store.verify();
    await expect(store.dreams.apply()).rejects.toMatchObject({
      code: "PRECONDITION_FAILED",
      message: expect.stringContaining(ids[index]),
    });
    expect((await store.verify()).rows).toBe(rows);
  }
});

test("undo of a proposal skips what was undone by hand, and refuses to undo a later change", async () => {
  const { store, ids } = await storeWith(...TWINS);
  const { dream_id } = await store.dreams.run();
  await store.dreams.apply();
  await store.undo(ids[1]);
  await store.edit(ids[0], { tags: ["db"] });
  await expect(store.dreams.undo(dream_id)).rejects.toMatchObject({ code: "CONFLICT" });
  await store.undo(ids[0]);
  expect(await store.dreams.undo(dream_id)).toMatchObject({ memories: [ids[0]] });
  expect(await bodiesOf(store)).toEqual(TWINS.toSorted());
});

test("what was undone is not proposed again, until its words change", async () => {
  const { store, ids } = await storeWith(...TWINS, ...RIVALS);
  const { dream_id } = await store.dreams.run();
  await store.dreams.apply();
  await store.dreams.undo(dream_id);
  expect(await store.dreams.run()).toMatchObject({
    proposals: [],
    metrics: { notes: ["Left out 2 proposals that you undid before."] },
  });
  await store.edit(ids[0], { body: TWINS[0].replace(".", "!") });
  expect(outline(await store.dreams.run())).toEqual([["duplicates", "merge", ids[0], ids[1]]]);
});

test("a dream goes on when the file of an undone one has been removed", async () => {
  const { box, store } = await projectWith(TWINS);
  const { dream_id, diff_path } = await store.dreams.run();
  await store.dreams.apply();
  await store.dreams.undo(dream_id);
  rmSync(join(box.store, diff_path));
  expect((await store.dreams.run()).proposals).toMatchObject([{ op: "merge" }]);
});

test("an agent, an edited file of proposals and an unknown id are refused", async () => {
  const { box } = await projectWith(TWINS);
  expect(box.json(["dream", "apply"])).toMatchObject({ code: "NOT_FOUND", remedy: "Run `kedge dream`." });
  const asAgent = { env: { CLAUDE_CODE_CHILD_SESSION: "1" } };
  const { diff_path, dream_id } = box.json(["dream"], asAgent);
  expect(box.json(["dream", "apply"], asAgent)).toMatchObject({ code: "OWNER_ONLY" });
  expect(box.json(["undo", dream_id], asAgent)).toMatchObject({ code: "OWNER_ONLY" });
  expect(box.json(["dream", "apply", "P00000000"])).toMatchObject({ code: "NOT_FOUND" });
  rewrite(join(box.store, diff_path), '"merge"', '"stale"');
  expect(box.json(["dream", "apply"])).toMatchObject({ code: "OUTSIDE_EDIT" });
  expect(box.json(["list"]).memories).toHaveLength(2);
});

test("a purge removes the dreams that quote the memory", async () => {
  const { storePaths, store, ids } = await storeWith(...RIVALS);
  await store.dreams.run();
  await store.purge(ids[1], { reason: "Private." });
  expect(filesHolding(storePaths.dir, "port 9103")).toEqual([]);
});

test("a purge names the memory that was merged with it", async () => {
  const { store, ids } = await storeWith(...TWINS);
  await store.dreams.run();
  await store.dreams.apply();
  for (const [id, other] of [ids, ids.toReversed()])
    expect((await store.purge(id, { reason: "Private." }, { dryRun: true })).kept_by).toEqual([other]);
});

test("killed at any step, an apply is whole or absent, and applying again finishes it", async () => {
  const { storePaths, store: first } = await storeWith(...TWINS, ...RIVALS);
  await first.dreams.run();
  await first.close();
  const outcomes = new Set();
  for await (const step of crashes(storePaths, [["dreams.apply"]])) {
    const store = await storePaths.open();
    expect([ALL, TIDY], step).toContainEqual(await bodiesOf(store));
    outcomes.add((await store.dreams.apply()).applied.length);
    expect(await bodiesOf(store), step).toEqual(TIDY);
    expect(await store.verify(), step).toMatchObject({ rows: 11, foreign_rows: [] });
    await store.close();
  }
  expect(outcomes).toEqual(new Set([0, 2]));
});
