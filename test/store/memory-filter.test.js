import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../src/recall/open-engine.ts";
import { EVERY_AGENT, selectMemories, USERS_RULES } from "../../src/store/db/memory-filter.ts";
import { createStorePaths } from "./support.js";

const AGENT = { reader: "codex", isolated: false };

async function catalogOf(...memories) {
  const storePaths = createStorePaths();
  const store = await storePaths.open();
  for (const memory of memories) await store.remember(memory);
  const engine = openEngine(storePaths);
  onTestFinished(() => engine.close());
  return engine.catalog;
}

// Hooks ask these at every prompt, so none may read or sort all of a large store.
test.each([
  [{ id: "mem-a", status: "active", kind: ["fact", "decision"] }, "memories_by_id"],
  [{ id: ["mem-a", "mem-b"], status: "active" }, "memories_by_id"],
  [{ doc: 1, status: "active" }, "INTEGER PRIMARY KEY"],
  [{ noteKey: "note", status: "active" }, "memories_by_key"],
  [{ textHash: ["a", "b"], hasKey: false, first: { status: "active" }, order: "first saved" }, "memories_by_text"],
  [{ session: "s", kind: "episode", status: "active", beforeDoc: 9, order: "last saved" }, "memories_by_session"],
  [{ session: "s", ...USERS_RULES, order: "newest" }, "memories_by_session"],
  [{ session: "s", kind: "episode", createdIn: [[1, 1]] }, "memories_by_session"],
  [{ kind: "episode", status: "active", order: "newest" }, "memories_by_kind"],
  [{ ...USERS_RULES, isRestricted: false, order: "oldest" }, "memories_own_rules"],
  [{ status: "candidate" }, "memories_waiting"],
  [{ isRestricted: true, order: "last saved" }, "memories_restricted"],
])("the filter %j is answered from %s", async (filter, index) => {
  const catalog = await catalogOf();
  const { sql, values } = selectMemories(AGENT, { ...filter, limit: 5 });
  const steps = catalog.db.all(`EXPLAIN QUERY PLAN ${sql}`, ...values).map(({ detail }) => detail);
  expect(steps[0]).toMatch(new RegExp(`^SEARCH m USING .*${index}`));
});

test("a name that is missing matches no memory, and a trait that is missing matches all", async () => {
  const catalog = await catalogOf({ body: "Prices are in cents." }, { body: "Deploys go out on Tuesdays." });
  const counts = [{ session: undefined }, { session: null }, { id: [] }, { status: undefined }].map((filter) =>
    catalog.count(EVERY_AGENT, filter),
  );
  expect(counts).toEqual([0, 0, 0, 2]);
});
