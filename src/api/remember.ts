import { anchorRequest, givenAnchorsByKey } from "../code/anchor/requests.ts";
import { findRelated, type Relation } from "../curate/related.ts";
import { toKedgeError } from "../model/errors.ts";
import type { Memory, RememberRequest } from "../model/schemas.ts";
import { oneLine, shorten } from "../model/text.ts";
import type { Freshness } from "../model/vocabulary.ts";
import { noteRecurrence } from "../recall/recurrences.ts";
import type { Outcome } from "../store/memory-plan.ts";
import { type AnchoredRequest, planRemember } from "../store/remember.ts";
import { type Request, scopeOf } from "./request.ts";
import { type ChangeOptions, change, describe, type Saved, underReview } from "./writing.ts";

/** A memory that one just saved may replace. */
export interface Related extends Pick<Memory, "id" | "kind" | "title" | "agent" | "origin" | "created_at"> {
  relation: Relation;
  snippet: string;
  freshness: Freshness;
  reason: string | null;
}

export interface Remembered extends Saved {
  related: Related[];
}

const SNIPPET_CHARS = 240;

async function save(request: Request, inputs: RememberRequest[], options?: ChangeOptions): Promise<Outcome[]> {
  const byKey = await givenAnchorsByKey(request.storage, inputs);
  const anchored: AnchoredRequest[] = [];
  for (const input of inputs) anchored.push(await anchorRequest(request.workspace, input, byKey));
  const outcomes = await change(request, (memories) => anchored.map((input) => planRemember(memories, input)), options);
  for (const [index, { id, memory }] of outcomes.entries()) {
    const session = inputs[index]?.session ?? request.caller.session;
    if (!session || session === memory.session || !["fix", "preference"].includes(memory.kind)) continue;
    const recurrence = { memory_id: id, session: request.storage.redact(session).text, at_ms: Date.now() };
    request.usage.use((state) => noteRecurrence(state, recurrence));
  }
  return outcomes;
}

export async function rememberAll(call: Request, inputs: RememberRequest[], options?: ChangeOptions): Promise<Saved[]> {
  const request = underReview(call);
  const saved: Saved[] = [];
  for (const outcome of await save(request, inputs, options)) saved.push(await describe(request, outcome));
  return saved;
}

async function relatedTo(request: Request, saved: Memory): Promise<Related[]> {
  const { storage, workspace } = request;
  // The memory is saved, and a store that another writer now holds must not make it look refused.
  const found = await storage
    .read(() => findRelated(storage, scopeOf(request), saved))
    .catch((error) => {
      storage.log.info(`Related memories were not looked for. ${toKedgeError(error).message}`);
      return [];
    });
  const related: Related[] = [];
  for (const { relation, memory } of found) {
    const { id, kind, title, agent, origin, created_at } = memory;
    const { freshness, reason } = await workspace.verdictOf(memory.anchors);
    const snippet = shorten(oneLine(memory.body), SNIPPET_CHARS);
    related.push({ id, relation, kind, title, snippet, agent, origin, created_at, freshness, reason });
  }
  return related;
}

export async function remember(call: Request, input: RememberRequest, options?: ChangeOptions): Promise<Remembered> {
  const request = underReview(call);
  const [outcome] = (await save(request, [input], options)) as [Outcome];
  return { ...(await describe(request, outcome)), related: await relatedTo(request, outcome.memory) };
}
