/** A secret's place in a text; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
  kind: string;
}

export type Finder = (text: string) => Span[];

/** Like `matchAll`, without its copy of the regex, which costs more than scanning a short text. */
export function allMatches(regex: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match; match = regex.exec(text)) {
    if (match[0] === "") regex.lastIndex++;
    else matches.push(match);
  }
  return matches;
}

/** What a sticky regex matches at `index`. */
export function matchAt(sticky: RegExp, text: string, index: number): string | undefined {
  sticky.lastIndex = index;
  return sticky.exec(text)?.[0];
}

/** The span of `tail`, with which the match ends. */
export function tailSpan(match: RegExpExecArray, tail: string, kind: string): Span {
  const end = match.index + match[0].length;
  return { start: end - tail.length, end, kind };
}

/** Those of `spans`, which are in order, that touch none of `others`. */
export function withoutOverlaps(spans: Span[], others: Span[]): Span[] {
  if (spans.length === 0) return spans;
  const ordered = others.toSorted((a, b) => a.start - b.start);
  let next = 0;
  return spans.filter(({ start, end }) => {
    while ((ordered[next]?.end ?? Infinity) <= start) next++;
    return (ordered[next]?.start ?? Infinity) >= end;
  });
}
