// What `status` and `init` say of the published memories, and of changes to them that are not served yet.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listAt, readListed } from "../../code/published/folder.ts";
import { idIn } from "../../code/published/format.ts";
import { type ProposedChange, proposedChanges } from "../../code/published/proposed.ts";
import { isKedgeHome, publishedTip } from "../../code/published/tip.ts";
import { PUBLISHED_FOLDER, type PublishedProblem } from "../../model/published.ts";
import { decodeLines } from "../../platform/text.ts";
import { EVERYTHING, type MemoryFilter } from "../../store/index.ts";
import type { Environment } from "../locate.ts";
import type { Request } from "../request.ts";

export interface PublishedStatus {
  /** Where they are read from. Without a branch none is served, and `reason` says why. */
  branch: string | null;
  commit: string | null;
  reason: string | null;
  /** How many are served, and how many of those are rules. */
  memories: number;
  rules: number;
  muted: number;
  /** The guards that wait in the inbox. */
  waiting_guards: number;
  problems: PublishedProblem[];
  /** Changes to the files that have not reached that branch. */
  proposed: ProposedChange[];
}

/** Null where nothing is published or proposed. For use inside a read. */
export function publishedStatus({ engine }: Request, { code, project, home }: Environment): PublishedStatus | null {
  const { catalog, settings, redact } = engine;
  if (!code?.hasGit || isKedgeHome(project.top, home)) return null;
  if (!catalog.published.isUsed() && !existsSync(join(project.top, PUBLISHED_FOLDER))) return null;
  const count = (filter: MemoryFilter): number => catalog.count(EVERYTHING, { ...filter, isPublished: true });
  const tip = publishedTip(project, settings.integration_branch);
  const { branch = null, commit = null } = typeof tip === "string" ? {} : tip;
  const clean = <Item extends { file: string }>(item: Item): Item => ({ ...item, file: redact(item.file).text });
  return {
    ...{ branch, commit, reason: typeof tip === "string" ? tip : null },
    memories: count({ status: "active" }),
    rules: count({ status: "active", kind: "preference" }),
    muted: count({ status: "forgotten" }),
    waiting_guards: count({ has: "proposed_guard" }),
    problems: catalog.published.problems().map(clean),
    proposed: proposedChanges(project.top, commit).map(clean),
  };
}

/** What is wrong with each file that is not served, and whose id and text pass the test. For use inside a read. */
export function problemsOfFiles(
  { engine }: Request,
  { project }: Environment,
  holds: (text: string) => boolean,
): PublishedProblem[] {
  const { published } = engine.catalog;
  const [problems, commit] = [
    published.problems().filter(({ severity }) => severity === "unusable"),
    published.head()?.commit,
  ];
  if (!commit || problems.length === 0) return [];
  const listed = listAt(project.top, commit).filter(({ path }) => problems.some(({ file }) => file === path));
  return readListed(project.top, listed).flatMap(({ path, bytes }): PublishedProblem[] => {
    const text = (bytes && decodeLines(bytes)) ?? "";
    const own = holds(`${idIn(path, text)} ${text}`) ? problems.filter(({ file }) => file === path) : [];
    return own.map((problem) => ({ ...problem, file: engine.redact(path).text }));
  });
}

export const problemText = ({ file, line, severity, message, remedy }: PublishedProblem): string =>
  `${file}:${line}: ${message}${severity === "unusable" ? " It is not served." : ""} ${remedy}`;
