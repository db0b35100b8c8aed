import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { restoreArchive } from "../../src/index.ts";
import { isoTime } from "../../src/model/dates.ts";
import { leftOffIn, noteLeftOff } from "../../src/recall/episodes/left-off.ts";
import { copyOfState } from "../../src/store/db/state.ts";
import { bodiesOf as bodiesIn, claudeSession, memoriesOf } from "../capture/session.js";
import { RIVALS, TWINS } from "../dreams/support.js";
import { idsIn, prompt, start } from "../hooks/support.js";
import { createProject, useHub } from "../hub/support.js";
import { connect } from "../mcp/support.js";
import { bash } from "../rules/support.js";
import { bodiesOf, createStorePaths, failedChecks, storeWith } from "../store/support.js";
import { sampled } from "../support/runs.js";
import { createSandbox } from "../support/sandbox.js";
import { preloading } from "./preload.js";
import { beforeTool, startServer } from "./server.js";

const DAY_MS = 86_400_000;
const SETBACKS = sampled([
  { by: "a minute", ms: 60_000 },
  { by: "400 days", ms: 400 * DAY_MS },
]);

/** The clock goes on running from there. */
function setBack(ms) {
  const now = Date.now() - ms;
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true }).setSystemTime(now);
  onTestFinished(() => vi.useRealTimers());
}

async function expectSound(store) {
  expect(await store.verify()).toMatchObject({ witnessed: true, foreign_rows: [] });
  expect(await failedChecks(store)).toEqual([]);
}

test.for(SETBACKS)("set back by $by, changes keep their order through sealing and an archive", async ({ ms }) => {
  const { storePaths, store, ids } = await storeWith("First.");
  const [id] = ids;
  await store.consolidate();
  for (const body of ["Second.", "Third."]) {
    setBack(ms);
    await store.edit(id, { body });
    await store.consolidate({ compact: body === "Third." });
    await expectSound(store);
  }
  const file = join(storePaths.dir, "store.zip");
  await store.exportArchive(file);
  const other = createStorePaths();
  await restoreArchive(file, { ...other.location, acceptIntegrity: true });
  for (const one of [store, await other.open()]) {
    expect((await one.history(id)).map(({ memory }) => memory.body)).toEqual(["First.", "Second.", "Third."]);
    await one.undo(id);
    expect(await bodiesOf(one)).toEqual(["Second."]);
    await expectSound(one);
  }
});

test.for(SETBACKS)("set back by $by, an edit still reaches a store that imports the export", async ({ ms }) => {
  const { storePaths, store } = await storeWith();
  const { store: other } = await storeWith();
  const file = join(storePaths.dir, "shared.jsonl");
  const carry = async () => {
    await store.export(file, { force: true });
    await other.import(file);
  };
  const { id } = await store.remember({ body: RIVALS[0], share: true });
  await carry();
  setBack(ms);
  await store.edit(id, { body: RIVALS[1] });
  await carry();
  expect(await bodiesOf(other)).toEqual([RIVALS[1]]);
});

test.for(SETBACKS)("set back by $by, the last dream is the one applied", async ({ ms }) => {
  const { store } = await storeWith(...TWINS);
  await store.dreams.run();
  setBack(ms);
  const { dream_id } = await store.dreams.run();
  setBack(ms);
  expect(await store.dreams.apply()).toMatchObject({ dream_id, applied: { length: 1 } });
  expect(await bodiesOf(store)).toHaveLength(1);
  await expectSound(store);
});

test.for(SETBACKS)("set back by $by, a dream retires the claim that was made first", async ({ ms }) => {
  const { store } = await storeWith(RIVALS[0]);
  setBack(ms);
  await store.remember({ body: RIVALS[1] });
  await store.dreams.run();
  await store.dreams.apply();
  expect(await bodiesOf(store)).toEqual([RIVALS[1]]);
});

test("set back, work on one branch does not change where another left off", async () => {
  const { storePaths } = await storeWith();
  const state = copyOfState(storePaths);
  onTestFinished(() => state.close());
  const note = (branch, agent, ms) => noteLeftOff(state, { top: "/shop", branch, agent, at: isoTime(ms) }, agent);
  note("tax", "claude", Date.now() + DAY_MS);
  note("tax", "codex", Date.now() + 2 * DAY_MS);
  note("main", "claude", Date.now());
  expect(leftOffIn(state, "/shop", "tax").map(({ memory_id }) => memory_id)).toEqual(["codex", "claude"]);
});

/** Sets the clock back for every process that the sandbox has started since the first call, and gives a client's view of it. */
function setBackIn(box, ms) {
  Object.assign(box.env, preloading("clock-preload.cjs"), { SET_BACK: join(box.root, "set-back") });
  writeFileSync(box.env.SET_BACK, String(ms));
  return () => new Date(Date.now() - ms).toISOString();
}

describe("through real processes", () => {
  const hub = useHub();

  test("set back by 400 days, a rule is replaced by what is said next, and a backfill does not undo that", async () => {
    const box = createSandbox();
    claudeSession(box, "before", { now: setBackIn(box, 0) }).turn("Always use semicolons.");
    const [{ id }] = memoriesOf(box, "preference");
    const session = claudeSession(box, "after", { now: setBackIn(box, 400 * DAY_MS) });
    const quote = "Never use semicolons.";
    session.hook(prompt(quote));
    const { call } = await connect(box, { env: { CLAUDE_CODE_SESSION_ID: "after" } });
    await call("remember", { body: quote, quote, supersedes: id });
    session.turn(quote);
    expect(box.json(["import", "--from", "claude"])).toMatchObject({ sessions: 2, imported: 0 });
    expect(bodiesIn(box, "preference")).toEqual(["Never use semicolons."]);
    expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  });

  test("set back by 400 days, a new session is told where work really left off", () => {
    const box = createSandbox();
    claudeSession(box, "before", { now: setBackIn(box, 0) }).turn("Why is the invoice date wrong?", "Local time.");
    const now = setBackIn(box, 400 * DAY_MS);
    claudeSession(box, "after", { now }).turn("Why is the cart total wrong?", "It used floats.");
    expect(box.hook(start()).context).toContain("Where work left off. Asked: Why is the cart total wrong?");
  });

  test("set back under a running server, a guard follows its rule's last change, and stops a call only once", async () => {
    const box = createSandbox();
    const { id } = box.json(["remember", "Never deploy.", "--personal", "--guard-command", "deploy"]);
    setBackIn(box, 0);
    const server = startServer(box);
    const stopsOf = async (command) => (await server.ask(beforeTool(bash(command), { session_id: "one" }))).stoppedBy;
    expect(await stopsOf("deploy")).toEqual([id]);
    setBackIn(box, 400 * DAY_MS);
    expect([await stopsOf("deploy"), await stopsOf("deploy now"), await stopsOf("deploy now")]).toEqual([[], [id], []]);
    box.json(["move", id, "--project"]);
    setBackIn(box, 800 * DAY_MS);
    box.json(["edit", id, "--guard-command", "ship"]);
    expect([await stopsOf("deploy again"), await stopsOf("ship")]).toEqual([[], [id]]);
    await server.end();
    expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  });

  test("set back by 400 days, a hook's refresh still syncs, and edits pass both ways", async () => {
    const project = createProject(hub);
    const ben = await project.member("ben");
    const box = createSandbox();
    const env = { KEDGE_HUB_TOKEN: await project.token("writer", "ada") };
    box.json(["hub", "join", hub.url, "--project", project.project], { env });
    const remember = (body) => box.json(["remember", body, "--kind", "preference", "--key", "queue", "--share"]);
    const beginSession = (session_id) => idsIn(box.hook(start("startup", { session_id })).context);
    const { id } = remember("The queue holds ten.");
    beginSession("first");
    await ben.sync();
    await ben.store.edit(id, { body: "The queue holds twenty." });
    await ben.sync();

    setBackIn(box, 400 * DAY_MS);
    // Nothing has changed here, so only the clock can make a sync due.
    expect(beginSession("second")).toEqual([id]);
    expect(bodiesIn(box)).toEqual(["The queue holds twenty."]);
    remember("The queue holds thirty.");
    expect(box.json(["sync"])).toMatchObject({ pushed: 1 });
    await ben.sync();
    expect(await ben.bodies()).toEqual(["The queue holds thirty."]);
    const { memory } = box.json(["show", box.json(["remember", "Otters swim."]).id]);
    expect(Date.parse(memory.created_at)).toBeLessThan(Date.now() - 399 * DAY_MS);
    expect(box.json(["verify"])).toMatchObject({ ok: true, witnessed: true });
  });
});
