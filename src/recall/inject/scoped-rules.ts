// Gives a rule that holds for some paths when the agent first comes to such a file.
import { instructionOf } from "../../model/rules.ts";
import { plural } from "../../model/text.ts";
import { type MemoryEntry, verifiedMemory } from "../../store/index.ts";
import { suspectedConflicts } from "../rules/conflicts.ts";
import { matchersOf, type RuleStore } from "../rules/rule-store.ts";
import { type UsersRule, usersRules } from "../rules/users-rules.ts";
import { conflictNotes, reviewCommand, withoutRepeats } from "./both-stores.ts";
import { bytesOf, type Context, ruleLine } from "./context.ts";
import { codeNote, entryLine } from "./fence.ts";
import { type InjectionTarget, type Offer, show } from "./pack.ts";

/** Room for the heading, the fence, and word of what is missing. */
const FRAME_BYTES = 800;
const MOST_NAMED = 10;

/** What one store has for the files in hand, and the reader has not been told. */
interface Due {
  rules: UsersRule[];
  /** Their files were edited outside Kedge. */
  withheld: MemoryEntry[];
}

function dueIn({ shown, canon }: InjectionTarget, store: RuleStore, paths: () => string[]): Due {
  const { engine, isPersonal } = store;
  const due: Due = { rules: [], withheld: [] };
  for (const { id, matches } of matchersOf(store).scopes()) {
    const entry = paths().some(matches) ? engine.catalog.memory(store.scope, { id }) : undefined;
    if (!entry || shown.has(entry)) continue;
    const memory = verifiedMemory(engine, entry);
    const text = memory && (instructionOf(memory) ?? memory.body);
    if (!memory || !text) due.withheld.push(entry);
    else if (!canon().isLoaded(text))
      due.rules.push({ id, text, paths: memory.paths, entry, memory, isPersonal, isPublished: !!entry.published });
  }
  return due;
}

/** A teammate's or an imported preference is data, and is withheld once the code has outgrown it. */
function offersOf({ judge, shown }: InjectionTarget, rule: UsersRule, conflicts: string[] | undefined): Offer[] {
  const { id, entry, memory, paths, isPersonal } = rule;
  const verdict = judge.judge(memory);
  const isRule = instructionOf(memory) !== undefined;
  if (!isRule && verdict.freshness === "stale") {
    shown.leaveOut([[id, "stale"]]);
    return [];
  }
  const line = isRule ? ruleLine(rule, conflicts) : entryLine(memory, `(for ${paths?.join(", ")}) ${memory.body}`);
  return [{ entry, line, note: codeNote(id, verdict), isRule, isPersonal }];
}

const sizeOf = ({ line, note = "" }: Offer): number => bytesOf({ notes: [line, note] }) + 1;

function unfitNotes(unfit: Offer[]): string[] {
  const ids = unfit.slice(0, MOST_NAMED).map(({ entry }) => entry.id);
  const note = `Kedge: ${plural(unfit.length, "more rule")} for this file did not fit. Read with \`show\`: ${ids.join(", ")}.`;
  return unfit.length > 0 ? [note] : [];
}

const tooLongMessage = ({ entry: { id } }: Offer): string =>
  `Kedge left out the rule ${id}, which is too long for this client. To shorten it: kedge edit ${id}`;

function withheldNotes({ withheld: { length } }: Due, isPersonal: boolean): string[] {
  const note = `Kedge: an outside edit withholds ${plural(length, "rule")} for this file: see ${reviewCommand(isPersonal)}.`;
  return length > 0 ? [note] : [];
}

/** Each rule comes whole. What does not fit comes with the next such file, or is named if it never could. */
export function scopedRules(target: InjectionTarget, paths: () => string[]): Context {
  const { state, personal, shown } = target;
  const own = dueIn(target, target, paths);
  const mine = personal((store) => dueIn(target, store, paths)) ?? { rules: [], withheld: [] };
  const due = withoutRepeats(own.rules, mine.rules);
  const withheld = [...own.withheld, ...mine.withheld];
  if (due.length + withheld.length === 0) return {};
  const all = [
    ...usersRules(target).rules,
    ...(personal((store) => usersRules({ ...store, state }).rules) ?? []),
    ...due.filter(({ isPublished }) => isPublished),
  ];
  const conflicts = suspectedConflicts(all, due);
  const offers = due.flatMap((rule) => offersOf(target, rule, conflicts.get(rule.id)));
  const most = target.capBytes - FRAME_BYTES;
  let room = most;
  const fits = (offer: Offer): boolean => {
    if (sizeOf(offer) > room) return false;
    room -= sizeOf(offer);
    return true;
  };
  const told = offers.toSorted((a, b) => Number(b.isRule) - Number(a.isRule)).filter(fits);
  const unfit = offers.filter((offer) => !told.includes(offer));
  // These will never be given, so they are named once at most.
  const repeats = [...own.rules, ...mine.rules].filter((rule) => !due.includes(rule));
  const tooLong = unfit.filter((offer) => sizeOf(offer) > most);
  const passedOver = [...repeats, ...tooLong].map(({ entry }) => entry);
  shown.add(
    [...withheld, ...passedOver].map((entry) => ({ entry })),
    "reply",
  );
  shown.leaveOut(withheld.map(({ id }) => [id, "edited"]));
  const edited = [...withheldNotes(own, false), ...withheldNotes(mine, true)];
  const notes = [...conflictNotes(due, all, conflicts), ...unfitNotes(unfit), ...edited];
  const messages = target.hasUser ? [...tooLong.map(tooLongMessage), ...edited] : [];
  return { ...show({ shown, occasion: "file" }, told), notes, messages };
}
