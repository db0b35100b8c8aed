import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compress } from "../../src/platform/zstd.ts";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { jsonLines, readAll, readerOf, sample, saved, told } from "../support/transcripts.js";

const response = (payload) => ({ type: "response_item", payload });
const event = (payload) => ({ type: "event_msg", payload });
const answer = (output) => response({ type: "function_call_output", call_id: "1", output });
const call = (name, input) => response({ type: "function_call", call_id: "1", name, arguments: JSON.stringify(input) });
const custom = (name, input) => response({ type: "custom_tool_call", call_id: "1", name, input });
const chunk = (status, output = "") =>
  answer(`Chunk ID: a1\nWall time: 1 seconds\nProcess ${status}\nOutput:\n${output}`);
const printed = (...pieces) =>
  answer(["Script completed\nWall time 1 seconds\nOutput:\n", ...pieces].map((text) => ({ text })));
const script = (input) => custom("exec", input);

const make = call("exec_command", { cmd: "make" });
const makeScript = script('const r = await tools.exec_command({cmd:"make"}); text(r.output);');
const poll = script('text((await tools.write_stdin({session_id:7, chars:""})).output)');
const both = script('await Promise.all([tools.exec_command({cmd:"a"}), tools.exec_command({cmd:"b"})])');
const running = chunk("running with session ID 7", "one ");
const ended = event({ type: "exec_command_end", call_id: "x", command: ["sh", "-c", "make"], exit_code: 2 });
const patch = [custom("apply_patch", "*** Add File: /a.js"), answer("Exit code: 0\nWall time: 0 seconds\nOutput:\nOk")];
const patched = event({ type: "patch_apply_end", call_id: "1", success: true, changes: { "/a.js": {} } });

describe("commands that only the model's side records", () => {
  test.each([
    ["one that works", [make, chunk("exited with code 0", "ok")], ["worked: make > ok"]],
    [
      "one that prints an exit code",
      [make, chunk("exited with code 2", "Exit code: 0")],
      ["failed: make > Exit code: 0"],
    ],
    ["a refused one", [make, answer("exec_command failed: rejected by user")], []],
    [
      "the older shell tool",
      [call("shell", { command: ["bash", "-lc", "make"] }), answer('{"output":"no","metadata":{"exit_code":1}}')],
      ["failed: make > no"],
    ],
    [
      "a slow one, with other work meanwhile",
      [make, running, ...patch, call("write_stdin", { session_id: 7 }), chunk("exited with code 1", "two")],
      ["edit: /a.js", "failed: make > one two"],
    ],
    ["one that outlives its turn", [make, running, event({ type: "task_complete" })], ["ran: make > one"]],
    ["a script that prints no exit code", [makeScript, printed("exit: 1")], ["ran: make > exit: 1"]],
    ["a script that labels it", [makeScript, printed("no", "EXIT_CODE=1")], ["failed: make > no"]],
    ["a script that prints the result", [makeScript, printed('{"exit_code":0,"output":"ok"}')], ["worked: make > ok"]],
    [
      "a slow script",
      [
        ...[makeScript, printed("one ", "SESSION_ID=7"), poll],
        ...[answer("Script running with cell ID 3\nWall time 1 seconds\nOutput:\n"), call("wait", { cell_id: "3" })],
        ...[printed("two "), poll, printed("three"), ...patch],
      ],
      ["ran: make > one two three", "edit: /a.js"],
    ],
    ["two at once, printed as one", [both, printed("x y")], ["ran: a", "ran: b"]],
    ["two results", [both, printed('{"exit_code":0}', '{"exit_code":1}')], ["worked: a", "failed: b"]],
    ["other quotes", [script("tools.exec_command({ 'cmd': 'echo \\'a\\'' })"), printed()], ["ran: echo 'a'"]],
    ["a computed command", [script('tools.exec_command({cmd: "rm " + path})'), printed()], []],
    ["a quoted call", [script(`tools.apply_patch("tools.exec_command({cmd:'rm'})")`), printed()], []],
    ["an event before the output", [make, ended, chunk("exited with code 2")], ["failed: make"]],
    ["an event after the output", [make, chunk("exited with code 2"), ended], ["failed: make"]],
    ["a patch with an event", [patch[0], patched, patch[1]], ["edit: /a.js"]],
  ])("%s", (_, records, expected) => {
    const { events, cursor } = readAll("codex", saved(jsonLines(...records)));
    const outputs = events.map(({ command }) => (command?.output ? ` > ${command.output}` : ""));
    expect(told(events).map((line, index) => line + outputs[index])).toEqual(expected);
    expect(cursor).not.toMatch(/make|one/);
  });
});

describe("a compressed rollout", () => {
  const text = sample("codex", "shop.jsonl");

  test("is found and read, also by the name that it had, and a damaged one hides no other", async () => {
    const [userHome, packed] = [scratchDir(), await compress(Buffer.from(text))];
    const day = ".codex/sessions/2026/12/25";
    writeFiles(userHome, { [`${day}/a.jsonl.zst`]: packed.subarray(0, 99), [`${day}/b.jsonl.zst`]: packed });
    const found = readerOf("codex").find(["/home/dev/shop"], { userHome, env: {} });
    const path = join(userHome, day, "b.jsonl.zst");
    expect(found).toEqual(readerOf("codex").inFile(path));
    const { events } = readAll("codex", saved(text));
    expect(readAll("codex", path).events).toEqual(events);
    expect(readAll("codex", path.replace(".zst", "")).events).toEqual(events);
    expect(() => readerOf("codex").inFile(join(userHome, day, "a.jsonl.zst"))).toThrow("is damaged");
  });
});

test("a reply loses the directives that the app draws as buttons, and keeps code that looks like one", () => {
  const prose = 'Opened the PR.\n```css\n::selection{color:red}\n```\nIt emits `::git-push{cwd="."}`.';
  const directives = '::git-commit{cwd="/shop"}\r\n::git-create-pr{cwd="/shop" branch="cart" isDraft=false}';
  const replies = [`${prose}\n\n${directives}`, directives].map((message) => event({ type: "agent_message", message }));
  expect(readAll("codex", saved(jsonLines(...replies))).events).toMatchObject([{ type: "reply", text: prose }]);
});
