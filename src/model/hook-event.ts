/** The language of a command. Left out for Bash and its like. */
export type ShellName = "powershell" | undefined;

/** A shell command and what came of it. */
export interface Command {
  text: string;
  shell?: ShellName;
  /** Without the client's own wrapping. A long one keeps its start and its end. */
  output: string;
  /** Undefined where the client does not say. */
  failed: boolean | undefined;
  /** The folder that it started in, where the client says. */
  cwd?: string | undefined;
}

/** What wrote a prompt that no person typed: the agent's own plan, sent back to it, or a command's template. */
export type PromptSource = "plan" | "template";

/** Whether a person is at the keyboard. Empty where nothing says either. */
export type Attendance = "" | "attended" | "unattended";

/** Who is speaking to a hook. Every event has its identity before anything acts on it. */
interface Speaker {
  session: string;
  /** Set inside a subagent, which has a context of its own. */
  subagent?: string | undefined;
  /** The path of the main session's log, if this event says so reliably. It is stored as "transcript". */
  transcript?: string | undefined;
  /** The run may have been told to keep no session log, so the lack of one is no fault. */
  mayBeUnrecorded?: boolean | undefined;
  /** The session's log lacks what capture needs, so its hook events are kept in a journal instead. */
  isJournalled?: boolean | undefined;
  /** Another program runs this client's hooks, and only those that are commands. */
  hasNoServer?: boolean | undefined;
  /** Known at a session's start, and at each turn's start and end. */
  attendance?: Attendance | undefined;
  /** The client may not pass context on from this event, so nothing said in answer counts as shown. */
  mayGoUnheard?: boolean | undefined;
}

/** A tool that the agent has just used. */
export interface ToolUse {
  /** The files that it read or changed, and those of them that it changed. */
  files: string[];
  edited?: string[] | undefined;
  /** The memories that one of Kedge's own tools returned. */
  served: string[];
  command?: Command | undefined;
  /** Its name, if it brought in text from the web or from another MCP server. */
  outside?: string | undefined;
  /** That server, where the client names it apart from the tool. */
  server?: string | undefined;
  /** It showed the user the agent's plan, and they approved it. */
  approvesPlan?: boolean | undefined;
}

/** A tool that the agent is about to use, and that may run a command or change a file. */
export interface ToolCall {
  /** A shell command. */
  command?: string | undefined;
  shell?: ShellName;
  /** The folder that the command starts in, where the call names one. */
  cwd?: string | undefined;
  /** The files that an editing tool would write, move or delete. */
  writes: string[];
  /** What that tool would put in them, in any form. It tells a repeated call from another. */
  change?: string | undefined;
}

/** What happened in a client, in terms that no client owns. */
export type HookEvent = Speaker &
  /** `hasLostBriefing`: a session goes on with all its history but what it was told as it started. */
  (
    | { kind: "session-start"; source: "startup" | "resume" | "compact"; hasLostBriefing?: boolean }
    | { kind: "subagent-start" }
    | { kind: "prompt"; text: string; source?: PromptSource | undefined; approvesPlan?: boolean | undefined }
    | ({ kind: "before-tool" } & ToolCall)
    | ({ kind: "tool" } & ToolUse)
    | { kind: "reply"; text: string }
    /**
     * `typed` is the user's prompt, where the session log has a stop hook's feedback after it as another prompt.
     * `reply` is the agent's last words, for a journal that no other event gives them to.
     */
    | { kind: "turn-end"; typed?: string | undefined; reply?: string | undefined }
    | { kind: "session-end" }
    | { kind: "compaction" }
  );

/** An event at which a session's log is captured. */
export type EndEvent = HookEvent & { kind: "turn-end" | "session-end" };

export const isEnd = (event: HookEvent | undefined): event is EndEvent =>
  event?.kind === "turn-end" || event?.kind === "session-end";
