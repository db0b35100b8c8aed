// How outside changes, their differences and their resolutions read on a terminal.
import { diffWordsWithSpace } from "diff";
import { oneLine, plural, shorten } from "../model/text.ts";
import type { FieldDifference } from "../review/differences.ts";
import type { OutsideChange } from "../review/outside-changes.ts";
import type { Preview } from "../review/preview.ts";
import { conflictRemedy, type Resolved } from "../review/resolve.ts";
import type { RestoredFiles } from "../review/restore.ts";
import { DRY_RUN_NOTE, lines, table } from "./present.ts";

/** How much unchanged text is shown on each side of a change. */
const CONTEXT_CHARS = 80;
/** Past this many edits a comparison is slow and unreadable, and both texts are shown whole. */
const MOST_EDITS = 1000;

export const changesText = (changes: OutsideChange[]): string =>
  table(changes.map(({ change_id, id, reason, status, name }) => [change_id, id ?? "-", reason, status, name || "-"]));

export const adoptableFields = ({ differences }: Preview): FieldDifference["field"][] =>
  differences.flatMap(({ field, adoptable }) => (adoptable ? field : []));

/** Marks every line of untrusted text, so that none can pass for Kedge's own output. */
const marked = (mark: string, text: string): string | false => text !== "" && text.replace(/^/gm, `  ${mark} `);

/** Each changed passage, as it was and as it is. Only unchanged text is ever left out. */
function passagesOf({ before, after }: FieldDifference): [before: string, after: string][] {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [[before, after]];
  let passage: [string, string] = ["", ""];
  const passages = [passage];
  const add = (old: string, fresh = old): void => {
    passage[0] += old;
    passage[1] += fresh;
  };
  for (const [index, { value, added, removed }] of parts.entries()) {
    if (added || removed) add(added ? "" : value, removed ? "" : value);
    else if (value.length <= 3 * CONTEXT_CHARS) add(value);
    else {
      if (index > 0) add(`${value.slice(0, CONTEXT_CHARS).toWellFormed()}…`);
      if (index === parts.length - 1) break;
      passage = ["", ""];
      passages.push(passage);
      add(`…${value.slice(-CONTEXT_CHARS).toWellFormed()}`);
    }
  }
  return passages.filter(([old, fresh]) => old !== fresh);
}

function differenceText(difference: FieldDifference): string {
  const passages = passagesOf(difference).map(([before, after]) => lines(marked("-", before), marked("+", after)));
  return `\n${difference.field}\n${passages.join("\n\n")}`;
}

/** One line for each reason: a copied file has over a dozen fields with the same one. */
function refusalLines({ not_adoptable }: Preview): string[] {
  return [...new Set(not_adoptable.map(({ reason }) => reason))].map((reason) => {
    const names = not_adoptable.flatMap((one) => (one.reason === reason ? `"${one.field}"` : [])).join(", ");
    return `${names === '"*"' ? "Nothing can" : `${names} cannot`} be adopted. ${reason}`;
  });
}

export function differencesText(preview: Preview): string {
  const { change, differences, not_adoptable, implied_title, new_kind, redacted } = preview;
  return lines(
    `${change.change_id}  ${change.id ?? change.name}  ${change.reason}`,
    preview.written_since && "The file was written to after it was captured.",
    ...differences.map(differenceText),
    "",
    implied_title && `With the body alone, its title becomes: ${implied_title}`,
    new_kind && `It would become a new ${new_kind}.`,
    ...preview.rule_parts,
    ...refusalLines(preview),
    differences.length + not_adoptable.length === 0 &&
      "Its title, tags and body are as recorded. Only the bytes differ.",
    redacted.length > 0 &&
      `It holds secrets (${redacted.join(", ")}). They are never adopted, and resolving erases the file.`,
  );
}

export function previewText(preview: Preview): string {
  const { change, digest, conflict, discardable, new_kind, restore_candidates } = preview;
  const resolve = `  kedge review resolve ${change.change_id} --digest ${digest}`;
  const fields = adoptableFields(preview);
  const choices = [
    fields.length > 0 && `To adopt it:\n${resolve} --adopt ${fields.join(",")}`,
    ...restore_candidates.map(({ revision, seq, is_head, body }) => {
      const which = is_head ? "the recorded text" : `the revision of row ${seq}`;
      return `To restore ${which} (${shorten(oneLine(body), 60)}):\n${resolve} --restore ${revision}`;
    }),
    discardable && `To erase it:\n${resolve} --discard`,
    !new_kind && restore_candidates.length === 0 && "No revision is intact, so none can be restored.",
  ];
  const blocked = conflict && `${conflict} ${conflictRemedy(change.change_id)}`;
  return `${differencesText(preview).trimEnd()}\n\n${blocked ?? lines(...choices)}`;
}

export function restoredText({ restored, left }: RestoredFiles, dryRun?: boolean): string {
  if (restored.length + left.length === 0) return "Nothing needs restoring.";
  const isAnyKept = restored.some(({ reason }) => reason !== "deleted");
  return lines(
    restored.length > 0 && `${table(restored.map(({ id, reason, name }) => [id ?? "-", reason, name]))}\n`,
    `${dryRun ? "Would restore" : "Restored"} ${plural(restored.length, "file")}.`,
    isAnyKept && !dryRun && "The changed files are kept, without secrets, under conflicts/ in the store.",
    ...left.map(({ change_id, name, why }) => `${change_id} (${name}) is left. ${why}`),
    dryRun && DRY_RUN_NOTE,
  );
}

export function resolvedText({ change_id, id, outcome, replayed }: Resolved, dryRun?: boolean): string {
  const verb = replayed ? "was already" : dryRun ? "would be" : "is";
  return lines(`${change_id} ${verb} ${outcome}${id ? ` (${id})` : ""}.`, dryRun && DRY_RUN_NOTE);
}
