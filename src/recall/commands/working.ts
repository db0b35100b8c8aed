// Chooses, from the record of runs, the few commands that a new session would want to know.

import { groupBy } from "../../model/group-by.ts";
import { isFlag } from "../../model/shell.ts";
import { ANY_ARGUMENTS, type Purpose, type SessionRuns } from "./runs.ts";

const FEWEST_SESSIONS = 2;
/** A task that this many sessions in a row have tried in vain has stopped working. */
const FAILED_SESSIONS = 3;
/** A task that none of this many sessions has run is no longer how the project works. */
const RECENT_SESSIONS = 40;
/** A task that few sessions run is one more line for all the others to read. The best test is always listed. */
const USUAL_SHARE = 1 / 3;
/** A purpose's second command must have worked in this share of the sessions that its first has. */
const SECOND_SHARE = 1 / 6;

export interface WorkingCommand extends Pick<SessionRuns, "purpose" | "name" | "stem" | "command" | "folder"> {
  /** The sessions in which it worked as it is written here, and with any arguments. */
  sessions: number;
  uses: number;
}

const sessionsOf = (runs: SessionRuns[]): string[] => [...new Set(runs.map(({ session }) => session))];
const hasWorked = ({ result }: SessionRuns): boolean => result === "worked";

function hasStopped(runs: SessionRuns[]): boolean {
  const since = runs.slice(0, runs.findIndex(hasWorked));
  const latest = since.filter(({ session }) => !runs.some((run) => run.session === session && hasWorked(run)));
  return since.some(({ result }) => result === "gone") || sessionsOf(latest).length >= FAILED_SESSIONS;
}

/** Whether the arguments leave the task to cover the whole project, not the file or test of the day. */
const isWhole = ({ stem, command }: SessionRuns): boolean =>
  command
    .slice(stem.length)
    .split(" ")
    .every((word) => isFlag(word) || /^(?:|\.|\.\/\.\.\.|run|check|warnings|(?:src|lib|tests?|spec)\/?)$/.test(word));

/** How to write a task: with arguments that have themselves worked in several sessions, or else with a gap for them. */
function usualForm(worked: SessionRuns[]): { command: string; sessions: number } | undefined {
  const all = sessionsOf(worked).length;
  const forms = [...groupBy(worked, ({ command }) => command)]
    .map(([command, runs]) => ({ command, runs, sessions: sessionsOf(runs).length }))
    .filter(({ runs, sessions }) => sessions >= FEWEST_SESSIONS && runs.some(({ is_trusted }) => is_trusted))
    .sort((a, b) => b.sessions - a.sessions);
  // Two sessions on one bug run the same file, which the next has no reason to.
  const isAlways = ({ command, sessions }: { command: string; sessions: number }): boolean =>
    sessions === all && (all > FEWEST_SESSIONS || !/\w\.[a-z]/.test(command));
  const usual = forms.find(({ runs }) => runs.every(isWhole)) ?? forms.find(isAlways);
  const stem = worked.find(({ is_stem_trusted }) => is_stem_trusted)?.stem;
  if (usual || !stem) return usual;
  return { command: worked.some(({ command }) => command === stem) ? stem : `${stem} ${ANY_ARGUMENTS}`, sessions: all };
}

/** The folder that a task runs in, or the package that an option of its runner names. */
const partOf = ({ folder, stem }: WorkingCommand): string => folder || (/ -[\w-]{2,}[ =](\S+) /.exec(stem)?.[1] ?? "");

/** `pytest` and `python -m pytest` are one task, and what works at the top needs no folder. */
function addsTo(first: WorkingCommand, task: WorkingCommand): boolean {
  if (first.name !== task.name) return true;
  if (partOf(first) === partOf(task) || !partOf(task)) return false;
  return first.stem !== task.stem || first.folder !== "";
}

/** `runs` are the latest first. At most two commands for each purpose, the better proven first. */
export function workingCommands(runs: SessionRuns[]): Map<Purpose, WorkingCommand[]> {
  const recent = new Set(sessionsOf(runs).slice(0, RECENT_SESSIONS));
  const proven = [...groupBy(runs, ({ stem, folder }) => `${stem}\n${folder}`).values()].flatMap((ofTask) => {
    const worked = ofTask.filter(hasWorked);
    const [last] = worked;
    const sessions = sessionsOf(worked).length;
    if (!last || sessions < FEWEST_SESSIONS || !recent.has(last.session) || hasStopped(ofTask)) return [];
    const form = usualForm(worked);
    const isUsual = sessionsOf(worked).filter((one) => recent.has(one)).length >= USUAL_SHARE * recent.size;
    return form ? { ...last, command: form.command, sessions: form.sessions, uses: sessions, isUsual } : [];
  });
  const chosen = new Map<Purpose, WorkingCommand[]>();
  for (const task of proven.sort((a, b) => b.uses - a.uses)) {
    const [first, second] = chosen.get(task.purpose) ?? [];
    if (!task.isUsual && (first || (task.purpose !== "test" && chosen.size > 0))) continue;
    if (!first) chosen.set(task.purpose, [task]);
    else if (!second && addsTo(first, task) && task.uses >= first.uses * SECOND_SHARE)
      chosen.set(task.purpose, [first, task]);
  }
  return chosen;
}
