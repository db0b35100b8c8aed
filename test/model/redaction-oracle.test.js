// secretlint is the oracle: secrets are generated from its own patterns, and whatever it reports must be removed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { parse } from "acorn";
import { simple } from "acorn-walk";
import RandExp from "randexp";
import { expect, test } from "vitest";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { digits } from "../support/secrets.js";

const PRESET = "@secretlint/secretlint-rule-preset-recommend";
const SAMPLES = 10;

function patternsOfPreset() {
  const source = readFileSync(createRequire(import.meta.url).resolve(PRESET), "utf8");
  const patterns = [];
  simple(parse(source, { ecmaVersion: "latest", sourceType: "module" }), {
    Literal: ({ regex }) => regex?.flags.includes("g") && /\{\d/.test(regex.pattern) && patterns.push(regex.pattern),
  });
  return patterns;
}

/** Real secrets are not of the shortest lengths that a pattern allows, and hold no control characters. */
function sample(pattern, seed) {
  const plain = pattern
    .replace(/\(\?<?!(?:\\p\{L\}|\[[^\]]*\])\)/g, "")
    .replace(/\(\?<\w+>/g, "(")
    .replace(/\[\^[^\]]*\]|\.(?=\{)/g, "[A-Za-z0-9]")
    .replace(/\{[01],(\d+)\}/g, (_, most) => `{${Math.min(most, 30)}}`);
  const generator = new RandExp(plain);
  let draws = 0;
  generator.randInt = (least, most) => least + (Number(digits(6, `${seed}/${draws++}`)) % (most - least + 1));
  return generator.gen();
}

async function report(content) {
  const options = { config: { rules: [{ id: PRESET, rule: creator }] }, noPhysicFilePath: true };
  const { messages } = await lintSource({ source: { content, filePath: "note.txt", contentType: "text" }, options });
  return messages;
}

test("what secretlint reports is removed", async () => {
  const redact = createRedactor();
  const rules = new Set();
  const kept = [];
  for (const pattern of patternsOfPreset()) {
    for (let seed = 0; seed < SAMPLES; seed++) {
      const text = `Found ${sample(pattern, seed)} in the log.`;
      const [message] = await report(text);
      if (message) rules.add(message.ruleId);
      if (message && /[A-Za-z\d]{20}/.test(secretIn(redact(text).text))) kept.push(text);
    }
  }
  expect(kept).toEqual([]);
  // The patterns are read from its source, so a new layout there must not leave nothing to check.
  expect(rules.size).toBeGreaterThanOrEqual(19);
});

/** Of a URL, only the password is secret. */
const secretIn = (text) =>
  text.includes("://") && !text.includes("slack") ? (/:([^:/@]+)@/.exec(text)?.[1] ?? "") : text;
