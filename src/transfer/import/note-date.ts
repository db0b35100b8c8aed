import { statSync } from "node:fs";
import { isoTime, parseTime } from "../../model/dates.ts";
import type { Fields } from "../../model/fields.ts";
import { badRecord, timeOf } from "./fields.ts";

const DATE_FIELDS = ["created_at", "created", "date", "timestamp", "modified", "updated"];

function readDate(name: string, value: string | number): string {
  // A Zettelkasten's 202403051030, and a remark after the date.
  const plain = String(value).replace(
    /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d))?$/,
    (_, year, month, day, hour = "00", minute = "00") => `${year}-${month}-${day}T${hour}:${minute}`,
  );
  const ms = parseTime(value) ?? parseTime(plain) ?? parseTime(plain.split(/ \(| - |;/, 1)[0] ?? "");
  if (ms !== undefined) return isoTime(ms);
  throw badRecord(`Its "${name}" is not a date that can be read only one way: write it as 2026-01-31.`);
}

/** The first date that a note states, or else its file's. A value with no digit, such as "TBD", states none. */
export function dateOfNote(fields: Fields, path: string): string | undefined {
  for (const name of DATE_FIELDS) {
    const value = timeOf(fields[name]);
    if (value !== undefined && /\d/.test(String(value))) return readDate(name, value);
  }
  const { mtime } = statSync(path);
  // Archives and package managers set a file's time to 1970 or so.
  return mtime.getUTCFullYear() > 1990 ? mtime.toISOString() : undefined;
}
