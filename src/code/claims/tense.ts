// Tells what a text says of the code as it is from what it only mentions: history, and examples.

type Section = { start: number; end: number };

const HISTORY =
  /^[\W\d]*(?:context(?: and problem statement)?|background|motivation|history|change ?log|(?:recent|breaking) changes|(?:options|alternatives)(?: considered)?|(?:considered|rejected) (?:options|alternatives)|pros and cons of the options|before|removed|deprecated)\W*$/i;
const HEADING = /^(#{1,6}) +(.*)/gm;
const EXAMPLE = /(?:\be\.g\.?|\bfor (?:example|instance)|\bsuch as|\blike|\bexamples?\**:)\s*[^.;)\n]{0,100}$/i;
/** In "checks such as A are run with B", the sentence goes on at the verb, and B is no example. */
const ENDED_EXAMPLE =
  /\b(?:such as|like)\s(?:(?!\b(?:that|which|who|when|where|if|they|we|you)\b)[^.;)\n]){1,100}?\s(?:are|live|belong|go in|need|require)\b/gi;
const RAN_BEFORE = /\b(?:(?:re-?)?ran|(?:verified|tested|checked|confirmed) (?:with|by|via|against))\b[^.;\n]{0,200}$/i;
const PAST_TENSE =
  /\b(?:was|were|had|(?:upgraded|downgraded|updated|bumped|switched) to)\b(?:(?!\b(?:is|are|now|but|so|use|run|see)\b)[^.;:)\n]){0,200}$/i;
const DEMAND = /\b(?:sure|ensure|check|verify|confirm|until|unless|if|when|once|after)\b[^.;\n]{0,200}$/i;
const RAN_AFTER =
  /^[`\s,]*(?:and[`\s]+)?(?:all |both |now |still )?(?:pass(?:es|ed)?|failed|succeed(?:s|ed)|is clean)\b/i;

/** Whether what stands under this heading says how things were, as an ADR's context does. */
export const tellsHistory = (heading: string): boolean => HISTORY.test(heading);

/** The sections of a Markdown text that tell history, each up to the next heading of its level. */
export function historyIn(text: string): Section[] {
  const sections: Section[] = [];
  let open: { section: Section; level: number } | undefined;
  for (const { 1: marks = "", 2: heading = "", index } of text.matchAll(HEADING)) {
    if (open && marks.length > open.level) continue;
    if (open) open.section.end = index;
    open = tellsHistory(heading) ? { section: { start: index, end: text.length }, level: marks.length } : undefined;
    if (open) sections.push(open.section);
  }
  return sections;
}

/** Whether the last verb before `index` says how things were. */
export const isInPastTense = (prose: string, index: number): boolean =>
  PAST_TENSE.test(prose.slice(Math.max(0, index - 120), index));

/** Whether a command or a version is in a report of its having been run, which stays true when that changes. */
export function wasRun(prose: string, { start, end }: Section): boolean {
  const before = prose.slice(Math.max(0, start - 120), start);
  return RAN_BEFORE.test(before) || (RAN_AFTER.test(prose.slice(end, end + 120)) && !DEMAND.test(before));
}

/** Whether what starts at `index` only illustrates a point, which stands without it. */
export const isExample = (prose: string, index: number): boolean =>
  EXAMPLE.test(prose.slice(Math.max(0, index - 120), index).replace(ENDED_EXAMPLE, ""));
