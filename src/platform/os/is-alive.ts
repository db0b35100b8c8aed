import { readIfPresent } from "../durable.ts";

export function isAlive(pid: number): boolean {
  try {
    // In a container with no init process, a process that has ended stays on as a zombie.
    return process.kill(pid, 0) && !readIfPresent(`/proc/${pid}/stat`)?.includes(") Z ");
  } catch {
    return false;
  }
}
