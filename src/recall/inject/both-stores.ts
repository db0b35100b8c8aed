// How the project's rules, the personal ones and the published ones are given together.
import { comparable } from "../../model/text.ts";
import type { RuleText } from "../rules/conflicts.ts";

const CONFLICT = "Kedge: if two marked rules really do conflict, follow";

const firstLine = (text: string): string => text.split("\n", 1).join();

/**
 * Gives once what is in several places, and of the member's own and a published one the member's. A personal rule may
 * be the same sentence and then an agent's wording of it.
 */
export function withoutRepeats<Rule extends RuleText>(project: Rule[], personal: Rule[]): Rule[] {
  const own = project.filter(({ isPublished }) => !isPublished);
  const said = new Set(own.map(({ text }) => comparable(text)));
  const others = personal.filter(({ text }) => !said.has(comparable(text)));
  const typed = new Set(others.map(({ text }) => comparable(firstLine(text))));
  for (const { text } of others) said.add(comparable(text)).add(comparable(firstLine(text)));
  const isNew = ({ text }: Rule): boolean => !said.has(comparable(text)) && !!said.add(comparable(text));
  const published = project.filter((rule) => rule.isPublished && isNew(rule));
  return [...own.filter(({ text }) => !typed.has(comparable(text))), ...others, ...published];
}

/** What the agent is to do about the marks on the rules that it is told. */
export function conflictNotes(told: RuleText[], all: RuleText[], conflicts: Map<string, string[]>): string[] {
  if (!told.some(({ id }) => conflicts.has(id))) return [];
  const isMarked = (place: "isPersonal" | "isPublished"): boolean =>
    all.some((rule) => rule[place] && conflicts.has(rule.id));
  const ahead = [
    isMarked("isPublished") && "the user's own over a published one",
    isMarked("isPersonal") && "the project's over a personal one",
  ].filter(Boolean);
  return ahead.length > 0
    ? [`${CONFLICT} ${ahead.join(", then ")}, or else the later, and tell the user.`]
    : [`${CONFLICT} the later, and ask the user which to keep.`];
}

export const reviewCommand = (isPersonal: boolean | undefined): string =>
  isPersonal ? "`kedge review --personal`" : "`kedge review`";
