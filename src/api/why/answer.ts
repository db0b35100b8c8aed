// The shape of what `kedge why` says about one memory, commit or text.
import { shellWord } from "../../model/text.ts";

export type Verdict =
  /** The next session is told it as it starts. */
  | "briefed"
  /** The text that was asked about, as a prompt, brings it. */
  | "matches"
  /** It waits for a prompt, a file or an error that fits. */
  | "on_match"
  | "below_threshold"
  | "over_budget"
  | "said_elsewhere"
  | "out_of_scope"
  | "stale"
  | "waiting"
  | "forgotten"
  | "superseded"
  | "muted"
  | "purged"
  | "never_captured"
  /** It was injected into the session that is being listed. */
  | "told";

/** Why words were never captured. */
export type Cause =
  | "not_found"
  | "not_lasting"
  | "plan"
  | "paste"
  | "reply"
  | "unattended"
  | "capture_off"
  | "excluded"
  | "elsewhere"
  | "unread";

/** One time that a hook injected it. */
export interface Telling {
  agent: string;
  session: string;
  at: string;
  occasion: "session-start" | "subagent-start" | "prompt" | "file" | "error" | "guard";
  /** The words of the prompt or the error that it has too. */
  words: string[];
  file: string | null;
}

export interface Step {
  /** What the command is for, such as "to bring it back". */
  to: string;
  command: string;
}

export interface Judgement {
  verdict: Verdict;
  reason: string;
  steps: Step[];
  cause?: Cause;
  /** The session whose log has words that were never captured. */
  said_in?: { agent: string; session: string; at: string | null };
}

export interface Answer extends Judgement {
  /** Null for words that no memory holds. */
  id: string | null;
  kind: string | null;
  /** The start of its text. Empty where the caller may not read it. */
  text: string;
  /** The latest few of the last 30 days, the latest first. An agent is given only its own session's. */
  told: Telling[];
  times_told: number;
}

export const step = (to: string, command: string): Step => ({ to, command: `kedge ${command}` });

export const judged = (verdict: Verdict, reason: string, ...steps: Step[]): Judgement => ({ verdict, reason, steps });

/** A text as the last argument of a command. */
export const commandText = (text: string): string => `${text.startsWith("-") ? "-- " : ""}${shellWord(text)}`;
