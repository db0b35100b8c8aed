// Formats results for the terminal: lines and tables, and the text for saved, recalled, shown and listed memories.
import type { WithCanon } from "../api/memories/canon.ts";
import { type CommitView, fileNames, unreadNote } from "../api/memories/commits.ts";
import type { MemoryView } from "../api/memories/memory-view.ts";
import type { Recalled } from "../api/memories/recall.ts";
import type { Related, Remembered } from "../api/memories/remember.ts";
import { guardEffect, ruleNotes } from "../api/memories/rule-notes.ts";
import { type Confirmed, noLongerChecked, notApplied, notReplaced, type Saved } from "../api/memories/writing.ts";
import type { RepeatedRule } from "../api/places/repeated-rules.ts";
import { defaultTitle, hasOwnTitle, oneLine, plural, saysTitle, shorten, specOf } from "../model/text.ts";
import { earlierThan, kindOf, lapsedMark, outsideMark, sourceOf } from "../recall/inject/fence.ts";
import { type Ranking, SIGNALS } from "../recall/rank/why.ts";
import type { HistoryEntry } from "../store/index.ts";

type Cell = string | number | false | null | undefined;

export const lines = (...parts: Cell[]): string => parts.filter((part) => typeof part === "string").join("\n");

export const indented = (text: string): string => text.replace(/^/gm, "  ");

/** Aligned columns. A row whose last cell is absent is left out. */
export function table(rows: Cell[][]): string {
  const cells = rows
    .filter((row) => row.at(-1) || row.at(-1) === 0)
    .map((row) => row.map((cell) => oneLine(String(cell))));
  const width = (column: number): number => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_, column) => width(column));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** The first of some lines, indented, and how many more there are. */
export function someOf(all: string[], shown: number, total = all.length): string[] {
  const first = all.slice(0, shown).map((line) => `  ${oneLine(line)}`);
  return total > first.length ? [...first, `  and ${total - first.length} more`] : first;
}

/** The day as `--since` and `--until` count it. */
function localDay(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const DRY_RUN_NOTE = "Dry run: nothing was written.";

export function redactionNote(kinds: string[]): string | false {
  return kinds.length > 0 && `Secrets were removed first: ${kinds.join(", ")}.`;
}

export const pinnedNote = (id: string, isStale: boolean): string =>
  isStale ? "No session is told it while it is stale." : `Every session is told it, until \`kedge unpin ${id}\`.`;

export const staleAdvice = (id: string, reason: string | null): string =>
  `It is stale: ${reason}. If it still holds, run \`kedge confirm ${id}\`.`;

export function savedText(
  saved: Saved | Confirmed | WithCanon<Saved>,
  dryRun?: boolean,
  unchanged = `Already saved as ${saved.id}.`,
): string {
  const { id, outcome, redacted } = saved;
  if (saved.proposal) return lines(notApplied(saved), redactionNote(redacted), dryRun && DRY_RUN_NOTE);
  const repeats = "repeats_canon" in saved && saved.repeats_canon && `It only repeats ${saved.repeats_canon}.`;
  const done = { created: `Saved ${id}.`, updated: `Updated ${id}.`, unchanged };
  const planned = { ...done, created: "Would save a new memory.", updated: `Would update ${id}.` };
  const anchors = saved.anchors.length > 0 && `Anchored to ${saved.anchors.join(", ")}.`;
  const review =
    saved.review &&
    `It is a candidate, because ${saved.review}: it is not served until it is accepted in \`kedge inbox\`.`;
  return lines(
    (dryRun ? planned : done)[outcome],
    saved.personal && "It is personal: for every project, and never shared.",
    "pinned" in saved && !dryRun && `It is pinned. ${pinnedNote(id, saved.freshness === "stale")}`,
    review,
    ...ruleNotes(saved),
    saved.not_replaced && notReplaced(saved),
    saved.shared_with &&
      `The next sync sends it to the hub's project ${saved.shared_with}, where a curator may have to accept it.`,
    anchors,
    "dropped_anchors" in saved && noLongerChecked(saved),
    saved.git_failure,
    saved.freshness === "stale" && staleAdvice(id, saved.reason),
    repeats,
    redactionNote(redacted),
    dryRun && DRY_RUN_NOTE,
  );
}

export const repeatedText = ({ id, also_in, command }: RepeatedRule): string =>
  `${id} is a rule in ${also_in} too. To keep it once, for every project, run \`${command}\`.`;

export function relatedText({ related }: Remembered): string | false {
  const row = ({ id, relation, freshness, snippet }: Related): Cell[] => [
    id,
    freshness === "stale" ? `${relation}, stale` : relation,
    shorten(snippet, 100),
  ];
  const advice = "If it replaces one of these, save it again with --supersedes ID:";
  return related.length > 0 && lines(advice, indented(table(related.map(row))));
}

function whyText(score: number, why: Ranking): string {
  const part = (value: number, meaning: string): string => `  ${value.toFixed(3).padStart(7)}  ${meaning}`;
  const parts = Object.entries(why).map(([signal, value]) => part(value, SIGNALS[signal as keyof Ranking]));
  return lines(...parts, part(score, "in all"));
}

export function hitsText({ hits, withheld, unread_commits, hidden }: Recalled): string {
  const blocks = hits.map((hit) => {
    const heading = `${hit.id}  ${kindOf(hit)}, ${localDay(hit.created_at)}, from ${sourceOf(hit)}${hit.beside_match ? ", beside a match" : ""}`;
    const isTitled = !saysTitle(hit.snippet, hit.title);
    return lines(
      heading,
      isTitled && `  ${hit.title}`,
      `  ${lapsedMark(hit)}${outsideMark(hit)}${hit.snippet}`,
      hit.reason && `  ${hit.freshness}: ${oneLine(hit.reason)}`,
      hit.later && `  ${earlierThan(hit.later)}`,
      hit.duplicates && `  Said again by ${shorten(hit.duplicates.join(", "), 100)}`,
      hit.why && whyText(hit.score, hit.why),
    );
  });
  const notes = withheld.map(({ id, reason, freshness }) =>
    freshness
      ? `Withheld ${id} as ${freshness}: ${oneLine(reason)}.`
      : `Withheld ${id}: ${oneLine(reason)}. See \`kedge review\`.`,
  );
  if (unread_commits) notes.push(unreadNote(unread_commits));
  if (hidden > 0)
    notes.push(`Not shown: ${plural(hidden, "matching episode")} of other agents. Add --across-agents to see them.`);
  return [...(hits.length > 0 ? blocks : ["No memory matches."]), ...(notes.length > 0 ? [lines(...notes)] : [])].join(
    "\n\n",
  );
}

export function memoryText(memory: WithCanon<MemoryView>): string {
  const imported = memory.extra?.imported_from;
  const counts = memory.guard_counts;
  const facts = table([
    ["id", memory.id],
    ["title", memory.title],
    ["kind", kindOf(memory)],
    ["status", memory.status],
    [
      "pinned",
      memory.changed_since_pinned
        ? `before it was rewritten: \`kedge pin ${memory.id}\` pins these words`
        : memory.pinned && "yes",
    ],
    ["freshness", memory.freshness],
    ["reason", memory.reason],
    ["anchors", [...new Set(memory.anchors.map(specOf))].join(", ")],
    ["rule", memory.rule !== memory.body && memory.rule],
    ["paths", memory.paths?.join(", ")],
    ["guard", memory.guard && guardEffect(memory.guard)],
    ["so far", counts && `${counts.stopped} stopped, ${counts.let_through} let through`],
    ["waiting guard", memory.extra?.proposed_guard && guardEffect(memory.extra.proposed_guard)],
    ["may conflict with", memory.may_conflict_with?.join(", ")],
    ["replaced by", memory.superseded_by],
    ["replaces", memory.supersedes?.join(", ")],
    ["merged from", memory.extra?.merged_from?.map((source) => `${source.id} (${sourceOf(source)})`).join(", ")],
    ["verified", memory.extra?.last_verified_at],
    ["repeats", memory.repeats_canon],
    ["turns", memory.extra?.turns?.join(", ")],
    ["before it", memory.neighbours?.before],
    ["after it", memory.neighbours?.after],
    ["key", memory.key],
    ["tags", memory.tags.join(", ")],
    ["from", sourceOf(memory)],
    ["imported from", imported && [imported.format, imported.store, imported.record].filter(Boolean).join(", ")],
    ["shared by", memory.published?.author ?? memory.extra?.shared_by],
    ["session", memory.session],
    ["created", memory.created_at],
    ["sharing", memory.published ? `published in commit ${memory.published.commit.slice(0, 12)}` : memory.sync_class],
    ["classification", memory.classification],
    ["file", memory.file],
  ]);
  const accept = `\`kedge inbox accept ${memory.id}\``;
  const keep =
    memory.kind === "fix" ? `To keep it, reword it: \`kedge edit ${memory.id}\`.` : `${accept} keeps it as a rule.`;
  const hint =
    (memory.lapsed && `\nAn earlier version captured this, and no hook gives it now. ${keep}`) ||
    (memory.rule &&
      memory.rule !== memory.body &&
      `\nThe rest is an agent's wording, served as data. ${accept} adds it to the rule.`);
  return lines(facts, "", memory.body, hint || false);
}

export function commitText(commit: CommitView): string {
  const facts = table([
    ["commit", commit.hash],
    ["written", commit.created_at],
    ["reverted by", commit.reverted_by],
    ["outgrown", commit.outgrown],
    ["files", fileNames(commit).join(", ")],
    ["symbols", commit.symbols.join(", ")],
  ]);
  return lines(facts, "", indented(commit.message));
}

export function listText(memories: WithCanon<MemoryView>[]): string {
  const row = (memory: WithCanon<MemoryView>): Cell[] => {
    const { id, created_at, status, freshness, repeats_canon } = memory;
    const title = hasOwnTitle(memory) ? memory.title : defaultTitle(memory.body);
    const state = [
      status !== "active" ? status : (freshness === "stale" || freshness === "drifted") && freshness,
      memory.pinned && "pinned",
      memory.changed_since_pinned && "changed since pinned",
      memory.lapsed && "lapsed",
      memory.paths && `for ${shorten(memory.paths.join(" "), 40)}`,
      memory.guard && (memory.guard.block ? "blocks" : "guarded"),
      memory.may_conflict_with && `may conflict with ${memory.may_conflict_with.join(" and ")}`,
    ]
      .filter(Boolean)
      .join(", ");
    const text = `${state ? `(${state}) ` : ""}${shorten(title, 80)}${repeats_canon ? ` (repeats ${repeats_canon})` : ""}`;
    return [id, localDay(created_at), kindOf(memory), text];
  };
  return table(memories.map(row));
}

export function historyText(history: HistoryEntry[]): string {
  const detail = ({ reason, memory }: HistoryEntry): string => shorten(oneLine(reason ?? memory?.body ?? "-"), 70);
  const action = ({ action, outside_edit, proposal_id }: HistoryEntry): string =>
    `${action}${outside_edit ? " outside Kedge" : ""}${proposal_id ? ` by ${proposal_id}` : ""}`;
  const source = ({ seq, session_id, turns }: HistoryEntry): Cell =>
    turns && `Row ${seq} came from: kedge transcript read ${session_id} --from ${turns.from} --to ${turns.to}`;
  const rows = history.map((change) => [`row ${change.seq}`, change.at, change.actor, action(change), detail(change)]);
  return lines(table(rows), ...history.map(source));
}

/** Escapes text so that no link, image, HTML or mention of a person or an issue comes alive in a pull request. */
export function markdownCell(text: string): string {
  const plain = (part: string): string => part.replace(/[!-/:-@[-`{-~]/g, "\\$&").replace(/[@#]/g, "$&&#8203;");
  // Splitting on code spans keeps them readable; inside one, only a pipe is special.
  const parts = oneLine(text).split(/(`[^`\\]+`)(?!`)/);
  return parts.map((part, index) => (index % 2 === 1 ? part.replaceAll("|", "\\|") : plain(part))).join("");
}
