import type { CaptureHealth } from "../capture/sessions/capture-health.ts";
import type { Problem } from "../model/errors.ts";
import type { ClientReport } from "../setup/inspect.ts";

export interface Check {
  id: string;
  level: "warning" | "error";
  /** What must hold. */
  explanation: string;
  remedy: string;
  ok: boolean;
  /** Damage that another check reports made this one impossible to judge. */
  skipped: boolean;
  findings: Problem[];
}

function check(id: string, explanation: string, findings: Problem[]): Check {
  const remedy = findings[0]?.remedy || "Run `kedge init` to connect the clients again.";
  return { id, level: "error", explanation, remedy, ok: findings.length === 0, skipped: false, findings };
}

/** Checks that memory is reaching the store from the clients. These checks never freeze a store. */
export function captureChecks(clients: ClientReport[], { gaps, heard }: CaptureHealth): Check[] {
  const gapsOf = (wanted: string): Problem[] =>
    gaps.flatMap(({ kind, ...finding }) => (kind === wanted ? finding : []));
  const entries = clients.flatMap(({ problems }) => problems.map((message) => ({ message, remedy: "" })));
  // A client that skips the hooks leaves nothing to count.
  const skipped = clients.flatMap(({ name, pending }) => {
    return pending?.isOverdue && !heard.includes(name) ? { message: pending.message, remedy: pending.remedy } : [];
  });
  return [
    check("client-entries", "Every connected client still has Kedge's hooks and MCP server.", entries),
    check("capture-format", "Every client's session logs are understood.", gapsOf("format")),
    check("capture-running", "Sessions that run are captured.", [...gapsOf("silence"), ...skipped]),
    check("capture-backlog", "What was captured reaches the store.", gapsOf("backlog")),
  ];
}
