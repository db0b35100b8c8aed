// The write path refuses what the denylist matches, but by then it would have been in the state database.
import { isDenial, type KedgeError } from "../model/errors.ts";
import { queueDenial } from "../recall/rules/notices.ts";
import type { Database } from "../store/sqlite.ts";
import type { Storage } from "../store/storage.ts";
import type { SessionProgress } from "./extract.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { count } from "./tally.ts";

const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : typeof value === "string" ? [value] : [];

/** The refusal of the first text that the denylist matches, anywhere in the value. */
function denialOf(storage: Storage, value: unknown): KedgeError | undefined {
  try {
    for (const text of textsIn(value)) storage.refuseDenied(text);
    return undefined;
  } catch (error) {
    if (isDenial(error)) return error;
    throw error;
  }
}

export const isAllowed = (storage: Storage, value: unknown): boolean => !denialOf(storage, value);

/** Counts and logs the findings that it drops. Of a rule, the user is told. */
export function withoutDenied(storage: Storage, state: Database, findings: Finding[]): Finding[] {
  return findings.filter(({ type, agent, session, title, body, isLive = false }) => {
    const denial = denialOf(storage, [title, body]);
    if (!denial) return true;
    storage.log.error(`A captured ${type} was refused. ${denial.message}`);
    count(state, agent, { failed: 1 });
    if (type === "rule") queueDenial(state, sourceKey("denied", session, body), isLive);
    return false;
  });
}

/** A turn whose question or files are denied could give no episode. A later reply may still replace a denied one. */
export function progressWithoutDenied(storage: Storage, progress: SessionProgress): SessionProgress {
  const failures = progress.failures.filter((failure) => isAllowed(storage, failure));
  const { turn } = progress;
  if (!turn || !isAllowed(storage, [turn.asked, turn.files])) return { ...progress, failures, turn: undefined };
  const isClean = isAllowed(storage, [turn.conclusion, turn.beforeComment]);
  return { ...progress, failures, turn: isClean ? turn : { ...turn, conclusion: "", beforeComment: undefined } };
}
