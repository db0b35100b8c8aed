import type { Anchor, Evidence } from "../../model/schemas/memory.ts";
import { sketchOf } from "../sketch.ts";
import { qualifiedName, type Region, type Source } from "../source.ts";
import type { Definition } from "../syntax/outline.ts";

/** An anchor with only a path goes stale by the share of lines changed, so its sketch must count more exactly. */
const SKETCH_LINES = { pathOnly: 160, other: 24 };

export interface HashedSource {
  source: Source;
  hash: string;
}

export function fileAnchor({ source, hash }: HashedSource, evidence: Evidence[]): Anchor {
  const sketch = sketchOf(source.whole.stream, evidence.length > 0 ? SKETCH_LINES.other : SKETCH_LINES.pathOnly);
  return { path: source.path, ...(evidence.length > 0 && { evidence }), hash, sketch };
}

/** A definition's parameters or value, as evidence. */
export function declarationOf(region: Region): Evidence | undefined {
  const params = region.definition?.params;
  if (params) return { kind: "params", text: params.join(", ") };
  return region.valueHash === undefined ? undefined : { kind: "value", text: region.valueHash };
}

/** `definitions` are those in one file that the memory may mean; the first is the likeliest. */
export function symbolAnchor(
  { source, hash }: HashedSource,
  definitions: [Definition, ...Definition[]],
  evidence: Evidence[],
): Anchor {
  const [definition] = definitions;
  const region = source.regionOf(definition);
  const isAmbiguous = new Set(definitions.map(qualifiedName)).size > 1;
  const hasNamesakes = source.outline?.definitions.some(
    (other) =>
      other.name === definition.name &&
      other.kind === definition.kind &&
      qualifiedName(other) !== qualifiedName(definition),
  );
  const declared = evidence.length === 0 && declarationOf(region);
  return {
    path: source.path,
    symbol: isAmbiguous ? definition.name : qualifiedName(definition),
    type: definition.kind,
    ...(evidence.length > 0 && { evidence }),
    ...((isAmbiguous || hasNamesakes) && { namesakes: isAmbiguous ? "included" : "excluded" }),
    ...(declared && { declared }),
    hash,
    head: region.headFingerprint,
    sketch: sketchOf(region.stream, SKETCH_LINES.other),
  };
}
