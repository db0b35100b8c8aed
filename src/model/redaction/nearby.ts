// Finds a value that looks like a secret and stands near a secret's name, whatever the syntax or language between them.
import { isIdentified } from "./identifiers.ts";
import { type Link, leadOf, linkFromName, linkToName, REACH } from "./name-value-links.ts";
import { randomness } from "./randomness.ts";
import type { Label } from "./secret-names.ts";
import type { Span } from "./spans.ts";
import { findSuspects, type Shape, type Suspect } from "./suspect-words.ts";

const isPassword = ({ kind, strength }: Label): boolean => kind === "password" && strength !== "login";
/** "Pass" and "pin" are verbs too. */
const mayBeVerb = ({ name }: Label): boolean => /^[Pp](?:ass|in)$/.test(name);
const takesUser = ({ name, strength }: Label): boolean => strength !== "faint" && !/token|^user/i.test(name);

/** The less a value looks like a secret, the more closely a name must be linked to it. */
const IS_SECRET: Record<Shape, (link: Link, label: Label) => boolean> = {
  random: (link, label) => link !== "near" || !mayBeVerb(label),
  strong: (link, label) => link !== "near" || (label.kind === "password" && !mayBeVerb(label)),
  chosen: (link, label) => link !== "near" && (link === "stated" ? label.strength !== "faint" : takesUser(label)),
  plain: (link, label) =>
    link === "stated" ? isPassword(label) && !mayBeVerb(label) : link === "paired" && takesUser(label),
  id: (link, label) => (link === "stated" ? label.name !== "auth" : link !== "near" && label.strength === "login"),
  // The key of a record or of a list's item is often a UUID.
  uuid: (link, { name, isQualified }) =>
    link === "stated" && name !== "auth" && (isQualified || !/^keys?$/i.test(name)),
  digits: (link, { name }) => link === "stated" && /PIN$|[Pp]asscode|ПИН|[Пп]ин/.test(name),
};

/** Where a program is given a secret with no name: in a variable, after a flag or a user's name, or in quotes of its own. */
const UNNAMED_PLACE =
  /\b[A-Z][A-Z\d]*_[A-Z\d_]+=$|\s(?:[-/][pPwakN]:? ?|p: |[a-z]+:)$|(?=["']$)(?<![[{]\s{0,200}(?:["'][^"']{0,200}["'],\s{0,200}){0,80}\\?)/;

function isUnnamedSecret(text: string, suspect: Suspect): boolean {
  const [lead, value] = [leadOf(text, suspect), text.slice(suspect.start, suspect.end)];
  if (suspect.shape === "id") return lead.endsWith(" -P ");
  if (suspect.shape === "strong") return /["'], ?["']$|\s(?:[-/][pP] ?|p: ?)["']?$/.test(lead);
  if (suspect.shape !== "random" || randomness(value.slice(0, 200)) <= 0.5) return false;
  // No id has these symbols, and code has others beside them.
  const hasSymbols = /[!@#%^&*]/.test(value) && !/[(/.=]/.test(value);
  const isWhole = /^[\w+/=!@#$%^&*-]+$/.test(value) && /\d/.test(value) && !/^[A-Za-z]{2,10}[-_]/.test(value);
  return (hasSymbols || (isWhole && UNNAMED_PLACE.test(lead))) && !isIdentified(lead);
}

/** `next` is the first of the labels that starts after the value does. */
function labelOf(text: string, suspect: Suspect, labels: readonly Label[], next: number): Label | undefined {
  const { start, end, shape } = suspect;
  const fits = (link: Link | undefined, label: Label): boolean => link !== undefined && IS_SECRET[shape](link, label);
  const before = labels
    .slice(Math.max(0, next - 4), next)
    .filter((one) => one.end <= start && start - one.end <= REACH);
  const after = labels.slice(next, next + 3).filter((one) => one.start >= end && one.start - end <= REACH);
  return (
    before.findLast((label) => fits(linkFromName(text, label, suspect), label)) ??
    after.find((label) => fits(linkToName(text, suspect, label), label))
  );
}

export function findNearLabels(text: string, labels: readonly Label[]): Span[] {
  let next = 0;
  return findSuspects(text, labels.length > 0).flatMap((suspect) => {
    while ((labels[next]?.start ?? Infinity) < suspect.start) next++;
    const kind = labelOf(text, suspect, labels, next)?.kind ?? (isUnnamedSecret(text, suspect) && "secret");
    return kind ? { start: suspect.start, end: suspect.end, kind } : [];
  });
}
