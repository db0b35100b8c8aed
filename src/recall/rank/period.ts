// Finds the day, week or month that a query names, in English or as an ISO date.
import { DAY_MS } from "../../model/dates.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
/** A date without a year is looked for in this many past years. */
const YEARS_BACK = 15;
/** Things are written down after they happen, and the asker's day may not be UTC's. */
const SLACK_DAYS = { before: 1, after: 7 };
const DAYS_AGO: Record<string, [from: number, to: number]> = {
  today: [1, 0],
  yesterday: [2, 0.5],
  "this week": [7, 0],
  "last week": [14, 2],
  "last month": [62, 7],
};

/** From and until, in milliseconds. */
type Interval = [from: number, until: number];

/** A date without a year is an interval in each of several years. */
export type Period = Interval[];

interface NamedDate {
  year?: string | undefined;
  month: number;
  day?: string | undefined;
}

function isoDate(text: string): NamedDate | undefined {
  const [, year, month, day] = /\b((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b/.exec(text) ?? [];
  return month ? { year, month: Number(month) - 1, day } : undefined;
}

function spelledDate(text: string): NamedDate | undefined {
  const day = "([0-3]?\\d)(?:st|nd|rd|th)?";
  const date = `\\b(?:${day} (?:of )?|(in|of|during|since|last|early|late|mid) )?(${MONTHS.join("|")})\\b(?: ${day}\\b)?(?:,? ?(\\d{4})\\b)?`;
  for (const [, dayBefore, lead, month = "", dayAfter, year] of text.matchAll(new RegExp(date, "gi"))) {
    // Alone, "may" is a verb and "April" may be a colleague.
    if (dayBefore || lead || dayAfter || year) {
      return { year, month: MONTHS.indexOf(month.toLowerCase()), day: dayBefore ?? dayAfter };
    }
  }
  return undefined;
}

function intervalOf({ month, day }: NamedDate, year: number): Interval {
  const from = Date.UTC(year, month, Number(day ?? 1));
  const until = day ? from + DAY_MS : Date.UTC(year, month + 1);
  return [from - SLACK_DAYS.before * DAY_MS, until + SLACK_DAYS.after * DAY_MS];
}

/** When memories about the day, week or month that a query names would have been written. Empty if it names none. */
export function periodOf(text: string, nowMs: number): Period {
  const date = isoDate(text) ?? spelledDate(text);
  if (date?.year) return [intervalOf(date, Number(date.year))];
  const thisYear = new Date(nowMs).getUTCFullYear();
  if (date) return Array.from({ length: YEARS_BACK }, (_, back) => intervalOf(date, thisYear - back));
  const [word = ""] = /\b(?:today|yesterday|(?:this|last) week|last month)\b/.exec(text.toLowerCase()) ?? [];
  const ago = DAYS_AGO[word];
  return ago ? [[nowMs - ago[0] * DAY_MS, nowMs + 1 - ago[1] * DAY_MS]] : [];
}

export const isWithin = (period: Period, ms: number): boolean =>
  period.some(([from, until]) => from <= ms && ms < until);
