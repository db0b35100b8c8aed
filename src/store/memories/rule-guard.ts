import type { Caller } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";

const served = (memory: Memory | undefined): string | undefined =>
  memory?.status === "active" ? instructionOf(memory) : undefined;

/** Whether the caller needs the user's word to change a rule. Capture only ever writes what they typed. */
export const needsUsersWord = ({ agent, origin, mayRetireRules }: Caller): boolean =>
  agent !== undefined && origin !== "captured" && origin !== "team" && !mayRetireRules;

/** Refuses a change to what is served as the user's instruction, by whichever way it comes. Undefined is forgotten. */
export function refuseRuleChange(id: string, before: Memory | undefined, after: Memory | undefined): void {
  if (served(before) === served(after)) return;
  throw new KedgeError(
    "OWNER_ONLY",
    `${id} is a rule of the user's, which an agent cannot change by itself.`,
    'If they have just asked for that, give their sentence as "quote" to forget, or to remember with "supersedes".',
  );
}
