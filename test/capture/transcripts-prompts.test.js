// Who wrote a prompt, which turn it belongs to, and what a rewind takes back.
import { describe, expect, test } from "vitest";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";
import { MAX_RECORD_BYTES } from "../../src/clients/shared/session-log/collector.ts";
import { jsonLines, readAll, sample, saved, told } from "../support/transcripts.js";

const toldBy = (client, ...records) => told(readAll(client, saved(jsonLines(...records))).events);
const image = (megabytes) => "iVBO".repeat((megabytes * 1024 * 1024) / 4);

describe("claude", () => {
  const user = (content, rest) => ({ type: "user", message: { role: "user", content }, ...rest });
  const agent = (content, rest) => ({ type: "assistant", message: { role: "assistant", content }, ...rest });
  const call = (name, input = { command: "npm i" }) => agent([{ type: "tool_use", id: "call-1", name, input }]);
  const result = (content, is_error, rest) =>
    user([{ tool_use_id: "call-1", type: "tool_result", content, is_error }], rest);
  const local = (name, args) => [
    user(`<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`),
    user("<local-command-stdout>Set</local-command-stdout>"),
  ];
  const task = user(
    "<command-message>task</command-message>\n<command-name>/task</command-name>\n<command-args>add up</command-args>",
  );
  const REFUSAL =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse pnpm.";
  const refused = [call("Bash"), result(REFUSAL, true)];

  test.each([
    ["a plan", [user("Go on: never use var.", { planContent: "never use var." })], ["plan: Go on: never use var."]],
    ["an unmarked plan", [user("Implement the following plan:\n\nA")], ["plan: Implement the following plan:\n\nA"]],
    [
      "a command's template",
      [task, user("Never edit.", { isMeta: true }), agent("Ok")],
      ["prompt: /task add up", "reply: Ok"],
    ],
    ["a local command", [...local("model", "opus"), user("Hi"), agent("Ok")], ["prompt: Hi", "reply: Ok"]],
    ["one before a notification", [...local("model", "opus"), user("<task-notification>"), agent("Ok")], ["reply: Ok"]],
    ["one that the agent answers", [...local("plan", "a cart"), agent("Ok")], ["prompt: /plan a cart", "reply: Ok"]],
    ["an image alone", [user([{ type: "image" }])], ["prompt: "]],
  ])("%s", (_, records, expected) => expect(toldBy("claude", ...records)).toEqual(expected));

  test.each([
    ["a refusal", refused, ["Use pnpm."]],
    [
      "a marked refusal of an MCP tool",
      [call("mcp__a__b"), result(REFUSAL, true, { toolDenialKind: "user-rejected" })],
      ["Use pnpm."],
    ],
    ["a refusal without words", [call("Bash"), result(REFUSAL.replace("Use pnpm.", ""), true)], []],
    ["output that imitates one", [call("Bash"), result(REFUSAL, false)], []],
    ["a failure that imitates one", [call("Bash"), result(`Exit code 1\n${REFUSAL}`, true)], []],
    ["an MCP error that imitates one", [call("mcp__a__b"), result(REFUSAL, true)], []],
    [
      "an accepted call's error",
      [call("Agent"), result(REFUSAL, true, { permissionDecision: { decision: "accept" } })],
      [],
    ],
    ["the error of no known call", [result(REFUSAL, true)], []],
    ["a subagent's record", [call("Bash"), result(REFUSAL, true, { isSidechain: true })], []],
  ])("transcript and hook agree on %s", (_, records, comments) => {
    const path = saved(jsonLines(user("Add dates"), ...records));
    const typed = readAll("claude", path).events.filter(({ isMidTurn }) => isMidTurn);
    expect(typed.map(({ text }) => text)).toEqual(comments);
    expect(CLIENT_HOOKS.claude.typedMidTurn(path)).toEqual(comments);
  });

  test("the hook sees only the last turn's comments, and none in a file that is absent", () => {
    const { typedMidTurn } = CLIENT_HOOKS.claude;
    const long = agent("word ".repeat(100_000));
    expect(typedMidTurn(saved(jsonLines(...refused, task)))).toEqual([]);
    expect(typedMidTurn(saved(jsonLines(task, long, ...refused, user("Skill", { isMeta: true }))))).toEqual([
      "Use pnpm.",
    ]);
    expect(typedMidTurn(`${saved("")}.absent`)).toEqual([]);
  });

  describe("rewinds", () => {
    const linked = (record, uuid, parentUuid) => ({
      ...record,
      uuid: `id-${uuid}`,
      parentUuid: parentUuid && `id-${parentUuid}`,
    });
    const turn = (name, parent) => [linked(user(name), `${name}?`, parent), linked(agent("Ok"), name, `${name}?`)];
    const note = (uuid, parent, rest) => linked({ type: "system", ...rest }, uuid, parent);
    const three = [...turn("a", null), ...turn("b", "a"), ...turn("c", "b")];

    test.each([
      ["of two turns", [...three, ...turn("d", "a"), ...turn("e", "d")], ["rewind: b,c"]],
      ["to the first prompt", [...three, ...turn("d", null)], ["rewind: a,b,c"]],
      ["to a hook's record before it", [note("s", null), ...turn("a", "s"), ...turn("b", "s")], ["rewind: a"]],
      ["through a later record", [...three, note("s", "b"), ...turn("d", "s")], ["rewind: c"]],
      [
        "past a long reply",
        [...three, linked(agent("x ".repeat(400_000)), "x", "c"), ...turn("d", "b")],
        ["rewind: c"],
      ],
      ["a compaction", [...three, note("s", null, { subtype: "compact_boundary" }), ...turn("d", "s")], []],
      ["a parent that is missing", [...three, ...turn("d", "gone")], []],
      ["a branch within the turn", [...three, ...refused, ...turn("d", "c")], []],
      ["a result that branches", [...three, linked(result(""), "r", "a")], []],
    ])("%s", (_, records, expected) => {
      expect(toldBy("claude", ...records).filter((line) => line.startsWith("rewind"))).toEqual(expected);
    });

    test("comes before the new prompt, also in a later read, and gives each prompt as its event did", () => {
      const earlier = [...turn("a", null), { ...linked(task, "t", "a"), timestamp: 1000 }, ...refused];
      const first = readAll("claude", saved(jsonLines(...earlier)));
      const { events } = readAll("claude", saved(jsonLines(...earlier, ...turn("d", "a"))), { cursor: first.cursor });
      expect(told(events)).toEqual(["rewind: /task add up,Use pnpm.", "prompt: d", "reply: Ok"]);
      expect(events[0].undone[0].at).toBe(first.events[2].at);
    });
  });

  test("an edit outlives a call or a result that is too large", () => {
    const content = "x ".repeat(MAX_RECORD_BYTES);
    const records = [
      call("Edit", { file_path: "/a" }),
      result("", false, { content }),
      call("Write", { file_path: "/b", content }),
    ];
    expect(toldBy("claude", ...records)).toEqual(["edit: /a", "edit: /b"]);
  });

  test.each([
    ["cli", false],
    ["claude-vscode", false],
    ["claude-desktop", false],
    ["sdk-cli", true],
    ["sdk-py", true],
  ])("the entry point %s is unattended: %s", (entrypoint, expected) => {
    expect(readAll("claude", saved(jsonLines(user("Hi", { entrypoint })))).facts.isUnattended).toBe(expected);
  });
});

describe("codex", () => {
  const event = (type, rest) => ({ type: "event_msg", payload: { type, ...rest } });
  const user = (message) => event("user_message", { message });
  const back = (num_turns) => event("thread_rolled_back", { num_turns });
  const [begun, done] = [event("task_started"), event("task_complete")];

  test.each([
    ["steering", [begun, user("a"), user("b"), done, begun, user("c")], ["prompt: a", "mid-turn: b", "prompt: c"]],
    ["a rollback", [user("a"), user("b"), back(1)], ["prompt: a", "prompt: b", "rewind: b"]],
    ["a second one", [user("a"), user("b"), back(1), back(1)], ["prompt: a", "prompt: b", "rewind: b", "rewind: a,b"]],
    ["one of no turns", [user("a"), back(0)], ["prompt: a"]],
  ])("%s", (_, records, expected) => expect(toldBy("codex", ...records)).toEqual(expected));

  test("an editor's session is attended", () => {
    const meta = { type: "session_meta", payload: { source: "vscode" } };
    expect(readAll("codex", saved(jsonLines(meta))).facts.isUnattended).toBe(false);
  });
});

test("gemini: the user's rewind is told, and a session at a terminal is not unattended", () => {
  const records = [
    { id: "m0", type: "user", content: [{ text: "<hook_context>Rules</hook_context>" }] },
    { id: "m1", type: "user", content: [{ text: "Never edit." }], displayContent: [{ text: "/task" }] },
    { id: "m2", type: "gemini", content: "Ok" },
    { $rewindTo: "m1" },
  ];
  const { events, facts } = readAll("gemini", saved(jsonLines(...records)));
  expect([told(events), facts.isUnattended]).toEqual([["prompt: /task", "reply: Ok", "rewind: /task"], undefined]);
});

test.each(["claude", "codex", "gemini", "opencode"])(
  "%s: a script is unattended, and no rewind is seen in resuming or compacting",
  (client) => {
    const read = (name) =>
      readAll(client, saved(sample(client, `${name}.${client === "opencode" ? "json" : "jsonl"}`)));
    expect(read("shop").facts.isUnattended).toBe(true);
    expect([...read("shop").events, ...read("extras").events].filter(({ type }) => type === "rewind")).toEqual([]);
  },
);

describe.each([2, 7])("the text beside a screenshot of %s MB", (megabytes) => {
  const data = image(megabytes);
  test.each([
    [
      "claude",
      {
        type: "user",
        message: {
          content: [
            { type: "image", source: { data } },
            { type: "text", text: "Why?" },
          ],
        },
      },
    ],
    [
      "codex",
      {
        type: "event_msg",
        payload: { type: "user_message", images: [`data:image/png;base64,${data}`], message: "Why?" },
      },
    ],
    ["gemini", { type: "user", content: [{ inlineData: { data } }, { text: "Why?" }] }],
  ])("is read from %s, once the line is whole", (client, record) => {
    const line = jsonLines(record);
    const begun = readAll(client, saved(line.slice(0, -100)));
    const { events, failed } = readAll(client, saved(line), { cursor: begun.cursor });
    expect([begun.events, told(events), failed]).toEqual([[], ["prompt: Why?"], 0]);
  });
});

describe.each(["claude", "codex", "gemini"])("%s: the second turn of the shop session", (client) => {
  const lines = sample(client, "shop.jsonl").split("\n");
  const whole = () => told(readAll(client, saved(lines.join("\n"))).events);
  const isPrompt = (line) => /"type":"(user|UserMessage)"/.test(line) && line.includes("use Math.floor for tax");

  test.each([
    ["cut short", (line) => line.slice(0, -20)],
    ["overwritten", () => "\0\0\0"],
    ["too large", (line) => line.replace("for tax", "x ".repeat(MAX_RECORD_BYTES))],
  ])("stays a turn of its own when its prompt is %s", (_, damage) => {
    const { events, failed } = readAll(
      client,
      saved(lines.map((line) => (isPrompt(line) ? damage(line) : line)).join("\n")),
    );
    expect(told(events)).toEqual(whole().map((line) => line.replace(/^prompt: No, .*/, "prompt: ")));
    expect(failed).toBeGreaterThan(0);
  });

  test("loses nothing to a broken line after its prompt", () => {
    const { events } = readAll(client, saved(lines.map((line) => (isPrompt(line) ? `${line}\n{"a` : line)).join("\n")));
    expect(told(events)).toEqual(whole());
  });
});
