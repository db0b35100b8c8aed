import { type Kind, OWNER } from "../../model/vocabulary.ts";

/** Which memories a reader may see, and which of those it asks for. */
export interface Scope {
  /** The agent that is reading; undefined for the owner, who sees everything. */
  reader?: string | undefined;
  isolated: boolean;
  acrossAgents?: boolean | undefined;
  /** Only this agent's memories. Naming another agent is asking across agents. */
  agent?: string | undefined;
  kind?: Kind | undefined;
  /** Only these, by their number in the catalog. */
  docs?: number[] | undefined;
}

/** The one rule for search, listing, MCP and injected context: a condition on the `memories` table, as `m`. */
export function scopeCondition(scope: Scope): { sql: string; values: string[] } {
  const parts: [sql: string, ...values: string[]][] = [];
  if (scope.reader !== undefined && scope.isolated) {
    // The origin counts too, or an agent could reach the others by labelling its memory as the owner's.
    parts.push([`(m.agent = ? OR (m.agent = '${OWNER}' AND m.origin <> 'agent'))`, scope.reader]);
  } else if (scope.reader !== undefined && !scope.acrossAgents && scope.agent === undefined) {
    parts.push(["(m.audience = 'project' OR m.agent = ?)", scope.reader]);
  }
  if (scope.agent !== undefined) parts.push(["m.agent = ?", scope.agent]);
  if (scope.kind !== undefined) parts.push(["m.kind = ?", scope.kind]);
  if (scope.docs) parts.push(["m.doc IN (SELECT value FROM json_each(?))", JSON.stringify(scope.docs)]);
  return { sql: parts.map(([sql]) => sql).join(" AND ") || "1", values: parts.flatMap(([, ...values]) => values) };
}

/** The agent whose own sessions are all that this reader may learn from, if agents are isolated. */
export const ownAgent = ({ isolated, reader }: Scope): string | undefined => (isolated ? reader : undefined);
