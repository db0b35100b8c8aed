// Plays VS Code's own agent, as its source logs a session and calls hooks. None of this was recorded.
import { appendFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "./sandbox.js";
import { jsonLines } from "./transcripts.js";

const APPLICATIONS = { darwin: "Library/Application Support", win32: "AppData/Roaming" }[process.platform] ?? ".config";

/** `hosts` are the clients whose hooks it runs. Each method gives what they printed. */
export function vsCodeSession(box, { hosts = ["copilot"], session = "chat-1", folder = box.repo } = {}) {
  const storage = join(box.home, APPLICATIONS, "Code/User/workspaceStorage", `of-${session}`);
  const path = join(storage, "GitHub.copilot-chat/transcripts", `${session}.jsonl`);
  const workspace = JSON.stringify({ folder: pathToFileURL(folder).href });
  writeFiles(storage, { "workspace.json": workspace, [relative(storage, path)]: "" });
  let calls = 0;
  const log = (type, data) => appendFileSync(path, jsonLines({ type, data, timestamp: new Date().toISOString() }));
  const fire = (hook_event_name, fields) =>
    hosts.flatMap((host) => {
      const common = {
        timestamp: new Date().toISOString(),
        hook_event_name,
        session_id: session,
        transcript_path: path,
      };
      const { stdout } = box.run(["hook", host], { input: JSON.stringify({ ...common, ...fields, cwd: folder }) });
      return stdout ? JSON.parse(stdout) : [];
    });
  const say = (content) => log("assistant.message", { content, toolRequests: [] });
  const prompt = (content) => {
    log("user.message", { content, attachments: [] });
    return fire("UserPromptSubmit", { prompt: content });
  };
  /** `run` gives the tool's result. */
  const tool = (tool_name, tool_input, run = () => "") => {
    const call = { tool_name, tool_input, tool_use_id: `call_${++calls}` };
    const before = fire("PreToolUse", call);
    if (before.some((output) => output.hookSpecificOutput?.permissionDecision === "deny")) return before;
    log("tool.execution_start", { toolCallId: call.tool_use_id, toolName: tool_name, arguments: tool_input });
    const tool_response = run();
    log("tool.execution_complete", { toolCallId: call.tool_use_id, success: true });
    return [...before, ...fire("PostToolUse", { ...call, tool_response })];
  };
  return {
    path,
    prompt,
    tool,
    start() {
      log("session.start", { sessionId: session, version: 1, producer: "copilot-agent", vscodeVersion: "1.114.0" });
      return fire("SessionStart", { source: "new" });
    },
    terminal: (command, output) => tool("run_in_terminal", { command, explanation: "Run it" }, () => output),
    delegate(task, report) {
      const told = [];
      tool("runSubagent", { prompt: task, description: "A task" }, () => {
        told.push(...fire("SubagentStart", { agent_id: "agent-1", agent_type: "default" }), ...prompt(task));
        say(report);
        return report;
      });
      return told;
    },
    end(reply) {
      say(reply);
      return fire("Stop", { stop_hook_active: false });
    },
  };
}
