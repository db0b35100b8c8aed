// Rules in both stores, with their paths and guards. One server runs through a whole sequence, so what it keeps
// between calls is tested too, and so is the note that spares a command hook from opening a store.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openStore } from "../../src/index.ts";
import { personalRoot, storePathsOf } from "../../src/store/home/index.ts";
import { start } from "../hooks/support.js";
import { bash, shop } from "../rules/support.js";
import { RUNS } from "../support/runs.js";
import { byWeight, PATIENCE_MS, SEED } from "./fuzz-support.js";
import { expectHealthy, expectPersonalHealthy } from "./kills-checks.js";
import { bodyOf, NO_PARTS, now, statusOf } from "./model.js";
import { expectSameAnswer } from "./model-answer.js";
import { RulesModel } from "./model-rules.js";
import { askCommand, beforeTool, startServer } from "./server.js";

const writing = (file_path) => ({ tool_name: "Write", tool_input: { file_path, content: "x" } });
const CALLS = [
  { name: "deploy", tool: bash("npm test && deploy"), meets: ["deploy"] },
  {
    name: "push",
    tool: { ...bash("& git push; ri gen/api.ts"), tool_name: "PowerShell" },
    meets: ["git push", "gen/**", "*.ts"],
  },
  { name: "write", tool: writing("src/cart.ts"), meets: ["*.ts"] },
];
/** A stop names no more rules than this. */
const MOST_NAMED = 4;

const body = fc.constantFrom("Count otters.", "Feed herons.", "Spare badgers.");
const place = fc.constantFrom("project", "personal");
const paths = fc.constantFrom([], [], ["gen/**"], ["*.ts"]);
const NO_GUARD = { commands: [], writes: [], block: false };
const guard = fc.oneof(
  fc.constant(NO_GUARD),
  fc.record({ commands: fc.constantFrom(["deploy"], ["git push"]), writes: paths, block: fc.boolean() }),
);
const target = fc.nat(5);
const targets = fc.array(target, { minLength: 1, maxLength: 3 });
const step = (weight, name, fields) => ({ weight, arbitrary: fc.record({ name: fc.constant(name), ...fields }) });
const steps = fc.array(
  fc.oneof(
    step(6, "remember", { body, place, paths, guard }),
    step(2, "remember", { body, paths, guard, target }),
    step(1, "edit", { body, target }),
    step(3, "edit", { guard, target }),
    step(1, "edit", { paths, target }),
    step(6, "move", { place, target }),
    step(2, "forget", { target }),
    step(4, "undo", { target }),
    step(1, "forgetAll", { targets }),
    step(2, "takeBack", { targets }),
    step(3, "pin", { targets }),
    step(1, "unpin", { targets }),
    step(1, "purge", { target }),
    step(1, "consolidate", { compact: fc.boolean() }),
    step(1, "deleteIndex", { place }),
  ),
  { minLength: 5, maxLength: 25, size: "max" },
);

/** A pinned, guarded rule is moved into its twin, and on. A few random sequences would not meet that. */
const OTTERS = { name: "remember", body: "Count otters.", paths: [] };
const EXAMPLE = [
  { ...OTTERS, place: "project", guard: NO_GUARD },
  { ...OTTERS, place: "personal", guard: { commands: ["deploy"], writes: ["*.ts"], block: false } },
  { name: "pin", targets: [1] },
  { name: "move", place: "project", target: 1 },
  { name: "takeBack", targets: [0] },
  { name: "edit", paths: ["gen/**"], target: 0 },
  { name: "move", place: "personal", target: 0 },
  { name: "undo", target: 0 },
  { name: "forget", target: 0 },
];

const inputOf = ({ body, paths, guard }) => ({
  body,
  paths,
  guard: guard && { commands: guard.commands, paths: guard.writes, block: guard.block },
});
const idsOf = (rules) => rules.map(({ id }) => id);
const partsOf = ({ paths, guard }) => ({ ...(paths && { paths }), ...guard });

/** Each gives the model's answer and the store's. */
const CHANGES = {
  remember: (model, store, old, step) => [
    model.remember({ body: step.body, place: step.place, old, parts: partsOf(step) }),
    store.remember({
      ...inputOf(step),
      kind: "preference",
      ...(old ? { supersedes: old.id } : { personal: step.place === "personal" }),
    }),
  ],
  edit: (model, store, rule, step) => [
    model.storeOf(rule).edit(rule, step.body, partsOf(step)),
    store.edit(rule.id, inputOf(step)),
  ],
  move: (model, store, rule, { place }) => [model.move(rule, place), store.move(rule.id, { to: place })],
  forget: (model, store, rule) => [model.storeOf(rule).forget(rule), store.forget(rule.id)],
  undo: (model, store, rule) => [model.undo(rule), store.undo(rule.id)],
  forgetAll: (model, store, rules) => [model.forgetAll(rules), store.forgetAll(idsOf(rules))],
  // A batch that is taken back at once must leave no difference, not even to a later undo.
  takeBack: (_, store, rules) => [
    rules.some((rule) => now(rule).forgotten) ? { code: "CONFLICT" } : {},
    store.forgetAll(idsOf(rules)).then(([{ batch }]) => store.undoBatch(batch)),
  ],
  pin: (model, store, rules) => [model.pin(rules), store.pin(idsOf(rules))],
  unpin: (model, store, rules) => [model.unpin(rules), store.unpin(idsOf(rules))],
  purge: (model, store, rule) => [model.purge(rule), store.purge(rule.id, { reason: "Asked for." })],
};

const UPKEEP = {
  consolidate: ({ store }, { compact }) => store.consolidate({ compact }),
  deleteIndex: ({ box, personal }, { place }) =>
    rmSync(join(place === "project" ? box.store : personal.root, "index", ".cache"), { recursive: true, force: true }),
};

async function change(model, store, step) {
  const kept = model.rules.filter(({ purged }) => !purged);
  if (kept.length === 0 && ("target" in step || step.targets)) return;
  const chosen = step.targets
    ? [...new Set(step.targets.map((at) => kept[at % kept.length]))]
    : kept[step.target % kept.length];
  const [expected, answering] = CHANGES[step.name](model, store, chosen, step);
  const fields = answering.then((answer) => ({ ...answer }));
  await expectSameAnswer(expected, fields);
}

async function expectSameRules(model, store) {
  const byId = (rules, view) => Object.fromEntries(rules.map((rule) => [rule.id, view(rule)]));
  const listed = await store.list();
  expect(listed).toHaveLength(model.served().length);
  const pinned = model.served().filter((rule) => model.pinned.has(rule));
  expect(idsOf(listed.filter((one) => one.pinned)).sort(), "The pins").toEqual(idsOf(pinned).sort());
  expect(
    byId(listed, ({ body, personal, paths = [], guard: { paths: writes = [], ...guard } = {} }) => [
      body,
      personal ? "personal" : "project",
      { ...NO_PARTS, ...guard, paths, writes },
    ]),
  ).toEqual(byId(model.served(), (rule) => [bodyOf(rule), model.placeOf(rule), now(rule).parts]));
  for (const rule of model.rules.filter(({ purged }) => !purged))
    expect(await store.show(rule.id)).toMatchObject({ body: bodyOf(rule), status: statusOf(rule) });
}

/** Words that two rules share may be told once. */
function expectTold(model, ids, due) {
  expect(idsOf(due)).toEqual(expect.arrayContaining(ids));
  const wordsOf = (rules) => new Set(rules.map(bodyOf));
  expect(wordsOf(model.rules.filter(({ id }) => ids.includes(id)))).toEqual(wordsOf(due));
}

async function expectSameAnswers(model, { box, server }) {
  for (const call of CALLS) {
    const asked = [
      [server.ask, "lasting"],
      [(payload) => askCommand(box, payload), randomUUID()],
    ];
    for (const [ask, session_id] of asked) {
      const { stoppedBy, told } = await ask(beforeTool(call.tool, { session_id }));
      const stoppers = idsOf(model.stoppers(call, session_id));
      expect(stoppers, `${call.name}, in ${session_id}`).toEqual(expect.arrayContaining(stoppedBy));
      expect(stoppedBy, `${call.name}, in ${session_id}`).toHaveLength(Math.min(stoppers.length, MOST_NAMED));
      if (stoppers.length === 0 && session_id !== "lasting") expectTold(model, told, model.told(call));
    }
  }
}

test("both stores' rules, and what hooks make of them, agree with a model after every step", {
  timeout: PATIENCE_MS,
}, async () => {
  const property = fc.asyncProperty(steps, async (chosen) => {
    const box = shop();
    const location = { cwd: box.repo, home: box.kedgeHome, env: box.env };
    const personal = storePathsOf(box.kedgeHome, personalRoot(box.kedgeHome));
    const real = { box, location, personal, store: await openStore(location), server: startServer(box) };
    const model = new RulesModel();
    try {
      for (const step of chosen) {
        await (step.name in UPKEEP ? UPKEEP[step.name](real, step) : change(model, real.store, step));
        await expectSameAnswers(model, real);
        await expectSameRules(model, real.store);
      }
      expectTold(model, askCommand(box, start()).told, model.told());
      await expectHealthy(real.store);
      await expectPersonalHealthy(real);
    } finally {
      await real.store.close();
      await real.server.end();
    }
  });
  await fc.assert(property, {
    seed: SEED,
    numRuns: 1 + byWeight(0, Math.ceil(RUNS / 14)),
    examples: [[EXAMPLE]],
    includeErrorInReport: true,
  });
});
