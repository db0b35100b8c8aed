import { type Graph, mergedBy } from "./graph.ts";

const MOST_NAMED = 20;
const MOST_MERGED = 250;

/** What a commit says that it reverts. */
export interface Reverted {
  /** Whole hashes, or their starts. */
  hashes: string[];
  /** The quoted subject, since a squash or a rebase leaves no hash that is on the branch. */
  subject: string | undefined;
}

/** A squash adds its pull request's number to the subject, and GitHub's revert quotes the subject without it. */
export const withoutRequestNumber = (subject: string): string => subject.replace(/ \(#\d+\)$/, "");

const NAMED = /^This reverts commit ([\da-f]{7,64})(?:, reversing\s+changes made to ([\da-f]{7,64}))?/gm;

export function revertedBy(message: string, graph: () => Graph): Reverted | undefined {
  const quoted = /^Revert:? "(.+)"/i.exec(message)?.[1];
  const hashes = [...message.matchAll(NAMED)]
    .slice(0, MOST_NAMED)
    .flatMap(([, hash = "", mainline]) => (mainline ? mergedBy(graph(), hash, mainline, MOST_MERGED) : hash));
  return quoted || hashes.length > 0 ? { hashes, subject: quoted && withoutRequestNumber(quoted) } : undefined;
}
