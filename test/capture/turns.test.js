import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { capturePending } from "../../src/capture/sessions/capture-pending.ts";
import { Sessions } from "../../src/capture/sessions/sessions.ts";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { openState } from "../../src/store/db/state.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { start } from "../hooks/support.js";
import { createSandbox, filesHolding, inState } from "../support/sandbox.js";
import {
  bodiesOf,
  claudeSession,
  codexTurn,
  cursorHook,
  edited,
  FIXING,
  MISSING_SCRIPT,
  memoriesOf,
  ran,
} from "./session.js";

const RULE = "We always keep money as integer cents.";
const files = { "src/cart.js": "export const total = (lines) => lines.length;\n" };
const fullTurn = [
  `Add a discount to the cart. ${RULE}`,
  "The discount is applied before tax.",
  [...FIXING, edited("src/cart.js")],
];
const briefing = (box, session_id, options) => box.hook(start("startup", { session_id }), options).context;

test("a turn leaves its rule, its fix and its episode, and reading it again adds nothing", () => {
  const box = createSandbox({ files });
  const session = claudeSession(box);
  session.turn(...fullTurn);
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
  expect(bodiesOf(box, "fix")).toEqual([
    `\`npm test\` failed: ${MISSING_SCRIPT}\n\`npm run test:unit\` worked instead.`,
  ]);
  expect(memoriesOf(box, "episode")).toMatchObject([
    {
      body: "Asked: Add a discount to the cart. [rule]\nConcluded: The discount is applied before tax.\nFiles: src/cart.js",
      anchors: [{ path: "src/cart.js" }],
    },
  ]);

  const { rows } = box.json(["status"]);
  session.stop();
  const fork = claudeSession(box, "fork");
  copyFileSync(session.path, fork.path);
  fork.stop();
  expect(box.json(["import", "--from", "claude"]).imported).toBe(0);
  expect(box.json(["status"]).rows).toBe(rows);
});

test("what was forgotten is not revived by reading it again", () => {
  const box = createSandbox({ files });
  const session = claudeSession(box);
  session.turn(...fullTurn);
  for (const { id } of memoriesOf(box)) box.json(["forget", id]);
  expect(box.json(["import", "--from", "claude"])).toMatchObject({ imported: 0, skipped: 3 });
  expect(memoriesOf(box)).toEqual([]);
  expect(briefing(box, "next")).toBe("");
});

test.each(["We always round half up.", "We **always** round half up."])(
  "the rule %j is stored as it was typed, and left out of the episode",
  (rule) => {
    const box = createSandbox({ files });
    claudeSession(box).turn(`No, don’t use Math.floor for tax. ${rule} Fix total().`, "Done.", [edited("src/cart.js")]);
    expect(bodiesOf(box, "preference")).toEqual([rule]);
    expect(bodiesOf(box, "episode")).toEqual([
      "Asked: No, don’t use Math.floor for tax. [rule] Fix total().\nFiles: src/cart.js",
    ]);
  },
);

test("a rule that the owner has replaced is served by nothing, even after a backfill", () => {
  const box = createSandbox({ files });
  claudeSession(box).turn("Format the cart module. Always use semicolons.", "Done.", [edited("src/cart.js")]);
  const [{ id }] = memoriesOf(box, "preference");
  box.json(["remember", "Never use semicolons.", "--supersedes", id]);
  box.json(["import", "--from", "claude"]);
  expect(bodiesOf(box, "preference")).toEqual(["Never use semicolons."]);
  expect(briefing(box, "next")).toContain("Never use semicolons.");
  expect(bodiesOf(box).join()).not.toContain("Always use");
});

test("a fix is injected when its error appears in another client, once", () => {
  const box = createSandbox();
  claudeSession(box).turn("Run the tests.", "They pass.", FIXING);
  const shell = (host, session_id, command, tool_response) =>
    box.hook(
      { hook_event_name: "PostToolUse", session_id, tool_name: "Bash", tool_input: { command }, tool_response },
      { host },
    ).context;
  expect(shell("codex", "a", "npm run lint", 'npm error Missing script: "lint"')).toBe("");
  expect(shell("codex", "a", "npm t", `${MISSING_SCRIPT}\nnpm error A complete log is in /x`)).toContain(
    "npm run test:unit",
  );
  expect(shell("codex", "a", "npm t", MISSING_SCRIPT)).toBe("");
  expect(shell("claude", "b", "cat old.log", { stdout: MISSING_SCRIPT })).toBe("");
  expect(shell("claude", "b", "npm test 2>&1 | tail", { stdout: MISSING_SCRIPT })).toContain("npm run test:unit");
});

test("a new session is told where work left off on its branch and work tree, by any client", () => {
  const box = createSandbox();
  claudeSession(box).turn("Why is the invoice total wrong?", "It was rounded twice.");
  codexTurn(box, "codex-1", "Why is the invoice date wrong?", "It used local time.");
  const told = briefing(box, "a");
  expect(told).toContain("Where work left off. Asked: Why is the invoice date wrong? Concluded: It used local time.");
  expect(told).not.toContain("rounded twice");
  expect(box.hook(start("resume", { session_id: "b" })).context).toBe("");

  box.git("switch", "-qc", "other");
  expect(briefing(box, "c")).toBe("");
  const cwd = join(box.root, "second");
  box.git("worktree", "add", "-q", cwd, "main");
  expect(briefing(box, "d", { cwd })).toBe("");
});

test("isolated agents each have their own last episode, and their own of a fix that both found", () => {
  const box = createSandbox();
  box.json(["config", "isolate_agents", "true"]);
  claudeSession(box).turn("Why is the invoice total wrong?", "It was rounded twice.", FIXING);
  const cursor = (...event) => cursorHook(box, ...event);
  const shell = (command, output) => ({
    tool_name: "Shell",
    tool_input: { command },
    tool_output: JSON.stringify(output),
  });
  cursor("beforeSubmitPrompt", { prompt: "Why is the invoice date wrong?" });
  cursor("postToolUse", shell("npm test", { exitCode: 1, stdout: MISSING_SCRIPT }));
  cursor("postToolUse", shell("npm run test:unit", { exitCode: 0, stdout: "ok" }));
  cursor("afterAgentResponse", { text: "It used local time." });
  cursor("stop");
  expect(
    memoriesOf(box, "fix")
      .map(({ agent }) => agent)
      .sort(),
  ).toEqual(["claude", "cursor"]);
  const told = briefing(box, "a");
  expect(told).toContain("rounded twice");
  expect(told).not.toContain("local time");
});

test("an episode is found with its neighbours in time", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  for (const asked of ["Rename the basket", "Profile the checkout", "Upgrade webpack", "Delete dead styles"])
    session.write(asked, "That took two small commits.");
  session.stop();
  const { hits } = box.json(["recall", "checkout"]);
  const [basket, checkout, webpack] = ["basket", "checkout", "webpack"].map(
    (word) => hits.find(({ snippet }) => snippet.includes(word)).id,
  );
  expect(hits[0].id).toBe(checkout);
  expect(box.json(["show", checkout]).memory.neighbours).toEqual({ before: basket, after: webpack });
});

test("injected text, a huge result and a broken line are left out, and the rest of the turn is kept", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  const injected = "<kedge-memory>\n- [mem-aaaaaaaaaa preference] Always use tabs.\n</kedge-memory>";
  session.write("Thanks");
  appendFileSync(session.path, "{ not JSON\n");
  session.turn(`${injected}\nExport the product images.`, "They are in the media folder.", [
    ran("make images", "QUJD".repeat(1_300_000)),
  ]);
  expect(bodiesOf(box)).toEqual(["Asked: Export the product images.\nConcluded: They are in the media folder."]);
  expect(box.json(["status"])).toMatchObject({ problems: [], capture: [{ kept: 1, failed: 2 }] });
});

test("injected context that is fed back turn after turn adds no memory", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.turn(`Run the cart tests. ${RULE}`, "Their script is named test:unit.", FIXING);
  const before = bodiesOf(box);
  const context = briefing(box, "next");
  const withoutFence = context.split("\n").filter((line) => line.startsWith("- ["));
  expect(withoutFence).toHaveLength(2);
  for (let round = 0; round < 10; round++)
    for (const text of [context, withoutFence.join("\n")]) session.write(text, text);
  session.stop();
  expect(bodiesOf(box)).toEqual(before);
});

test("while the store is locked the work waits, even if the transcript then goes", async () => {
  const box = createSandbox();
  const unlock = await takeFileLock(inState(box, "lock.sqlite"), 0);
  const session = claudeSession(box);
  // It ends while the lock is still held.
  session.turn(RULE);
  unlock();
  writeFileSync(session.path, "");
  expect(box.json(["status"]).warnings.join()).toContain("1 captured memory is waiting");
  claudeSession(box, "next").stop();
  expect(bodiesOf(box)).toEqual([RULE]);
});

test("while the store is frozen the work waits, and a refresh saves it", () => {
  const box = createSandbox();
  box.json(["remember", "Tax rounds half up."]);
  const ledger = join(box.store, "audit/current.binlog");
  const sound = readFileSync(ledger);
  writeFileSync(ledger, Buffer.from(sound).fill(0, sound.length - 20));
  claudeSession(box).turn(RULE);
  expect(box.json(["doctor"])).toMatchObject({ exit_code: 1, state: "FROZEN_HUMAN" });
  writeFileSync(ledger, sound);
  box.json(["refresh"]);
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
});

test("backfill captures this project's past sessions, and its dry run writes nothing", () => {
  const box = createSandbox({ files });
  claudeSession(box, "past").write(...fullTurn);
  claudeSession(box, "foreign", { cwd: box.makeRepo(`${box.repo}-admin`) }).write("Always use tabs.");
  const backfill = (...args) => box.json(["import", "--from", "claude", ...args]);
  expect(backfill("--dry-run")).toMatchObject({ sessions: 1, imported: 3, skipped: 0 });
  expect(box.json(["status"])).toMatchObject({ rows: 0, capture: [] });
  expect(backfill()).toMatchObject({ sessions: 1, imported: 3, skipped: 0 });
  expect(briefing(box, "first")).toMatch(/integer cents.*Where work left off/s);
  expect(backfill("src/cart.js")).toMatchObject({ exit_code: 2, error: expect.stringContaining("no claude session") });
});

test("a read stops at its deadline, and the next run goes on from there", async () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.write("Build the site", "Built.", Array(8).fill(ran("make site", "copied a page\n".repeat(60_000))));
  session.write(RULE);
  const storePaths = storePathsOf(box.kedgeHome, box.store);
  const capture = {
    engine: openEngine(storePaths),
    state: openState(storePaths, () => {}, 1000),
  };
  const id = { agent: "claude", session: "claude-1" };
  new Sessions(capture.state).update(id, { transcript: session.path, top: box.repo, cwd: box.repo });
  expect(await capturePending(capture, Date.now(), id)).toMatchObject({ isDone: false });
  capture.state.close();
  await capture.engine.close();
  expect(bodiesOf(box, "preference")).toEqual([]);
  claudeSession(box, "next").stop();
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
});

test("an excluded Cursor turn never reaches the disk, and its answer is left out with it", () => {
  const box = createSandbox();
  box.json(["config", "capture_exclude", '[{"path": "event.text", "contains": "payroll"}]']);
  for (const prompt of ["Why is the invoice late?", "Why is the payroll late?"]) {
    cursorHook(box, "beforeSubmitPrompt", { prompt });
    expect(filesHolding(box.kedgeHome, "Why is the payroll")).toEqual([]);
    cursorHook(box, "afterAgentResponse", {
      text: prompt.includes("invoice") ? "A job hung." : "The bank was closed.",
    });
    cursorHook(box, "stop");
  }
  expect(bodiesOf(box)).toEqual(["Asked: Why is the invoice late?\nConcluded: A job hung."]);
  expect(box.json(["status"])).toMatchObject({ problems: [], capture: [{ seen: 4, excluded: 1, kept: 1 }] });
});
