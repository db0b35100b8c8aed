// Translates the hook payloads of Copilot's CLI, and of VS Code's own agent, into Kedge's events.
import type { HookEvent, ToolCall, ToolUse } from "../../model/hook-event.ts";
import { userHomeOf } from "../../platform/os/home.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { denial, startOf, usualEvent } from "../shared/hooks/command-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { shellCall, writeCall } from "../shared/hooks/tool-call.ts";
import { fileRead, kedgeCall, outsideCall, planReview, shellRun } from "../shared/hooks/tool-use.ts";
import { awaitHookRecord, isSubagentTask, lastComments, lastReply, sessionOfParent } from "./log-tail.ts";
import { cliLog, isVsCodeLog } from "./places.ts";
import { actionOf, shellResult } from "./tools.ts";
import { isPromptMode, typedPart } from "./typed.ts";

const isFromVsCode = (payload: Payload): boolean => isVsCodeLog(optionalText(payload, "transcript_path") ?? "");

/** The CLI does not name the event of a subagent's start, and early versions of VS Code spell the field in another way. */
function eventOf(payload: Payload): string {
  if (payload.hook_event_name === undefined && payload.agentName !== undefined) return "SubagentStart";
  return optionalText(payload, "hookEventName") ?? requiredText(payload, "hook_event_name");
}

/** In the CLI, a subagent's hooks give its own id as the session's, and most hooks name no log. */
function speakerOf(payload: Payload, env: NodeJS.ProcessEnv) {
  const user = { env, userHome: userHomeOf(env) };
  const parent = optionalText(payload, "parent_agent_id");
  const given = parent ? sessionOfParent(user, parent) : optionalText(payload, "sessionId");
  const session = given ?? requiredText(payload, "session_id");
  const named = optionalText(payload, "transcript_path") ?? optionalText(payload, "transcriptPath");
  return {
    session,
    subagent: optionalText(payload, "agent_id"),
    transcript: named ?? cliLog(user, session),
    // VS Code's session logs hold no tool results.
    ...(isFromVsCode(payload) && { isJournalled: true }),
  };
}

function toolCall(payload: Payload): ToolCall | undefined {
  const action = actionOf(requiredText(payload, "tool_name"), payload.tool_input);
  if (action.kind === "shell") return shellCall(action.command, undefined, action.shell);
  return action.kind === "edit" ? { ...writeCall("", action.input), writes: action.files } : undefined;
}

/** VS Code runs the hook for every tool, and most mean nothing to Kedge. */
function toolUse(payload: Payload): ToolUse | undefined {
  const tool = requiredText(payload, "tool_name");
  const action = actionOf(tool, payload.tool_input);
  if (action.kind === "outside") return outsideCall(tool, action.server);
  if (eventOf(payload) === "PostToolUseFailure") return undefined;
  const result =
    optionalText(objectAt(payload, "tool_result"), "text_result_for_llm") ??
    optionalText(payload, "tool_response") ??
    "";
  if (tool === "exit_plan_mode") return planReview(result.startsWith("Plan approved"));
  if (action.kind === "kedge") return kedgeCall(result);
  if (action.kind === "read") return fileRead(action.path);
  if (action.kind === "edit") return { files: action.files, edited: action.files, served: [] };
  if (action.kind !== "shell" && action.kind !== "shell-output") return undefined;
  const { output, failed } = shellResult(result);
  if (action.kind === "shell") return shellRun(action.command, output, failed, undefined, action.shell);
  // The command is not named again, but its error may have a known fix.
  return failed && !isFromVsCode(payload) ? shellRun("", output, failed) : undefined;
}

function promptIn(payload: Payload, sessionLog: string) {
  const text = requiredText(payload, "prompt");
  if (!isFromVsCode(payload)) return typedPart(text, sessionLog);
  return isSubagentTask(sessionLog, text) ? undefined : { text };
}

/** The CLI reads the context at the top, and VS Code in the event's own part. */
const contextFields = (additionalContext: string, payload: Payload): object =>
  isFromVsCode(payload)
    ? { hookSpecificOutput: { hookEventName: eventOf(payload), additionalContext } }
    : { additionalContext };

export const copilot: ClientHooks = {
  name: "copilot",

  parse(payload, env = {}): HookEvent | undefined {
    const event = eventOf(payload);
    const speaker = speakerOf(payload, env);
    switch (event) {
      case "SessionStart":
        // The CLI rebuilds a session from its log, whose messages lack this hook's context.
        return { ...speaker, ...startOf(payload), ...(payload.source === "resume" && { hasLostBriefing: true }) };
      case "UserPromptSubmit": {
        // A subagent's prompt is its task, behind the context that it was given as it started.
        const prompt = speaker.subagent ? undefined : promptIn(payload, speaker.transcript);
        return prompt && { ...speaker, kind: "prompt", ...prompt };
      }
      case "SubagentStart":
        // Before the CLI gave its subagents ids, it gave only their kind.
        return { ...speaker, subagent: speaker.subagent ?? requiredText(payload, "agentName"), kind: "subagent-start" };
      case "Stop":
        if (speaker.subagent) return undefined;
        return { ...speaker, kind: "turn-end", ...(speaker.isJournalled && { reply: lastReply(speaker.transcript) }) };
      default:
        return usualEvent(event, payload, speaker, { toolCall, toolUse });
    }
  },

  // By the end of a turn, the session log says so itself.
  isUnattended: (payload, env) => eventOf(payload) !== "Stop" && isPromptMode(speakerOf(payload, env).transcript, env),

  awaitLog(sessionLog, payload) {
    if (!isFromVsCode(payload)) awaitHookRecord(sessionLog, Date.parse(optionalText(payload, "timestamp") ?? ""));
  },

  typedMidTurn: lastComments,
  render: (context, payload) => JSON.stringify(contextFields(context, payload)),
  renderStop: denial,

  renderWarning(message, context, payload) {
    const fields = context ? contextFields(context, payload) : {};
    if (isFromVsCode(payload)) return JSON.stringify({ systemMessage: message, ...fields });
    // The CLI shows no `systemMessage`, but does show a line of progress that comes before the answer.
    return `${JSON.stringify({ type: "progress", message })}\n${JSON.stringify(fields)}`;
  },
};
