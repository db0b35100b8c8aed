import { stemmer } from "stemmer";
import { type Demands, demandsOf } from "./demands.ts";

/** Each line holds choices of which a project makes one. */
const RIVALS = `npm pnpm yarn bun
pip poetry uv pipenv conda
jest vitest mocha ava jasmine
pytest unittest
cypress playwright selenium
webpack vite rollup parcel
prettier biome dprint
black ruff yapf
maven gradle
moment dayjs date-fns luxon
axios fetch ky
redux zustand mobx jotai
prisma drizzle typeorm sequelize
winston pino bunyan
postgres postgresql mysql sqlite mongodb
tabs spaces
single double
camelcase snake_case kebab-case pascalcase
cents dollars floats decimal
seconds milliseconds
squash rebase
main master develop
up down even
british american
english german french spanish portuguese chinese japanese korean vietnamese`;

const NUMBER = /^v?\d/;
const LIMIT = /^(?:max|maximum|limit|length|width|timeout|version|port)$/;

let familyByWord: Map<string, string> | undefined;
function familyOf(word: string): string | undefined {
  if (NUMBER.test(word)) return "number";
  familyByWord ??= new Map(
    RIVALS.split("\n").flatMap((family) =>
      family.split(" ").map((name) => [/^[a-z]+$/.test(name) ? stemmer(name) : name, family] as const),
    ),
  );
  return familyByWord.get(word) ?? (word.includes("/") ? "path" : undefined);
}

const without = (words: string[], others: string[]) => words.filter((word) => !others.includes(word));
const allWords = ({ wanted, rejected, scope }: Demands) => [...wanted, ...rejected.flat(), ...scope];

/** Whether one rule forbids just what the other asks for, and the other asks for nothing that would be lost. */
function forbids(rule: Demands, other: Demands): boolean {
  return rule.rejected.some((phrase) => {
    const isAskedFor = without(phrase, other.wanted).length === 0 && without(phrase, rule.wanted).length > 0;
    const unmentioned = without(other.wanted, allWords(rule));
    const namesRivals = phrase.some(
      (word) => familyOf(word) && rule.wanted.some((own) => familyOf(own) === familyOf(word)),
    );
    // A word or two may qualify the choice ("integer cents"), but only if the rule has no other subject.
    const hasOtherSubject = without(rule.wanted, allWords(other)).some((word) => !familyOf(word));
    return isAskedFor && (unmentioned.length === 0 || (namesRivals && !hasOtherSubject && unmentioned.length <= 2));
  });
}

/** Whether the rules differ only in a choice between rivals, such as two tools or two numbers. */
function choosesAnother(later: string[], earlier: string[]): boolean {
  const [added, dropped] = [without(later, earlier), without(earlier, later)];
  const choice = added.find((word) => familyOf(word) && dropped.some((old) => familyOf(old) === familyOf(word)));
  if (!choice) return false;
  const isBeside = (word: string) => familyOf(word) !== familyOf(choice) && !LIMIT.test(word) && word !== "integ";
  const hasSubject = later.length > added.length || !/^(?:number|path)$/.test(familyOf(choice) ?? "");
  const rest = [...added, ...dropped].filter(isBeside);
  return hasSubject && rest.every((word) => NUMBER.test(word) && familyOf(choice)?.startsWith("tabs"));
}

/** Whether the later rule replaces the earlier. In doubt it does not: keeping both loses nothing. */
export function corrects(later: string, earlier: string): boolean {
  const [next, old] = [demandsOf(later), demandsOf(earlier)];
  if (without(next.scope, allWords(old)).length + without(old.scope, allWords(next)).length > 0) return false;
  if (restates(later, earlier)) return false;
  const bothPermit = /\b(?:also|too|as well)\b/i.test(later);
  return !bothPermit && (forbids(next, old) || forbids(old, next) || choosesAnother(next.wanted, old.wanted));
}

/** Whether the later rule is the earlier again, but for emphasis, endings and small words. */
export function restates(later: string, earlier: string): boolean {
  const [next, old] = [demandsOf(later), demandsOf(earlier)];
  return allWords(next).length > 0 ? JSON.stringify(next) === JSON.stringify(old) : later === earlier;
}
