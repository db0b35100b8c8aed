import { allMatches, type Span } from "./spans.ts";

const OPENING = "[redacted:";
const MARKER = /\[redacted:([^[\]]{1,100})\]/g;
const BUILT_IN_KIND = /^[a-z-]{1,40}$/;

export const marker = (kind: string): string => `${OPENING}${kind}]`;

export const startsWithMarker = (value: string): boolean => value.startsWith(OPENING);

/** The markers already in a text. A lookalike with anything else for a kind could hold a secret, so it is plain text. */
export function findMarkers(text: string, ownerKinds: readonly string[]): Span[] {
  return allMatches(MARKER, text)
    .map(({ 0: whole, 1: kind = "", index }) => ({ start: index, end: index + whole.length, kind }))
    .filter(({ kind }) => BUILT_IN_KIND.test(kind) || ownerKinds.includes(kind));
}

/** The spans to replace: in order, disjoint, never cutting a marker, and never made of markers alone. */
export function spansToReplace(found: Span[], markers: Span[], textLength: number): Span[] {
  if (markers.length === 0) return joinOverlaps(found);
  // For each character, the number of the marker that holds it, from 1.
  const holder = new Uint32Array(textLength);
  for (const [index, { start, end }] of markers.entries()) holder.fill(index + 1, start, end);
  const markerAt = (index: number) => markers[(holder[index] ?? 0) - 1];
  const widened = found
    .filter(({ start, end }) => holder.subarray(start, end).includes(0))
    .map(({ start, end, kind }) => ({
      start: markerAt(start)?.start ?? start,
      end: markerAt(end - 1)?.end ?? end,
      kind,
    }));
  return joinOverlaps(widened);
}

/** The outermost span names the whole; between equals, the one found first does. */
function joinOverlaps(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = joined.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}
