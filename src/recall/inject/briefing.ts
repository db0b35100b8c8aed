// What a session or a subagent is told as it starts. Nothing is there for being new.

import { LIMITS } from "../../model/limits.ts";
import type { MemoryEntry } from "../../store/catalog.ts";
import { estimateTokens } from "../budget.ts";
import { earnedIds } from "../usage.ts";
import { commandLines } from "./commands.ts";
import { bytesOf, type Context, joinContexts } from "./context.ts";
import { provenFixes } from "./fixes.ts";
import { budgetOf, type Listener, type Offer, pack, SIZES, show } from "./pack.ts";
import { briefRules } from "./rules.ts";

/** More than fit, in case some are withheld or too long. */
const CONSIDERED = 30;
const MOST_EARNED = 5;
const LEAST_TOKENS = 300;
/** Room for the fence, and for word of stale memories and of the inbox. */
const FRAME_BYTES = 400;

/** A teammate's, an agent's or an import's. They were saved to be followed, but are not the user's own words. */
function othersPreferences({ storage, scope }: Listener): MemoryEntry[] {
  const condition = `m.kind = 'preference' AND m.status = 'active' AND m.origin NOT IN ('owner', 'captured')
    ORDER BY m.created_ms DESC LIMIT ${CONSIDERED}`;
  return storage.catalog.memories(scope, condition);
}

function earned({ storage, scope, state }: Listener): MemoryEntry[] {
  const condition = "m.id = ? AND +m.status = 'active' AND m.kind NOT IN ('preference', 'episode', 'fix', 'person')";
  return earnedIds(state, CONSIDERED)
    .flatMap((id) => storage.catalog.memories(scope, condition, id))
    .slice(0, MOST_EARNED);
}

const lineOf = (item: Offer | string): string => (typeof item === "string" ? item : item.line);

/** The rules, and then as many of the lines as the client has room for. */
function afterRules(listener: Listener, chooseLines: (tokens: number) => (Offer | string)[]): Context {
  const { context, comments } = briefRules(listener);
  let room = listener.capBytes - bytesOf(context) - FRAME_BYTES;
  const fits = (item: Offer | string): boolean => {
    const size = Buffer.byteLength(lineOf(item)) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  };
  // The more rules there are to heed, the less else is said.
  const tokens = Math.max(LIMITS.briefingTokens - estimateTokens(context.rules?.join("\n") ?? ""), LEAST_TOKENS);
  const lines = [...chooseLines(tokens), ...comments].filter(fits);
  show(
    listener,
    lines.filter((item) => typeof item !== "string"),
  );
  return joinContexts(context, { data: lines.map(lineOf) });
}

function packUnseen(listener: Listener, entries: MemoryEntry[], tokens: number): Offer[] {
  const unseen = entries.filter((entry) => !listener.shown.has(entry));
  return pack(listener, unseen, { budget: budgetOf(tokens), sizes: SIZES.briefing });
}

/** `leftOff` is empty for a session that goes on, and a resumed one still has the commands in its context. */
export function briefing(listener: Listener, leftOff: Offer[], isNewContext: boolean): Context {
  return afterRules(listener, (tokens) => [
    ...(isNewContext ? commandLines(listener) : []),
    ...leftOff,
    ...packUnseen(listener, [...provenFixes(listener), ...earned(listener), ...othersPreferences(listener)], tokens),
  ]);
}

/** A subagent has its task from its parent, but not the user's rules. */
export const subagentBriefing = (listener: Listener): Context =>
  afterRules(listener, (tokens) => packUnseen(listener, othersPreferences(listener), tokens));
