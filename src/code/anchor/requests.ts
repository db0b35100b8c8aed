import type { Anchor, RememberRequest } from "../../model/schemas/memory.ts";
import { type AnchoredRequest, EVERY_AGENT, type StoreEngine } from "../../store/index.ts";
import { anchorsOf, HAS_ANCHORS } from "../anchor-index.ts";
import type { Workspace } from "../workspace.ts";

/** The anchors that were given for the memories that these keys name, which a new text for the key inherits. */
export function givenAnchorsByKey(engine: StoreEngine, requests: RememberRequest[]): Promise<Map<string, Anchor[]>> {
  const keys = requests.flatMap(({ key, anchors }) => (key !== undefined && anchors === undefined ? key : []));
  return engine.read(() => {
    const { catalog } = engine;
    const entries = catalog.memories(EVERY_AGENT, { key: keys, status: "active", ifActive: [HAS_ANCHORS] });
    return new Map(entries.map(({ key, doc }) => [key ?? "", anchorsOf(catalog.db, doc).filter(({ auto }) => !auto)]));
  });
}

/** Anchoring reads and parses code, so it is done before the store is locked. */
export async function anchorRequest(
  workspace: Workspace,
  request: RememberRequest,
  byKey: Map<string, Anchor[]>,
): Promise<AnchoredRequest> {
  const earlier = request.key === undefined ? undefined : byKey.get(request.key);
  const anchors = await workspace.anchor(request, request.anchors, earlier);
  const replacesGiven = request.anchors !== undefined;
  return { ...request, anchors, replacesGiven, hasGivenAnchors: Boolean(request.anchors?.length) };
}
