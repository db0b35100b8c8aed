import { KedgeError } from "./errors.ts";
import { type Origin, OWNER } from "./vocabulary.ts";

/** Who is acting. The door sets this; nothing in a request can. */
export interface Caller {
  origin: Origin;
  /** The client that is acting, or undefined for the owner. */
  agent?: string | undefined;
  session?: string | undefined;
  /** The sessions of other clients that it runs inside, or that run inside it: variables do not tell which. */
  nested?: AgentSession[] | undefined;
  /** What it saves, and what it would do to a memory, waits in the inbox until the owner accepts it. */
  needsReview?: boolean | undefined;
  /** An agent that has quoted the user's request from this turn. */
  mayRetireRules?: boolean | undefined;
}

export interface AgentSession {
  agent: string;
  session: string | undefined;
}

type Env = Record<string, string | undefined>;

interface Shell {
  /** Variables that the client sets for its agent's commands only. */
  marks: string[];
  session?: string;
  /** For a client that also sets its main variable in a person's terminal: what else tells its agent. */
  isAgent?(env: Env): unknown;
}

/** Claude Code is last, as others imitate its variables. */
const SHELLS: Record<string, Shell> = {
  codex: {
    marks: ["CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"],
    session: "CODEX_THREAD_ID",
  },
  gemini: { marks: ["GEMINI_CLI"] },
  // An OpenCode that is started in another's terminal inherits OPENCODE_TERMINAL, so Kedge's plugin sets the mark.
  opencode: {
    marks: ["OPENCODE_SESSION_ID"],
    session: "OPENCODE_SESSION_ID",
    isAgent: (env) => env.OPENCODE && !env.OPENCODE_TERMINAL,
  },
  cursor: { marks: ["CURSOR_AGENT"] },
  copilot: { marks: ["COPILOT_CLI", "COPILOT_AGENT"] },
  // IDE extensions set CLAUDECODE in a person's terminal, and versions before 2.1.172 lack the mark.
  claude: {
    marks: ["CLAUDE_CODE_CHILD_SESSION"],
    session: "CLAUDE_CODE_SESSION_ID",
    isAgent: (env) => env.CLAUDECODE && (env.CLAUDE_CODE_ENTRYPOINT || env.CLAUDE_CODE_SESSION_ID),
  },
};

export const CLIENTS: readonly string[] = Object.keys(SHELLS);

/** The agent's name for what a program calls itself, such as `claude-code` or `Some Editor`. */
export function agentNamed(name: string): string | undefined {
  const lower = name.toLowerCase();
  const own = lower
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-+/, "")
    .slice(0, 40);
  return CLIENTS.find((client) => lower.includes(client)) ?? (own && own !== OWNER ? own : undefined);
}

/** The agents whose shell this is, the likeliest first. It stops a misled agent, not one that scrubs its environment. */
export function agentsOfShell(env: Env): AgentSession[] {
  const known = Object.entries(SHELLS)
    .filter(([, { marks, isAgent }]) => marks.some((name) => env[name]) || isAgent?.(env))
    .map(([agent, { session }]) => ({ agent, session: (session && env[session]) || undefined }));
  if (known.length > 0 || !env.AI_AGENT) return known;
  // Any agent may name itself in AI_AGENT, often with its version.
  return [{ agent: agentNamed(env.AI_AGENT.replace(/[@_]\d.*/s, "")) ?? "agent", session: undefined }];
}

export const agentOfShell = (env: Env): string | undefined => agentsOfShell(env)[0]?.agent;

/** `act` completes "Only the owner can …". */
export function ownerOnly(caller: Caller, act: string): void {
  if (caller.agent === undefined) return;
  const remedy = "Ask the user to do it in their own terminal.";
  throw new KedgeError("OWNER_ONLY", `Only the owner can ${act}, and this request came from ${caller.agent}.`, remedy);
}

/** For an act that opens no store, and so has no caller but its shell. */
export function ownerOnlyInShell(env: Env, act: string): void {
  const agent = agentOfShell(env);
  ownerOnly({ origin: agent ? "agent" : "owner", agent }, act);
}
