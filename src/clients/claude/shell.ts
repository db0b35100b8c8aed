import type { ShellName } from "../../model/hook-event.ts";

export const shellOf = (tool: unknown): ShellName => (tool === "PowerShell" ? "powershell" : undefined);
