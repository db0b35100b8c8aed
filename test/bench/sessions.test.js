import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { codexSteps } from "../../bench/sessions/codex-steps.js";
import { parseContext } from "../../bench/sessions/injected-text.js";
import { commitsBefore } from "../../bench/sessions/real-history.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";

const RUN = fileURLToPath(new URL("../../bench/sessions/run.js", import.meta.url));
const RULE = "From now on, always use pnpm in this repository.";

const bench = (...args) => spawnSync(process.execPath, [RUN, ...args], { env: {}, encoding: "utf8" });
const packed = (records) => gzipSync(records.map((record) => `${JSON.stringify(record)}\n`).join(""));

const user = (content, more) => ({ type: "user", message: { role: "user", content }, ...more });
const assistant = (block) => ({ type: "assistant", message: { role: "assistant", content: [block] } });
const failingTurn = (prompt, id) => [
  user(prompt),
  assistant({ type: "tool_use", id, name: "Bash", input: { command: "pnpm test" } }),
  user([{ type: "tool_result", tool_use_id: id, is_error: true, content: `Exit code 1\nError: port ${id} is in use` }]),
  assistant({ type: "text", text: "The tests cannot start, because another server holds their port." }),
];
const session = (sessionId, records) =>
  records.map((record, index) => ({
    ...record,
    sessionId,
    uuid: `${sessionId}-${index}`,
    parentUuid: index > 0 ? `${sessionId}-${index - 1}` : null,
    timestamp: new Date().toISOString(),
    cwd: "/home/dev/shop",
    gitBranch: "tax",
  }));

function createData() {
  const data = scratchDir();
  const first = session("one", failingTurn(RULE, "3000"));
  const second = session("two", [
    user("<command-name>/model</command-name>"),
    user("Some text of the client's own.", { isMeta: true }),
    ...failingTurn("<command-message>check</command-message><command-name>/check</command-name>", "3001"),
  ]);
  writeFiles(data, {
    "sessions/shop/000-one.jsonl.gz": packed(first),
    "sessions/shop/001-two.jsonl.gz": packed([...first, ...second]),
    "prompts.jsonl.gz": packed([{ session: "shop/000-one", prompt: RULE, rules: ["always use pnpm"] }]),
  });
  return data;
}

test.each([[[]], [["--fast"]]])(
  "sessions are replayed, and their figures counted: %j",
  { timeout: 60_000 },
  (flags) => {
    const data = createData();
    const out = join(data, "out");
    const { stdout, stderr, status } = bench("--data", data, "--out", out, ...flags);
    expect(status, stderr).toBe(0);
    expect(stdout).toMatch(/the last briefing.*always use pnpm/s);
    expect(stdout).toMatch(/Active rules that are right +50.0 per 100 sessions \(1\)/);
    expect(stdout).toMatch(/Failures that repeat an earlier session's +50% \(1 of 2\)/);
    const { sessions } = JSON.parse(readFileSync(join(out, "shop.json")));
    expect(sessions[1].events).toMatchObject([
      { kind: "start", source: "resume" },
      { kind: "prompt", text: "/check" },
      { kind: "command", failed: true },
      { kind: "reply" },
      { kind: "stop" },
      { kind: "end" },
    ]);
  },
);

test("an item that has been judged is counted, and not asked about again", () => {
  const data = scratchDir();
  const context = "<kedge-memory>\n- Tax is rounded per line.\n</kedge-memory>";
  const events = [{ kind: "start" }, { kind: "prompt", text: "How is tax rounded?", context }];
  const sessions = [{ name: "shop/000-one", root: "/home/dev/shop", events }];
  const replay = { project: "shop", sessions, lastBriefing: {}, memories: [], inbox: [], errors: [] };
  writeFiles(data, { "sessions/shop/none": "", "prompts.jsonl.gz": packed([]), "shop.json": JSON.stringify(replay) });
  const score = () => bench("--data", data, "--out", data, "--labels", data, "--score-only").stdout;
  score();
  const [, id] = readFileSync(join(data, "tasks", "injections-01.md"), "utf8").match(/^ITEM (\w+): Tax/m);
  writeFiles(data, { "answers.jsonl": JSON.stringify({ id, relevant: true }) });
  expect(score()).toMatch(/Relevant prompt injections +100% \(1 of 1\).*wait for a judge: 0/s);
});

test("a session finds the history that it had, and nothing later", { timeout: 60_000 }, () => {
  const data = scratchDir();
  const clone = join(data, "acme+shop");
  const git = (date, ...args) =>
    execFileSync("git", ["-C", clone, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args], {
      env: { PATH: process.env.PATH, GIT_COMMITTER_DATE: `${date}T00:00:00Z` },
    });
  for (const [date, file] of Object.entries({ "2025-01-01": "cart.js", "2025-03-01": "tax.js" })) {
    writeFiles(clone, { [file]: "export const rate = 1;\n" });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", file],
    ])
      git(date, ...args);
  }
  const use = (name, file) => [
    assistant({ type: "tool_use", id: name + file, name, input: { file_path: `/home/dev/shop/${file}` } }),
    user([{ type: "tool_result", tool_use_id: name + file, content: "" }]),
  ];
  const reads = ["cart.js", "tax.js", "new/draft.js"].flatMap((file) => use("Read", file));
  const on = (date, records) => packed(records.map((record) => ({ ...record, timestamp: `${date}T00:00:00Z` })));
  writeFiles(data, {
    "SOURCES.md": "| shop | acme/shop |",
    "sessions/shop/000-one.jsonl.gz": on("2025-02-01", session("one", [...reads, ...use("Write", "new/draft.js")])),
    "sessions/shop/001-two.jsonl.gz": on("2025-04-01", session("two", reads)),
    "prompts.jsonl.gz": packed([]),
  });
  const { stderr, status } = bench("--data", data, "--clones", data, "--out", data, "--fast");
  expect(status, stderr).toBe(0);
  const { sessions } = JSON.parse(readFileSync(join(data, "shop.json")));
  expect(sessions.map(({ events }) => events.flatMap(({ exists }) => exists ?? []))).toEqual([
    [true, false, false],
    [true, true, true],
  ]);
});

test("history does not run ahead for a session that was resumed after the next one began", () => {
  const commits = [10, 20, 30].map((ms) => ({ commit: `at ${ms}`, ms }));
  expect(commitsBefore(commits, [20, 35, 25, 40])).toEqual(["at 10", "at 20", "at 20", "at 30"]);
});

test("lines are counted by occasion and kind, and rules cost nothing", () => {
  const data = scratchDir();
  const fenced = (kind, text) => `<kedge-memory>\n- [id ${kind} 2025-01-01] ${text}\n</kedge-memory>`;
  const events = [
    { kind: "start", context: "The user's standing rules:\n- [id rule] Use pnpm." },
    { kind: "prompt", text: "How is tax rounded?", context: fenced("decision", "Tax is rounded per line.") },
    { kind: "file", text: "tax.js", context: fenced("commit", "Rename the cart.") },
  ];
  const sessions = [events, [{ kind: "start" }]].map((events, name) => ({
    name: `${name}`,
    root: "/x",
    commit: "a",
    events,
  }));
  const replay = { project: "shop", sessions, lastBriefing: {}, memories: [], inbox: [], errors: [] };
  writeFiles(data, { "sessions/shop/none": "", "prompts.jsonl.gz": packed([]), "shop.json": JSON.stringify(replay) });
  const score = () => bench("--data", data, "--out", data, "--labels", data, "--score-only").stdout;
  score();
  const items = [...readFileSync(join(data, "tasks", "injections-01.md"), "utf8").matchAll(/^ITEM (\w+): (\w+)/gm)];
  const answers = items.map(([, id, word]) => JSON.stringify({ id, relevant: word === "Tax" }));
  writeFiles(data, { "answers.jsonl": answers.join("\n") });
  expect(score().replace(/ +/g, " ").split("\n")).toEqual(
    expect.arrayContaining([
      " Tokens a session beyond rules (chars / 4) mean 19, largest 39",
      " Relevant lines beyond rules 50% (1 of 2)",
      " occasion file 0% (0 of 1)",
      " kind decision 100% (1 of 1)",
      " Sessions with a relevant line 50% (1 of 2)",
    ]),
  );
});

test("a request to save a decision is not one to save a rule", () => {
  const line = "Save what was settled with `remember` (kind `decision`).";
  expect(parseContext(line)).toMatchObject({ request: undefined, decisionRequest: line });
});

test("a request to save is told from a rule or a note that has the same word", () => {
  const said = "- Always remember the changelog.\n<kedge-memory>\n- Call remember less.\n</kedge-memory>";
  expect(parseContext(said).request).toBeUndefined();
  expect(parseContext(`${said}\nSave it with \`remember\`.`).request).toBe("Save it with `remember`.");
});

test("a Codex command that outlasts its call gets one hook, with all of its output", () => {
  const payloads = [
    { call_id: "a", name: "exec", input: 'text(await tools.exec_command({cmd:"cargo test \\"tax\\""}))' },
    { call_id: "a", output: "Script running with cell ID 7\nOutput:\nCompiling\n" },
    { call_id: "b", name: "wait", arguments: '{"cell_id":"7"}' },
    { call_id: "b", output: "Script completed\nOutput:\nEXIT_CODE=101" },
  ];
  expect(codexSteps(payloads.map((payload) => ({ type: "response_item", payload })))).toMatchObject([
    { at: 3, event: { text: 'cargo test "tax"', output: "Compiling\nEXIT_CODE=101", failed: true } },
  ]);
});

test("missing data is a failure that says what to do", () => {
  expect(bench()).toMatchObject({ status: 1, stderr: expect.stringContaining("Give --data DIR") });
});
