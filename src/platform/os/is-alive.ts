import { systemCode, unlessSystemError } from "../../model/errors.ts";
import { readIfPresent } from "../durable.ts";

/** A process that has ended answers signals until its parent collects it. Only Linux tells us cheaply. */
function isZombie(pid: number): boolean {
  // With /proc hidden, taking the process for alive is the safe answer.
  const stat = unlessSystemError(() => readIfPresent(`/proc/${pid}/stat`)?.toString("latin1")) ?? "";
  // The state follows the command's name, which may itself hold brackets.
  return /^\) [ZX]/.test(stat.slice(stat.lastIndexOf(")")));
}

/** Another user's process counts only with `ofAnyUser`, since it may have been given the id of one of ours that ended. */
export function isAlive(pid: number, { ofAnyUser = false } = {}): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return ofAnyUser && systemCode(error) === "EPERM";
  }
  return !isZombie(pid);
}
