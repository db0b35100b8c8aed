// The times that a user gives to `since` and `until`. Unlike a stored time, one with no zone is local.
import * as z from "zod";
import { DAY_MS, HOUR_MS, parseTime } from "../dates.ts";

const SPAN = /^(\d{1,5})(min|h|d|w)$/;
const UNIT_MS: Record<string, number> = { min: 60_000, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

/** NaN for anything else. A day stands for its first moment as `since`, and for its last as `until`. */
export function timeOf(text: string, end: "since" | "until"): number {
  const [, count, unit = ""] = SPAN.exec(text) ?? [];
  if (count) return Date.now() - Number(count) * (UNIT_MS[unit] ?? 0);
  const [, day, clock = end === "since" ? "00:00" : "23:59:59.999"] = DATE.exec(text) ?? [];
  // `Date.parse` alone would roll 30 February over.
  return day && parseTime(day) !== undefined ? Date.parse(`${day}T${clock}`) : NaN;
}

export const whenSchema = z
  .string()
  .refine(
    (text) => !Number.isNaN(timeOf(text, "since")),
    "must be a date such as 2026-01-31 or 2026-01-31T09:30, or a span before now such as 30min, 12h, 7d or 2w",
  );
