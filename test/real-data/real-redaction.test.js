import { expect, test } from "vitest";
import { readRealTexts } from "../../bench/secrets/real-texts.js";
import { findData } from "../../bench/sessions/data.js";
import { createRedactor } from "../../src/model/redaction/redact.ts";

test("redaction damages at most one in a thousand real prompts, replies and statements", () => {
  const redact = createRedactor();
  const texts = readRealTexts(findData(undefined, process.env));
  expect(texts.length).toBeGreaterThan(10_000);
  expect(texts.filter((text) => redact(text).text !== text).length).toBeLessThanOrEqual(texts.length / 1000);
});
