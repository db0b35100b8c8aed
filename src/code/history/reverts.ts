import { type LoggedCommit, mergedBy } from "./log.ts";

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

export function revertedBy(top: string, { message }: LoggedCommit): Reverted | undefined {
  if (!/revert/i.test(message)) return undefined;
  const quoted = /^Revert:? "(.+)"/i.exec(message)?.[1];
  // A squash lists reverts of its own steps too, but those were never on the branch.
  const named = message.matchAll(
    /^(?:This reverts|Reverts) commit ([\da-f]{7,64})(?:, reversing\s+changes made to ([\da-f]{7,64}))?/gm,
  );
  const hashes = [...named]
    .slice(0, 20)
    .flatMap(([, hash = "", mainline]) => (mainline ? mergedBy(top, hash, mainline, MOST_MERGED) : hash));
  return quoted || hashes.length > 0 ? { hashes, subject: quoted && withoutRequestNumber(quoted) } : undefined;
}
