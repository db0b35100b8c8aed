// Tells from a text's own words that it goes back on an earlier choice.
import { speaksOfAbsence } from "../../model/absence.ts";
import { identifierTerm } from "../index/terms.ts";
import { decisionParts } from "./decision-text.ts";

const CHANGE_OF_MIND = /\b(?:changed (?:my|our) minds?|change of plans?|on second thoughts?)\b/i;

export const changesMind = (text: string): boolean => CHANGE_OF_MIND.test(text);

const absentNames = (text: string): string[] =>
  [...text.matchAll(/\w+/g)].flatMap(({ 0: word, index }) =>
    identifierTerm(word) && speaksOfAbsence(text, index) ? word : [],
  );

/** The identifiers that both the user and the agent speak of as given up. One of them alone often says "not" in passing. */
export function droppedNames(asked: string, reply: string): string[] {
  const names = absentNames(asked);
  return names.length > 0 ? absentNames(reply).filter((name) => names.includes(name)) : [];
}

/** Whether a captured decision has the user's change of mind, or drops a name that the `earlier` text had chosen. */
export function goesBackOn(earlier: string, decision: string): boolean {
  const { asked, told, settled } = decisionParts(decision);
  const said = `${asked}\n${told}`;
  const chosen = decisionParts(earlier).settled || earlier;
  const wasChosen = (name: string): boolean =>
    chosen.split(/\W+/).includes(name) && !absentNames(chosen).includes(name);
  return changesMind(said) || droppedNames(said, settled).some(wasChosen);
}
