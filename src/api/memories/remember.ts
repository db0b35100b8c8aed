// `store.remember`: anchors and saves new memories, and finds the earlier ones that they may replace.
import { callingSession } from "../../capture/extract/exposure.ts";
import { attendanceOf, checkQuote } from "../../capture/rules/quote.ts";
import { anchorRequest, givenAnchorsByKey } from "../../code/anchor/requests.ts";
import { findRelated, type Relation } from "../../dreams/related.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory, RememberRequest } from "../../model/schemas/memory.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { Freshness } from "../../model/vocabulary.ts";
import { queueNotice } from "../../recall/rules/notices.ts";
import { noteRecurrence } from "../../recall/usage/recurrences.ts";
import { type AnchoredRequest, type MemoryPlan, pinOf, planPins } from "../../store/index.ts";
import { withState } from "../capture.ts";
import { checkWithProject, keepCopiesPrivate } from "../places/from-project.ts";
import type { RepeatedRule } from "../places/repeated-rules.ts";
import { keepIfReplaced, refuseIfPublished } from "../published/choices.ts";
import { type Request, scopeOf } from "../request.ts";
import { withPathsFromTop } from "./rule-paths.ts";
import { type Planned, planSave, type SaveContext } from "./save-plan.ts";
import { change, describe, type MemoryChangeOptions, type Saved, underReview } from "./writing.ts";

/** An earlier memory that the one just saved may replace. */
export interface Related extends Pick<Memory, "id" | "kind" | "title" | "agent" | "origin" | "created_at"> {
  relation: Relation;
  snippet: string;
  freshness: Freshness;
  reason: string | null;
}

export interface Remembered extends Saved {
  related: Related[];
  pinned?: true;
  /** For the owner: set if it is a rule that they have elsewhere too. */
  repeated?: RepeatedRule;
}

type Reviewed = ReturnType<typeof underReview>;

const SNIPPET_CHARS = 240;

function saveContextOf(
  { sessionEngine: engine, caller, review }: Reviewed,
  { quote, kind }: RememberRequest,
): SaveContext {
  const mayBeRule = quote !== undefined || (kind === "preference" && caller.agent !== undefined);
  if (!mayBeRule) return { quoted: undefined, isUnattended: false, review };
  const found = withState(engine, (state) =>
    quote === undefined ? attendanceOf(state, caller) : checkQuote({ engine, state }, caller, quote),
  );
  return { quoted: typeof found === "object" ? found : undefined, isUnattended: found === "unattended", review };
}

/** A decision points to the session that reached it, which many clients name wrongly or not at all. */
function withSession({ sessionEngine: engine, caller }: Reviewed, input: RememberRequest): RememberRequest {
  if (input.kind !== "decision" || input.session || caller.agent === undefined) return input;
  return { ...input, session: withState(engine, (state) => callingSession(state, caller)) };
}

/** Only a rule has paths or a guard, so either says which kind is meant. */
const withKind = (input: RememberRequest): RememberRequest =>
  !input.kind && (input.paths?.length || input.guard) ? { ...input, kind: "preference" } : input;

async function save(request: Reviewed, given: RememberRequest[], options?: MemoryChangeOptions): Promise<Planned[]> {
  if (given.some(({ pin }) => pin)) ownerOnly(request.caller, "pin a memory");
  const inputs = given.map((input) => withKind(withPathsFromTop(input, request.workspace)));
  const byKey = await givenAnchorsByKey(request.engine, inputs);
  request.workspace.prepare(inputs);
  const saves: [AnchoredRequest, SaveContext][] = [];
  for (const input of inputs) {
    const anchored = await anchorRequest(request.workspace, withSession(request, input), byKey);
    const [context, restated] = [saveContextOf(request, input), await checkWithProject(request, input)];
    const quoted = context.quoted ?? restated;
    saves.push([anchored, { ...context, quoted, copies: await keepCopiesPrivate(request, quoted, options) }]);
  }
  const planOne = (memories: MemoryPlan, [input, context]: (typeof saves)[number]): Planned => {
    refuseIfPublished(memories.engine, input.supersedes);
    const one = planSave(memories, input, context);
    if (input.key !== undefined) keepIfReplaced(memories, one.outcome);
    const old = request.caller.agent === undefined && input.supersedes && memories.find(input.supersedes)?.memory;
    // The owner's correction of a pinned memory takes its place in the briefing.
    const replaced =
      old && old.superseded_by === one.outcome.id && pinOf(memories.engine, old) === "pinned" ? old.id : undefined;
    if (!input.pin && !replaced) return one;
    const saved = memories.byId(one.outcome.id);
    try {
      planPins(memories.engine, memories.plan, [[saved.memory, memories.hashOf(saved)]], replaced);
    } catch (error) {
      // A correction that cannot be pinned is saved all the same. The next session says that the pin is left out.
      if (input.pin || !(error instanceof KedgeError)) throw error;
      return one;
    }
    return { ...one, isPinned: true };
  };
  const planned = await change(request, (memories) => saves.map((one) => planOne(memories, one)), options);
  const notices = options?.dryRun ? [] : planned.flatMap((one) => one.news ?? []);
  for (const [news, id] of notices) request.usage.use((state) => queueNotice(state, news, id));
  const outcomes = planned.map(({ outcome }) => outcome);
  for (const [index, { id, memory }] of outcomes.entries()) {
    const session = inputs[index]?.session ?? request.caller.session;
    if (!session || session === memory.session || !["fix", "preference"].includes(memory.kind)) continue;
    const recurrence = { memory_id: id, session: request.engine.redact(session).text, at_ms: Date.now() };
    request.usage.use((state) => noteRecurrence(state, recurrence));
  }
  return planned;
}

async function describePlanned(
  request: Request,
  { outcome, review, not_replaced, dropped, copies }: Planned,
): Promise<Saved> {
  const { memory } = outcome;
  const rule = memory.origin === "captured" && memory.status === "active" && instructionOf(memory);
  return {
    ...(await describe({ ...request, review }, outcome)),
    ...(rule && { rule }),
    ...(dropped && { dropped }),
    ...(copies && { project_copies: copies }),
    ...(not_replaced && { not_replaced }),
  };
}

export async function rememberAll(
  call: Request,
  inputs: RememberRequest[],
  options?: MemoryChangeOptions,
): Promise<Saved[]> {
  const request = underReview(call);
  const saved: Saved[] = [];
  for (const planned of await save(request, inputs, options)) saved.push(await describePlanned(request, planned));
  return saved;
}

async function relatedTo(request: Request, saved: Memory): Promise<Related[]> {
  const { engine, workspace } = request;
  // The memory is saved, and a store that another writer now holds must not make it look refused.
  const found = await engine
    .read(() => findRelated(engine, { ...scopeOf(request), view: "own" }, saved))
    .catch((error) => {
      engine.log.info(`Related memories were not looked for. ${toKedgeError(error).message}`);
      return [];
    });
  const related: Related[] = [];
  for (const { relation, memory } of found) {
    const { id, kind, title, agent, origin, created_at } = memory;
    const { freshness, reason } = await workspace.verdictOf(memory);
    const snippet = shorten(oneLine(memory.body), SNIPPET_CHARS);
    related.push({ id, relation, kind, title, snippet, agent, origin, created_at, freshness, reason });
  }
  return related;
}

export async function remember(
  call: Request,
  input: RememberRequest,
  options?: MemoryChangeOptions,
): Promise<Remembered> {
  const request = underReview(call);
  const [planned] = (await save(request, [input], options)) as [Planned];
  const { proposal, memory } = planned.outcome;
  const related = proposal ? [] : await relatedTo(request, memory);
  return { ...(await describePlanned(request, planned)), related, ...(planned.isPinned && { pinned: true }) };
}
