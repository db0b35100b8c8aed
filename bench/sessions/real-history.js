// Gives a scratch repository the history of a clone, up to a chosen commit.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Takes the clone's objects and none of its refs, settings or hooks. Returns its first-parent commits, oldest first. */
export function borrowHistory({ repo, git }, clone) {
  const objects = git("-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects");
  writeFileSync(join(repo, ".git", "objects", "info", "alternates"), objects);
  const lines = git("-C", clone, "log", "--first-parent", "--reverse", "--format=%H %ct").trim().split("\n");
  return lines.map((line) => line.split(" ")).map(([commit, seconds]) => ({ commit, ms: seconds * 1000 }));
}

/**
 * For each time, the last commit before it. History never runs backwards, as it would after a session that was resumed
 * later than the next one began: what had been indexed of the future would then be there to leak.
 */
export function commitsBefore(commits, times) {
  return times.map((_, index) => {
    const time = Math.min(...times.slice(index));
    const next = commits.findIndex(({ ms }) => ms >= time);
    if (next === 0) throw new Error(`The clone has no commit before ${new Date(time).toISOString()}. Fetch all of it.`);
    return commits.at(next < 0 ? -1 : next - 1).commit;
  });
}

/** Moves `main` and the work tree to a commit. */
export function moveMain({ git }, commit) {
  try {
    git("checkout", "-q", "-f", "-B", "main", commit);
  } catch (error) {
    // A clone may lack its largest files. Git then checks out the rest, and reports an error.
    if (git("rev-parse", "HEAD").trim() !== commit) throw error;
  }
}
