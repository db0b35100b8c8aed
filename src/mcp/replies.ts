// Words the results of Kedge's MCP tools for a model, within the size of one reply.
import type { WithCanon } from "../api/memories/canon.ts";
import { type CommitView, fileNames, staleNote, unreadNote } from "../api/memories/commits.ts";
import type { Forgotten } from "../api/memories/forget.ts";
import type { MemoryView } from "../api/memories/memory-view.ts";
import type { Recalled } from "../api/memories/recall.ts";
import type { Remembered } from "../api/memories/remember.ts";
import { guardEffect, ruleNotes } from "../api/memories/rule-notes.ts";
import { type Confirmed, noLongerChecked, notApplied, notReplaced, type Saved } from "../api/memories/writing.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { oneLine, plural, saysTitle, shorten } from "../model/text.ts";
import { SAVED_AS } from "../model/vocabulary.ts";
import { defuse, earlierThan, entryLine, fence, lapsedMark, outsideMark, withWarning } from "../recall/inject/fence.ts";

/** Room for the fence and for what is said around it. */
const FRAME_CHARS = 500;
const STALE_NAMED = 3;

const safe = (text: string): string => defuse(shorten(oneLine(text), 300));

function describeSaved(saved: Saved & { repeats_canon?: string | null }): string {
  if (saved.proposal) return notApplied(saved);
  const { id, outcome, redacted, repeats_canon, freshness, reason } = saved;
  const anchors = saved.anchors.length > 0 ? ` Anchored to ${safe(saved.anchors.join(", "))}.` : "";
  const stale = freshness === "stale" ? ` It is stale: ${safe(reason ?? "")}. If it still holds, call confirm.` : "";
  const review = saved.review
    ? ` It is a candidate, because ${saved.review}: it is not served until the user accepts it with \`kedge inbox\`.`
    : "";
  const repeats = repeats_canon ? ` It only repeats ${defuse(oneLine(repeats_canon))} (repeats_canon).` : "";
  const removed = redacted.length > 0 ? ` Secrets were removed first: ${redacted.join(", ")}.` : "";
  const rule = saved.rule ? ` Later sessions get it as the user's rule: "${safe(saved.rule)}"` : "";
  const parts = ruleNotes(saved)
    .map((note) => ` ${safe(note)}`)
    .join("");
  const kept = saved.not_replaced ? ` ${notReplaced(saved)}` : "";
  return `${SAVED_AS[outcome]} ${id}${saved.personal ? " (personal)" : ""}.${rule}${parts}${kept}${review}${anchors}${saved.git_failure ? ` ${defuse(oneLine(saved.git_failure))}` : ""}${stale}${repeats}${removed}`;
}

export function describeConfirmed(confirmed: Confirmed): string {
  const dropped = !confirmed.proposal && noLongerChecked(confirmed);
  return dropped ? `${describeSaved(confirmed)} ${defuse(oneLine(dropped))}` : describeSaved(confirmed);
}

export const describeForgotten = (result: Forgotten): string =>
  result.proposal ? notApplied(result) : `Forgot ${result.id}.`;

export function describeRemembered(saved: WithCanon<Remembered>): string {
  if (saved.related.length === 0) return describeSaved(saved);
  const lines = saved.related.map((one) => entryLine(one, withWarning(`(${one.relation}) ${one.snippet}`, one)));
  const advice = "If it replaces one of these, call remember again with the same body and that id as supersedes.";
  return [describeSaved(saved), advice, fence(lines)].join("\n");
}

export function describeHits({ hits, withheld, unread_commits, hidden }: Recalled): string {
  const lines: string[] = [];
  let room = LIMITS.mcpReplyChars - FRAME_CHARS - Math.min(withheld.length, STALE_NAMED) * 400;
  for (const hit of hits) {
    const isTitled = !saysTitle(hit.snippet, hit.title);
    const line = entryLine(
      hit,
      (hit.later ? `(${earlierThan(hit.later)}) ` : "") +
        lapsedMark(hit) +
        outsideMark(hit) +
        withWarning(isTitled ? `${hit.title}: ${hit.snippet}` : hit.snippet, hit),
    );
    room -= line.length + 1;
    if (room >= 0) lines.push(line);
  }
  const stale = withheld.filter(({ freshness }) => freshness === "stale").slice(0, STALE_NAMED);
  const reasons = stale.map(({ id, reason }) => `- [withheld as stale: ${id}] ${safe(reason)}`);
  const notes = [
    ...(lines.length > 0 ? [] : ["No memory matches."]),
    ...(lines.length + reasons.length > 0 ? [fence([...lines, ...reasons])] : []),
    ...(lines.some((line) => !/^- \[(?:map|canon)-/.test(line) && line.includes("…"))
      ? ["Call show with an id for its full text."]
      : []),
    ...(lines.length < hits.length ? [`${hits.length - lines.length} more did not fit: narrow the query.`] : []),
    ...(withheld.length > 0 ? [`${plural(withheld.length, "match was", "matches were")} withheld.`] : []),
    ...(unread_commits ? [unreadNote(unread_commits)] : []),
    ...(hidden > 0
      ? [`Not shown: ${plural(hidden, "matching episode")} of other agents. Set across_agents to see them.`]
      : []),
  ];
  return notes.join("\n");
}

export function describeMemory(memory: WithCanon<MemoryView>, offset: number): string {
  const { id, status, superseded_by, reason, title, tags, key } = memory;
  if (status !== "active") {
    const why = reason ?? (superseded_by ? `it was superseded by ${superseded_by}` : `its status is ${status}`);
    throw new KedgeError("NOT_FOUND", `${id} is not served: ${why}.`, "Use recall to find what is current.");
  }
  const labels = [title, ...(tags.length > 0 ? [`(tags: ${tags.join(", ")})`] : []), ...(key ? [`(key: ${key})`] : [])];
  for (const [side, other] of Object.entries(memory.neighbours ?? {})) if (other) labels.push(`(${side} it: ${other})`);
  if (memory.paths) labels.push(`(for ${memory.paths.join(", ")})`);
  if (memory.guard) labels.push(`(its guard ${guardEffect(memory.guard)})`);
  if (memory.extra?.turns?.length) labels.push(`(turns: ${memory.extra.turns.join(", ")})`);
  if (memory.repeats_canon) labels.push(`(repeats_canon: ${memory.repeats_canon})`);
  const heading = entryLine(memory, withWarning(shorten(labels.join(" "), 1000), memory));
  return pageOf(id, heading, memory.body, offset);
}

export function describeCommit(commit: CommitView, offset: number): string {
  const label = { ...commit, kind: "commit", agent: "git", origin: "derived" };
  const changed = shorten([...fileNames(commit), ...commit.symbols].join(", "), 1000);
  const heading = withWarning(changed && `Changed ${changed}`, { freshness: "stale", reason: staleNote(commit) });
  return pageOf(commit.id, entryLine(label, heading), commit.message, offset);
}

function pageOf(id: string, heading: string, body: string, offset: number): string {
  // Indented, so that no line of the text can pass for an entry of its own.
  const text = defuse(body).replace(/^/gm, "  ");
  if (offset >= text.length) {
    throw new KedgeError("INVALID_INPUT", `"offset" is past the end of ${id}.`, "Leave it out to read from the start.");
  }
  const room = LIMITS.mcpReplyChars - FRAME_CHARS - heading.length;
  // A page must not end in the middle of a character.
  const page = text
    .slice(offset, offset + room)
    .replace(/[\ud800-\udbff]$/, "")
    .toWellFormed();
  const end = offset + page.length;
  const more = end < text.length ? `\nThere is more: call show again with offset ${end}.` : "";
  return fence([heading, offset > 0 ? `  …${page}` : page]) + more;
}
