import { createRequire } from "node:module";
import { IS_WINDOWS, windowsProgram } from "./system.ts";

/** Ends a detached child, with whatever it has started. Windows has no process groups, so taskkill walks the tree. */
export function killTree(pid: number | undefined): void {
  if (!pid) return;
  if (IS_WINDOWS) {
    const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
    const options = { stdio: "ignore", windowsHide: true } as const;
    if (spawnSync(windowsProgram("taskkill.exe"), ["/F", "/T", "/PID", String(pid)], options).status === 0) return;
  }
  try {
    process.kill(IS_WINDOWS ? pid : -pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
