import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openStore, restoreArchive } from "../../src/index.ts";
import { createStorePaths, failedChecks, idsFound } from "../store/support.js";
import { RUNS } from "../support/runs.js";
import { PATIENCE_MS, SEED } from "./fuzz-support.js";
import { bodyOf, Model, statusOf } from "./model.js";
import { expectSameAnswer } from "./model-answer.js";

const WORDS = ["otters", "herons", "badgers", "voles"];

/** Few texts and keys, so that they meet. A `target` is counted round the memories that there are. */
const body = fc.constantFrom(...WORDS.map((word) => `Count ${word}.`));
const key = fc.constantFrom(undefined, undefined, "north", "south");
const target = fc.nat(5);
const step = (weight, name, fields) => ({ weight, arbitrary: fc.record({ name: fc.constant(name), ...fields }) });
const steps = fc.array(
  fc.oneof(
    step(5, "remember", { body, key }),
    step(3, "remember", { body, key, target }),
    step(3, "edit", { body, target }),
    step(2, "forget", { target }),
    step(5, "undo", { target }),
    step(1, "purge", { target }),
    step(1, "consolidate", { compact: fc.boolean() }),
    step(1, "reopen"),
    step(1, "deleteIndex"),
    step(1, "archive"),
  ),
  { maxLength: 30, size: "max" },
);

/** Each gives the model's answer and the store's. */
const CHANGES = {
  remember: (model, store, old, { body, key }) => [
    model.remember({ body, key, old }),
    store.remember({ body, key, supersedes: old?.id }),
  ],
  edit: (model, store, memory, { body }) => [model.edit(memory, body), store.edit(memory.id, { body })],
  forget: (model, store, memory) => [model.forget(memory), store.forget(memory.id)],
  undo: (model, store, memory) => [model.undo(memory), store.undo(memory.id)],
  purge: (model, store, memory) => [model.purge(memory), store.purge(memory.id, { reason: "Asked for." })],
};

/** The model knows nothing of these, since they must change nothing. */
const UPKEEP = {
  consolidate: ({ store }, { compact }) => store.consolidate({ compact }),
  async reopen(real) {
    await real.store.close();
    real.store = await openStore(real.storePaths.location);
  },
  deleteIndex: ({ storePaths }) => rmSync(dirname(storePaths.index), { recursive: true }),
  async archive(real) {
    const file = join(real.storePaths.dir, "store.zip");
    await real.store.exportArchive(file);
    real.storePaths = createStorePaths();
    await restoreArchive(file, { ...real.storePaths.location, acceptIntegrity: true });
    await UPKEEP.reopen(real);
  },
};

async function change(model, store, step) {
  const memory = model.memories[step.target % model.memories.length];
  if (step.name !== "remember" && (!memory || (memory.purged && step.name === "purge"))) return;
  await expectSameAnswer(...CHANGES[step.name](model, store, memory, step));
}

async function expectAlike(model, store) {
  const byId = (memories, view) => Object.fromEntries(memories.map((memory) => [memory.id, view(memory)]));
  const kept = model.memories.filter(({ purged }) => !purged);
  const listed = (await store.list({ all: true })).filter(({ purged }) => !purged);
  expect(byId(listed, ({ body, key, status }) => [body, key ?? undefined, status])).toEqual(
    byId(kept, (memory) => [bodyOf(memory), memory.key, statusOf(memory)]),
  );
  const keys = listed.flatMap(({ key }) => key ?? []);
  expect(keys).toEqual([...new Set(keys)]);
  for (const word of WORDS) {
    const holding = model.served().filter((memory) => bodyOf(memory).includes(word));
    // Recall gives one of the memories that have the same text.
    const one = holding.length > 0 ? [expect.toBeOneOf(holding.map(({ id }) => id))] : [];
    expect(await idsFound(store, word)).toEqual(one);
  }
}

/** Too rare for a quick run to meet by chance. */
const EXAMPLES = [
  [
    { name: "remember", body: "Count otters." },
    { name: "remember", body: "Count herons.", key: "north", target: 0 },
    { name: "forget", target: 1 },
    { name: "remember", body: "Count voles.", key: "north" },
    { name: "undo", target: 1 },
    { name: "undo", target: 1 },
  ],
];

test("the store agrees with a model of it after every step", { timeout: PATIENCE_MS }, async () => {
  const property = fc.asyncProperty(steps, async (chosen) => {
    const storePaths = createStorePaths();
    const [model, real] = [new Model(), { storePaths, store: await openStore(storePaths.location) }];
    try {
      for (const step of chosen) {
        await (step.name in UPKEEP ? UPKEEP[step.name](real, step) : change(model, real.store, step));
        await expectAlike(model, real.store);
      }
      expect(await real.store.verify()).toMatchObject({ witnessed: true, foreign_rows: [] });
      expect(await failedChecks(real.store)).toEqual([]);
    } finally {
      await real.store.close();
    }
  });
  await fc.assert(property, {
    seed: SEED,
    numRuns: EXAMPLES.length + Math.ceil(RUNS / 7),
    examples: EXAMPLES.map((one) => [one]),
    includeErrorInReport: true,
  });
});
