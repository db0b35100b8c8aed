// Whether a record of another tool or store is new, known already, or a newer text of what was imported before.
import { sourceKey } from "../../capture/finding.ts";
import type { Memory, Provenance } from "../../model/schemas.ts";
import { hasOwnTitle } from "../../model/text.ts";
import { planEdit } from "../../store/edit.ts";
import { type HistoryEntry, readHistory } from "../../store/history.ts";
import { textHash } from "../../store/memory-file.ts";
import type { Current, MemoryPlan, Outcome } from "../../store/memory-plan.ts";
import { type AnchoredRequest, isRetired, planRemember, scrubRequest } from "../../store/remember.ts";
import type { Scrubber } from "../../store/scrub.ts";
import { KNOWN, type Past, RETIRED, type Skip } from "./format.ts";
import { anchorsOfPart } from "./reworded-part.ts";

const OLDER: Skip = { skip: "older than the version in this store" };
const CHANGED_HERE: Skip = { skip: "differs from this store's own version, which stays" };

function saysTheSame(memory: Memory | undefined, { title, body }: AnchoredRequest): boolean {
  if (!memory || textHash(memory.body) !== textHash(body)) return false;
  return title === undefined || title === memory.title || !hasOwnTitle(memory);
}

function knownAs(memories: MemoryPlan, { key }: AnchoredRequest, id: string | undefined): Current | undefined {
  const keyed = key === undefined ? undefined : memories.idOfKey(key);
  return (id && memories.find(id)) || (keyed && memories.find(keyed)) || undefined;
}

/** Two of a store's memories that have different keys are different memories. Other tools' records have no keys. */
function twinOf(memories: MemoryPlan, request: AnchoredRequest, id: string | undefined): Current | undefined {
  const keyless = id !== undefined && request.key !== undefined;
  return memories.withText(request.body, { keyless }).find(({ memory }) => saysTheSame(memory, request));
}

function historyOf({ storage }: MemoryPlan, id: string): HistoryEntry[] {
  const entry = storage.catalog.memoryById(id);
  return entry ? readHistory(storage, entry) : [];
}

/** Why a memory keeps its words although its source now has others. */
function reasonToStay(
  memories: MemoryPlan,
  { id, origin, extra }: Memory,
  request: AnchoredRequest,
  from: Provenance,
): Skip | undefined {
  const history = historyOf(memories, id);
  const wasHeld = history.some(({ memory }) => saysTheSame(memory, request));
  const lead = Date.parse(from.updated_at ?? "") - Date.parse(extra?.imported_from?.updated_at ?? "");
  // Whoever rewrites a memory becomes its origin, so one that has the importer's has had no other words.
  const isUntouched = extra?.imported_from && origin === memories.caller.origin && history.at(-1)?.undoes === undefined;
  if (wasHeld && (!isUntouched || lead <= 0)) return KNOWN;
  if (!isUntouched) return CHANGED_HERE;
  return lead < 0 ? OLDER : undefined;
}

export function planRecord(
  plan: MemoryPlan,
  scrub: Scrubber,
  input: AnchoredRequest,
  format: string,
  past: Past,
): Outcome | Skip {
  const { id, record, store, chain, updated_at } = past;
  const scrubbed = scrubRequest(input, scrub);
  const anchors = past.anchors ? scrub.anchors(past.anchors) : input.anchors;
  // Made after redaction, or it would confirm a guess at the secret.
  const byWords = sourceKey(format, scrubbed.title, scrubbed.body);
  const key = scrubbed.key ?? (id ? undefined : [past.partOf, byWords].filter(Boolean).join("."));
  const request = { ...scrubbed, key, anchors };
  const from: Provenance = { format, record: record && scrub.line(record), store, chain, updated_at };
  const memories = store && chain ? plan.as(plan.caller, { imported_from: store, foreign_chain: chain }) : plan;

  const known = knownAs(memories, request, id) ?? twinOf(memories, request, id);
  if (!known && past.partOf) request.anchors = anchorsOfPart(memories, past.partOf, request);
  if (!known) return planRemember(memories, { ...request, imported: { from, id } });
  if (isRetired(known)) return RETIRED;
  const { memory } = known;
  const reason = saysTheSame(memory, request) ? KNOWN : reasonToStay(memories, memory, request, from);
  if (reason) return { ...reason, id: memory.id };
  const { title, body, kind, tags } = request;
  return planEdit(memories, memory.id, {
    title,
    body,
    kind,
    tags,
    anchors,
    imported_from: from,
    isConfirmed: past.anchors !== undefined,
  });
}
