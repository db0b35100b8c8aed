// Each line of forms starts with the one that the others stand for. Forms with a second meaning ("left") are left out.
const FORMS = `go went gone goes, make made, take took taken, give gave given, get got gotten, meet met, win won, run ran,
see saw seen, buy bought, bring brought, build built, rebuild rebuilt, break broke broken, write wrote written,
rewrite rewrote rewritten, overwrite overwrote overwritten, override overrode overridden, find found, feel felt,
begin began begun, choose chose chosen, come came, become became, tell told, say said, think thought, teach taught,
keep kept, lose lost, send sent, spend spent, hold held, throw threw thrown, show shown, hide hid hidden, draw drew drawn,
eat ate eaten, drive drove driven, fly flew flown, grow grew grown, know knew known, pay paid, sell sold, catch caught,
freeze froze frozen, hang hung, hear heard, forget forgot forgotten, speak spoke spoken, sleep slept, stick stuck,
child children, person people, woman women, man men, index indices`;

/** English forms that no stemmer leads back to their word. */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  FORMS.split(/,\s/).flatMap((line) => {
    const [base = "", ...forms] = line.split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);
