// The user's rules, as a session or a subagent gets them.

import { agentWordingOf } from "../../model/rules.ts";
import { oneLine, plural, shorten } from "../../model/text.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { ruleTerms, suspectedConflicts } from "../rules/conflicts.ts";
import { ended, isNews, quoted } from "../rules/notices.ts";
import { type UsersRule, type UsersRules, usersRules } from "../rules/users-rules.ts";
import { conflictNotes, reviewCommand, withoutRepeats } from "./both-stores.ts";
import { bytesOf, type Context, joinContexts, ruleLine } from "./context.ts";
import { codeNote, defuse } from "./fence.ts";
import type { InjectionTarget } from "./pack.ts";

/** Room for the heading, and for word of what is missing. */
const FRAME_BYTES = 600;
/** The version of the conflict check. Raise it when the same rules would be marked differently. */
const COMPARISON = 2;
const WORDING_CHARS = 280;

/** A rule is never withheld for the code's having changed, which may be just when it is being broken. */
function commentsOn({ judge }: InjectionTarget, { id, text, memory }: UsersRule): string[] {
  const wording = memory.tags.includes(OUTSIDE_TAG) ? "" : shorten(oneLine(agentWordingOf(memory)), WORDING_CHARS);
  const addsWords = wording !== "" && ruleTerms(wording).some((term) => !ruleTerms(text).includes(term));
  const note = codeNote(id, judge.judge(memory));
  return [
    ...(addsWords ? [`- [${id}, as ${memory.agent} understood it] ${defuse(wording)}`] : []),
    ...(note ? [note] : []),
  ];
}

/** Comparing takes milliseconds and rules seldom change, so the last answer is kept with the revisions that it is for. */
function conflictsAmong({ state }: InjectionTarget, rules: UsersRule[]): Map<string, string[]> {
  if (rules.length < 2) return new Map();
  const revisions = `${COMPARISON} ${rules.map(({ id, entry }) => `${id}@${entry.hash.slice(0, 12)}`).join()}`;
  const known = state.get<{ marks: string }>("SELECT marks FROM rule_conflicts WHERE rules = ?", revisions);
  if (known) return new Map(JSON.parse(known.marks));
  const marks = suspectedConflicts(rules);
  state.run(
    "INSERT OR REPLACE INTO rule_conflicts (rowid, rules, marks) VALUES (1, ?, ?)",
    revisions,
    JSON.stringify([...marks]),
  );
  return marks;
}

const ALL_RULES = "kedge list --kind preference";

/** `first` is one of the rules that did not fit, unless none of them was even read. */
function unfitWords(count: number, first: UsersRule | undefined): Context {
  if (count === 0) return {};
  const start = `Kedge: ${plural(count, "rule")} did not fit in this briefing`;
  const named =
    first && `${count > 1 ? ", such as" : ":"} ${ended(quoted(first.text))} To put it first: kedge pin ${first.id}`;
  return {
    notes: [`${start}: \`${ALL_RULES} --json\` has them all.`],
    messages: [start + (named ?? `. To make room, forget some: ${ALL_RULES}`)],
  };
}

function withheldWords({ length: count }: string[], isPersonal: boolean): Context {
  const line = `Kedge: ${plural(count, "rule is", "rules are")} withheld for an outside edit: see ${reviewCommand(isPersonal)}.`;
  return count > 0 ? { notes: [line], messages: [line] } : {};
}

function lapsedMessage({ state }: InjectionTarget, lapsed: { id: string }[]): string[] {
  const { length } = lapsed.filter(({ id }) => isNews(state, id, "lapsed"));
  if (length === 0) return [];
  return [
    `Kedge: ${plural(length, "rule")} that an earlier version captured ${length === 1 ? "is" : "are"} no longer briefed. ` +
      "`kedge list --lapsed` shows them, `kedge inbox accept ID` keeps one, and `kedge forget --lapsed` clears the rest.",
  ];
}

/** The member's own rules have first call on the room: those of this session, and then the oldest. */
function rulesForEveryFile(target: InjectionTarget): Omit<UsersRules, "withheld"> & { withheld: [string[], string[]] } {
  const { state, shown, capBytes, personal } = target;
  const wanted = { chars: capBytes, session: shown.session, isUnscoped: true };
  const own = usersRules(target, wanted);
  const mine = personal((store) => usersRules({ ...store, state }, wanted));
  const team = usersRules(target, { chars: capBytes, isUnscoped: true, isPublished: true });
  const turn = ({ entry }: UsersRule): number => (entry.published ? 2 : Number(entry.session !== shown.session));
  const all = withoutRepeats([...own.rules, ...team.rules], mine?.rules ?? []);
  return {
    rules: all.sort((a, b) => turn(a) - turn(b) || a.entry.created_ms - b.entry.created_ms),
    lapsed: own.lapsed,
    withheld: [own.withheld, mine?.withheld ?? []],
    unread: own.unread + (mine?.unread ?? 0) + team.unread,
  };
}

/**
 * The rules that fit the client's cap, whole and oldest first. What the agent and the code add to them is returned
 * apart. The room for the `pinned` has been set aside already.
 */
export function briefRules(target: InjectionTarget, pinned: string[]): { context: Context; comments: string[] } {
  const { canon, shown, capBytes } = target;
  const { rules, lapsed, withheld, unread } = rulesForEveryFile(target);
  const conflicts = conflictsAmong(target, rules);
  const told: UsersRule[] = [];
  let room = capBytes - FRAME_BYTES;
  const unfit: UsersRule[] = [];
  for (const rule of rules) {
    if (shown.has(rule.entry) || (!conflicts.has(rule.id) && canon().isLoaded(rule.text))) continue;
    const line = ruleLine(rule, conflicts.get(rule.id));
    const size = pinned.includes(rule.id) ? 0 : bytesOf({ notes: [line] }) + 1;
    if (size <= room) {
      room -= size;
      told.push(rule);
    } else unfit.push(rule);
  }
  told.sort((a, b) => a.entry.created_ms - b.entry.created_ms || a.entry.doc - b.entry.doc);
  const offers = told.map((rule) => ({ ...rule, line: ruleLine(rule, conflicts.get(rule.id)) }));
  shown.add(offers, target.occasion);
  target.shown.leaveOut(withheld.flat().map((id) => [id, "edited"]));
  const [shortest] = unfit.toSorted((a, b) => a.text.length - b.text.length);
  const context = joinContexts(
    unfitWords(unfit.length + unread, shortest),
    withheldWords(withheld[0], false),
    withheldWords(withheld[1], true),
    { rules: offers.map(({ line }) => line), notes: conflictNotes(told, rules, conflicts) },
    { messages: target.hasUser ? lapsedMessage(target, lapsed) : [] },
  );
  // The user has heard this as the session began.
  if (target.session.subagent) context.messages = [];
  return { context, comments: told.flatMap((rule) => commentsOn(target, rule)) };
}
