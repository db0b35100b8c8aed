// Turns a Codex rollout into steps, which have the shape that claude-steps.js describes.

const NOT_TYPED = /^\s*<(environment_context|hook_prompt|subagent_notification|turn_aborted|user_shell_command)[ >]/;
const COMMAND_ARGUMENT = /\bcmd"?\s*:\s*(?:"((?:[^"\\]|\\.)*)|`([^`]*))/gs;
const HANDLE_ARGUMENT = /\b(cell|session)_id"?\s*:\s*"?(\d+)/;
const STILL_RUNNING = /(?:running with |^)(cell|session)[ _]ID[ =](\d+)/im;
const EXIT_CODE = /(?:^Process exited with code |^Exit code: |^EXIT_CODE=|"exit_code":\s*)(\d+)/m;
const OUTPUT_HEADER = /^.*?^Output:\n/ms;

const textOf = (content = "") => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));

/** The source may be JavaScript, or JSON that was cut short, so only its strings are read. */
function commandsIn(source) {
  const decode = (text) => text.replace(/\\(.)/gs, (_, letter) => ({ n: "\n", t: "\t" })[letter] ?? letter);
  return [...source.matchAll(COMMAND_ARGUMENT)].map(([, quoted, template]) => decode(quoted ?? template));
}

function toolStep(event, tool_name, tool_input, tool_response, tool_use_id) {
  return { event, hook: { hook_event_name: "PostToolUse", tool_name, tool_input, tool_response, tool_use_id } };
}

function commandStep({ id, command, output }, exitCode) {
  const event = { kind: "command", text: command, output, failed: Number(exitCode) > 0 };
  return toolStep(event, "Bash", { command }, output, id);
}

/** The data has no patch bodies, so the patch only names its files. */
function patchStep({ changes = {}, call_id, id }) {
  const writes = Object.keys(changes);
  const command = ["*** Begin Patch", ...writes.map((file) => `*** Update File: ${file}`), "*** End Patch"].join("\n");
  const event = { kind: "file", text: writes.join(", "), tool: "Edit" };
  return { ...toolStep(event, "apply_patch", { command }, "Success.", call_id ?? id), writes };
}

/** A slow command yields a handle, and later calls collect the rest of its output. Its hook fires when it ends. */
function responseStep(item, running) {
  const keyOf = ([, kind, number]) => `${kind.toLowerCase()} ${number}`;
  if (item.output === undefined) {
    const source = item.arguments ?? item.input ?? "";
    // The outputs of one script's commands cannot be told apart, so they are played as one.
    const command = /^exec(_command)?$/.test(item.name) && commandsIn(source).join("\n");
    const handle = source.match(HANDLE_ARGUMENT);
    const call = command ? { id: item.call_id, command, output: "" } : handle && running.get(keyOf(handle));
    if (call) running.set(item.call_id, call);
    return undefined;
  }
  const call = running.get(item.call_id);
  if (!call || call.hasEnded) return undefined;
  const text = textOf(item.output);
  call.output += text.replace(OUTPUT_HEADER, "");
  const handle = text.match(STILL_RUNNING);
  if (handle) running.set(keyOf(handle), call);
  call.hasEnded = !handle;
  return handle ? undefined : commandStep(call, text.match(EXIT_CODE)?.[1]);
}

function eventStep(payload) {
  const item = payload.type === "item_completed" ? payload.item : payload;
  switch (item.type) {
    case "user_message":
    case "UserMessage": {
      const text = textOf(item.message ?? item.content);
      const hook = { hook_event_name: "UserPromptSubmit", prompt: text };
      return NOT_TYPED.test(text) ? undefined : { event: { kind: "prompt", text }, hook };
    }
    case "agent_message":
    case "AgentMessage":
      return { event: { kind: "reply", text: textOf(item.message ?? item.content) } };
    case "exec_command_end":
    case "CommandExecution": {
      const command = [item.command].flat().at(-1);
      return commandStep(
        { id: item.call_id ?? item.id, command, output: item.aggregated_output ?? "" },
        item.exit_code,
      );
    }
    case "patch_apply_end":
    case "FileChange":
      return patchStep(item);
    case "mcp_tool_call_end":
    case "McpToolCall": {
      const { server, tool, arguments: input = {} } = item.invocation ?? item;
      const name = `mcp__${server}__${tool}`;
      return toolStep({ kind: "outside tool", text: name }, name, input, { content: [] }, item.call_id ?? item.id);
    }
    case "web_search_end":
    case "WebSearch":
      return toolStep({ kind: "outside tool", text: "web_search" }, "web_search", {}, "", item.call_id ?? item.id);
    case "task_complete": {
      const hook = {
        hook_event_name: "Stop",
        stop_hook_active: false,
        last_assistant_message: item.last_agent_message,
      };
      return { event: { kind: "stop" }, hook };
    }
    default:
      return undefined;
  }
}

export function codexSteps(records) {
  const isCommandEvent = ({ payload }) =>
    /^(exec_command_end|CommandExecution)$/.test((payload?.item ?? payload)?.type);
  const hasCommandEvents = records.some(isCommandEvent);
  const running = new Map();
  const steps = [];
  let branch;
  for (const [at, { type, payload }] of records.entries()) {
    const add = (step, written = at) => step && steps.push({ at, written, branch, ...step });
    if (type === "session_meta") branch = payload.git?.branch ?? branch;
    if (type === "response_item" && payload.call_id && !hasCommandEvents) add(responseStep(payload, running));
    if (type === "compacted") {
      add({ event: { kind: "compaction" }, hook: { hook_event_name: "PreCompact", trigger: "auto" } });
      const hook = { hook_event_name: "SessionStart", source: "compact" };
      add({ event: { kind: "start", source: "compact" }, hook }, at + 1);
    }
    if (type !== "event_msg") continue;
    const step = eventStep(payload);
    // A prompt is recorded twice, and neither copy is there at its hook. A tool's event is there at its own.
    if (step?.event.kind === "prompt") add(step, records[at - 1]?.payload?.role === "user" ? at - 1 : at);
    else add(step, step?.hook?.tool_name ? at + 1 : at);
  }
  return steps;
}
