/** Ends a detached child, with whatever it has started. */
export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
