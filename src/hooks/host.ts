/** Who is speaking to a hook. Every event has its identity before anything acts on it. */
interface Speaker {
  session: string;
  /** Set inside a subagent, which has a context of its own. */
  subagent?: string | undefined;
}

/** What happened in a client, in terms that no client owns. */
export type HookEvent = Speaker &
  (
    | { kind: "session-start"; source: "startup" | "resume" | "compact" }
    | { kind: "subagent-start" }
    | { kind: "prompt"; text: string }
    /** `files` were read or changed; `served` are the memories that one of Kedge's own tools returned. */
    | { kind: "tool"; files: string[]; served: string[] }
    | { kind: "compaction" }
  );

/** A client's hook payload, of which nothing is known yet. */
export type Payload = Record<string, unknown>;

/** Translates one client's hook protocol. It holds no rules of its own. */
export interface Host {
  name: string;
  /** Returns undefined for an event that Kedge has no use for; throws on a payload that it cannot read. */
  parse(payload: Payload): HookEvent | undefined;
  /** The stdout that puts `context` before the model. */
  render(context: string, payload: Payload): string;
}
