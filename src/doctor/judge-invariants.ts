import { plural } from "../model/text.ts";
import type { StorePaths } from "../store/home/index.ts";
import type { Cause, FrozenState } from "../store/maintenance.ts";
import type { Check } from "./checks.ts";
import { INVARIANTS, type Invariant } from "./invariants.ts";
import { type Breach, type Survey, surveyStore } from "./survey.ts";

export type StoreState = "READY" | FrozenState;

export interface Judged {
  invariant: Invariant;
  /** Undefined if it could not be judged. */
  breaches: Breach[] | undefined;
}

const SHOWN = 20;

export function judge(survey: Survey, invariants = INVARIANTS): Judged[] {
  const { damage } = survey.walk;
  const chain = !damage || damage.atTail;
  const has = { chain, rest: chain && !survey.isUnfinished };
  return invariants.map((invariant) => {
    if (invariant.needs && !has[invariant.needs]) return { invariant, breaches: undefined };
    const isOpen = ({ seq }: Breach): boolean => seq === undefined || !survey.acknowledged.has(seq);
    return { invariant, breaches: invariant.find(survey).filter(isOpen) };
  });
}

const FREEZING = INVARIANTS.filter(({ freezes }) => freezes);

/** What freezes the store now. */
export const findCauses = (storePaths: StorePaths): Cause[] => causesOf(judge(surveyStore(storePaths), FREEZING));

export function causesOf(judged: Judged[]): Cause[] {
  return judged.flatMap(({ invariant: { freezes: state, remedy: usual }, breaches = [] }) =>
    state ? breaches.map(({ message, remedy = usual, paths = [] }) => ({ state, message, remedy, paths })) : [],
  );
}

export function stateOf(causes: Cause[]): StoreState {
  return causes.some(({ state }) => state === "FROZEN_HUMAN") ? "FROZEN_HUMAN" : (causes[0]?.state ?? "READY");
}

export function checkOf({ invariant, breaches }: Judged): Check {
  const { id, level, explanation, remedy: usual } = invariant;
  const findings = (breaches ?? []).slice(0, SHOWN).map(({ message, remedy = usual }) => ({ message, remedy }));
  const hidden = (breaches?.length ?? 0) - SHOWN;
  if (hidden > 0) findings.push({ message: `And ${plural(hidden, "more finding")}.`, remedy: usual });
  return { id, level, explanation, remedy: usual, ok: findings.length === 0, skipped: !breaches, findings };
}
