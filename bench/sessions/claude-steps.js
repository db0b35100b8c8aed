// Turns a Claude Code transcript into steps. A step is an `event` for the report, the index `at` of the record that it
// came from, and, if the client would have called a hook, the `hook` payload and how many records were `written` by then.
// A file tool's step names the files that it `reads` or `writes`.

const OUTSIDE_TOOL = /^(WebFetch|WebSearch|ReadMcpResourceTool|mcp__.*)$/;
const NOT_SENT = /^\s*(<(command-name|local-command-\w+|bash-\w+|task-notification)>|\[Request interrupted)/;
const EDITOR_CONTEXT = /<(ide_\w+|system-reminder)>.*?<\/\1>/gs;
/** A call that was refused or malformed never ran, and fires no hook. */
const NEVER_RAN = /^(The user doesn't want|<tool_use_error>|Permission (to|for) |\[Request interrupted)/;

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) =>
  blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");
const hasBlock = (record, type) => blocksOf(record.message?.content).some((block) => block.type === type);
const isMessage = ({ type, isSidechain }) => (type === "user" || type === "assistant") && !isSidechain;

function promptOf(record) {
  if (record.isMeta || record.isCompactSummary) return "";
  const text = textOf(record.message?.content ?? record.attachment.prompt);
  if (NOT_SENT.test(text)) return "";
  if (!text.startsWith("<command-message>")) return text.replace(EDITOR_CONTEXT, "").trim();
  const inTag = (tag) => text.match(new RegExp(`<${tag}>(.*?)</${tag}>`, "s"))?.[1] ?? "";
  return `${inTag("command-name")} ${inTag("command-args")}`.trim();
}

function resultSteps({ id, name, input = {} }, result, { toolUseResult }) {
  const output = textOf(result.content);
  const failed = result.is_error === true;
  if (name === "AskUserQuestion" && !failed) return [{ event: { kind: "comment", text: output } }];
  if (failed && NEVER_RAN.test(output)) {
    const text = output.match(/the user said:\s*(.+)/s)?.[1];
    return text ? [{ event: { kind: "comment", text } }] : [];
  }
  const call = { tool_name: name, tool_input: input, tool_use_id: id };
  const ifPassed = !failed && { ...call, hook_event_name: "PostToolUse", tool_response: { ...toolUseResult } };
  if (name === "ExitPlanMode") return [{ event: { kind: "plan", text: name }, hook: ifPassed }];
  if (input.file_path) {
    const event = { kind: "file", text: input.file_path, tool: name };
    return [{ event, hook: ifPassed, [name === "Read" ? "reads" : "writes"]: [input.file_path] }];
  }
  if (name !== "Bash" && !OUTSIDE_TOOL.test(name)) return [];
  const response = name === "Bash" ? { stdout: output, stderr: "", ...toolUseResult } : result.content;
  const outcome = failed
    ? { hook_event_name: "PostToolUseFailure", error: output, is_interrupt: false }
    : { hook_event_name: "PostToolUse", tool_response: response };
  const event =
    name === "Bash"
      ? { kind: "command", text: input.command ?? "", output, failed: failed && output.startsWith("Exit code") }
      : { kind: "outside tool", text: name };
  return [{ event, hook: { ...outcome, ...call } }];
}

function endsTurn(records, at) {
  if (records[at].isApiErrorMessage || hasBlock(records[at], "tool_use")) return false;
  const next = records.find((record, index) => index > at && isMessage(record));
  if (!next) return true;
  const isInterrupted = textOf(next.message?.content).startsWith("[Request interrupted");
  return next.type === "user" && !hasBlock(next, "tool_result") && !isInterrupted;
}

function stepsAt(records, at, calls) {
  const record = records[at];
  if (record.isSidechain) return [];
  if (record.subtype === "compact_boundary") {
    const trigger = record.compactMetadata?.trigger ?? "auto";
    return [{ event: { kind: "compaction" }, hook: { hook_event_name: "PreCompact", trigger } }];
  }
  if (record.isCompactSummary) {
    const hook = { hook_event_name: "SessionStart", source: "compact" };
    return [{ event: { kind: "start", source: "compact" }, hook, written: at + 1 }];
  }
  const blocks = blocksOf(record.message?.content);
  if (record.type === "assistant") {
    for (const block of blocks) if (block.type === "tool_use") calls.set(block.id, block);
    const text = textOf(blocks);
    const hook = { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: text };
    const stop = endsTurn(records, at) ? [{ event: { kind: "stop" }, hook, written: at + 1 }] : [];
    return text ? [{ event: { kind: "reply", text } }, ...stop] : stop;
  }
  if (hasBlock(record, "tool_result")) {
    const results = blocks.filter((block) => calls.has(block.tool_use_id));
    return results.flatMap((result) => resultSteps(calls.get(result.tool_use_id), result, record));
  }
  const text = (record.type === "user" || record.attachment?.commandMode === "prompt") && promptOf(record);
  if (!text) return [];
  const hook = { hook_event_name: "UserPromptSubmit", prompt: text, permission_mode: record.permissionMode };
  return [{ event: { kind: "prompt", text }, hook }];
}

export function claudeSteps(records) {
  const calls = new Map();
  return records.flatMap(({ gitBranch: branch, cwd }, at) =>
    stepsAt(records, at, calls).map((step) => ({ at, written: at, branch, cwd, ...step })),
  );
}
