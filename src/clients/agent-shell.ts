// Tells from a process's variables whether an agent runs it, and which.
import { type AgentSession, ownerOnly } from "../model/caller.ts";
import { OWNER } from "../model/vocabulary.ts";
import { PROFILES } from "./profiles.ts";
import type { Env } from "./shared/profile.ts";

/** How each known agent marks its shell, the likeliest first. */
const SHELLS = Object.entries(PROFILES)
  .map(([agent, { shell }]) => ({ agent, isImitated: false, ...shell }))
  .sort((a, b) => Number(a.isImitated) - Number(b.isImitated));

export const KNOWN_AGENTS: readonly string[] = SHELLS.map(({ agent }) => agent);

/** The agent's name for what a program calls itself, such as `claude-code` or `Some Editor`. */
export function agentNamed(name: string): string | undefined {
  const lower = name.toLowerCase();
  const own = lower
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-+/, "")
    .slice(0, 40);
  return KNOWN_AGENTS.find((agent) => lower.includes(agent)) ?? (own && own !== OWNER ? own : undefined);
}

/** The agents whose shell this is, the likeliest first. It stops a misled agent, not one that scrubs its environment. */
export function agentsOfShell(env: Env): AgentSession[] {
  const known = SHELLS.filter(({ marks, isAgent }) => marks.some((name) => env[name]) || isAgent?.(env)).map(
    ({ agent, session }) => ({ agent, session: (session && env[session]) || undefined }),
  );
  if (known.length > 0 || !env.AI_AGENT) return known;
  // Any agent may name itself in AI_AGENT, often with its version.
  return [{ agent: agentNamed(env.AI_AGENT.replace(/[@_]\d.*/s, "")) ?? "agent", session: undefined }];
}

export const agentOfShell = (env: Env): string | undefined => agentsOfShell(env)[0]?.agent;

/** For an act that opens no store, and so has no caller but its shell. */
export function ownerOnlyInShell(env: Env, act: string): void {
  const agent = agentOfShell(env);
  ownerOnly({ origin: agent ? "agent" : "owner", agent }, act);
}
