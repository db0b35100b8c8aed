// The figures that need no judge, for one replay or several.
import { fixesOf, injectionsOf, linesOf, OCCASIONS, parseContext, requestOf } from "./injected-text.js";
import { isFailure, repeatedErrors } from "./repeated-errors.js";
import { isBorderline, quoteOf, verdictOn, withLabels } from "./rule-labels.js";
import { share, shareOf } from "./text.js";

const labelsOf = (session, labelled) => labelled.filter((label) => label.session === session?.name);

export const eventsOf = (replays, kind) =>
  replays.flatMap(({ sessions }) => sessions.flatMap(({ events }) => events.filter((event) => event.kind === kind)));

export function activeRules({ sessions, memories }, labelled) {
  const rules = memories.filter(({ kind, status }) => kind === "preference" && status === "active");
  return rules.map((rule) => {
    const session = sessions.find(({ id }) => rule.session?.includes(id));
    return { text: quoteOf(rule), verdict: verdictOn(quoteOf(rule), labelsOf(session, labelled)) };
  });
}

function standInFigures(sessions, labelled) {
  const saves = sessions.flatMap((session) =>
    session.events
      .filter(({ kind }) => kind === "save")
      .map(({ isRefused, quote }) => (isRefused ? "refused" : verdictOn(quote, labelsOf(session, labelled)))),
  );
  if (saves.length === 0) return {};
  const count = (verdict) => saves.filter((save) => save === verdict).length;
  const right = share(count("right"), count("right") + count("junk"));
  return {
    "Stand-in agent's saves that are right": `${right}, and ${count("borderline")} borderline, ${count("refused")} refused`,
  };
}

/** How many items have each value of a field, the most common first. */
export function tally(items, field) {
  const counts = new Map();
  for (const item of items) counts.set(item[field], (counts.get(item[field]) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** A token is taken to be four characters. */
function costFigures(sessions) {
  const tokens = (isCounted) => {
    const each = sessions.map(({ events }) =>
      events.filter(isCounted).reduce((sum, { context }) => sum + parseContext(context).chars / 4, 0),
    );
    const mean = each.reduce((sum, count) => sum + count, 0) / each.length;
    return `mean ${Math.round(mean)}, largest ${Math.round(Math.max(...each))}`;
  };
  const lines = sessions.flatMap(({ events }) => events.flatMap(injectionsOf));
  const countAt = (wanted) => `${wanted} ${lines.filter(({ occasion }) => occasion === wanted).length}`;
  const anyIn = (isCounted) =>
    shareOf(sessions, ({ events }) => events.some((event) => isCounted(event) && injectionsOf(event).length > 0));
  const isNoBriefing = ({ kind }) => kind !== "start";
  return {
    "Tokens a session beyond rules (chars / 4)": tokens(() => true),
    "  without briefings": tokens(isNoBriefing),
    "Lines beyond rules, by occasion": OCCASIONS.map(countAt).join(", "),
    "  by kind": tally(lines, "kind")
      .map((pair) => pair.join(" "))
      .join(", "),
    "Sessions with such a line": anyIn(() => true),
    "  outside briefings": anyIn(isNoBriefing),
  };
}

export function figures(replays, labelled) {
  const sessions = replays.flatMap((replay) => replay.sessions);
  const per100 = ({ length }) => `${((100 * length) / sessions.length).toFixed(1)} per 100 sessions (${length})`;
  const rules = replays.flatMap((replay) => activeRules(replay, labelled));
  const rulesThatAre = (wanted) => per100(rules.filter(({ verdict }) => verdict === wanted));
  const prompts = eventsOf(replays, "prompt");
  const matched = sessions.flatMap((session) => withLabels(session.events, labelsOf(session, labelled)));
  const asked = (test) =>
    shareOf(
      matched.filter(({ label }) => test(label)),
      ({ event }) => requestOf(event),
    );
  const lastHolds = (wanted) =>
    shareOf(replays, ({ lastBriefing }) => linesOf(lastBriefing).some(({ kind }) => kind === wanted));
  const reads = eventsOf(replays, "file").filter(({ exists }) => exists !== undefined);
  const failures = eventsOf(replays, "command").filter(isFailure);
  const repeats = replays.flatMap((replay) => repeatedErrors(replay.sessions));
  return {
    "Sessions; prompts": `${sessions.length}; ${prompts.length}`,
    "Labelled prompts that were played": share(matched.length, sessions.flatMap((s) => labelsOf(s, labelled)).length),
    "Active rules that are right": rulesThatAre("right"),
    "Active rules that are borderline": rulesThatAre("borderline"),
    "Active rules that are junk": rulesThatAre("junk"),
    "Inbox items": per100(replays.flatMap(({ inbox }) => inbox)),
    "Prompts with a rule, asked to save": asked(({ rules }) => rules.length > 0),
    "Other prompts, asked to save": asked((label) => label.rules.length === 0 && !isBorderline(label)),
    ...standInFigures(sessions, labelled),
    "Prompts with an injection": shareOf(prompts, (prompt) => linesOf(prompt).length > 0),
    "Requests to save a decision": per100(
      sessions.flatMap(({ events }) => events.filter(({ context }) => parseContext(context).decisionRequest)),
    ),
    ...costFigures(sessions),
    ...(reads.length > 0 && { "Files read that the repository had": shareOf(reads, ({ exists }) => exists) }),
    "Last briefings with working commands": lastHolds("command"),
    "Last briefings with where work left off": lastHolds("left off"),
    "Failures that repeat an earlier session's": share(repeats.length, failures.length),
    "Repeated errors served a fix": shareOf(repeats, (event) => fixesOf(event).length > 0),
    "Errors in Kedge's log": String(replays.flatMap(({ errors }) => errors).length),
  };
}
