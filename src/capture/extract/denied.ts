// Applies the denylist during capture. The store would refuse such text too, but only after it had been in the state
// database.
import { isDenial, type KedgeError } from "../../model/errors.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { queueRefusal } from "../../recall/rules/notices.ts";
import type { StoreEngine } from "../../store/index.ts";
import { withTurnsThat } from "../decisions/subjects.ts";
import { count } from "../sessions/tally.ts";
import type { SessionProgress } from "./extractor.ts";
import { type Finding, sourceKey } from "./finding.ts";

const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : typeof value === "string" ? [value] : [];

/** The refusal of the first text that the denylist matches, anywhere in the value. */
function denialOf(engine: StoreEngine, value: unknown): KedgeError | undefined {
  try {
    for (const text of textsIn(value)) engine.refuseDenied(text);
    return undefined;
  } catch (error) {
    if (isDenial(error)) return error;
    throw error;
  }
}

export const isAllowed = (engine: StoreEngine, value: unknown): boolean => !denialOf(engine, value);

/** Drops, counts and logs the findings that the denylist matches. The user is told when a rule is dropped. */
export function withoutDenied(engine: StoreEngine, state: Database, findings: Finding[]): Finding[] {
  return findings.filter(({ type, agent, session, title, body, isLive = false }) => {
    const denial = denialOf(engine, [title, body]);
    if (!denial) return true;
    engine.log.error(`A captured ${type} was refused. ${denial.message}`);
    count(state, agent, { failed: 1 });
    if (type === "rule") queueRefusal(state, "denied", sourceKey("denied", session, body), isLive);
    return false;
  });
}

/** A turn whose question or files are denied could give no episode. A later reply may still replace a denied one. */
export function progressWithoutDenied(engine: StoreEngine, { turn, ...progress }: SessionProgress): SessionProgress {
  const failures = progress.failures.filter((failure) => isAllowed(engine, failure));
  const subjects = withTurnsThat(progress.subjects, (earlier) => isAllowed(engine, earlier));
  const unanswered = turn && { ...turn, conclusion: "", beforeComment: undefined, offer: "" };
  return { ...progress, failures, subjects, turn: [turn, unanswered].find((one) => isAllowed(engine, one)) };
}
