// Finds the day, week or month that a query names, in English or as an ISO date.
import { DAY_MS } from "../../model/dates.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
/** A date without a year is looked for in this many past years. */
const YEARS_BACK = 15;
/** Things are written down after they happen, and the asker's day may not be UTC's. */
const SLACK_DAYS = { before: 1, after: 7 };
/** What people may mean by each phrase, in days before now. It reaches beyond the calendar's span. */
const DAYS_AGO: Record<string, [from: number, to: number]> = {
  today: [1, 0],
  yesterday: [2, 0.5],
  "this week": [7, 0],
  "last week": [14, 2],
  "this month": [31, 0],
  "last month": [62, 7],
};
const RELATIVE = /\b(?:today|yesterday|(?:this|last) (week|month))\b/i;

/** From and until, in milliseconds. */
export type Interval = [from: number, until: number];

/** A date without a year is an interval in each of several years. */
export interface Period {
  /** The query's words for it. */
  words: string;
  /** Whether those count from now, as "last week" does. In a memory, the same words mean another time. */
  isRelative: boolean;
  /** The period by the calendar. */
  named: Interval[];
  /** When memories about it may have been written. */
  around: Interval[];
}

interface NamedDate {
  words: string;
  year?: string | undefined;
  month: number;
  day?: string | undefined;
}

function isoDate(text: string): NamedDate | undefined {
  const [words = "", year, month, day] = /\b((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b/.exec(text) ?? [];
  return month ? { words, year, month: Number(month) - 1, day } : undefined;
}

function spelledDate(text: string): NamedDate | undefined {
  const day = "([0-3]?\\d)(?:st|nd|rd|th)?";
  const date = `\\b(?:${day} (?:of )?|(in|of|during|since|last|early|late|mid) )?(${MONTHS.join("|")})\\b(?: ${day}\\b)?(?:,? ?(\\d{4})\\b)?`;
  for (const [words, dayBefore, lead, month = "", dayAfter, year] of text.matchAll(new RegExp(date, "gi"))) {
    // Alone, "may" is a verb and "April" may be a colleague.
    if (dayBefore || lead || dayAfter || year) {
      return { words, year, month: MONTHS.indexOf(month.toLowerCase()), day: dayBefore ?? dayAfter };
    }
  }
  return undefined;
}

function intervalOf({ month, day }: NamedDate, year: number): Interval {
  const from = Date.UTC(year, month, Number(day ?? 1));
  return [from, day ? from + DAY_MS : Date.UTC(year, month + 1)];
}

function datedPeriod(date: NamedDate, nowMs: number): Period {
  const thisYear = new Date(nowMs).getUTCFullYear();
  const years = date.year ? [Number(date.year)] : Array.from({ length: YEARS_BACK }, (_, back) => thisYear - back);
  const named = years.map((year) => intervalOf(date, year));
  const around = named.map(
    ([from, until]): Interval => [from - SLACK_DAYS.before * DAY_MS, until + SLACK_DAYS.after * DAY_MS],
  );
  return { words: date.words, isRelative: false, named, around };
}

/** The local midnight that starts the day, week or month that is `back` before the current one. Weeks start on Monday. */
function startOf(unit: string, back: number, now: Date): number {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  if (unit === "month") return new Date(year, month - back).getTime();
  return new Date(year, month, day - (unit === "week" ? 7 * back + ((now.getDay() + 6) % 7) : back)).getTime();
}

function relativePeriod(text: string, nowMs: number): Period | undefined {
  const [words = "", unit = "day"] = RELATIVE.exec(text) ?? [];
  const ago = DAYS_AGO[words.toLowerCase()];
  if (!ago) return undefined;
  const back = ago[1] > 0 ? 1 : 0;
  const start = (periods: number): number => startOf(unit.toLowerCase(), periods, new Date(nowMs));
  const named: Interval = [start(back), start(back - 1)];
  const loose: Interval = [nowMs - ago[0] * DAY_MS, nowMs + 1 - ago[1] * DAY_MS];
  return { words, isRelative: true, named: [named], around: [named, loose] };
}

/** The day, week or month that a query names, if it names one. */
export function periodOf(text: string, nowMs: number): Period | undefined {
  const date = isoDate(text) ?? spelledDate(text);
  return date ? datedPeriod(date, nowMs) : relativePeriod(text, nowMs);
}

export const isWithin = (intervals: Interval[], ms: number): boolean =>
  intervals.some(([from, until]) => from <= ms && ms < until);
