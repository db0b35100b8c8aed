import type { Command, PromptSource } from "./hook-event.ts";

/** One thing that happened in a session, in terms that no client owns. `at` is ISO 8601, where it is recorded. */
export type SessionEvent = {
  at?: string | undefined;
  /** The folder that the session had moved to, if not the one that it started in. */
  cwd?: string | undefined;
  /** Where its record is: an offset in a file, or a time in a database. */
  position?: number | undefined;
} & (
  | {
      type: "prompt";
      text: string;
      /** The prompt with what the client added to it. Its turn's key is made of this, so that the key stays the same. */
      whole?: string | undefined;
      source?: PromptSource | undefined;
      /** Typed while the agent worked, or while refusing a tool. It belongs to the turn in hand. */
      isMidTurn?: boolean | undefined;
      /** Its turn also worked in another repository, so nothing but its rules is kept. */
      isRulesOnly?: boolean | undefined;
    }
  /** The user went back to before these prompts, which are given as their own events gave them. */
  | {
      type: "rewind";
      undone: { text: string; whole?: string | undefined; at?: string | undefined }[];
      /** Nobody went back: they, and the turn in hand, have turned out to belong to another repository. */
      isElsewhere?: boolean;
    }
  | { type: "reply"; text: string }
  /** The user's answer to one of the agent's questions: each chosen "label: description", then what they typed. */
  | { type: "answer"; question: string; answer: string }
  /** The agent's plan, when the user approves it. One that is sent back to the agent as a prompt is a prompt. */
  | { type: "plan"; text: string }
  | { type: "command"; command: Command }
  | { type: "edit"; path: string }
  /** A file or folder was read or searched. It only shows where a turn worked. */
  | { type: "read"; path: string }
  /** Text came in from the web or from another MCP server, which is named where the tool's name leaves doubt. */
  | { type: "outside"; tool: string; server?: string | undefined }
  /** Stands for an event that was left out. */
  | { type: "excluded"; isPrompt: boolean }
);

export const startsTurn = (event: SessionEvent): boolean =>
  event.type === "excluded" ? event.isPrompt : event.type === "prompt" && !event.isMidTurn;

/** What a session log says of its own session. */
export interface SessionFacts {
  id?: string | undefined;
  cwd?: string | undefined;
  branch?: string | undefined;
  /** A subagent, a guardian or any other session in which no person is speaking. */
  isSubagent?: boolean | undefined;
  /** The client says that a program started it, and nobody is at the keyboard. */
  isUnattended?: boolean | undefined;
  /** The client's own small, scalar facts about the session, by its own names, for match rules. */
  meta?: Record<string, unknown> | undefined;
}
