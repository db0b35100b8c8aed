// Finds, from hook events alone, the moments at which a session has probably settled something: an approved plan has
// been carried out, or a test or build that kept failing passes.
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { Command, HookEvent } from "../../model/hook-event.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import { realPath } from "../../store/home/index.ts";
import { type Folders, type Step, stepsOf } from "../commands/steps.ts";
import { taskOf } from "../commands/tasks.ts";
import { sourceKey } from "../extract/finding.ts";

/** How many times a command must fail, with edits between, for its cause to count as hard to find. */
const HARD_FAILURES = 2;
const MOST_BUGS = 5;
/** A longer command line is a script written for the moment. */
const COMMAND_CHARS = 2000;

interface Work {
  since_ms: number;
  /** A file of the project has been edited since the plan's approval, or since the command last failed. */
  isEdited: boolean;
}

/** A test or build command that is failing. It is known by a hash, so that none of its text is kept. */
interface Bug extends Work {
  task: string;
  failures: number;
  /** For a build, a hash of what it last printed. */
  errors?: string | undefined;
}

/** The work that a session has begun and not finished. */
export interface OpenWork {
  plan?: Work | undefined;
  bugs?: Bug[] | undefined;
}

export interface Moment {
  reason: "plan" | "bug";
  /** When the plan was approved, or the command first failed. */
  since_ms: number;
}

export interface Followed {
  work: OpenWork;
  moment?: Moment | undefined;
}

interface Check {
  task: string;
  isBuild: boolean;
}

/** A test or a build. Agents vary the arguments from run to run, so only the words that name the task count. */
function checkOf({ words, folder }: Step): Check | undefined {
  const { purpose, length } = taskOf(words) ?? {};
  if (purpose !== "test" && purpose !== "build" && purpose !== "check") return undefined;
  return { task: sourceKey(folder, ...words.slice(0, length)), isBuild: purpose === "build" };
}

function afterFailure(bugs: Bug[], { task, isBuild }: Check, output: string, now: number): Bug[] {
  const last = bugs.find((bug) => bug.task === task);
  // A compiler's errors that change with each edit are the course of a refactoring, with no cause to find.
  const errors = isBuild ? sourceKey(output.replace(/\d+/g, "")) : undefined;
  const failures = (last?.failures ?? 1) + (last?.isEdited && errors === last.errors ? 1 : 0);
  const bug = { task, since_ms: last?.since_ms ?? now, failures, errors, isEdited: false };
  return [...bugs.filter((other) => other.task !== task), bug].slice(-MOST_BUGS);
}

/** The failures on the way to a plan's end are part of it, and are not asked about again. */
const afterFinish = (work: OpenWork): Followed =>
  work.plan?.isEdited ? { work: {}, moment: { reason: "plan", since_ms: work.plan.since_ms } } : { work };

function afterCommand(work: OpenWork, command: Command, { top, cwd }: Folders, now: number): Followed {
  if (command.text.length > COMMAND_CHARS) return { work };
  const { steps, outcome } = stepsOf(command, { top, cwd: command.cwd ?? cwd });
  const checks = steps.flatMap((step) => checkOf(step) ?? []);
  const [check, { plan, bugs = [] }] = [checks.at(-1), work];
  if (outcome === "failed" && check) return { work: { plan, bugs: afterFailure(bugs, check, command.output, now) } };
  const commits = steps.some(({ words }) => words[0] === "git" && words[1] === "commit");
  if (outcome !== "worked" || (!check && !commits)) return { work };
  if (plan?.isEdited) return afterFinish(work);
  const passed = bugs.filter((bug) => checks.some(({ task }) => task === bug.task));
  const mended = passed.find((bug) => bug.isEdited && bug.failures >= HARD_FAILURES);
  // One cause often fails several commands, so the others are dropped with it.
  if (mended) return { work: { plan }, moment: { reason: "bug", since_ms: mended.since_ms } };
  return { work: passed.length > 0 ? { plan, bugs: bugs.filter((bug) => !passed.includes(bug)) } : work };
}

function afterEdit({ plan, bugs }: OpenWork): OpenWork {
  return { plan: plan && { ...plan, isEdited: true }, bugs: bugs?.map((bug) => ({ ...bug, isEdited: true })) };
}

/** The open work after this event, and the moment if the event is one. Of a subagent, only the edits count. */
export function followWork(work: OpenWork, event: HookEvent, folders: Folders, now: number): Followed {
  if (event.kind !== "prompt" && event.kind !== "tool") return { work };
  if (event.kind === "tool" && event.edited) {
    const isWaiting = [work.plan, ...(work.bugs ?? [])].some((one) => one?.isEdited === false);
    const isInProject = (path: string) => pathWithin(folders.top, realPath(resolveLocal(folders.cwd, path)));
    return { work: isWaiting && event.edited.some(isInProject) ? afterEdit(work) : work };
  }
  if (event.subagent) return { work };
  if (event.approvesPlan) return { work: { plan: { since_ms: now, isEdited: false } } };
  if (event.kind === "prompt") return afterFinish(work);
  return event.command ? afterCommand(work, event.command, folders, now) : { work };
}
