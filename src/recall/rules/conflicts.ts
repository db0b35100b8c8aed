// Suspects, from their wording, that two rules cannot both hold. A suspicion is only ever shown: it retires nothing.
import { STOP_WORDS } from "../index/stop-words.ts";
import { termsOf } from "../index/terms.ts";
import { alternativesOf } from "../wording/alternatives.ts";

const READ_CHARS = 500;
const MOST_MARKED = 2;

const CLAUSE_END = /[,;:.!](?: |$)| (?:but|and)(?= (?:never|always|use|do|don't) )| (?=instead of |rather than )/;
const FORBIDS = /\b(?:never|not|no|avoid|stop|instead of|rather than|dont)\b|n['’]t\b/;
const WITHDRAWS = /\b(?:scrap|drop|forget|ignore)\b.{0,200}\brule\b|\brule\b.{0,200}\b(?:no longer|any ?more)\b/;
/** As stems: the words that any rule may have, whatever it is about. */
const GENERIC_RULE_TERMS: ReadonlySet<string> = new Set(
  `alwai never ever us avoid stop instead rather prefer rememb go forward rule scrap drop forget ignor longer anymor
  appli fine allow switch move project repo directli futur`.split(/\s+/),
);

export interface RuleText {
  id: string;
  text: string;
  supersedes?: string[] | undefined;
  paths?: string[] | undefined;
  isPersonal?: boolean | undefined;
  isPublished?: boolean | undefined;
}

interface Clause {
  rule: RuleText;
  stance: "wants" | "forbids" | "withdraws";
  terms: string[];
  /** The known alternatives that it picks from, such as package managers, and its other terms. */
  choice?: { among: string; name: string; scope: string[] } | undefined;
}

export const ruleTerms = (text: string): string[] =>
  [...new Set(termsOf(text, "query"))].filter((term) => !STOP_WORDS.has(term) && !GENERIC_RULE_TERMS.has(term));

function choiceIn(clause: string, terms: string[]): Clause["choice"] {
  const name = clause.split(/[^\w-]+/).find((word) => alternativesOf(word)?.isTechnical);
  const alternatives = name && alternativesOf(name);
  if (!alternatives) return undefined;
  const implied = termsOf([name, ...alternatives.job].join(" "));
  return {
    among: alternatives.names,
    name,
    scope: terms.filter((term) => !implied.includes(term) && !/^\d+$/.test(term)),
  };
}

function clausesOf(rule: RuleText): Clause[] {
  return rule.text
    .slice(0, READ_CHARS)
    .toLowerCase()
    .split(CLAUSE_END)
    .flatMap((clause) => {
      const terms = ruleTerms(clause);
      const stance = WITHDRAWS.test(clause) ? "withdraws" : FORBIDS.test(clause) ? "forbids" : "wants";
      const choice = stance === "wants" ? choiceIn(clause, terms) : undefined;
      return terms.length > 0 ? { rule, stance, terms, choice } : [];
    });
}

const isPartOf = (some: string[], all: string[]): boolean => some.every((term) => all.includes(term));

/** A rule for some paths has no quarrel with a rule for others, and is an exception to a wider one of its own store. */
function haveOneScope({ rule: a }: Clause, { rule: b }: Clause): boolean {
  if (a.paths && b.paths) return a.paths.some((glob) => b.paths?.includes(glob));
  return a.paths === b.paths || !a.isPersonal !== !b.isPersonal || !a.isPublished !== !b.isPublished;
}

function opposes(a: Clause, b: Clause): boolean {
  if (a.stance === "withdraws") return isPartOf(a.terms, b.terms);
  if (a.stance !== b.stance) return isPartOf(a.terms, b.terms) && 2 * a.terms.length >= b.terms.length;
  const [one, other] = [a.choice, b.choice];
  return !!one && one.among === other?.among && one.name !== other.name && isPartOf(one.scope, other.scope);
}

/** For each rule that may conflict with others, their ids. With `only`, pairs that have none of those are not compared. */
export function suspectedConflicts(rules: RuleText[], only?: RuleText[]): Map<string, string[]> {
  const marks = new Map<string, string[]>();
  const mark = (id: string, other: string): void => {
    const known = marks.get(id) ?? [];
    if (known.length < MOST_MARKED && !known.includes(other)) marks.set(id, [...known, other]);
  };
  const markBoth = (a: string, b: string): void => {
    mark(a, b);
    mark(b, a);
  };
  if (rules.length < 2) return marks;
  // A replacement that was proposed, and not carried out.
  for (const { id, supersedes = [] } of rules)
    for (const other of supersedes) if (rules.some((rule) => rule.id === other)) markBoth(id, other);
  const clauses = rules.flatMap(clausesOf);
  const isWanted = ({ rule }: Clause): boolean => !only || only.some(({ id }) => id === rule.id);
  const wanted = clauses.filter(isWanted);
  for (const a of clauses)
    for (const b of isWanted(a) ? clauses : wanted)
      if (a.rule !== b.rule && opposes(a, b) && haveOneScope(a, b)) markBoth(a.rule.id, b.rule.id);
  return marks;
}
