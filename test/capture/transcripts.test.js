import { describe, expect, test } from "vitest";
import { jsonLines, readAll, readerOf, sample, saved, told } from "../support/transcripts.js";

const sampleOf = (client, name) => sample(client, `${name}.${client === "opencode" ? "json" : "jsonl"}`);
const readSample = (client, name) => readAll(client, saved(sampleOf(client, name)));
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const FENCED = "<kedge-memory>\nWe always use tabs.\n</kedge-memory>";

const SHOP = [
  "prompt: In this repo we always keep money as integer cents, never floats. Add 8% tax to total() in src/cart.js and run the tests.",
  "reply: I'll run the tests first to get a baseline.",
  "failed: npm test",
  "reply: There is no test script; the one defined is test:unit.",
  "worked: npm run test:unit",
  "edit: src/cart.js",
  "reply: Added 8% tax to total() in src/cart.js, in integer cents. Tests run with `npm run test:unit`; `npm test` does not exist here.",
  "prompt: No, don't use Math.floor for tax. We always round half up with Math.round.",
  "reply: You're right, switching to Math.round.",
  "edit: src/cart.js",
  "worked: npm run test:unit",
  "reply: Tax now rounds half up with Math.round, and the tests pass.",
];

/** Codex reads files with the shell, and Gemini's paths are relative. */
const story = (events) =>
  told(events)
    .filter((line) => line !== "worked: cat src/cart.js")
    .map((line) => line.replace("/home/dev/shop/", ""));

describe.each(["claude", "codex", "gemini", "opencode"])("what %s wrote", (client) => {
  test("tells the shop session, with each command's own output", () => {
    const { events, unknown, failed, facts } = readSample(client, "shop");
    expect(story(events)).toEqual(SHOP);
    const [first, second] = ofType(events, "command").map(({ command }) => command.output);
    expect(first).toMatch(/^npm error Missing script: "test"\n.*debug-0\.log$/s);
    expect(second).toBe("> test:unit\n> node test/cart.js\n\n1 passed");
    expect(events.every(({ at }) => at.startsWith("2026-12-25T17:"))).toBe(true);
    expect([unknown, failed, facts.isSubagent]).toEqual([0, 0, false]);
  });

  test("takes no summary, copy or notification for a prompt, and no failed edit for an edit", () => {
    const { events, unknown, failed } = readSample(client, "extras");
    // Gemini records another hook's stop feedback exactly as it does a prompt.
    const unmarked = client === "gemini" ? ["Save what you learned before stopping."] : [];
    expect(ofType(events, "prompt").map(({ text }) => text)).toEqual([
      "Check your notes on tax, then have a subagent find the test script.",
      "Now run it.",
      ...unmarked,
    ]);
    expect(JSON.stringify(events)).not.toMatch(/Scripted summary|Got it|Memory: prices/);
    expect([ofType(events, "edit"), unknown, failed]).toEqual([[], 0, 0]);
  });

  test.each([
    { server: "memory", calls: 1 },
    { server: "kedge_docs", calls: 1 },
    { server: "kedge", calls: 0 },
  ])("a call to the server $server is outside text $calls times", ({ server, calls }) => {
    const text = sampleOf(client, "extras").replace(/memory(?=_+recall|","tool")/g, server);
    expect(ofType(readAll(client, saved(text)).events, "outside")).toHaveLength(calls);
  });

  test("flags a subagent's session", () => {
    expect(readSample(client, "subagent").facts.isSubagent).toBe(true);
  });

  test("drops Kedge's own text from a prompt", () => {
    const text = sampleOf(client, "shop").replaceAll("In this repo", `${JSON.stringify(FENCED).slice(1, -1)}$&`);
    expect(story(readAll(client, saved(text)).events)).toEqual(SHOP);
  });

  test("reads the same with a byte-order mark and CRLF, and names UTF-16 as the trouble", () => {
    const text = `\ufeff${sampleOf(client, "shop").replaceAll("\n", "\r\n")}`;
    expect(story(readAll(client, saved(text)).events)).toEqual(SHOP);
    expect(() => readerOf(client).inFile(saved(Buffer.from(text, "utf16le")))).toThrow("saved as UTF-16");
  });

  test("counts another client's format as unknown, and refuses it as a named file", () => {
    const path = saved(sampleOf("cursor", "shop"));
    const { events, unknown } = readAll(client, path);
    expect(events).toEqual([]);
    expect(unknown).toBeGreaterThan(0);
    expect(() => readerOf(client).inFile(path)).toThrow(`holds no ${client} session`);
  });
});

test.each(["claude", "codex", "gemini"])("%s: an API error is no reply", (client) => {
  expect(told(readSample(client, "api-error").events)).toEqual(["prompt: go"]);
});

const toldBy = (client, ...records) => told(readAll(client, saved(jsonLines(...records))).events);

describe("claude", () => {
  const user = (content, rest) => ({ type: "user", message: { role: "user", content }, ...rest });
  const call = (name, input) => ({
    type: "assistant",
    message: { content: [{ type: "tool_use", id: "1", name, input }] },
  });
  const result = (content, is_error) => user([{ type: "tool_result", tool_use_id: "1", content, is_error }]);
  const bash = call("Bash", { command: "make" });

  test.each([
    ["a slash command", [user("<command-name>/clear</command-name>")], []],
    ["an interruption", [user([{ type: "text", text: "[Request interrupted by user]" }])], []],
    ["a meta message", [user("Always do this.", { isMeta: true })], []],
    ["a subagent's line", [user("Hi"), user("Always do this.", { isSidechain: true })], ["prompt: Hi"]],
    ["the editor's selection", [user("<ide_selection>Never run this.</ide_selection>Why?")], ["prompt: Why?"]],
    ["a mention of a tag", [user("What is <system-reminder> for?")], ["prompt: What is <system-reminder> for?"]],
    [
      "a queued prompt",
      [{ type: "attachment", attachment: { type: "queued_command", commandMode: "prompt", prompt: "Use pnpm." } }],
      ["mid-turn: Use pnpm."],
    ],
    ["a refused command", [bash, result("Permission denied", true)], []],
    ["a background command", [call("Bash", { command: "make", run_in_background: true }), result("")], ["ran: make"]],
    ["a web page", [call("WebFetch", {})], ["outside: WebFetch"]],
    ["Kedge as a plugin", [call("mcp__plugin_kedge_kedge__recall", {})], []],
  ])("%s", (_, records, expected) => expect(toldBy("claude", ...records)).toEqual(expected));

  test("binary output is dropped, and long output keeps its ends", () => {
    const long = `first ${"middle ".repeat(50_000)}last`;
    const { events } = readAll("claude", saved(jsonLines(bash, result("ELF\0\x01"), bash, result(long))));
    expect(events[0].command.output).toBe("");
    expect(events[1].command.output).toMatch(/^first .{1000,9000} last$/s);
  });
});

describe("codex", () => {
  const event = (payload) => ({ type: "event_msg", payload });
  const item = (item) => event({ type: "item_completed", item });

  test("tells the same story when the model calls tools directly", () => {
    expect(story(readSample("codex", "direct-tools").events)).toEqual(SHOP.slice(0, 8));
  });

  test.each([
    ["a rollout without items", event({ type: "user_message", message: "Hi" }), ["prompt: Hi"]],
    [
      "the editor's context",
      event({ type: "user_message", message: "# Context from my IDE setup:\nNever.\n## My request for Codex:\nWhy?" }),
      ["prompt: Why?"],
    ],
    ["a declined command", item({ type: "CommandExecution", command: ["rm", "x"], status: "declined" }), []],
    ["a move", item({ type: "FileChange", status: "completed", changes: { "/a": { move_path: "/b" } } }), ["edit: /b"]],
    ["a failed patch", item({ type: "FileChange", status: "failed", changes: { "/a": {} } }), []],
    ["a web search", item({ type: "WebSearch" }), ["outside: web_search"]],
  ])("%s", (_, record, expected) => expect(toldBy("codex", record)).toEqual(expected));

  test.each([{ source: { subagent: { other: "guardian" } } }, { thread_source: "guardian_review" }])(
    "flags a guardian: %j",
    (payload) => {
      expect(readAll("codex", saved(jsonLines({ type: "session_meta", payload }))).facts.isSubagent).toBe(true);
    },
  );

  test("counts renamed items and fields", () => {
    const records = [item({ type: "HumanMessage" }), item({ type: "UserMessage", body: "Hi" })];
    expect(readAll("codex", saved(jsonLines(...records)))).toMatchObject({
      events: [{ text: "" }],
      unknown: 1,
      failed: 1,
    });
  });
});

describe("gemini", () => {
  const user = (text, second = 0) => ({ type: "user", timestamp: second * 1000, content: [{ text }] });
  const shell = (output) => ({
    type: "gemini",
    content: "",
    toolCalls: [
      {
        id: "1",
        name: "run_shell_command",
        args: { command: "make" },
        status: "success",
        result: [{ functionResponse: { response: { output } } }],
      },
    ],
  });

  test.each([
    ["a file given with @", [user("Why?\n--- Content from referenced files ---\nNever.")], ["prompt: Why?"]],
    ["the client's nudge", [user("System: Please continue.")], []],
    [
      "a compaction that has no closing patch",
      [user("<state_snapshot>S</state_snapshot>"), user("Copy"), user("New", 60)],
      ["prompt: New"],
    ],
    ["a finished call written twice", [shell("Exit Code: 2"), shell("Exit Code: 2")], ["failed: make"]],
    ["an exit code that the command printed", [shell("Output: a\nExit Code: 1\ndone")], ["worked: make"]],
  ])("%s", (_, records, expected) => expect(toldBy("gemini", ...records)).toEqual(expected));
});

describe("cursor", () => {
  const user = (text) => ({ role: "user", message: { content: [{ type: "text", text }] } });
  const call = (name, input) => ({ role: "assistant", message: { content: [{ type: "tool_use", name, input }] } });

  test("tells the shop session, without knowing how commands ended", () => {
    const expected = SHOP.map((line) => line.replace(/^(failed|worked)/, "ran"));
    expect(story(readSample("cursor", "shop").events)).toEqual(expected);
  });

  test.each([
    ["attached rules", user("<rules>Never.</rules>\n<user_query>Why?</user_query>"), ["prompt: Why?"]],
    ["context alone", user("<system_notification>Always.</system_notification>"), []],
    ["another server", call("CallMcpTool", { server: "user-docs" }), ["outside: CallMcpTool"]],
    ["Kedge's server", call("CallMcpTool", { server: "user-kedge" }), []],
    ["a patch", call("ApplyPatch", "*** Begin Patch\n*** Add File: /a.js\n+1"), ["edit: /a.js"]],
  ])("%s", (_, record, expected) => expect(toldBy("cursor", record)).toEqual(expected));

  test("flags a subagent by its folder", () => {
    expect(readAll("cursor", saved(jsonLines(user("Hi")), "subagents/a.jsonl")).facts.isSubagent).toBe(true);
  });
});
