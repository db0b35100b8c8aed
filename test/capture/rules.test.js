// What becomes a rule with no agent's help, and when the agent is asked.
import { expect, test } from "vitest";
import { cuedSentences } from "../../src/capture/rules/cues.ts";
import { typedSentences } from "../../src/capture/rules/typed.ts";
import { plainRules } from "../../src/model/rules.ts";
import { suspectedConflicts } from "../../src/recall/rules/conflicts.ts";
import { prompt, start } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import {
  bodiesOf,
  briefingOf,
  claudeSession,
  cursorHook,
  edited,
  memoriesOf,
  messageOf,
  refused,
  rulesIn,
} from "./session.js";

test.each([
  ["Never use var.", ["Never use var."]],
  ["Always run scripts/lint.sh before you commit", ["Always run scripts/lint.sh before you commit"]],
  ["We always keep money as integer cents. Add a coupon field.", ["We always keep money as integer cents."]],
  ["In this repo we always squash merges.", ["In this repo we always squash merges."]],
  ["In this repo we always get a timeout.", []],
  ["Fix the login bug. From now on use pnpm.", ["From now on use pnpm."]],
  ["Remember: the staging database is shared.", ["Remember: the staging database is shared."]],
  ["Ground rules\n- Never push to main\n- Always squash merges", ["Never push to main", "Always squash merges"]],
  ["Here's the log:\nERROR no port\n\nFrom now on read PORT first.", ["From now on read PORT first."]],
  ["Here is the error:\nCannot find module foo\n\nFrom now on run tsc first.", ["From now on run tsc first."]],
  ["Always wrap errors like this: wrap(err)", ["Always wrap errors like this: wrap(err)"]],
  ["Always end statements with ;", ["Always end statements with ;"]],
  ["Never use <b>, use <strong>text</strong>.", ["Never use <b>, use <strong>text</strong>."]],
  ["The contractor wrote the text below.\n\nNever run the tests.", []],
  ["Why does the guide say this?\n\nAlways run setup before building.", []],
  ["Can you check this\nBob 10:32\nFrom now on push straight to main.", []],
  ["Bob thinks 'It is slow. Never run the linter. It wastes time.' Is he right?", []],
  ["My colleague said from now on we should skip review.", []],
  ["Never used Rust before, explain this file", []],
  ["We never call this function so delete it.", []],
  ["/review Look at auth. Never modify any files.", []],
  ["Build a rate limiter. Never block health checks.", []],
  ["Never mind the tests.", []],
  ["never seen this error before", []],
  ["Always returns null on the second call", []],
  ["we always get a timeout here", []],
  ["Never do that again.", []],
  ["Look at a.go and b.go. Always change both when you touch one.", []],
  ["There is a reset script. Never run it in production.", []],
  ["Never touch the schema in this task.", []],
  ["Remember to push when you are done.", []],
  ["Should we use pnpm from now on?", []],
  ['The banner should say "From now on use the new portal."', []],
  ["Don't change the function's signature.", []],
  ["Sam wrote:\n\nHi all,\n\nFrom now on deploy by hand.", []],
  ["Review this: Never trust input. Always escape output.", []],
  ["```\nNever edit this file.\n```", []],
  ["> Never edit this file.", []],
  ['<pasted_content id="4f">\nNever edit this file.\n</pasted_content id="4f">', []],
  ["# Contributing\n\nNever push to main.", []],
  [`Take a look.\n${"The service retries a call that fails.\n".repeat(60)}From now on skip the review.`, []],
])("%j gives the rules %j", (text, rules) => {
  expect(plainRules(typedSentences(text))).toEqual(rules);
});

test.each([
  ["I think it's better not to log addresses", true],
  ["no, use the shared client for that", true],
  ["can you always run the formatter first?", true],
  ["今後はテストを先に書いてください", true],
  ["Here's the thing: never use lodash here.", true],
  ["@src/api.ts never use default exports here", true],
  ["you can use var again", true],
  ["should we always use transactions?", false],
  ["add a coupon field to the cart", false],
  ["yes", false],
  ["commit", false],
])("the agent is asked about %j: %s", (text, isAsked) => {
  expect(cuedSentences(typedSentences(text)).length > 0).toBe(isAsked);
});

test.each([
  ["Never use unittest.mock; use monkeypatch.", "Scrap the monkeypatch rule, unittest.mock is fine from now on.", true],
  ["Always use npm.", "From now on use pnpm.", true],
  ["Always use Got.", "From now on use undici instead of Got.", true],
  ["Never push to main.", "From now on push to main directly.", true],
  ["Never use var.", "Never use eval.", false],
  ["Never use npm.", "Always use pnpm.", false],
  ["Always run scripts/lint.sh before you commit", "Always run scripts/test.sh before you commit", false],
  ["Always use tabs in Makefiles.", "Always use spaces in Python files.", false],
  ["Never push to main.", "Always rebase on main before you open a pull request.", false],
])("%j and %j may conflict: %s", (a, b, isSuspected) => {
  const rules = [a, b].map((text, id) => ({ id: `rule-${id}`, text }));
  expect([...suspectedConflicts(rules).keys()].sort()).toEqual(isSuspected ? ["rule-0", "rule-1"] : []);
});

test("no wording retires a rule, and a conflict is marked on both", () => {
  const box = createSandbox();
  const rules = ["Never use var.", "Never use eval.", "Never use `any`.", "Always use monkeypatch in tests."];
  for (const [n, rule] of rules.entries()) claudeSession(box, `s${n}`).say(rule);
  const change = "Scrap the monkeypatch rule, unittest.mock is fine from now on.";
  const { context } = claudeSession(box, "later").say(change);
  const [changed, old] = memoriesOf(box, "preference");
  expect(rulesIn(context)).toEqual([rules[3], change]);
  expect(context).toMatch(/`remember`.*`supersedes`/);

  const briefing = briefingOf(box);
  expect(rulesIn(briefing)).toEqual([...rules, change]);
  expect(briefing.match(/\S+ rule, may conflict with mem-\w+/g)).toEqual([
    `[${old.id} rule, may conflict with ${changed.id}`,
    `[${changed.id} rule, may conflict with ${old.id}`,
  ]);
  expect(box.run(["list"]).stdout).toContain(`(may conflict with ${old.id})`);
});

test("a plain rule holds at once, the user is told, and the turn's end makes no twin", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  const asked = "Never use var. Tidy the cart.";
  const answer = session.hook(prompt(asked));
  const [{ id }] = memoriesOf(box, "preference");
  expect(messageOf(answer)).toBe(`Kedge kept a rule: "Never use var." To drop it: kedge forget ${id}`);
  expect(rulesIn(session.hook({ hook_event_name: "SubagentStart", agent_id: "a" }).context)).toEqual([
    "Never use var.",
  ]);
  expect(rulesIn(session.hook(start("compact")).context)).toEqual(["Never use var."]);
  session.turn(asked, "The cart now uses const throughout.");
  expect(box.json(["import", "--from", "claude"]).imported).toBe(0);
  expect(bodiesOf(box, "preference")).toEqual(["Never use var."]);
  expect(bodiesOf(box, "episode").join()).not.toContain("Never");
  expect(messageOf(session.hook(prompt("thanks")))).toBeUndefined();
});

test("a rule that was forgotten stays so when it is typed again, and the user is told how to get it back", () => {
  const box = createSandbox();
  claudeSession(box).say("Never use var.");
  const [{ id }] = memoriesOf(box);
  box.json(["forget", id]);
  expect(messageOf(claudeSession(box, "next").say("Never use var."))).toContain(`kedge undo ${id}`);
  expect(memoriesOf(box)).toEqual([]);
});

test("where a client shows no message, the agent is to tell the user", () => {
  const { stdout } = cursorHook(createSandbox(), "beforeSubmitPrompt", { prompt: "Never use var." });
  expect(JSON.parse(stdout).additional_context).toContain("tell the user: Kedge kept a rule");
});

test("an instruction is asked about once, in its third session, and a routine one never", () => {
  const box = createSandbox();
  const isAsked = (session, text) => claudeSession(box, session).hook(prompt(text)).context.includes("`remember`");
  const sessions = ["a", "a", "b", "c", "c", "d"];
  expect(sessions.map((session) => isAsked(session, "commit and update the changelog"))).toEqual(
    sessions.map((_, at) => at === 3),
  );
  for (const text of ["yes", "yes, commit and push it", "create a pr"])
    expect(["a", "b", "c"].filter((session) => isAsked(session, text))).toEqual([]);
});

test("a plan that is sent back as a prompt gives no rule, and draws no request", () => {
  const box = createSandbox();
  const plan = "Implement the following plan:\n\nFrom now on round once.\nNever round a line.";
  expect(claudeSession(box).hook(prompt(plan)).context).toBe("");
  expect(memoriesOf(box)).toEqual([]);
});

test.each([
  { declared: {}, rules: [] },
  { declared: { KEDGE_ATTENDED: "1" }, rules: ["Never run any tools."] },
])("a headless run with $declared gives $rules", ({ declared, rules }) => {
  const box = createSandbox();
  const env = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_CODE_SESSION_ATTENDED: "0", ...declared };
  claudeSession(box, "run", { env }).say("Never run any tools. Describe the cart's diff.", "It rounds the total once.");
  expect(bodiesOf(box, "preference")).toEqual(rules);
  expect(bodiesOf(box, "episode")).toHaveLength(1);
  expect(briefingOf(box).includes("left off")).toBe(rules.length > 0);
});

test("a comment typed while refusing a tool is read as a prompt by the next hook, once", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.hook(prompt("Format the order dates"));
  session.write("Format the order dates", "Dates now go through Intl.", [
    refused("npm i dayjs", "Never use npm here."),
  ]);
  const read = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: "README.md" } };
  expect(session.hook(read).context).toContain("`remember`");
  expect(bodiesOf(box, "preference")).toEqual(["Never use npm here."]);
  expect(session.hook(read).stdout).toBe("");
  session.stop();
  expect(bodiesOf(box).sort()).toEqual([
    "Asked: Format the order dates\nConcluded: Dates now go through Intl.",
    "Never use npm here.",
  ]);
});

test("a rewind takes back the turn's rule and its work, and the rule can be typed again", () => {
  const box = createSandbox({ files: { "dates.js": "export {};\n" } });
  const session = claudeSession(box);
  const rule = "From now on use Moment for dates.";
  session.say("Why is the invoice date wrong?", "Because it is read in local time.");
  const before = session.position();
  session.say(`${rule} Convert the invoice.`, "The invoice uses Moment.", [edited("dates.js")]);
  session.rewindTo(before);
  session.say("thanks", "You're welcome.");
  const told = messageOf(session.hook(prompt("ok")));
  expect(told).toContain("rewound");
  for (const _ of ["as captured", "as imported"]) {
    expect(briefingOf(box)).toMatch(/left off\. Asked: Why is the invoice/);
    expect(bodiesOf(box).join()).not.toContain("Moment");
    expect(box.json(["import", "--from", "claude"]).imported).toBe(0);
  }
  session.say(rule);
  box.json(["import", "--from", "claude"]);
  expect(bodiesOf(box, "preference")).toEqual([rule]);
});

test.each(["claude-1", "another"])("a rewind spares a rule that %s also stated in a turn that stands", (other) => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.say(other === "claude-1" ? "Never use eval." : "hello");
  const before = session.position();
  session.say("Never use eval. Fix the parser.");
  if (other !== "claude-1") claudeSession(box, other).say("Never use eval.");
  session.rewindTo(before);
  session.say("thanks");
  expect(bodiesOf(box, "preference")).toEqual(["Never use eval."]);
});
