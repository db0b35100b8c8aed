import { KedgeError } from "./errors.ts";
import type { Origin } from "./vocabulary.ts";

/** Who is acting. The door sets this; nothing in a request can. */
export interface Caller {
  origin: Origin;
  /** The client that is acting, or undefined for the owner. */
  agent?: string | undefined;
  session?: string | undefined;
  /** What it saves becomes a candidate, and changes nothing that is served until the owner accepts it. */
  needsReview?: boolean | undefined;
  /** An agent that has quoted the user's request from this turn. */
  mayRetireRules?: boolean | undefined;
}

/** What each client sets in its agent's shell. Claude Code is last, as others imitate its variables. */
const SHELL_MARKS: Record<string, string[]> = {
  codex: ["CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"],
  gemini: ["GEMINI_CLI"],
  opencode: ["OPENCODE"],
  cursor: ["CURSOR_AGENT"],
  claude: ["CLAUDECODE"],
};

export const CLIENTS: readonly string[] = Object.keys(SHELL_MARKS);

/** The client whose shell this is. It stops a misled agent, not one that scrubs its environment. */
export function agentOfShell(env: Record<string, string | undefined>): string | undefined {
  return CLIENTS.find((agent) => SHELL_MARKS[agent]?.some((name) => env[name]));
}

/** `act` completes "Only the owner can …". */
export function ownerOnly(caller: Caller, act: string): void {
  if (caller.agent === undefined) return;
  const remedy = "Ask the user to do it in their own terminal.";
  throw new KedgeError("OWNER_ONLY", `Only the owner can ${act}, and this request came from ${caller.agent}.`, remedy);
}
