import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { claudeSession, cursorHook } from "./session.js";

const FILES = { "cart.js": "export const limit = 3;\n" };
const DECISION = { kind: "decision", body: "Carts live in Postgres since Redis lost them.", anchors: ["cart.js"] };

const prompt = (text) => ({ hook_event_name: "UserPromptSubmit", prompt: text });
const tool = (tool_name, tool_input, tool_response = {}) => ({
  hook_event_name: "PostToolUse",
  ...{ tool_name, tool_input, tool_response },
});
const passes = (command = "npm test", stdout = "2 passed") => tool("Bash", { command }, { stdout });
const fails = (command = "npm test", output = "1 failed") => ({
  hook_event_name: "PostToolUseFailure",
  ...{ tool_name: "Bash", tool_input: { command }, error: `Exit code 1\n${output}` },
});
const inSubagent = (payload) => ({ ...payload, agent_id: "helper" });
const START = prompt("Keep the carts.");
const APPROVE = tool("ExitPlanMode", {}, { plan: "Move the carts." });
const EDIT = tool("Edit", { file_path: "cart.js" });
const PLAN = [APPROVE, EDIT, passes()];
const BUG = [fails(), EDIT, fails(), EDIT, passes()];

const reasonIn = (text) =>
  /approved plan is carried out/.test(text) ? "plan" : /failing repeatedly/.test(text) && "bug";

/** Each request as its reason and the index of the payload that it answered. */
const requestsIn = (box, payloads, options) =>
  payloads.flatMap((payload, index) => {
    const reason = reasonIn(box.hook(payload, options).context);
    return reason ? `${reason} ${index}` : [];
  });

const build = (error) => fails("go build ./...", `cart.go:${error}`);
const built = passes("go build ./...", "");

// Each row has what follows a session's first prompt, and the requests that this gets.
const ROWS = [
  ["a plan whose tests pass", [...PLAN, EDIT, passes(), prompt("Thanks.")], ["plan 2"]],
  ["a plan that is committed", [APPROVE, EDIT, passes("ls"), passes('git commit -m "Move"')], ["plan 3"]],
  ["a plan and the next prompt", [prompt("Implement the following plan:\nMove."), EDIT, prompt("Next.")], ["plan 2"]],
  ["a plan that is not begun", [APPROVE, passes(), tool("Write", { file_path: "/tmp/a.md" }), prompt("Wait.")], []],
  ["a plan that a subagent carries out", [APPROVE, inSubagent(EDIT), inSubagent(passes()), passes()], ["plan 3"]],
  ["a subagent's own plan and bug", [...PLAN, ...BUG].map(inSubagent), []],
  ["failures on the way to a plan's end", [APPROVE, ...BUG, EDIT, passes()], ["plan 5"]],
  ["edits with no plan", [EDIT, passes(), prompt("Next.")], []],
  ["a hard bug", [...BUG, passes()], ["bug 4"]],
  [
    "a bug whose command varies and hides its status",
    [fails(), EDIT, passes("npm test -- cart | tail", "1 failed"), EDIT, passes("npm test | tail")],
    ["bug 4"],
  ],
  ["a bug that is mended at once", [fails(), fails(), EDIT, passes(), fails(), EDIT, passes()], []],
  ["a test that passes by chance", [fails(), EDIT, fails(), passes()], []],
  ["another command that passes", [fails(), EDIT, fails(), EDIT, passes("npm run build")], []],
  ["a build with one stubborn error", [build("1: cycle"), EDIT, build("2: cycle"), EDIT, built], ["bug 4"]],
  ["a refactoring", [build("1: undefined: a"), EDIT, build("2: undefined: b"), EDIT, built], []],
  ["many plans", [...PLAN, ...PLAN, ...PLAN, ...PLAN], ["plan 2", "plan 5", "plan 8"]],
];

test("the agent is asked once, when a plan or a hard bug is finished, and no text is kept for it", () => {
  const box = createSandbox({ files: FILES });
  for (const [index, [name, payloads, requests]] of ROWS.entries()) {
    const inSession = (payload) => ({ ...payload, session_id: `session-${index}` });
    box.hook(inSession(START));
    expect.soft(requestsIn(box, payloads.map(inSession)), name).toEqual(requests);
  }
  for (const text of ["Move the carts", "npm test", "cart.go"]) expect(filesHolding(box.kedgeHome, text)).toEqual([]);
});

test.each([
  { when: "nobody is there", env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } },
  { when: "capture is off", setting: ["capture", "false"] },
  { when: "the session is excluded", setting: ["capture_exclude", '[{"path":"session.branch","equals":"main"}]'] },
])("the agent is not asked when $when", ({ env, setting }) => {
  const box = createSandbox({ files: FILES });
  if (setting) expect(box.run(["config", ...setting]).status).toBe(0);
  expect(requestsIn(box, [START, ...PLAN, ...BUG], { env })).toEqual([]);
});

test("the agent is not asked for a decision that it has saved, and is asked for the next", async () => {
  const box = createSandbox({ files: FILES });
  requestsIn(box, [START, APPROVE, EDIT]);
  await (await openIn(box, { agent: "claude" })).remember(DECISION);
  expect(requestsIn(box, [passes(), ...BUG])).toEqual(["bug 5"]);
});

test("a plan that clears the context fires no prompt hook, and is found in the session log", async () => {
  const box = createSandbox({ files: FILES });
  const session = claudeSession(box, "cleared");
  session.hook({ hook_event_name: "SessionStart", source: "clear" });
  session.write("Implement the following plan:\n\nMove the carts.");
  expect([EDIT, passes()].map((payload) => reasonIn(session.hook(payload).context))).toEqual([false, "plan"]);
  // The MCP server still has the id of the session that made the plan.
  const { id } = await (await openIn(box, { agent: "claude", session: "planning" })).remember(DECISION);
  expect(box.json(["list"]).memories).toMatchObject([{ id, session: "cleared" }]);
});

test.each([
  { after: "its own work", payloads: [], status: "active", hits: 1 },
  { after: "outside text", payloads: [tool("WebFetch", {})], status: "candidate", hits: 0 },
])("a decision that is saved after $after is $status for the whole project", async ({ payloads, status, hits }) => {
  const box = createSandbox({ files: FILES });
  requestsIn(box, [START, ...payloads, ...PLAN]);
  await (await openIn(box, { agent: "claude" })).remember(DECISION);
  expect(box.json(["list", "--all"]).memories).toMatchObject([{ status, session: "session-1" }]);
  expect((await (await openIn(box, { agent: "gemini" })).recall({ query: "carts Postgres" })).hits).toHaveLength(hits);
});

test("the other clients' approvals count too", () => {
  const box = createSandbox({ files: FILES });
  const patch = tool("apply_patch", { command: "*** Begin Patch\n*** Update File: cart.js\n*** End Patch" });
  const codex = [prompt("Implement the plan."), patch, tool("Bash", { command: "npm test" }, "2 passed")];
  expect(requestsIn(box, codex, { host: "codex" })).toEqual(["plan 2"]);

  const after = (...parts) => ({ ...tool(...parts), hook_event_name: "AfterTool" });
  const review = (llmContent) => after("exit_plan_mode", {}, { llmContent });
  const work = [after("replace", { file_path: "cart.js" }), after("run_shell_command", { command: "npm test" })];
  const gemini = [{ ...START, hook_event_name: "BeforeAgent" }, review("Plan rejected."), ...work];
  expect(requestsIn(box, [...gemini, review("Plan approved."), ...work], { host: "gemini" })).toEqual(["plan 6"]);

  const opencode = (hook, input, output) =>
    box.hook({ hook, input: { sessionID: "s1", ...input }, output }, { host: "opencode" }).stdout;
  opencode("chat.message", {}, { parts: [{ type: "text", text: "Keep the carts." }] });
  opencode("tool.execute.after", { tool: "plan_exit" });
  opencode("tool.execute.after", { tool: "edit", args: { filePath: "cart.js" } });
  expect(reasonIn(opencode("chat.message", {}, { parts: [{ type: "text", text: "Next." }] }))).toBe("plan");

  cursorHook(box, "beforeSubmitPrompt", {
    prompt: "Implement the plan as specified, it is attached for your reference.",
  });
  cursorHook(box, "afterFileEdit", { file_path: "cart.js" });
  const run = { tool_name: "Shell", tool_input: { command: "npm test" }, tool_output: '{"exitCode":0}' };
  expect(reasonIn(cursorHook(box, "postToolUse", run).stdout)).toBe("plan");
});
