// Decides whether guards stop a tool call, and words what the agent and the user are then told.
import { toKedgeError } from "../../model/errors.ts";
import { describeGuard } from "../../model/guards.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { shorten } from "../../model/text.ts";
import { type MemoryEntry, recordedMemory, withoutSecrets } from "../../store/index.ts";
import { renderContext, ruleLine } from "../inject/context.ts";
import { defuse, entryLine } from "../inject/fence.ts";
import type { Shown } from "../inject/shown.ts";
import { ended, quoted } from "../rules/notices.ts";
import { matchersOf, type RuleStore } from "../rules/rule-store.ts";
import { countGuarded, type GuardCounts } from "./counts.ts";
import type { Effects } from "./match.ts";

/** A stop may name several rules, and must fit what a client passes on. */
const MOST_NAMED = 4;
const RULE_CHARS = 2000;

const ONCE =
  "Keep to the rule another way. Only if the user has asked for this very thing, or the rule does not cover it, make the same call again: it will then run.";
const ALWAYS =
  "It will be stopped every time. Do not reach the same end another way: if it is needed, ask the user to do it.";

/** A guard that a call meets. */
export interface Met {
  store: RuleStore;
  entry: MemoryEntry;
  memory: Memory;
  /** The guard's command or path that fits the call. */
  by: string;
}

export interface Stop {
  reason: string;
  message: string;
}

/** The guards that a call meets. One that fails is logged, and the others still hold. For use inside a read. */
export function guardsMet(store: RuleStore, effects: () => Effects, deadline: number): Met[] {
  const { engine } = store;
  const met: Met[] = [];
  for (const { id, matches } of matchersOf(store).guards()) {
    const tested = effects();
    if (Date.now() > deadline) {
      engine.log.error(`A tool call was not tested against ${id} and the guards after it, for want of time.`);
      break;
    }
    try {
      const by = matches(tested);
      const entry = by === undefined ? undefined : engine.catalog.memory(store.scope, { id });
      // The text is the one on the ledger, so that an edit to the rule's file neither lifts nor rewords its guard.
      if (by !== undefined && entry)
        met.push({ store, entry, by, memory: withoutSecrets(engine.redact, recordedMemory(engine, entry)) });
    } catch (error) {
      engine.log.error(`The guard of ${id} failed, and let a tool call through. ${toKedgeError(error).message}`);
    }
  }
  return met.filter(({ memory }) => memory.guard && memory.status === "active");
}

const blocks = ({ memory }: Met): boolean => memory.guard?.block === true;

/** A teammate's rule may have a guard that the owner accepted, but its words stay data. */
function offerOf({ store: { isPersonal }, entry, memory }: Met) {
  const words = instructionOf(memory);
  const text = shorten(words ?? memory.body, RULE_CHARS);
  const line = words
    ? ruleLine({ id: entry.id, text, paths: memory.paths, isPersonal, isPublished: !!entry.published })
    : entryLine(memory, text);
  return { entry, line, text, isPersonal, isRule: words !== undefined };
}

type Offer = ReturnType<typeof offerOf>;

function wordStop(first: Met, offers: [Offer, ...Offer[]]): Stop {
  const linesOf = (areRules: boolean): string[] =>
    offers.flatMap(({ line, isRule }) => (isRule === areRules ? line : []));
  const isCommand = first.memory.guard?.commands.includes(first.by);
  const what = describeGuard({ commands: isCommand ? [first.by] : [], paths: isCommand ? [] : [first.by] });
  const rules = renderContext({ rules: linesOf(true), data: linesOf(false), notes: [blocks(first) ? ALWAYS : ONCE] });
  return {
    reason: `Kedge stopped this call before it ran: the user has a guard on ${defuse(what)}.\n${rules}`,
    message: `Kedge stopped a call${blocks(first) ? "" : " once"} for the rule ${ended(quoted(offers[0].text))} To lift its guard: kedge edit ${first.entry.id} --no-guard`,
  };
}

/** A record that cannot be made must not undo a stop. `failure` opens the line that is logged instead. */
function tried<Result>({ store }: Met, failure: string, record: () => Result): Result | undefined {
  try {
    return record();
  } catch (error) {
    store.engine.log.error(`${failure} ${toKedgeError(error).message}`);
    return undefined;
  }
}

function count(met: Met, outcome: keyof GuardCounts): void {
  const record = (): void => met.store.engine.state.use((state) => countGuarded(state, met.entry.id, outcome));
  tried(met, `A call that met the guard of ${met.entry.id} was not counted.`, record);
}

/** Stops a call unless each guard that it meets has stopped it before in this context. `call` tells it from others. */
export function stopFor(all: Met[], call: () => string, shown: () => Shown): Stop | undefined {
  const isFirstTime = (met: Met): boolean => {
    // A stop that cannot be recorded would be made again and again, so the call goes through.
    const failure = `The guard of ${met.entry.id} could not record a stop, and let a tool call through.`;
    return tried(met, failure, () => shown().noteStop(met.entry, call())) === true;
  };
  const blocking = all.filter(blocks);
  const stopping = blocking.length > 0 ? blocking : all.filter(isFirstTime);
  const [first, ...others] = stopping.slice(0, MOST_NAMED);
  for (const met of first ? stopping : all) count(met, first ? "stopped" : "let_through");
  if (!first) return undefined;
  const offers: [Offer, ...Offer[]] = [offerOf(first), ...others.map(offerOf)];
  tried(first, "A stop was not logged.", () => shown().add(offers, "guard"));
  return wordStop(first, offers);
}
