// Plans saving a memory: finds one with the same key or text, then creates, revises, supersedes or proposes.
import { isTheTeams } from "../../model/authors.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { widenedGuard } from "../../model/guards.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Anchor, Memory, Provenance, RememberRequest } from "../../model/schemas/memory.ts";
import { defaultTitle, hasOwnTitle } from "../../model/text.ts";
import { type Audience, type Kind, type Origin, OWNER } from "../../model/vocabulary.ts";
import { isPersonal } from "../home/store-paths.ts";
import { isSharedByDefault, planSharing, unlessHeldBack } from "../sharing/sharing.ts";
import { planConsent } from "./consent.ts";
import { changedFields, proposeChanges, revisionOf, ruleParts } from "./edit.ts";
import { awaitsOwner, planAcceptance } from "./inbox.ts";
import { anchorsOfSuccessor } from "./kept-anchors.ts";
import { textHash } from "./memory-file.ts";
import { type Current, type MemoryPlan, type NewMemory, type Outcome, outcomeOf } from "./memory-plan.ts";
import { proposeSuperseding } from "./proposals.ts";
import { isRestricted } from "./restricted.ts";
import { Scrubber } from "./scrub.ts";

export interface AnchoredRequest extends Omit<RememberRequest, "anchors" | "quote"> {
  anchors: Anchor[];
  hasGivenAnchors: boolean;
  /** The request came with a list of anchors, though that may be empty. */
  replacesGiven?: boolean;
  /** The user typed its first line, and the caller has already looked for duplicates. */
  isTyped?: boolean;
  /** For a typed personal rule: the project's rules of the same sentence. */
  projectCopies?: string[] | undefined;
  /** For a captured decision: the episodes that led to it. */
  turns?: string[];
  /** For an import: where a new memory came from, and the id that it had there, if that was a Kedge store. */
  imported?: { from: Provenance; id?: string | undefined };
  /** The memory replaces an imported one that its source has retired, whose key or words it may share. */
  isSuccessor?: boolean;
}

export function scrubRequest(request: AnchoredRequest, scrub: Scrubber): AnchoredRequest {
  const { body, title, tags, key, session, agent } = request;
  return {
    ...request,
    ...scrub.patterns(request),
    body: scrub.body(body, [title, key]),
    title: title && scrub.line(title),
    tags: tags && scrub.tags(tags),
    key: key && scrub.name(key),
    session: session && scrub.name(session),
    agent: agent && scrub.refuseSecret("agent", agent),
  };
}

export const isRetired = ({ forgotten, memory }: Current): boolean => forgotten || memory.status === "superseded";

/** Whether nobody chose to make this save. Such a save must not bring back what someone chose to retire. */
const isAutomatic = ({ caller }: MemoryPlan): boolean => caller.origin === "imported" || caller.origin === "captured";

function findDuplicate(memories: MemoryPlan, request: AnchoredRequest): Current | undefined {
  const agent = request.agent ?? memories.actor;
  const { share, title, key, tags, hasGivenAnchors } = request;
  // A duplicate gains the request's labels, and a teammate's memory would carry them off the machine.
  const hasPrivateLabels = share === undefined ? Boolean(title || key || tags?.length || hasGivenAnchors) : !share;
  const duplicates = memories.withText(request.body, { keyless: request.key !== undefined }).filter(({ memory }) => {
    if (hasPrivateLabels && isTheTeams(memory)) return false;
    const isOtherTitle = request.title !== undefined && hasOwnTitle(memory) && memory.title !== request.title;
    return (
      !isOtherTitle && memory.id !== request.supersedes && (memory.audience === "project" || memory.agent === agent)
    );
  });
  return duplicates.find((duplicate) => !isRetired(duplicate)) ?? (isAutomatic(memories) ? duplicates[0] : undefined);
}

export const audienceOf = (kind: Kind, agent: string, origin: Origin): Audience =>
  kind === "episode" && (agent !== OWNER || origin === "agent") ? "agent" : "project";

/** Notes which revision an agent's candidate is to replace, so that a later one is not retired unseen. */
function replacing({ caller }: MemoryPlan, { extra }: NewMemory, old: Memory | undefined): Partial<Memory> {
  if (!old || !caller.needsReview || caller.origin !== "agent") return {};
  return { extra: { ...extra, replaced_revs: [...new Set([...(extra?.replaced_revs ?? []), old.rev])] } };
}

function extraOf({ isTyped, projectCopies, turns, imported }: AnchoredRequest): Memory["extra"] {
  if (isTyped) return { typed: true, ...(projectCopies?.length && { project_copies: projectCopies }) };
  return turns ? { turns } : imported && { imported_from: imported.from };
}

function create(memories: MemoryPlan, request: AnchoredRequest, replaced?: Memory): Current {
  const { origin, session } = memories.caller;
  const kind = request.kind ?? replaced?.kind ?? (isPersonal(memories.engine.storePaths) ? "preference" : "fact");
  const agent = request.agent ?? memories.actor;
  const classification = request.classification ?? replaced?.classification;
  const isShared =
    request.share ??
    isSharedByDefault(
      memories.engine.settings,
      // A captured decision is a session's own words, as an episode is.
      { kind: request.turns ? "episode" : kind, origin, classification },
      unlessHeldBack(memories.engine.storePaths, replaced),
    );
  const { body, title = defaultTitle(body), anchors } = request;
  // Another store's memory comes with anchors that its writer has settled.
  const isReworded = replaced && !request.imported;
  const fields: NewMemory = {
    key: request.key,
    kind,
    title,
    body,
    tags: request.tags ?? [],
    ...ruleParts({}, request),
    anchors: isReworded ? anchorsOfSuccessor(replaced, { title, body }, anchors) : anchors,
    created_at: request.created_at ?? memories.plan.now,
    session: request.session ?? session,
    agent,
    origin,
    audience: audienceOf(kind, agent, origin),
    sync_class: isShared ? "shareable" : "private",
    classification,
    ...planConsent(memories, request.consent),
    status: memories.caller.needsReview ? "candidate" : "active",
    supersedes: replaced && [replaced.id],
    extra: extraOf(request),
  };
  Object.assign(fields, replacing(memories, fields, replaced));
  return memories.create(fields, { id: request.imported?.id });
}

/**
 * Saving a text again says nothing of whether it is still true, so its anchors stay, stale or not.
 * It only gains those that are given for the first time, or any at all if it had none.
 */
function anchorsAfterRepeat(memory: Memory, { anchors, hasGivenAnchors }: AnchoredRequest): Anchor[] {
  if (memory.anchors.length === 0) return anchors;
  const isSame = (a: Anchor, b: Anchor): boolean => a.path === b.path && a.symbol === b.symbol;
  const given = anchors.filter((anchor) => hasGivenAnchors && !anchor.auto);
  const added = given.filter((anchor) => !memory.anchors.some((old) => !old.auto && isSame(old, anchor)));
  return [...memory.anchors.filter((old) => !added.some((anchor) => isSame(old, anchor))), ...added].slice(
    -LIMITS.anchors,
  );
}

/**
 * What a save changes. Under the same key, new text replaces the old. A duplicate only gains what it lacked, and keeps
 * its author.
 */
function changesTo(memories: MemoryPlan, { memory }: Current, request: AnchoredRequest): Partial<Memory> {
  const isDuplicate = request.key === undefined || request.key !== memory.key;
  const supersedes = request.supersedes ? [...new Set([...(memory.supersedes ?? []), request.supersedes])] : undefined;
  const anchors = isDuplicate || request.body === memory.body ? anchorsAfterRepeat(memory, request) : request.anchors;
  if (isDuplicate) {
    const tags = [...new Set([...memory.tags, ...(request.tags ?? [])])];
    if (tags.length > LIMITS.tags) {
      const message = `${memory.id} already holds this text, and "tags" would take it over the limit of ${LIMITS.tags}.`;
      throw new KedgeError("TOO_LARGE", message, `Set its tags with \`kedge edit ${memory.id}\`.`);
    }
    // By repeating someone else's words, an agent or an import gets no say in how they are served.
    const { origin, agent } = memories.caller;
    const mayRelabel = origin === "owner" || (origin === memory.origin && (agent ?? memory.agent) === memory.agent);
    const { title, kind, share, paths: given } = mayRelabel ? request : ({} as Partial<AnchoredRequest>);
    const paths = given && [...(memory.paths ?? []), ...given];
    const { key, replacesGiven } = request;
    const guard = request.guard && widenedGuard(memory.guard, request.guard);
    return {
      ...revisionOf(memories, memory, { title, kind, tags, share, paths, guard, anchors, replacesGiven }),
      ...changedFields(memory, { key, supersedes }),
    };
  }
  const { agent, session, created_at, turns } = request;
  const extra = turns && { ...memory.extra, turns };
  const labels = changedFields(memory, { agent, session, created_at, supersedes, extra });
  const revival = memory.status === "superseded" && { status: "active" as const, superseded_by: undefined };
  return { ...revisionOf(memories, memory, { ...request, anchors }), ...labels, ...revival };
}

function byKey(memories: MemoryPlan, key: string): Current | undefined {
  try {
    return memories.byKey(key);
  } catch (error) {
    if (!(error instanceof KedgeError && error.code === "NOT_FOUND")) throw error;
    throw new KedgeError("CONFLICT", '"key" belongs to a memory of another agent.', "Choose another key.");
  }
}

export function toReplace(memories: MemoryPlan, id: string, successor: Current | undefined): Current | undefined {
  const old = memories.byId(id);
  if (successor && old.memory.superseded_by === successor.memory.id) return undefined;
  if (!isRetired(old)) return old;
  const state = old.forgotten ? "forgotten" : `superseded by ${old.memory.superseded_by}`;
  throw new KedgeError("CONFLICT", `${id} is already ${state}.`, "Supersede an active memory, or none.");
}

/** A caller under review can add candidates and revise them. What is being served, it can only propose to replace. */
function saveForReview(
  memories: MemoryPlan,
  request: AnchoredRequest,
  known: Current,
  old: Current | undefined,
): Current {
  const { id, status, body, extra } = known.memory;
  if (status === "candidate" && !known.forgotten && !extra?.conflict_of) {
    const waiting = update(memories, known, request);
    const changes = changedFields(waiting.memory, replacing(memories, waiting.memory, old?.memory));
    return changes.extra ? memories.revise(waiting, changes) : waiting;
  }
  if (isRetired(known) && isAutomatic(memories)) return known;
  if (isRetired(known) || textHash(body) !== textHash(request.body)) {
    const replaced = isRetired(known) ? old : known;
    const keyless = { ...request, key: undefined, supersedes: replaced?.memory.id };
    const duplicate = findDuplicate(memories, keyless);
    if (duplicate) return saveForReview(memories, keyless, duplicate, replaced);
    const { anchors = known.memory.anchors } = revisionOf(memories, known.memory, request);
    return create(memories, { ...keyless, anchors }, replaced?.memory);
  }
  if (isAutomatic(memories)) return known;
  if (old) return proposeSuperseding(memories, old, id);
  return proposeChanges(memories, known, changesTo(memories, known, request));
}

function update(memories: MemoryPlan, known: Current, request: AnchoredRequest): Current {
  if (isRetired(known) && isAutomatic(memories)) return known;
  const changes = {
    ...changesTo(memories, known, request),
    ...planConsent(memories, request.consent, known.memory),
  };
  const isReleased = memories.caller.origin === "owner" && planSharing(memories, known.memory, request.share);
  // A withheld duplicate cannot be recalled, so "already saved" would be untrue. Revising it restores or refuses.
  const needsRevision = Object.keys(changes).length > 0 || known.forgotten || known.withheld || isReleased;
  const saved = needsRevision ? memories.revise(known, changes) : known;
  const isRuleInWaiting = request.kind === "preference" && awaitsOwner(saved.memory) && !saved.memory.extra?.typed;
  if (memories.caller.origin !== "owner" || !(saved.memory.status === "candidate" || isRuleInWaiting)) return saved;
  // The owner has now said it too, but not that it replaces what an agent wanted it to.
  if (saved.memory.extra?.replaced_revs) {
    const extra = { ...saved.memory.extra, replaced_revs: undefined };
    memories.revise(saved, { extra, supersedes: request.supersedes ? [request.supersedes] : undefined });
  }
  return memories.byId(planAcceptance(memories, saved.memory.id).id);
}

/** Refuses to restrict what is stored unencrypted: the earlier revisions would stay readable. */
function refusePlainCopy(memories: MemoryPlan, { body }: AnchoredRequest, keyed: Current | undefined): void {
  const copies = [keyed, ...memories.withText(body, { keyless: false })];
  const id = copies.find((copy) => copy && !isRestricted(copy.memory))?.memory.id;
  if (id === undefined) return;
  const remedy = `Erase it with \`kedge forget ${id} --purge\`, then save it as restricted.`;
  throw new KedgeError("CONFLICT", `${id} already holds this text or key, unencrypted.`, remedy);
}

/** Saves a memory: a new one, a revision of the one with its key, or nothing if the store already holds it. */
export function planRemember(memories: MemoryPlan, input: AnchoredRequest): Outcome {
  const scrub = new Scrubber(memories.engine);
  const request = scrubRequest(input, scrub);
  if (request.agent !== undefined && memories.scope.isolated && request.agent !== memories.actor) {
    ownerOnly(memories.caller, "label a memory as another agent's while agents are isolated");
  }
  const keyed = request.key === undefined ? undefined : byKey(memories, request.key);
  if (keyed && request.supersedes === keyed.memory.id) request.supersedes = undefined;
  const known = keyed ?? (request.isTyped ? undefined : findDuplicate(memories, request));
  if (request.share === false && known && isTheTeams(known.memory)) {
    const remedy = `Use another key. To take it from the team, run \`kedge edit ${known.memory.id} --no-share\`.`;
    throw new KedgeError("CONFLICT", `This would make the team's ${known.memory.id} private.`, remedy);
  }
  if (isRestricted(request)) refusePlainCopy(memories, request, keyed);
  const old = request.supersedes === undefined ? undefined : toReplace(memories, request.supersedes, known);

  const firstSeq = memories.plan.nextSeq;
  let saved: Current;
  if (!known || request.isSuccessor) saved = create(memories, request, old?.memory);
  else if (memories.caller.needsReview) saved = saveForReview(memories, request, known, old);
  else saved = update(memories, known, request);
  const isServed = saved.memory.status === "active" && !memories.caller.needsReview;
  if (old && isServed)
    memories.revise(memories.byId(old.memory.id), { status: "superseded", superseded_by: saved.memory.id });
  return outcomeOf(saved, firstSeq, scrub.kinds);
}
