// The figures that come from the judges' answers.
import { eventsOf, tally } from "./figures.js";
import { relevanceFigures } from "./relevance.js";
import { repeatedErrors } from "./repeated-errors.js";
import { TASKS } from "./tasks.js";
import { share, shareOf } from "./text.js";

const itemsOf = (cases) => cases.flatMap(({ items }) => items);

export function judgedFigures(replays, labels) {
  const isJudged = ({ id }) => labels.has(id);
  const isTrue = (field) => (item) => labels.get(item.id)?.[field] === true;
  const ofItems = (items, field) => shareOf(items.filter(isJudged), isTrue(field));
  const judged = (cases) => cases.filter(({ items }) => items.every(isJudged));
  const anyIs = (field) => (each) => each.items.some(isTrue(field));

  /** The share of `total` occasions that got a good line. While some cases wait, the judged ones stand for them. */
  function reach(cases, field, total) {
    const done = judged(cases);
    const good = done.filter(anyIs(field)).length;
    if (done.length === cases.length) return share(good, total);
    return done.length === 0 ? "not judged" : `about ${share(Math.round((good * cases.length) / done.length), total)}`;
  }

  const cases = Object.fromEntries(Object.entries(TASKS).map(([name, casesOf]) => [name, replays.flatMap(casesOf)]));
  const { fixes } = cases;
  const briefings = cases.briefings.filter(({ period }) => period);
  const injections = cases.injections.filter(({ event }) => event.kind === "prompt");
  const hasHistory = replays.every(({ sessions }) => sessions[0].commit);
  const usefulIn = (wanted) =>
    ofItems(itemsOf(briefings.filter(({ period, isComparable }) => isComparable && period === wanted)), "useful");
  const usefulOf = (wanted) =>
    ofItems(
      itemsOf(briefings).filter(({ kind }) => kind === wanted),
      "useful",
    );
  const repeats = new Set(replays.flatMap(({ sessions }) => repeatedErrors(sessions)));
  const fixesForRepeats = fixes.filter(({ event }) => repeats.has(event));
  const waiting = Object.entries(cases).map(
    ([name, all]) => `${name} ${itemsOf(all).filter((i) => !isJudged(i)).length}`,
  );
  return {
    "Useful briefing lines": ofItems(itemsOf(briefings), "useful"),
    "  around the tenth session": usefulIn("tenth"),
    "  in the last sessions": usefulIn("last"),
    ...Object.fromEntries(tally(itemsOf(briefings), "kind").map(([kind]) => [`  of kind ${kind}`, usefulOf(kind)])),
    "Relevant prompt injections": shareOf(judged(injections), anyIs("relevant")),
    "  line by line": ofItems(itemsOf(injections), "relevant"),
    "Prompts with a relevant injection": reach(injections, "relevant", eventsOf(replays, "prompt").length),
    "Served fixes that are right": ofItems(itemsOf(fixes), "right"),
    "Repeated errors served a right fix": reach(fixesForRepeats, "right", repeats.size),
    ...(hasHistory && relevanceFigures(replays, cases, labels)),
    "Items not yet judged": waiting.join(", "),
  };
}
