import { expect, test } from "vitest";
import { isoTime, parseTime } from "../../src/model/dates.ts";

test.each([
  "2024-01-31T09:30:00Z",
  "2024-01-31 09:30",
  "2024/1/31 9:30 AM",
  "2024-01-31T15:00:00+05:30",
  "2024-01-30 23:30:00.000000-10",
  "Wed, 31 Jan 2024 09:30:00 GMT",
  "Wed Jan 31 2024 10:30:00 GMT+0100 (Central European Standard Time)",
  "January 31st, 2024 at 9:30am",
  1706693400,
  "1706693400000",
])("reads %s", (spelling) => {
  expect(isoTime(parseTime(spelling))).toBe("2024-01-31T09:30:00Z");
});

test.each([
  ["2024-02-29", "2024-02-29T00:00:00Z"],
  ["2024-01-31 12:05 am", "2024-01-31T00:05:00Z"],
  ["2024-01-31T09:30:00.25Z", "2024-01-31T09:30:00.250Z"],
])("reads %s as %s", (spelling, time) => {
  expect(isoTime(parseTime(spelling))).toBe(time);
});

test.each([
  "01/02/2024",
  "2023-02-29",
  "2024-13-01",
  "2024-01-31 24:30",
  "2024-01-31 09:30 CST",
  "2024-01-31T09:30+99:99",
  "0024-01-31",
  "202401310930",
  "20240131093000",
  45322,
  "yesterday",
  "",
])("does not guess at %j", (spelling) => {
  expect(parseTime(spelling)).toBeUndefined();
});
