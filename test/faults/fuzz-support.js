import fc from "fast-check";
import { KedgeError, toKedgeError } from "../../src/model/errors.ts";
import { readIfPresent } from "../../src/platform/durable.ts";
import { connect } from "../../src/platform/sqlite/driver.ts";
import { RUNS } from "../support/runs.js";
import { inState } from "../support/sandbox.js";

export const SEED = Number(process.env.KEDGE_FUZZ_SEED ?? 1);

/** For a test that takes longer the more runs there are. */
export const PATIENCE_MS = Math.max(120_000, RUNS * 1000);

/** For what is too costly for CI: `light` up to the 100 runs of `npm run test:long`, and `heavy` above. */
export const byWeight = (light, heavy) => (RUNS > 100 ? heavy : light);

/** `share` is the part of the runs that a costly property gets. A failure prints its seed and its input. */
export const fuzz = (arbitraries, check, share = 1) =>
  fc.assert(
    fc.asyncProperty(...arbitraries, async (...input) => void (await check(...input))),
    { seed: SEED, numRuns: Math.ceil(RUNS * share), endOnFailure: share < 1 },
  );

/** The result, or undefined for a refusal. A crash is thrown on. */
export async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof KedgeError && error.code !== "INTERNAL") return undefined;
    throw error.cause ?? error;
  }
}

/** What the log says of a crash. */
export const BUG = toKedgeError(new TypeError("A bug.")).remedy;
export const logOf = (box) => String(readIfPresent(inState(box, "kedge.log")) ?? "");

const TOKENS = [
  ..."\n\r\t\0\"'`\\:,-#*&![]{}()<>|%\ufeff\u2028记",
  ...["\n---\n", "null", "1e999", "-1", "__proto__", "constructor", "\\ud800", "\\u0000", "&a ", "*a", "!!binary "],
  ...["<!-- kedge ", "```", "NEAR(", " AND ", "2024-13-45", "99999 years ago", "../"],
];
const token = fc.constantFrom(...TOKENS);
export const noise = fc
  .array(fc.oneof(token, fc.string({ maxLength: 6 })), { maxLength: 12 })
  .map((all) => all.join(""));

/** Unbiased, or most changes would fall on the first bytes. */
const place = fc.noBias(fc.nat());
const insertion = fc.oneof(
  token.map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 4 }),
);
const splice = fc.tuple(place, fc.constantFrom(0, 0, 1, 1, 4, 30, Infinity), insertion);

/** The sample, with up to three stretches overwritten, inserted or cut. */
export const damaged = (sample) =>
  fc.array(splice, { minLength: 1, maxLength: 3 }).map((splices) =>
    splices.reduce((bytes, [where, cut, added]) => {
      const at = where % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
    }, Buffer.from(sample)),
  );

/** JSON that is nested too deep for anything recursive. `JSON.stringify` is, so `DEEP` stands in until after it. */
export const ENDLESS = "[".repeat(20_000) + "]".repeat(20_000);
const DEEP = "(deep)";
export const asJson = (value) => JSON.stringify(value ?? null).replaceAll(`"${DEEP}"`, ENDLESS);

const ODD_VALUES = [
  null,
  undefined,
  true,
  0,
  -1,
  0.5,
  1e300,
  9e15,
  "",
  "\0",
  "\ud800",
  "constructor",
  "null",
  "[null]",
];
const odd = fc.oneof(
  fc.constantFrom(...ODD_VALUES, DEEP, [], [null], [[]], {}, { toString: 0 }, [{ toString: 0 }]),
  noise,
);

const slotsIn = (value) =>
  typeof value === "object" && value ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])]) : [];

/** The value, with up to three parts of it replaced. It is still JSON, so it gets past the first check. */
export const reshaped = (sample) =>
  fc.array(fc.tuple(place, odd), { minLength: 1, maxLength: 3 }).map((changes) => {
    const value = structuredClone(sample);
    const slots = slotsIn(value);
    for (const [where, replacement] of changes) {
      const [parent, key] = slots[where % slots.length];
      parent[key] = replacement;
    }
    return value;
  });

/** A file's bytes, damaged or, if it is JSON or JSON Lines, reshaped. */
export function spoiled(name, text) {
  if (name.endsWith(".json"))
    return fc.oneof(
      damaged(text),
      reshaped(JSON.parse(text)).map((value) => asJson(value)),
    );
  if (!name.endsWith(".jsonl")) return damaged(text);
  const lines = reshaped(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
  return fc.oneof(
    damaged(text),
    lines.map((records) => records.map((one) => `${asJson(one)}\n`).join("")),
  );
}

/** The bytes of a SQLite file with these rows. Its pages are small, so that most of its bytes matter. */
export function databaseOf(tables) {
  const db = connect(":memory:");
  db.exec("PRAGMA page_size = 512");
  for (const [table, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    db.exec(`CREATE TABLE ${table} (${columns})`);
    const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(...columns.map((column) => row[column] ?? null));
  }
  const bytes = Buffer.from(db.serialize());
  db.close();
  return bytes;
}

/** SQLite lets any column hold any of these. */
const oddCell = fc.oneof(
  fc.constantFrom(null, 0, -1, 0.5, 1e300, Infinity, 2n ** 63n - 1n, -(2n ** 63n), Buffer.from([0xff, 0]), ENDLESS),
  odd.map((value) => (typeof value === "string" ? value : asJson(value))),
);

/** A database of these rows, with up to three cells replaced. */
export const withOddCells = (sample) =>
  fc.array(fc.tuple(place, oddCell), { minLength: 1, maxLength: 3 }).map((changes) => {
    const tables = structuredClone(sample);
    const cells = Object.values(tables).flat().flatMap(slotsIn);
    for (const [where, value] of changes) {
      const [row, column] = cells[where % cells.length];
      row[column] = value;
    }
    return databaseOf(tables);
  });

/** The sample with a few bytes overwritten. Its length stays, or a file of pages would fail its first check. */
export const overwritten = (sample, within = sample.length) =>
  fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 6 }).map((changes) => {
    const bytes = Buffer.from(sample);
    for (const [where, byte] of changes) bytes[where % within] = byte;
    return bytes;
  });
