import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { publishTip } from "../../src/ledger/head.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { alter, appendForeign, fingerprint, refusalOf, rowsOf } from "../store/support.js";
import { filesHolding, KEDGE_BIN, writeFiles } from "../support/sandbox.js";
import { approveRepair, closedStore, diagnose, disown, failing, repair } from "./support.js";

const STRAYS = { "adrs/jars.md": "Jars stand upright.", "impl-plans/old/shelves.md": "Shelves come first." };
const KILLER = new URL("../store/kill-at-step.js", import.meta.url).href;

describe.each([
  { whose: "Kedge's store", prepare() {}, lastSteps: ["half current.binlog", "unlinkSync shelves.md", "half jars.md"] },
  {
    whose: "another tool's store",
    prepare: disown,
    lastSteps: ["half current.binlog.tmp.repair", "renameSync jars.md", "renameSync shelves.md"],
  },
])("$whose", ({ prepare, lastSteps }) => {
  async function untidyStore(files = STRAYS) {
    const { storePaths } = await closedStore();
    prepare(storePaths);
    writeFiles(storePaths.root, files);
    return storePaths;
  }

  test("stray folders go home by ledger moves, with the reason on the ledger", async () => {
    const storePaths = await untidyStore();
    const ledger = readFileSync(storePaths.ledger);
    const repaired = await approveRepair(storePaths);
    expect(repaired).toMatchObject({ applied: true, seq: 3, state: "READY" });
    expect(failing(repaired)).toEqual([]);
    expect(rowsOf(storePaths).slice(2)).toMatchObject([
      { op: "doctor.repair", extra: { reason: "Tidy up", digest: repaired.plan.digest } },
      { op: "move", path: "adrs/jars.md", extra: { to: expect.stringMatching(/^memories\/decisions\//) } },
      { op: "move", path: "impl-plans/old/shelves.md", extra: { to: expect.stringMatching(/^memories\/projects\//) } },
    ]);
    expect(readFileSync(storePaths.ledger).subarray(0, ledger.length)).toEqual(ledger);
    expect(await approveRepair(storePaths)).toMatchObject({ applied: false, seq: null });
  });

  test("nothing changes without the owner's approval of this very plan", async () => {
    const storePaths = await untidyStore();
    const before = fingerprint(storePaths.root);
    const { digest } = (await repair(storePaths)).plan;
    const approval = { digest, reason: "Tidy up" };
    const codeOf = async (...args) => (await refusalOf(repair(storePaths, ...args)))?.code;
    expect(await repair(storePaths, { ...approval, dryRun: true })).toMatchObject({ applied: false, seq: 3 });
    expect(await codeOf({ digest, reason: " " })).toBe("INVALID_INPUT");
    expect(await codeOf(approval, { origin: "agent", agent: "claude" })).toBe("OWNER_ONLY");
    expect(fingerprint(storePaths.root)).toEqual(before);
    writeFiles(storePaths.root, { "adrs/jars.md": "Jars lie flat." });
    expect(await codeOf({ ...approval, dryRun: true })).toBe("CONFLICT");
    expect(await codeOf(approval)).toBe("CONFLICT");
    expect(rowsOf(storePaths)).toHaveLength(2);
  });

  test("what is unknown, or cannot be moved safely, is shown and stays", async () => {
    const files = { "junk/a.md": "A", "adrs/a.png": "B", "adrs/a.md": "C", "adrs/old/a.md": "D", "facts/a.md": "E" };
    const storePaths = await untidyStore({
      ...files,
      "memories/facts/STORE.yaml": "store_id: x\ndefault_mode: read\nacl: []",
    });
    symlinkSync(storePaths.witness, join(storePaths.root, "adrs/link.md"));
    const { plan, state } = await approveRepair(storePaths);
    const left = ["adrs/a.png", "adrs/link.md", "adrs/old/a.md", "facts/a.md", "junk"];
    expect(plan.left.map(({ path }) => path)).toEqual(left);
    expect(state).toBe("FROZEN_RECOVERABLE");
    expect(Object.keys(files).filter((path) => !existsSync(join(storePaths.root, path)))).toEqual(["adrs/a.md"]);
  });

  test("a faulty row is acknowledged, and HEAD catches up", async () => {
    const storePaths = await untidyStore({});
    const { tip } = walkLedger(storePaths.root);
    appendForeign(storePaths, { op: "session.end", extra: { session_id: "chat" } });
    publishTip(storePaths.root, tip);
    expect(await approveRepair(storePaths)).toMatchObject({
      state: "READY",
      plan: { acknowledge: [{ seq: 3 }], publish: true },
    });
  });

  test("a broken chain is not repaired", async () => {
    const storePaths = await untidyStore();
    alter(storePaths.ledger, (bytes) => bytes.fill(0, 40, 41));
    expect((await refusalOf(repair(storePaths))).message).toContain("FROZEN_HUMAN");
  });

  test.each(lastSteps)("a kill at %s loses nothing, and the next repair ends it", async (step) => {
    const storePaths = await untidyStore();
    const { digest } = (await repair(storePaths)).plan;
    const args = [
      "--home",
      storePaths.home,
      "--store",
      storePaths.root,
      "doctor",
      "--repair",
      "--digest",
      digest,
      "--reason",
      "x",
    ];
    const options = { cwd: storePaths.dir, env: { HOME: storePaths.dir, KILL_AT: step } };
    expect(spawnSync(process.execPath, ["--import", KILLER, KEDGE_BIN, ...args], options).signal).toBe("SIGKILL");
    expect((await diagnose(storePaths)).state).toBe("FROZEN_RECOVERABLE");
    expect(failing(await approveRepair(storePaths))).toEqual([]);
    for (const text of Object.values(STRAYS))
      expect(filesHolding(join(storePaths.root, "memories"), text)).toHaveLength(1);
    expect(rowsOf(storePaths).filter(({ op }) => op === "move")).toHaveLength(2);
  });
});

test("another tool's malformed row stops no read of Kedge's own store, and can be acknowledged", async () => {
  const { storePaths } = await closedStore();
  const store = await storePaths.open();
  appendForeign(storePaths, { op: "put", path: 7 });
  expect(await store.list()).toHaveLength(2);
  expect(failing(await diagnose(storePaths))).toEqual(["ledger-rows-well-formed"]);
  await approveRepair(storePaths);
  expect(failing(await diagnose(storePaths))).toEqual([]);
  await store.acceptLedger();
  expect(await store.remember({ body: "Life goes on." })).toMatchObject({ seq: 5 });
  expect(await store.list()).toHaveLength(3);
});
