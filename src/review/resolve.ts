// Plans the owner's decision on a quarantined change: adopt its fields, restore a revision, or discard the file.
import type { Json } from "../ledger/canonical.ts";
import type { Caller } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import type { Anchor, Memory } from "../model/schemas/memory.ts";
import type { ResolveInput } from "../model/schemas/review.ts";
import { type AdoptableField, OWNER } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import {
  findMemory,
  MemoryPlan,
  type Plan,
  parseMemory,
  planEdit,
  planRemember,
  rowsAbout,
  type StoreEngine,
} from "../store/index.ts";
import { type FileEntry, folderOf, NO_ROW, RESOLVE_OP, type ReviewEntry } from "../store/maintenance.ts";
import type { AdoptableValues } from "./differences.ts";
import { type InspectedChange, inspectChange, readCaptured, secretsIn } from "./preview.ts";

export interface Resolved {
  change_id: string;
  /** The memory that was changed, made or put back. */
  id: string | null;
  outcome: "adopted" | "restored" | "discarded";
  /** The row that records the resolution. */
  seq: number;
  /** The change had already been resolved under this operation id. */
  replayed: boolean;
}

function hashesOf({ change_id, digest, adopt, restore, discard, operation_id }: ResolveInput) {
  const request = sha256Hex(JSON.stringify([change_id, digest, adopt && [...new Set(adopt)].sort(), restore, discard]));
  return { request_sha256: request, operation_sha256: operation_id === undefined ? request : sha256Hex(operation_id) };
}

/** The answer that this operation id has already had. */
export function earlierAnswer({ catalog }: StoreEngine, input: ResolveInput): Resolved | undefined {
  const { request_sha256, operation_sha256 } = hashesOf(input);
  const done = catalog.reviews.byOperation(operation_sha256);
  if (!done) return undefined;
  if (done.request !== request_sha256) {
    throw new KedgeError("CONFLICT", "This operation id was used for another request.", "Give each its own id.");
  }
  const { change_id, id, status, resolved_seq } = done;
  return { change_id, id, outcome: status as Resolved["outcome"], seq: resolved_seq as number, replayed: true };
}

export const conflictRemedy = (changeId: string): string =>
  `Capture it too, with \`kedge review scan --capture\`, or drop both with \`kedge review restore ${changeId}\`.`;

/** Inspects the change again, and refuses it unless it is as it was previewed. */
export function inspectAsPreviewed(engine: StoreEngine, { change_id, digest }: ResolveInput): InspectedChange {
  const inspected = inspectChange(engine, change_id);
  const { conflict } = inspected.preview;
  if (conflict) {
    const remedy = `It was kept. ${conflictRemedy(change_id)}`;
    throw new KedgeError("CONFLICT", `${change_id} cannot be resolved. ${conflict}`, remedy);
  }
  if (inspected.preview.digest === digest) return inspected;
  const message = `${change_id} is not as it was previewed: its bytes, or the memory, have changed since.`;
  throw new KedgeError("CONFLICT", message, `Look again, with \`kedge review preview ${change_id}\`.`);
}

/** The captured values of the chosen fields. */
export function chosenValues({ preview, values, file }: InspectedChange, fields: AdoptableField[]): AdoptableValues {
  const remedy = `See what can be done with \`kedge review preview ${preview.change.change_id}\`.`;
  const refused = preview.not_adoptable.find(({ field }) => field === "*" || fields.some((one) => one === field));
  if (refused) {
    const what = refused.field === "*" ? "Nothing can" : `"${refused.field}" cannot`;
    throw new KedgeError("INVALID_INPUT", `${what} be adopted. ${refused.reason}`, remedy);
  }
  const chosen = preview.differences.filter(({ field }) => fields.includes(field));
  if (chosen.length === 0) throw new KedgeError("INVALID_INPUT", "None of those fields was changed.", remedy);
  if (!file && !chosen.some(({ field }) => field === "body")) {
    throw new KedgeError("INVALID_INPUT", "A new memory needs a body.", "Adopt the body too.");
  }
  return Object.fromEntries(chosen.map(({ field }) => [field, values[field]]));
}

function planAdoption(
  memories: MemoryPlan,
  { entry }: InspectedChange,
  values: AdoptableValues,
  anchors: Anchor[] | undefined,
): string {
  if (entry.id) return planEdit(memories, entry.id, { ...values, anchors }).id;
  const request = { body: "", ...values, kind: entry.kind ?? undefined, anchors: anchors ?? [] };
  return planRemember(memories, { ...request, hasGivenAnchors: false }).id;
}

/** An earlier revision goes forward as a new one, under the name and in the place that the memory has now. */
function planEarlier(memories: MemoryPlan, file: FileEntry, earlier: Memory, restored_from: string): void {
  const entry = findMemory(memories.engine, memories.scope, earlier.id);
  const rev = rowsAbout(memories.engine, entry).findLast(({ row }) => row.op === "put")?.row.extra.rev;
  const memory = { ...earlier, kind: entry.kind, key: entry.key ?? earlier.key, rev: String(rev ?? earlier.rev) };
  const current = { memory, path: file.path, seq: file.seq, forgotten: false, withheld: true };
  memories.revise(current, {}, { undoes: NO_ROW, restored_from });
}

/** Writing the file again must not bring back what was forgotten. */
function keepForgotten(plan: Plan, { live, path, id }: FileEntry, change_id: string | undefined): void {
  if (!live) plan.tombstone(OWNER, path, "", { undoes: NO_ROW, ...(change_id && { change_id }), ...(id && { id }) });
}

/** Writes the recorded bytes again. The memory keeps its revision, and its changes can be undone as before. */
export function planPutBack(plan: Plan, file: FileEntry, content: Buffer, change_id: string | undefined): void {
  const stored = file.id ? parseMemory(content) : undefined;
  const labels: Record<string, Json> = stored
    ? { id: stored.id, kind: stored.kind, rev: stored.rev }
    : { kind: "unknown" };
  plan.put(OWNER, file.path, content, { undoes: NO_ROW, ...(change_id && { change_id }), ...labels }, stored);
  keepForgotten(plan, file, change_id);
}

/**
 * Adds the row that closes a change, and returns its seq. A capture that holds a secret is erased, as are those that it
 * superseded, which get no resolution of their own.
 */
export function planClosing(
  engine: StoreEngine,
  plan: Plan,
  { change_id, source }: ReviewEntry,
  fields: Pick<Resolved, "id" | "outcome"> & Record<string, Json>,
): number {
  for (const one of engine.catalog.reviews.bySource(source)) {
    const isOwn = one.change_id === change_id;
    if (!isOwn && one.status !== "superseded") continue;
    if ((isOwn && fields.outcome === "discarded") || secretsIn(engine, readCaptured(engine, one.change_id)).length > 0)
      plan.quarantine.erase.push(one.change_id);
  }
  const extra = { change_id, ...fields };
  return plan.record({ actor: OWNER, op: RESOLVE_OP, path: folderOf(change_id), content_sha256: "", extra });
}

function noSuchRevision({ entry, revisions }: InspectedChange): KedgeError {
  if (revisions.length > 0 || !entry.path) {
    const remedy = `See what can be done with \`kedge review preview ${entry.change_id}\`.`;
    return new KedgeError("INVALID_INPUT", "That is not a revision that can be restored.", remedy);
  }
  const remedy = `Restore audit/revisions.sqlite from a backup${entry.id ? `, or purge ${entry.id}` : ""}.`;
  return new KedgeError("NOT_FOUND", `No revision of ${entry.id ?? entry.path} is intact.`, remedy);
}

/** Plans exactly what was previewed, or refuses. `anchors` tie an adopted body to the code. */
export function planResolution(
  engine: StoreEngine,
  plan: Plan,
  caller: Caller,
  input: ResolveInput,
  anchors: Anchor[] | undefined,
): Resolved {
  const earlier = earlierAnswer(engine, input);
  if (earlier) return earlier;
  const { change_id, adopt, restore } = input;
  const inspected = inspectAsPreviewed(engine, input);
  const { entry, file, revisions, preview } = inspected;
  if (file) plan.released.add(file.path);
  const memories = new MemoryPlan(engine, plan, caller, { change_id, ...(adopt && { outside_edit: true }) });
  let { id } = entry;
  if (adopt) id = planAdoption(memories, inspected, chosenValues(inspected, adopt), anchors);
  else if (restore) {
    const revision = revisions.find(({ hash }) => hash === restore);
    if (!file || !revision) throw noSuchRevision(inspected);
    if (revision.isHead) planPutBack(plan, file, revision.content, change_id);
    else {
      // Going back to earlier words must not lift a guard, or bring an old one back.
      planEarlier(memories, file, { ...(revision.memory as Memory), ...inspected.ruleParts }, revision.hash);
      keepForgotten(plan, file, change_id);
    }
  } else if (!preview.discardable) {
    throw new KedgeError("INVALID_INPUT", "Only a new file can be discarded.", "Restore a revision instead.");
  } else if (file?.live) plan.tombstone(OWNER, file.path, "", { change_id });
  const outcome = adopt ? "adopted" : restore ? "restored" : "discarded";
  const seq = planClosing(engine, plan, entry, { id, outcome, digest: input.digest, ...hashesOf(input) });
  return { change_id, id, outcome, seq, replayed: false };
}
