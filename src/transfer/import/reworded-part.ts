import { HAS_ANCHORS } from "../../code/anchor-index.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { defaultTitle } from "../../model/text.ts";
import { keptShare } from "../../store/memories/claims.ts";
import { anchorsAfterEdit } from "../../store/memories/kept-anchors.ts";
import type { MemoryPlan } from "../../store/memories/memory-plan.ts";
import type { AnchoredRequest } from "../../store/memories/remember.ts";

/** Each costs the reading of a file. */
const MOST_COMPARED = 200;
const LEAST_KEPT = 0.6;

/** A part of a note is known by its words, so mending one makes a new memory. Its claims keep the anchors that they had. */
export function anchorsOfPart(memories: MemoryPlan, noteKey: string, request: AnchoredRequest): Anchor[] {
  const { body, title = defaultTitle(body), anchors } = request;
  const [likeliest] = memories.engine.catalog
    .memories(memories.scope, { noteKey, status: "active", ifActive: [HAS_ANCHORS], limit: MOST_COMPARED })
    .map(({ id }) => memories.byId(id).memory)
    .map((memory) => ({ memory, share: keptShare(memory.body, body) }))
    .filter(({ share }) => share >= LEAST_KEPT)
    .sort((a, b) => b.share - a.share);
  return likeliest ? anchorsAfterEdit(likeliest.memory, { title, body }, anchors) : anchors;
}
