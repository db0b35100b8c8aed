import type { Command } from "../capture/events.ts";

/** Who is speaking to a hook. Every event has its identity before anything acts on it. */
interface Speaker {
  session: string;
  /** Set inside a subagent, which has a context of its own. */
  subagent?: string | undefined;
  /** Where the client keeps its record of the main session, if this event says so reliably. */
  transcript?: string | undefined;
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
}

/** What happened in a client, in terms that no client owns. */
export type HookEvent = Speaker &
  (
    | { kind: "session-start"; source: "startup" | "resume" | "compact" }
    | { kind: "subagent-start" }
    | { kind: "prompt"; text: string }
    | ({ kind: "tool" } & ToolUse)
    | { kind: "reply"; text: string }
    /** `typed` is the user's prompt, where the transcript has a stop hook's feedback after it as another prompt. */
    | { kind: "turn-end"; typed?: string | undefined }
    | { kind: "session-end" }
    | { kind: "compaction" }
  );

/** A client's hook payload, of which nothing is known yet. */
export type Payload = Record<string, unknown>;

/** Translates one client's hook protocol. It holds no rules of its own. */
export interface Host {
  name: string;
  /** True if its transcripts lack what capture needs, so that its hook events are kept as the record instead. */
  isJournalled?: boolean;
  /** Returns undefined for an event that Kedge has no use for; throws on a payload that it cannot read. */
  parse(payload: Payload): HookEvent | undefined;
  /** The stdout that puts `context` before the model. */
  render(context: string, payload: Payload): string;
  /** The same with a message for the user, where the client shows one. The context may be empty. */
  renderWarning?(warning: string, context: string, payload: Payload): string;
}
