// What every change to a memory shares (options, the review check, the result), and `edit`.

import { reasonForReview } from "../../capture/extract/exposure.ts";
import { shownVerdict } from "../../code/fresh/verdict.ts";
import { KedgeError } from "../../model/errors.ts";
import { type EditInput, memoryChangeOptionsSchema, type Seen } from "../../model/schemas/memory.ts";
import type { Guard } from "../../model/schemas/rule.ts";
import { validate } from "../../model/schemas/validate.ts";
import { hasOwnTitle, specOf } from "../../model/text.ts";
import type { Freshness } from "../../model/vocabulary.ts";
import { findMemory, MemoryPlan, type Outcome, planEdit, recordedMemory } from "../../store/index.ts";
import { destinationOf } from "../../store/sharing/index.ts";
import { planGuardEdit, publishedEntry, refuseIfPublished } from "../published/choices.ts";
import { personalMark, type Request, scopeOf } from "../request.ts";
import { unmatchedPaths, withPathsFromTop } from "./rule-paths.ts";

export interface WriteOptions {
  /** Run every check and report what would happen, but write nothing. */
  dryRun?: boolean | undefined;
}

export interface ChangeOptions extends WriteOptions {
  /** Cancels the change, unless it has been committed. */
  signal?: AbortSignal | undefined;
}

export interface MemoryChangeOptions extends ChangeOptions {
  /** The memories as they were shown to whoever decided on the change, which is refused if one has changed since. */
  seen?: Seen[] | undefined;
}

/** A project's captured rule of the sentence that an agent has saved as personal. */
export interface ProjectCopy {
  id: string;
  /** `withdrawn`: it was shareable until this save, so it may have left already. */
  sharing: "private" | "shareable" | "withdrawn";
}

export interface Saved extends Omit<Outcome, "memory"> {
  /** What it is tied to, as `path` or `path#symbol`. */
  anchors: string[];
  /** Text that was already saved may have gone stale since. */
  freshness: Freshness;
  reason: string | null;
  /** The new path of something that the text names by its old one. */
  moved_to?: string;
  /** It is in the personal store, and holds in every project. */
  personal?: true;
  project_copies?: ProjectCopy[] | undefined;
  /** Why it is a candidate that waits for the owner, if it is one. */
  review: string | null;
  /** The user's quoted words, if the memory is served as their rule. */
  rule?: string | undefined;
  /** For a rule: the files that it holds for, its guard, and a guard that waits for the owner. */
  paths?: string[] | undefined;
  guard?: Guard | undefined;
  proposed_guard?: Guard | undefined;
  /** What the rule that it has just replaced had, and it lacks. */
  dropped?: { paths?: string[] | undefined; guard?: Guard | undefined } | undefined;
  /** Those of its patterns that fit no file at present. */
  unmatched_paths?: string[] | undefined;
  /** Why the memory that it was to supersede is still served. */
  not_replaced?: string | undefined;
  /** The hub's project, if the store is a member and the memory is shareable. */
  shared_with?: string | undefined;
  /** Why it may lack anchors: git cannot read the repository. With the remedy. */
  git_failure?: string | undefined;
}

export interface Confirmed extends Saved {
  /** The anchors that it lost, as when their code is gone. If `anchors` is empty too, it is no longer checked. */
  dropped_anchors: string[];
}

export const notReplaced = ({ id, not_replaced }: Saved): string =>
  `It replaces nothing yet, because ${not_replaced}: the user can settle that with \`kedge inbox accept ${id}\`.`;

/** The message for a request that has become a proposal, which waits for the owner. */
export const notApplied = ({
  proposal,
  review,
}: {
  proposal?: string | undefined;
  review?: string | null | undefined;
}): string =>
  `Nothing has changed yet, because ${review}. It waits as the candidate ${proposal} until the user accepts it with \`kedge inbox\`.`;

/** The message that names the anchors which a confirmation has dropped, if any. */
export function noLongerChecked({ anchors, dropped_anchors }: Confirmed): string | false {
  const dropped = `It will no longer be checked against ${dropped_anchors.join(", ")}.`;
  const rest = " It has no anchor left, so it is served whatever happens to the code.";
  return dropped_anchors.length > 0 && (anchors.length > 0 ? dropped : dropped + rest);
}

/** Adds to a request whether, and why, the caller's changes must wait for the owner's review. */
export function underReview(request: Request): Request & { review?: string | undefined } {
  const review = reasonForReview(request.engine, request.caller);
  return { ...request, caller: { ...request.caller, needsReview: review !== undefined }, review };
}

function refuseIfChanged({ engine, scope }: MemoryPlan, { id, hash, status }: Seen): void {
  const entry = findMemory(engine, { ...scope, view: "served" }, id);
  if (entry.hash === hash && (!entry.live || !!entry.replaced) === (status === "forgotten")) return;
  throw new KedgeError("PRECONDITION_FAILED", `${id} has changed since it was shown.`, "Read it again, then decide.");
}

export function change<Result>(
  { engine, caller, batch }: Request,
  build: (memories: MemoryPlan) => Result,
  options: MemoryChangeOptions = {},
): Promise<Result> {
  const { seen = [] } = validate(memoryChangeOptionsSchema, options);
  return engine.write((plan) => {
    const memories = new MemoryPlan(engine, plan, caller);
    for (const one of seen) refuseIfChanged(memories, one);
    const result = build(memories);
    if (batch) for (const step of plan.steps) step.row = { ...step.row, extra: { ...step.row.extra, batch } };
    return result;
  }, options);
}

export async function describe(
  { engine, workspace, review }: ReturnType<typeof underReview>,
  { memory, ...outcome }: Outcome,
): Promise<Saved> {
  const verdict = await workspace.verdictOf(memory);
  const { paths, guard, extra: { proposed_guard } = {} } = memory;
  const unmatched_paths = unmatchedPaths(memory, workspace);
  return {
    ...outcome,
    ...personalMark(engine),
    ...(paths && { paths }),
    ...(guard && { guard }),
    ...(proposed_guard && { proposed_guard }),
    ...(unmatched_paths.length > 0 && { unmatched_paths }),
    anchors: [...new Set(memory.anchors.map(specOf))],
    ...shownVerdict(verdict),
    review: outcome.status === "candidate" ? (review ?? "it was already waiting") : null,
    ...(workspace.gitWarning && { git_failure: workspace.gitWarning }),
    ...(memory.sync_class === "shareable" && { shared_with: destinationOf(engine.storePaths, memory) }),
  };
}

export function current(request: Request, id: string) {
  const { engine } = request;
  return engine.read(() => {
    refuseIfPublished(engine, id);
    const entry = findMemory(engine, scopeOf(request), id);
    return { hash: entry.hash, memory: recordedMemory(engine, entry) };
  });
}

/** New claims, or new anchors, are tied to the code as it is now. Any other change leaves the memory's anchors alone. */
export async function edit(call: Request, id: string, input: EditInput, options?: MemoryChangeOptions): Promise<Saved> {
  if (Object.entries(input).every(([field, value]) => field === "if_hash" || value === undefined)) {
    const remedy = "Give a new body, title, kind, tags, anchors, paths, guard, sharing or consent.";
    throw new KedgeError("INVALID_INPUT", "The edit changes nothing.", remedy);
  }
  const request = underReview(call);
  const { engine } = request;
  if (await engine.read(() => publishedEntry(engine, id))) {
    const seq = await change(request, (memories) => planGuardEdit(memories, id, input), options);
    const memory = await engine.read(() => recordedMemory(engine, findMemory(engine, scopeOf(request), id)));
    return describe(request, { id, seq, outcome: "updated", status: memory.status, redacted: [], memory });
  }
  const { memory } = await current(request, id);
  const { body = memory.body, title = hasOwnTitle(memory) ? memory.title : undefined, anchors: specs } = input;
  const earlier = memory.anchors.filter(({ auto }) => auto || specs === undefined);
  const isReanchored = specs !== undefined || body !== memory.body;
  const anchors = isReanchored
    ? await request.workspace.anchor({ title, key: memory.key, body }, specs, earlier)
    : undefined;
  const edited = { ...withPathsFromTop(input, request.workspace), anchors, replacesGiven: specs !== undefined };
  return describe(request, await change(request, (memories) => planEdit(memories, id, edited), options));
}
