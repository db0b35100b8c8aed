import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { enqueue, peek } from "../../src/capture/save/pending.ts";
import { saveFindings } from "../../src/capture/save/save-findings.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { storePathsOf } from "../../src/store/home/index.ts";
import { openState } from "../../src/store/index.ts";
import { gitCallsOf } from "../support/git-calls.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { claudeSession, memoriesOf } from "./session.js";

const defining = (name) => `export function ${name}(cents) {\n  return cents;\n}\n`;
const files = { "money.js": defining("roundCents"), "cart.js": "export const cart = [];\n" };
const anchorsIn = (box) => memoriesOf(box).map(({ anchors }) => anchors.map(({ path, symbol }) => symbol ?? path));

/** Queues findings, and gives `work` a way to save them and to see the keys of those that still wait. */
async function withQueue(box, findings, work) {
  const storePaths = storePathsOf(box.kedgeHome, box.store);
  const capture = { engine: openEngine(storePaths, {}), state: openState(storePaths, () => {}, 1000) };
  const usual = { type: "episode", kind: "episode", agent: "claude", session: "s", tags: [], top: box.repo };
  enqueue(
    capture,
    findings.map((finding) => ({ ...usual, ...finding })),
  );
  await work(async (deadline, options) => {
    await saveFindings(capture, deadline, options);
    return peek(capture.state, 9).map(({ key }) => key);
  });
  capture.state.close();
  await capture.engine.close();
}

const SLOW = { key: "slow", body: "Asked: Why?\nConcluded: `roundCents` ran twice.", files: ["cart.js"] };
const PLAIN = { key: "plain", body: "Asked: When?\nConcluded: Next week." };

test("a finding that a hook has no time for is passed over, and a refresh anchors it in full", async () => {
  const box = createSandbox({ files });
  await withQueue(box, [SLOW, PLAIN], async (save) => {
    expect([await save(0), await save(Infinity)]).toEqual([["slow", "plain"], ["slow"]]);
  });
  box.run(["refresh"]);
  expect(anchorsIn(box)).toContainEqual(["cart.js", "roundCents"]);
});

test("one that refreshes have no time for either is saved with the files that its turn edited", async () => {
  const box = createSandbox({ files });
  await withQueue(box, [SLOW], async (save) => {
    const patiently = () => save(0, { isPatient: true });
    expect([await save(0), await patiently(), await patiently(), await patiently()]).toEqual([
      ["slow"],
      ["slow"],
      ["slow"],
      [],
    ]);
  });
  expect(anchorsIn(box)).toEqual([["cart.js"]]);
});

test("a rewind takes back an episode that was set aside", async () => {
  const box = createSandbox({ files });
  await withQueue(box, [SLOW], (save) => save(0));
  const rewind = { key: "back", type: "rewind", body: "", undone: { turns: ["slow"], messages: [], sentences: [] } };
  await withQueue(box, [rewind], async (save) => expect(await save(Infinity)).toEqual([]));
  expect(memoriesOf(box)).toEqual([]);
});

test("a finding whose hook is killed does not hold up the next turn, and is not lost", () => {
  const box = createSandbox({ files });
  const bin = join(box.root, "bin");
  mkdirSync(bin);
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const script = `#!/bin/sh\nps -o args= -p $PPID | grep -q " hook " && case "$*" in *" grep "*) kill -9 $PPID;; esac\nexec ${git} "$@"\n`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });
  const session = claudeSession(box);
  const payload = { hook_event_name: "Stop", session_id: "claude-1", transcript_path: session.path };
  const stop = () => box.hook(payload, { env: { PATH: `${bin}:${box.env.PATH}` }, spawns: true }).signal;
  session.write("Why is the total a cent off?", "`roundCents` ran twice.");
  expect(stop()).toBe("SIGKILL");
  session.write("When will the totals be mended?", "They will be mended next week.");
  expect(stop()).toBe(null);
  expect(anchorsIn(box).toSorted()).toEqual([[], ["roundCents"]]);
});

test("in a large repository, git looks at the work tree only for a name that the index lacks", async () => {
  const many = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`data/${n}.txt`, ""]));
  const box = createSandbox({ files: { ...files, ...many } });
  box.run(["refresh"]);
  const callsFor = (finding) => gitCallsOf(() => withQueue(box, [finding], (save) => save(Infinity)));
  expect(await callsFor(SLOW)).toEqual([]);
  writeFiles(box.repo, { "money.js": "", "cents.js": defining("roundCents") });
  expect(await callsFor({ key: "moved", body: "Asked: Where?\nConcluded: In `roundCents`." })).toEqual([
    "status",
    "ls-files",
  ]);
  const paths = memoriesOf(box).map(({ anchors }) => anchors.at(-1).path);
  expect(paths.toSorted()).toEqual(["cents.js", "money.js"]);
});
