// A claim that never held may be an example, or about another project. This tells the few that are wrong all the same.
import { isIgnored } from "../git/git.ts";
import type { Fails, Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { testClaim } from "./kinds.ts";
import { placeOf } from "./path.ts";
import type { Text } from "./text.ts";

/** What is to be done or found "in" some place may be another project's. */
const ELSEWHERE = /\b(?:in|inside|within|from|there|clone)\b/i;
const SAYS_WHERE = /\b(?:(?:is|are|lives?|located|defined|found|documented) (?:in|at|under)|see|refer to) [`* ]*$/i;

/** Whether the text says that something is at this path, which starts with one of the project's folders. */
function isSaidToBeHere({ prose }: Text, { start, end, readings: [claim] }: Stated, { tree }: Codebase): boolean {
  const first = /^(?:\.\/)?([^/]+)\/./.exec(claim?.name ?? "")?.[1];
  if (!claim || !first || !SAYS_WHERE.test(prose.slice(Math.max(0, start - 40), start))) return false;
  const isOurs = tree.read(placeOf({ ...claim, name: first }, tree.top) ?? "..").kind === "folder";
  return isOurs && !/^[`*]* (?:in|of|on|from|if|when|after)\b/.test(prose.slice(end, end + 12));
}

export function certainFailure(text: Text, stated: Stated, code: Codebase): Fails | undefined {
  const [claim] = stated.readings;
  if (!claim || stated.isGuess || claim.kind === "dependency") return undefined;
  const [result, ...others] = stated.readings.map((reading) => testClaim(reading, code));
  if (result?.holds !== false || others.some((other) => other?.holds !== false)) return undefined;
  if (claim.kind !== "path") {
    return result.isCertain && !(claim.kind === "script" && ELSEWHERE.test(text.prose)) ? result : undefined;
  }
  // A bare name among plain words is spelled as prose is, with a capital in a title, so its spelling proves nothing.
  const isExact = claim.name.includes("/") || text.prose[stated.start] === " ";
  const isCertain = stated.isCertain || isSaidToBeHere(text, stated, code) || (isExact && !!result.correction);
  return isCertain && !isIgnored(code.tree.top, placeOf(claim, code.tree.top) ?? "") ? result : undefined;
}
