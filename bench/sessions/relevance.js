// How much of all that hooks inject beyond the user's rules was judged to be of use.
import { tally } from "./figures.js";
import { OCCASIONS } from "./injected-text.js";
import { inJudgingOrder } from "./tasks.js";
import { share, shareOf } from "./text.js";

/** `isGood` is undefined for a line that has not been judged. */
function linesIn({ briefings, injections, fixes }, labels) {
  const read = (cases, field, occasion) =>
    cases.flatMap(({ session, items }) =>
      items.map((item) => ({ session, occasion, ...item, isGood: labels.get(item.id)?.[field] })),
    );
  const lines = [
    ...read(briefings, "useful", "briefing"),
    ...read(injections, "relevant"),
    ...read(fixes, "right", "error"),
  ];
  return lines.filter(({ kind }) => kind !== "rule");
}

const isJudged = ({ isGood }) => isGood !== undefined;
const isGood = (line) => line.isGood === true;

/** While some lines wait, the judged ones of each occasion stand for the rest of it. */
function goodShare(lines) {
  if (lines.every(isJudged)) return shareOf(lines, isGood);
  let good = 0;
  for (const [wanted, count] of tally(lines, "occasion")) {
    const judged = lines.filter((line) => line.occasion === wanted && isJudged(line));
    if (judged.length === 0) return `not judged (${lines.length})`;
    good += (count * judged.filter(isGood).length) / judged.length;
  }
  return `about ${share(Math.round(good), lines.length)}, from ${lines.filter(isJudged).length} judged`;
}

/** Counts sessions in the judges' order, up to the first that waits: all wholly judged ones would favour the quiet. */
function sessionsServed(sessions, lines) {
  const each = sessions.toSorted(inJudgingOrder).map((session) => lines.filter((line) => line.session === session));
  const waiting = each.findIndex((own) => !own.every(isJudged));
  const served = shareOf(waiting < 0 ? each : each.slice(0, waiting), (own) => own.some(isGood));
  return waiting < 0 ? served : `${served}, of ${sessions.length} in all`;
}

export function relevanceFigures(replays, cases, labels) {
  const sessions = replays.flatMap((replay) => replay.sessions);
  const lines = linesIn(cases, labels);
  const later = lines.filter(({ occasion }) => occasion !== "briefing");
  const where = (field, value) => goodShare(lines.filter((line) => line[field] === value));
  return {
    "Relevant lines beyond rules": goodShare(lines),
    "  without briefings": goodShare(later),
    ...Object.fromEntries(OCCASIONS.map((occasion) => [`  occasion ${occasion}`, where("occasion", occasion)])),
    ...Object.fromEntries(tally(lines, "kind").map(([kind]) => [`  kind ${kind}`, where("kind", kind)])),
    "Sessions with a relevant line": sessionsServed(sessions, lines),
    "  outside briefings": sessionsServed(sessions, later),
  };
}
