export const HOUR_MS = 60 * 60 * 1000;
export const DAY_MS = 24 * HOUR_MS;
/** Long enough for a turn that began at that time to have ended. */
const JUST_NOW_MS = HOUR_MS;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const DAY_SPELLINGS = [
  /^(?<year>[1-9]\d{3})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/,
  /^(?:[a-z]{3,9},? )?(?<day>\d\d?)(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,9})\.?,?[ -](?<year>[1-9]\d{3})/,
  /^(?:[a-z]{3,9},? )?(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>[1-9]\d{3})/,
];
const CLOCK =
  /^(?:(?:t|,? (?:at )?)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?<zone>[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)(?: \([a-z ]+\))?)?)?$/;

/** A time as Kedge writes it: ISO 8601 in UTC, with milliseconds only where there are some. */
export function isoTime(ms: number): string {
  return new Date(ms).toISOString().replace(".000Z", "Z");
}

/** As text, a time on the second would sort after the milliseconds that follow it. */
export const isLater = (time: string, other: string): boolean => Date.parse(time) > Date.parse(other);

export const hasJustHappened = (ms: number, nowMs: number): boolean => ms <= nowMs && nowMs - ms < JUST_NOW_MS;

function fromEpoch(count: number): number | undefined {
  // From 1980 to 2100, seconds and milliseconds look neither like each other nor like 202601310930.
  return [count * 1000, count].map(Math.round).find((ms) => ms >= Date.UTC(1980) && ms < Date.UTC(2100));
}

function sinceMidnight(text: string): number | undefined {
  const clock = CLOCK.exec(text)?.groups;
  if (!clock) return undefined;
  const [hour = 0, minute = 0, second = 0] = [clock.hour, clock.minute, clock.second].map((part) => Number(part ?? 0));
  if (hour > (clock.half ? 12 : 23) || minute > 59 || second >= 61) return undefined;
  const hourOfDay = clock.half ? (hour % 12) + (clock.half === "pm" ? 12 : 0) : hour;
  const zone = (clock.zone ?? "+00").replace(":", "");
  const offset = (zone.startsWith("-") ? -1 : 1) * (Number(zone.slice(1, 3)) * 60 + Number(zone.slice(3)));
  return Math.round(((hourOfDay * 60 + minute - offset) * 60 + second) * 1000);
}

/**
 * Milliseconds since the epoch, for the spellings that can be read only one way; a time with no zone is UTC.
 * `Date.parse` would guess at 01/02/2024, roll 30 February over and depend on the machine's zone.
 */
export function parseTime(value: string | number): number | undefined {
  const text = String(value).trim().toLowerCase();
  if (/^\d+(\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  for (const spelling of DAY_SPELLINGS) {
    const match = spelling.exec(text);
    if (!match) continue;
    const { year, month = "", day } = match.groups ?? {};
    const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3));
    const midnight = Date.UTC(Number(year), monthIndex, Number(day));
    const clock = sinceMidnight(text.slice(match[0].length));
    return new Date(midnight).getUTCMonth() === monthIndex && clock !== undefined ? midnight + clock : undefined;
  }
  return undefined;
}
