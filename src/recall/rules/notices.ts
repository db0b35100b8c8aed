// What the user is to be told of their rules and memories. Only ids wait here, for the next hook that can show a message.
import { describeGuard } from "../../model/guards.ts";
import { instructionOf } from "../../model/rules.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { type MemoryEntry, recordedMemory, type StoreEngine } from "../../store/index.ts";

const QUEUE = "INSERT OR REPLACE INTO notices (memory_id, news) VALUES (?, ?)";
const MOST_AT_ONCE = 4;
const RULE_CHARS = 160;
const REFUSALS = {
  denied:
    "Kedge did not keep a rule that you stated, because it matches your denylist. To see that: kedge config denylist",
  purged:
    "Kedge did not keep a rule that you stated, because you have purged its words. To keep it: kedge remember --kind preference TEXT",
};

export type RuleNews = "kept" | "replaced" | "retired" | "rewound" | "elsewhere" | "forgotten" | "reworded";

const WORDS: Record<RuleNews, (rule: string, id: string, other: string) => string> = {
  kept: (rule, id) => `Kedge kept a rule: ${ended(rule)} To drop it: kedge forget ${id}`,
  replaced: (rule, id, other) =>
    `Kedge replaced the rule ${rule} with ${ended(other)} To bring it back: kedge undo ${id}`,
  retired: (rule, id) => `Kedge retired the rule ${ended(rule)} To bring it back: kedge undo ${id}`,
  rewound: (rule, id) => `Kedge dropped the rule ${rule}, as its turn was rewound. To bring it back: kedge undo ${id}`,
  elsewhere: (rule, id) =>
    `Kedge dropped the rule ${rule} here, as its turn worked in another repository. To bring it back: kedge undo ${id}`,
  forgotten: (rule, id) => `Kedge did not keep ${rule}, which was forgotten earlier. To keep it: kedge undo ${id}`,
  reworded: (rule, id) =>
    `Kedge: a teammate reworded your rule, so agents get it only as data: ${ended(rule)} To make it your rule again: kedge inbox accept ${id}`,
};

/** A rule's words, as a message to the user gives them. */
export const quoted = (rule: string): string => `"${shorten(oneLine(visible(rule)), RULE_CHARS)}"`;

/** Adds a full stop, unless the text ends in a quotation that has one. */
export const ended = (text: string): string => (/[.!?…]"$/.test(text) ? text : `${text}.`);

export function queueNotice(state: Database, news: RuleNews, id: string): void {
  state.run(QUEUE, id, news);
}

/** True only the first time that it is asked, so that the user hears a thing once. */
export const isNews = (state: Database, id: string, what: string): boolean =>
  !state.get("SELECT 1 FROM told WHERE memory_id = ? AND what = ?", id, what) &&
  state.run("INSERT OR IGNORE INTO told (memory_id, what) VALUES (?, ?)", id, what) > 0;

/** A rule that was refused has no id, and its words may not be kept. `key` is stored instead. */
export function queueRefusal(state: Database, why: keyof typeof REFUSALS, key: string, isRetyped: boolean): void {
  // The session log gives the same rule again after the prompt's hook.
  if (isNews(state, key, why) || isRetyped) state.run(QUEUE, key, why);
}

/** A memory that a hook would have given, had its file not been changed outside Kedge. */
export function queueEdited(state: Database, { id, seq }: MemoryEntry): void {
  if (isNews(state, id, `edited ${seq}`)) state.run(QUEUE, id, "edited");
}

function editedLine(ids: string[]): string[] {
  if (ids.length === 0) return [];
  const [what, undo] = ids.length > 1 ? [`${ids.length} memories`, "review restore --all"] : [ids[0], `undo ${ids[0]}`];
  return [`Kedge withholds ${what} for an outside edit. To see it: kedge review. To take it back: kedge ${undo}`];
}

/** Removes the waiting notices, and gives them as lines for the user. For use inside a read. */
export function takeNotices(engine: StoreEngine, state: Database): string[] {
  const all = state.all<{ memory_id: string; news: string }>("SELECT memory_id, news FROM notices ORDER BY rowid");
  for (const { memory_id } of all) state.run("DELETE FROM notices WHERE memory_id = ?", memory_id);
  const waiting = all.flatMap(({ memory_id: id, news }) => (news in WORDS ? { id, news: news as RuleNews } : []));
  const read = (id: string | undefined) => {
    const entry = id === undefined ? undefined : engine.catalog.memoryById(id);
    const memory = entry && !entry.purged ? recordedMemory(engine, entry) : undefined;
    const words = memory && quoted(engine.redact(instructionOf(memory) ?? memory.body).text);
    const terms = memory && [
      memory.paths && `, for ${memory.paths.join(", ")}`,
      memory.guard && `, with a guard on ${describeGuard(memory.guard)}`,
    ];
    return words
      ? { words: words + (terms ?? []).filter(Boolean).join(""), successor: memory.superseded_by, isLive: entry?.live }
      : undefined;
  };
  const lines = waiting.slice(0, MOST_AT_ONCE).flatMap(({ id, news }) => {
    const rule = read(id);
    if (!rule || (news === "kept" && !rule.isLive)) return [];
    return WORDS[news](rule.words, id, read(rule.successor)?.words ?? "another");
  });
  const more = waiting.length - MOST_AT_ONCE;
  if (more > 0) lines.push(`And ${more} more: kedge list --kind preference --all`);
  const idsWith = (wanted: string): string[] =>
    all.flatMap(({ memory_id, news }) => (news === wanted ? memory_id : []));
  const refusals = Object.entries(REFUSALS).flatMap(([why, line]) => (idsWith(why).length > 0 ? line : []));
  return [...refusals, ...lines, ...editedLine(idsWith("edited"))];
}
