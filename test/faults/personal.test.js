// A personal store that is locked or damaged under a running server costs the project nothing, and is never silent.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { personalRoot, storePathsOf } from "../../src/store/home/index.ts";
import { start } from "../hooks/support.js";
import { bash, remember } from "../rules/support.js";
import { createSandbox, readFiles } from "../support/sandbox.js";
import { byWeight, damaged, fuzz, PATIENCE_MS } from "./fuzz-support.js";
import { answerIn, askCommand, beforeTool, startServer } from "./server.js";

const GARBAGE = "garbage".repeat(999);

async function createGuarded() {
  const box = createSandbox();
  const guarded = (text, command, ...flags) =>
    remember(box, text, "--guard-command", command, "--guard-block", ...flags);
  const ids = { deploy: guarded("Never deploy.", "deploy"), ship: guarded("Never ship.", "ship", "--personal") };
  const server = startServer(box);
  /** Whether a command is stopped: by the server, and by a hook of its own. */
  async function stops(command) {
    const call = beforeTool(bash(command));
    return [await server.ask(call), askCommand(box, call)].map(({ stoppedBy }) => stoppedBy.includes(ids[command]));
  }
  expect(await stops("ship")).toEqual([true, true]);
  return { box, ids, server, stops, ...storePathsOf(box.kedgeHome, personalRoot(box.kedgeHome)) };
}

/** Resolves to whether the personal guard holds by both routes. Where it does not, the user must have been told. */
async function expectFailsOpen({ box, ids, stops }) {
  expect(await stops("deploy")).toEqual([true, true]);
  const holds = (await stops("ship")).every(Boolean);
  const { stdout } = box.hook(start());
  expect(answerIn(stdout).told).toContain(ids.deploy);
  if (!answerIn(stdout).told.includes(ids.ship)) expect(stdout).toMatch(/personal/);
  if (!holds) expect(box.json(["status"]).warnings.join()).toMatch(/personal|let a tool call through/);
  return holds;
}

const indexOf = (root) => join(root, "index", ".cache", "search.sqlite");
const lock = async ({ state }) => onTestFinished(await takeFileLock(join(state, "lock.sqlite"), 0));

function replace(path, content) {
  rmSync(path, { recursive: true });
  writeFileSync(path, content);
}

const HARMS = [
  {
    harm: "an emptied ledger",
    holds: false,
    does: ({ root }) => writeFileSync(join(root, "audit/current.binlog"), ""),
  },
  { harm: "a lock that is held", holds: true, does: lock },
  { harm: "a deleted folder", holds: false, does: ({ root }) => rmSync(root, { recursive: true }) },
  { harm: "a file for its folder", holds: false, does: ({ root }) => replace(root, GARBAGE) },
  { harm: "garbage for its index", holds: true, does: ({ root }) => replace(indexOf(root), GARBAGE) },
  { harm: "garbage for its state", holds: true, does: ({ state }) => replace(join(state, "state.sqlite"), GARBAGE) },
  {
    harm: "a deleted rule's file",
    holds: true,
    does: ({ root }) => rmSync(join(root, "memories"), { recursive: true }),
  },
];

test.for(byWeight(HARMS.slice(0, 1), HARMS))(
  "with $harm in the personal store, hooks go on, and its guard holds: $holds",
  async ({ does, holds }) => {
    const world = await createGuarded();
    const copy = join(world.box.root, "copy");
    cpSync(world.root, copy, { recursive: true });
    await does(world);
    expect(await expectFailsOpen(world)).toBe(holds);
    if (!holds) {
      rmSync(world.root, { recursive: true, force: true });
      cpSync(copy, world.root, { recursive: true });
      expect(await world.stops("ship"), "once it is put back").toEqual([true, true]);
    }
    await world.server.end();
  },
);

test(
  "whichever of the personal store's files is damaged, its guard holds or the user is told",
  { timeout: PATIENCE_MS },
  () =>
    fuzz(
      [fc.noBias(fc.nat()), fc.gen()],
      async (choice, draw) => {
        const world = await createGuarded();
        // test/store/databases.test.js damages the databases.
        const names = Object.keys(readFiles(world.root)).filter((name) => !/\.sqlite|\.lock/.test(name));
        const files = [world.witness, ...names.sort().map((name) => join(world.root, name))];
        const file = files[choice % files.length];
        writeFileSync(file, draw(damaged, readFileSync(file)));
        await expectFailsOpen(world).catch((cause) =>
          Promise.reject(new Error(`${file}: ${cause.message}`, { cause })),
        );
        await world.server.end();
      },
      byWeight(0.01, 0.05),
    ),
);
