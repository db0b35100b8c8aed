import { expect, test } from "vitest";
import { affordable } from "../../src/recall/rank/word-matches.ts";

const SHARES = { ledger: 0.004, rounding: 0.006, invoice: 0.008, file: 0.3 };

test.each([
  [1000, ["ledger", "rounding", "invoice", "file"]],
  [100_000, ["ledger", "rounding", "invoice"]],
  [1_000_000, ["ledger", "rounding", "invoice"]],
])("among %i memories, every rare word helps to choose the candidates", (documents, expected) => {
  const terms = Object.entries(SHARES).map(([term, share]) => ({ term, documents: share * documents }));
  expect(affordable({ terms, documents }, 2000).map(({ term }) => term)).toEqual(expected);
});
