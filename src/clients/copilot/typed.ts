// Works out who wrote a prompt. The prompt hook does not say: it gets what the model will get, whoever wrote that.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { PromptSource } from "../../model/hook-event.ts";
import { MAX_RECORD_BYTES } from "../shared/session-log/collector.ts";
import { readHead } from "../shared/session-log/log-files.ts";
import { parseFields, textOf } from "../shared/session-log/record-fields.ts";
import { headOf } from "./places.ts";

/** The CLI notes a line as it is typed, in one file for all its sessions. An older line is not this prompt's. */
const NOTED_WITHIN_MS = 10_000;
/** The end of a background job, and autopilot's urging. */
const CLIENT_TEXT = /^(?:<system_notification>|You have not yet marked the task as complete)/;
const SKILL = /^The user explicitly invoked the "(\/[^"\n]+)" skill\./;
const PLAN_MODE = /^\[\[PLAN\]\] (?:I want to create an implementation plan\..{0,1000}?\nMy request: )?/s;

/** The line that has just been typed at the CLI's terminal, if one has. */
function justTyped(sessionLog: string): string | undefined {
  const history = join(sessionLog, "../../../command-history-state.json");
  const writtenMs = statSync(history, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - writtenMs) > NOTED_WITHIN_MS) return undefined;
  const json = readHead(history, MAX_RECORD_BYTES);
  return textOf([parseFields(json ?? "")?.commandHistory].flat()[0]);
}

export const isCommand = (text: string): boolean => /^\/[\w:.-]+(?:\s|$)/.test(text);

/** The user's part of what the CLI gave its prompt hook. Undefined if they had none. */
export function typedPart(prompt: string, sessionLog: string): { text: string; source?: PromptSource } | undefined {
  if (CLIENT_TEXT.test(prompt)) return undefined;
  const text = prompt.replace(PLAN_MODE, "");
  const line = justTyped(sessionLog);
  // A command such as `/plan` only passes on what follows it.
  const command = line && isCommand(line) && !line.includes(text.trim()) ? line : SKILL.exec(text)?.[1];
  return command ? { text: command, source: "template" } : { text };
}

/**
 * Whether the CLI runs as `copilot -p`, which it tells no hook. Its terminal screen shows in either of two ways, and an
 * editor that drives it for a person gives the session its own name.
 */
export function isPromptMode(sessionLog: string, env: NodeJS.ProcessEnv): boolean {
  if (env.COPILOT_LOADER_PID || justTyped(sessionLog) !== undefined) return false;
  return /^client_name: github\/cli\r?$/m.test(headOf(join(sessionLog, "../workspace.yaml")));
}

/** Whether a record of the log is a message from the user, and not from the client, a skill or another agent. */
export function isUsersMessage({ type, agentId, data }: Fields): boolean {
  const { source = "user", isAutopilotContinuation, content } = fieldsOf(data);
  const isClients = isAutopilotContinuation || source !== "user" || CLIENT_TEXT.test(textOf(content) ?? "");
  return type === "user.message" && !agentId && !isClients;
}

/** What the user typed while the agent worked, or while refusing a tool. Neither fires a hook. */
export function commentIn(record: Fields): string | undefined {
  const { delivery, content, result } = fieldsOf(record.data);
  if (isUsersMessage(record)) return delivery === "steering" ? textOf(content) : undefined;
  const { kind, feedback } = fieldsOf(result);
  return record.type === "permission.completed" && kind === "denied-interactively-by-user"
    ? textOf(feedback)
    : undefined;
}
