// What the owner has decided about published memories. Each decision is a row on the ledger, and holds none of their text.
import type { RowDraft } from "../../ledger/row.ts";
import { changedGuard, includesGuard } from "../../model/guards.ts";
import type { Guard } from "../../model/schemas/rule.ts";
import { OWNER } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";

export const CHOICE_OP = "published.";

/** The sum of the rows about one id. A later row replaces the fields that it has. */
export type Choice = {
  /** The store's copy as it was when the owner published it. While it is so, the file stands in for it. */
  copy_sha256?: string;
  /** What was written to the file then. */
  file_sha256?: string;
  /** The parts of the copy's guard, as the file spells them. */
  written?: string[];
  /** The store's copy is the owner's own again, whatever becomes of the file. */
  kept?: boolean;
  muted?: boolean;
  /** The parts of the guard that the owner has agreed to, and those of the whole guard that they last decided on. */
  accepted?: string[];
  decided?: string[];
};

export const choiceRow = (
  act: "write" | "mute" | "unmute" | "keep" | "guard",
  id: string,
  choice: Choice,
): RowDraft => ({
  actor: OWNER,
  op: CHOICE_OP + act,
  path: "",
  content_sha256: "",
  extra: { id, ...choice },
});

const partHash = (part: "command" | "path" | "block", words = ""): string => sha256Hex(`${part} ${words}`).slice(0, 24);

export const guardParts = ({ commands = [], paths = [], block }: Partial<Guard> = {}): string[] => [
  ...commands.map((words) => partHash("command", words)),
  ...paths.map((glob) => partHash("path", glob)),
  ...(block ? [partHash("block")] : []),
];

/** What the file has dropped from a guard goes at once. What it has added stops nothing until the owner agrees. */
export function consentedGuard(
  offered: Guard | undefined,
  { accepted = [], decided = [] }: Choice,
): { guard: Guard | undefined; proposed_guard: Guard | undefined } {
  const guard = changedGuard(undefined, {
    commands: offered?.commands.filter((words) => accepted.includes(partHash("command", words))),
    paths: offered?.paths.filter((glob) => accepted.includes(partHash("path", glob))),
    block: offered?.block && accepted.includes(partHash("block")),
  });
  const isSettled = includesGuard(guard, offered) || guardParts(offered).every((part) => decided.includes(part));
  return { guard, proposed_guard: isSettled ? undefined : offered };
}
