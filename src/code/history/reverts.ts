import { type Graph, mergedBy } from "./graph.ts";

const MOST_NAMED = 20;
const MOST_MERGED = 250;

/** What a commit says that it reverts. */
export interface Reverted {
  /** Whole hashes, or their starts. */
  hashes: string[];
  /** The quoted subject, since a squash or a rebase leaves no hash that is on the branch. */
  subject: string | undefined;
  /** The number of the pull request, which a squash puts in its subject. */
  request: string | undefined;
}

/** A squash adds its pull request's number to the subject, and GitHub's revert quotes the subject without it. */
export const withoutRequestNumber = (subject: string): string => subject.replace(/ \(#\d+\)$/, "");

const NAMED =
  /^(?:This reverts|Reverts)(?: commit)? `?([\da-f]{7,64})\b(?:, reversing\s+changes made to ([\da-f]{7,64}))?/gm;
/** Git's form, and that of Conventional Commits. */
const SUBJECT = /^Revert(?::? "(.+)"|(?:\([^()\n]{0,80}\))?!?: (?:"(.+)"|(.+)))/i;
const REQUEST = /^(?:This reverts|Reverts) [\w./-]{0,140}#(\d{1,9})(?![\w'])/m;

export function revertedBy(message: string, graph: () => Graph): Reverted | undefined {
  const quoted = SUBJECT.exec(message)?.findLast(Boolean)?.trim();
  const hashes = [...message.matchAll(NAMED)]
    .slice(0, MOST_NAMED)
    .flatMap(([, hash = "", mainline]) => (mainline ? mergedBy(graph(), hash, mainline, MOST_MERGED) : hash));
  if (!quoted && hashes.length === 0) return undefined;
  return { hashes, subject: quoted && withoutRequestNumber(quoted), request: REQUEST.exec(message)?.[1] };
}
