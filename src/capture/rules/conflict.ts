import { type Demands, demandsOf, stem } from "./demands.ts";
import { allRivals } from "./rivals.ts";

const NUMBER = /^v?\d/;
const LIMIT = /^(?:max|maximum|limit|length|width|timeout|version|port)$/;
const FORM = /\b(?:keep|store|represent) ([\w ]{1,30}?) as /i;
/** Only as an order, since "you always forget the rule" is a reminder. "Ignore the rule" is too often for once. */
const WITHDRAWS =
  /^(?:(?:actually|ok|okay|so|and|also|please|just|let's|(?:you|we) can|from now on),? )*(?:forget|drop|scrap) (?:about )?(?:(?:(?:the|that|my|our) rule|what i said) (?:about|on|against) ([^,.;!]+)|(?:the|that|my|our) ([^,.;!]{1,40}?) rule(?= *(?:[,.;!]|$)))|\b(?:rule (?:about|on|against) ([^,.;!]+?)|the ([^,.;!]{1,40}?) rule) (?:no longer applies|doesn't apply any ?more|is (?:gone|obsolete|dropped))/i;
/** A ban on "new dependencies" is lifted by leave to add "dependencies". */
const UNSAID = ["new", "ani"];

let familyByWord: Map<string, string> | undefined;
function familyOf(word: string): string | undefined {
  if (NUMBER.test(word)) return "number";
  familyByWord ??= new Map([...allRivals()].map(([name, { names }]) => [stem(name), names]));
  return familyByWord.get(word) ?? (word.includes("/") ? "path" : undefined);
}

const without = (words: string[], others: string[]) => words.filter((word) => !others.includes(word));
const allWords = ({ wanted, rejected, scope }: Demands) => [...wanted, ...rejected.flat(), ...scope];

const hasRivalIn = (word: string, others: string[]) =>
  familyOf(word) !== undefined && others.some((other) => familyOf(other) === familyOf(word));

/** Whether one rule forbids just what the other asks for, and the other asks for nothing that would be lost. */
function forbids(rule: Demands, other: Demands): boolean {
  return rule.rejected.some((phrase) => {
    const isAskedFor =
      without(phrase, [...other.wanted, ...UNSAID]).length === 0 && without(phrase, rule.wanted).length > 0;
    const unmentioned = without(other.wanted, allWords(rule)).filter((word) => !hasRivalIn(word, rule.wanted));
    const namesRivals = phrase.some((word) => hasRivalIn(word, rule.wanted));
    // One word may qualify the choice ("plain fetch"), but only if the rule has no other subject.
    const hasOtherSubject = without(rule.wanted, allWords(other)).some((word) => !familyOf(word));
    return isAskedFor && (unmentioned.length === 0 || (namesRivals && !hasOtherSubject && unmentioned.length <= 1));
  });
}

/** Whether the rules differ only in a choice between rivals, such as two tools or two numbers. */
function choosesAnother(later: string[], earlier: string[]): boolean {
  const [added, dropped] = [without(later, earlier), without(earlier, later)];
  const choice = added.find((word) => hasRivalIn(word, dropped));
  if (!choice) return false;
  const isBeside = (word: string) => familyOf(word) !== familyOf(choice) && !LIMIT.test(word);
  const hasSubject = later.length > added.length || !/^(?:number|path)$/.test(familyOf(choice) ?? "");
  const rest = [...added, ...dropped].filter(isBeside);
  return hasSubject && rest.every((word) => NUMBER.test(word) && familyOf(choice)?.startsWith("tabs"));
}

/** Whether one tool takes the place of another that is not among the known rivals. */
function swapsTool(later: string, next: Demands, old: Demands): boolean {
  const [tool = ""] = old.wanted;
  if (old.wanted.length !== 1 || next.wanted.length !== 1 || familyOf(tool) || next.wanted[0] === tool) return false;
  if (next.scope.length === 0) return next.rejected.some((phrase) => phrase.join() === tool);
  return next.scope.join() === old.scope.join() && /\binstead\b(?! of)|\b(?:switched|moved) to\b/i.test(later);
}

/** Whether the rules keep the same thing in different forms: "keep money as cents", "keep money as Money". */
function changesForm(later: string, earlier: string): boolean {
  const [next, old] = [later, earlier].map((rule) => FORM.exec(rule));
  if (!next || !old || next[1]?.toLowerCase() !== old[1]?.toLowerCase()) return false;
  const [wanted, before] = [demandsOf(later).wanted, demandsOf(earlier).wanted];
  const kept = demandsOf(next[1] ?? "").wanted;
  const form = without(wanted, kept);
  return form.length > 0 && without(before, kept).length > 0 && without(form, before).length === form.length;
}

/** The subject of "forget the rule about semicolons". Empty for any other sentence. */
export function withdrawnIn(sentence: string): string[] {
  const subject = WITHDRAWS.exec(sentence);
  return allWords(demandsOf(subject?.slice(1).join("").replace(/^no-/i, "") ?? ""));
}

function withdraws(sentence: string, rule: Demands): boolean {
  const subject = withdrawnIn(sentence);
  return subject.length > 0 && without(subject, allWords(rule)).length === 0;
}

/** Whether the later rule replaces the earlier. In doubt it does not: keeping both loses nothing. */
export function corrects(later: string, earlier: string): boolean {
  const [next, old] = [demandsOf(later), demandsOf(earlier)];
  if (swapsTool(later, next, old) || withdraws(later, old) || withdraws(earlier, next)) return true;
  if (without(next.scope, allWords(old)).length + without(old.scope, allWords(next)).length > 0) return false;
  if (restates(later, earlier)) return false;
  const bothPermit = /\b(?:also|too(?! \w)|as well)\b/i.test(later);
  if (bothPermit) return false;
  return (
    forbids(next, old) || forbids(old, next) || choosesAnother(next.wanted, old.wanted) || changesForm(later, earlier)
  );
}

/** Whether the later rule is the earlier again, but for emphasis, endings and small words. */
export function restates(later: string, earlier: string): boolean {
  const [next, old] = [demandsOf(later), demandsOf(earlier)];
  return allWords(next).length > 0 ? JSON.stringify(next) === JSON.stringify(old) : later === earlier;
}
