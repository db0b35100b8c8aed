// Tells a wrong name, which the next session has no reason to type, from a way of working that it would try too.

const NO_SUCH_THING =
  /no such file|ENOENT|pathspec|refspec|unknown revision|invalid reference|not something we can merge|remote ref|cannot (?:find|open|access|stat)|can't open|could not find|does(?: not|n't) exist|(?:file|directory|path|branch) not found|no tests? (?:files )?found/i;

const lettersOf = (word: string): string => [...word].sort().join("");

/** Whether one letter is extra, missing or wrong. A digit is more often a version. */
function isOneLetterOff(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const rest = Math.max(a.length, b.length) - at - 1;
  const isSameAfter = rest === 0 || (Math.abs(a.length - b.length) <= 1 && a.slice(-rest) === b.slice(-rest));
  return isSameAfter && !/\d/.test(`${a[at]}${b[at]}`);
}

/** Whether the command that worked only puts right a misspelling, or the name of a file or branch. */
export function isSlip(failed: string, error: string, worked: string): boolean {
  const [typed, meant] = [failed.split(" "), worked.split(" ")];
  const [wrong, ...more] = typed.filter((word) => !meant.includes(word));
  const right = meant.find((word) => !typed.includes(word));
  if (wrong === undefined || right === undefined) return false;
  const isProgram = wrong === typed[0] && !wrong.includes("/");
  // `npm` and `pnpm` are a letter apart too.
  const isMisspelt = lettersOf(wrong) === lettersOf(right) || (!isProgram && isOneLetterOff(wrong, right));
  const isSameCall = typed.length === meant.length && !isProgram;
  return (isMisspelt && more.length === 0) || (isSameCall && NO_SUCH_THING.test(error));
}
