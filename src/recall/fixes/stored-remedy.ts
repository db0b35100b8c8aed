import type { Memory } from "../../model/schemas/memory.ts";
import { shellCalls } from "../../model/shell.ts";
import { REMEDY_TAG, remedyTag } from "../index/error-signature.ts";
import { fixingChange, gistOfStep, stepFixes } from "./remedies.ts";

const UNTAGGED =
  /^`(.{1,1000}?)` failed: (.+)\n(?:`(.{1,1000}?)` worked instead(, after `.+`)?|It worked after `(.+)`)\.$/;

const lastCall = (command: string): string[] => shellCalls(command).at(-1)?.words ?? [];

/**
 * The tag that a fix shares with its duplicates. Release 0.1.0 gave none, and took any success for a remedy, so its fixes
 * are judged by their text. Undefined for one that would not be captured today.
 */
export function remedyOf({ tags, body, origin }: Memory): string | undefined {
  const tag = tags.find((one) => one.startsWith(REMEDY_TAG));
  if (tag) return tag;
  const [, failed, error, worked, andSteps, steps = ""] = UNTAGGED.exec(body) ?? [];
  // Someone has written it, or has reworded it since.
  if (origin !== "captured" || !failed || !error) return remedyTag(body);
  if (worked) {
    const gist = andSteps ? undefined : fixingChange(error, lastCall(failed), lastCall(worked));
    return gist === undefined ? undefined : remedyTag(gist);
  }
  const calls = steps.split("`, then `").map(lastCall);
  return calls.every((words) => stepFixes(error, words)) ? remedyTag(gistOfStep(calls.at(-1) ?? [])) : undefined;
}
