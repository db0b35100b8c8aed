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

  test.each([
    { what: "approved", content: "User has approved your plan.", events: [`plan: ${PLAN}`] },
    { what: "edited", content: "User has approved your plan.", details: { plan: "Less" }, events: ["plan: Less"] },
    { what: "refused", content: `${REFUSED}Use Redis`, isError: true, events: ["mid-turn: Use Redis"] },
    { what: "sent to another agent", content: "Your plan has been submitted to the team lead.", events: [] },
  ])("a plan: $what", ({ events, ...result }) => {
    expect(eventsOf({ name: "ExitPlanMode", input: { plan: PLAN }, ...result })).toEqual(events);
  });
});
