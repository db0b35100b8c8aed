import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { jsonLines, readAll, saved, told } from "../support/transcripts.js";

const STORE = {
  question: "Where do carts live?",
  options: [
    { label: "Redis", description: "Lost at a restart" },
    { label: "Postgres", description: "Survives a restart" },
    { label: "Files, zipped", description: "Slow" },
  ],
};
const EXPIRY = { question: 'When is a cart "old"?', options: [{ label: "A day" }, { label: "A week" }] };
const CHOSE = "answer: Where do carts live? Postgres: Survives a restart";
const PLAN = "# Keep carts\n\nCarts vanish at each deploy, so they move to Postgres.";

describe("Claude Code", () => {
  const REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
  const answered = (pairs) => `User has answered your questions: ${pairs}. You can now continue with them in mind.`;
  const eventsOf = ({ name, input, content = "", details, isError }) => {
    const result = { type: "tool_result", tool_use_id: "t1", content, is_error: isError };
    const log = jsonLines(
      { type: "assistant", message: { content: [{ type: "tool_use", id: "t1", name, input }] } },
      { type: "user", message: { content: [result] }, toolUseResult: details },
    );
    const { events, failed } = readAll("claude", saved(log));
    expect(failed).toBe(0);
    return told(events);
  };

  test.each([
    { what: "a choice", details: { answers: { [STORE.question]: "Postgres" } }, events: [CHOSE] },
    {
      what: "a choice with notes, and free text",
      details: {
        answers: { [STORE.question]: "Postgres", [EXPIRY.question]: "A day, or two " },
        annotations: { [STORE.question]: { notes: "we have one" }, [EXPIRY.question]: { notes: "A day, or two" } },
      },
      events: [`${CHOSE}\nwe have one`, 'answer: When is a cart "old"? A day, or two'],
    },
    {
      what: "several choices",
      multiSelect: true,
      details: { answers: { [STORE.question]: "Files, zipped, Redis, and S3, later" } },
      events: ["answer: Where do carts live? Files, zipped: Slow\nRedis: Lost at a restart\nand S3, later"],
    },
    {
      what: "the text alone",
      content: answered(
        `"${STORE.question}"="Postgres" selected preview:\nsql("x") user notes: we have one, "${EXPIRY.question}"="say "never""`,
      ),
      events: [`${CHOSE}\nwe have one`, 'answer: When is a cart "old"? say "never"'],
    },
    { what: "nobody there", details: { answers: { [STORE.question]: "Redis" }, afkTimeoutMs: 60_000 }, events: [] },
    {
      what: "a wish to talk it over",
      content: `${REFUSED}The user wants to clarify these questions.\nAsk them what.`,
      isError: true,
      events: [],
    },
  ])("questions: $what", ({ multiSelect, events, ...result }) => {
    const input = { questions: [{ ...STORE, multiSelect }, EXPIRY] };
    expect(eventsOf({ name: "AskUserQuestion", input, ...result })).toEqual(events);
  });

  test("a plan that starts a cleared session is its prompt, though the client calls it a continuation", () => {
    const content = `Implement the following plan:\n\n${PLAN}`;
    const record = { type: "user", message: { content }, origin: { kind: "auto-continuation" }, planContent: PLAN };
    expect(readAll("claude", saved(jsonLines(record))).events).toEqual([
      { type: "prompt", text: content, whole: content, source: "plan" },
    ]);
  });

  test.each([
    { what: "approved", content: "User has approved your plan.", events: [`plan: ${PLAN}`] },
    { what: "edited", content: "User has approved your plan.", details: { plan: "Less" }, events: ["plan: Less"] },
    { what: "refused", content: `${REFUSED}Use Redis`, isError: true, events: ["mid-turn: Use Redis"] },
    { what: "sent to another agent", content: "Your plan has been submitted to the team lead.", events: [] },
  ])("a plan: $what", ({ events, ...result }) => {
    expect(eventsOf({ name: "ExitPlanMode", input: { plan: PLAN }, ...result })).toEqual(events);
  });
});

describe("Codex", () => {
  const item = (payload) => ({ type: "response_item", payload });
  const done = (fields) => ({ type: "event_msg", payload: { type: "item_completed", item: fields } });
  const typed = (text) => done({ type: "UserMessage", content: [{ type: "text", text }] });
  const asked = (...questions) =>
    item({
      type: "function_call",
      name: "request_user_input",
      call_id: "c1",
      arguments: JSON.stringify({ questions }),
    });
  const answered = (output) => item({ type: "function_call_output", call_id: "c1", output });
  const answers = JSON.stringify({ answers: { store: { answers: ["Postgres", "user_note: we have one"] } } });
  const proposed = done({ type: "Plan", text: PLAN });
  const GO = "Implement the plan.";

  test.each([
    {
      what: "one answer of two",
      records: [asked({ id: "store", ...STORE }, { id: "expiry", ...EXPIRY }), answered(answers)],
      events: [`${CHOSE}\nwe have one`],
    },
    { what: "a secret", records: [asked({ id: "store", isSecret: true, ...STORE }), answered(answers)], events: [] },
    { what: "no answer", records: [asked({ id: "store", ...STORE }), answered("aborted by user")], events: [] },
    { what: "an approved plan", records: [proposed, typed(GO)], events: [`prompt: ${GO}`, `plan: ${PLAN}`] },
    {
      what: "a plan for a new thread",
      records: [
        item({ type: "function_call_output", name: "proposed_plan", namespace: "agent", output: PLAN }),
        typed(GO),
      ],
      events: [`prompt: ${GO}`, `plan: ${PLAN}`],
    },
    {
      what: "a plan that is sent back",
      records: [proposed, typed("No"), typed(GO)],
      events: ["prompt: No", `prompt: ${GO}`],
    },
    {
      what: "the app's plan",
      records: [proposed, typed("PLEASE IMPLEMENT THIS PLAN:\nLess")],
      events: ["plan: PLEASE IMPLEMENT THIS PLAN:\nLess"],
    },
  ])("$what", ({ records, events }) => {
    expect(told(readAll("codex", saved(jsonLines(...records))).events)).toEqual(events);
  });
});

describe("Gemini CLI", () => {
  const approved = (path) =>
    `Plan approved. Go on.\n\nThe approved implementation plan is stored at: ${path}\nRead it.`;

  test.each([
    { what: "answers", name: "ask_user", output: () => '{"answers":{"0":"Postgres"}}', events: [CHOSE] },
    { what: "no answer", name: "ask_user", output: () => "User dismissed ask_user dialog.", events: [] },
    { what: "an approved plan", name: "exit_plan_mode", output: approved, events: [`plan: ${PLAN}`] },
    { what: "a plan that has gone", name: "exit_plan_mode", output: (path) => approved(`${path}.md`), events: [] },
    { what: "a refused plan", name: "exit_plan_mode", output: (path) => `Plan rejected. See ${path}`, events: [] },
  ])("$what", ({ name, output, events }) => {
    const result = [{ functionResponse: { response: { output: output(saved(PLAN, "carts.md")) } } }];
    const call = { id: "c1", name, args: { questions: [STORE, EXPIRY] }, status: "success", result };
    const message = { id: "m1", type: "gemini", content: "", toolCalls: [call] };
    expect(told(readAll("gemini", saved(jsonLines(message, message))).events)).toEqual(events);
  });
});

test("OpenCode's answers, and its plan from the top of the work tree", () => {
  const directory = join(dirname(saved(PLAN, "carts.md")), "src");
  const state = {
    status: "completed",
    input: { questions: [STORE, EXPIRY] },
    metadata: { answers: [["Postgres"], []] },
  };
  const text = "The plan at carts.md has been approved, you can now edit files.";
  const messages = [
    { info: { id: "m1", role: "assistant" }, parts: [{ type: "tool", tool: "question", state }] },
    { info: { id: "m2", role: "user" }, parts: [{ type: "text", synthetic: true, text }] },
  ];
  const path = saved(JSON.stringify({ info: { id: "s1", directory }, messages }), "export.json");
  expect(told(readAll("opencode", path).events)).toEqual([CHOSE, `plan: ${PLAN}`]);
});

test("Cursor's last plan, once it is built", () => {
  const said = (role, block) => ({ role, message: { content: [block] } });
  const typed = (text) => said("user", { type: "text", text: `<user_query>${text}</user_query>` });
  const proposed = (plan) => said("assistant", { type: "tool_use", name: "CreatePlan", input: { plan } });
  const build = "Carts\n\nImplement the plan as specified, it is attached for your reference.";
  const log = jsonLines(proposed("Use Redis"), typed("No"), proposed(PLAN), typed(build));
  expect(told(readAll("cursor", saved(log)).events)).toEqual(["prompt: No", `prompt: ${build}`, `plan: ${PLAN}`]);
});
