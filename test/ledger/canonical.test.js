import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/ledger/canonical.ts";
import { refusal, thrownBy } from "./support.js";

test.each([
  {
    rule: "keys sort at every depth",
    value: { b: [{ z: 1, a: null }], a: true },
    text: '{"a":true,"b":[{"a":null,"z":1}]}',
  },
  { rule: "numeric keys sort as text", value: { 9: 0, 10: 0, "": 0 }, text: '{"":0,"10":0,"9":0}' },
  { rule: "keys sort by code point", value: { "🌱": 1, "\uff21": 2, "😀": 3 }, text: '{"\uff21":2,"🌱":1,"😀":3}' },
  { rule: "a __proto__ key is data", value: JSON.parse('{"__proto__":1}'), text: '{"__proto__":1}' },
  { rule: "text is not normalised", value: "e\u0301\u2028/\x7f", text: '"e\u0301\u2028/\x7f"' },
  { rule: "controls are escaped", value: '"\\\n\t\x1f', text: '"\\"\\\\\\n\\t\\u001f"' },
  { rule: "big integers are exact", value: -(2n ** 70n) - 1n, text: "-1180591620717411303425" },
  { rule: "other numbers take Python's spelling", value: [1e-6, -9.9e-6, 1.5e21], text: "[1e-6,-9.9e-6,1.5e21]" },
  {
    rule: "agreed numbers pass",
    value: [0.5, 1e-5, 9.9e-7, -0, 1e20],
    text: "[0.5,0.00001,9.9e-7,0,100000000000000000000]",
  },
])("$rule", ({ value, text }) => {
  expect(canonicalJson(value)).toBe(text);
});

const cycle = [];
cycle.push(cycle);

test.each([
  { what: "a lone surrogate", value: ["\ud83c"] },
  { what: "a lone surrogate in a key", value: { "\udf31": 1 } },
  { what: "an integer too long for Python", value: 10n ** 4300n },
  { what: "NaN", value: Number.NaN },
  { what: "infinity", value: Number.NEGATIVE_INFINITY },
  { what: "undefined", value: { a: undefined } },
  { what: "a hole in a list", value: new Array(1) },
  { what: "a date", value: new Date(0) },
  { what: "a cycle", value: cycle },
])("refuses $what", ({ value }) => {
  expect(thrownBy(() => canonicalJson(value))).toMatchObject(refusal("INVALID_INPUT"));
});

test("keys come out in the order of their UTF-8 bytes", () => {
  const key = fc.string({ unit: fc.constantFrom("a", "é", "\ue000", "\uffff", "🌱", "😀"), maxLength: 3 });
  const property = fc.property(fc.uniqueArray(key), (keys) => {
    const sorted = keys.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    const text = canonicalJson(Object.fromEntries(keys.map((name) => [name, 0])));
    expect(Object.keys(JSON.parse(text))).toEqual(sorted);
  });
  fc.assert(property, { seed: 1 });
});
