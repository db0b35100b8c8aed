import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_RECORD_BYTES, STRETCH_BYTES } from "../../src/clients/shared/session-log/collector.ts";
import { scaled } from "../support/runs.js";
import { scratchDir } from "../support/sandbox.js";
import { jsonLines, readAll, readerOf, sample, saved, told } from "../support/transcripts.js";

const prompt = (content) => jsonLines({ type: "user", message: { role: "user", content } });

describe.each(["claude", "codex", "gemini", "cursor", "copilot"])("%s", (client) => {
  const names = client === "cursor" ? ["shop.jsonl"] : ["shop.jsonl", "extras.jsonl"];

  test.each(names)("%s gives the same events wherever the writer pauses, and no cursor holds its text", (name) => {
    const bytes = Buffer.from(sample(client, name).replaceAll("tax", "tāx€"));
    const path = saved(bytes);
    const whole = readAll(client, path).events;
    const pauses = fc.array(fc.nat(bytes.length), { minLength: 5, maxLength: 40, size: "max" });
    const property = fc.property(pauses, (ends) => {
      const events = [];
      let cursor;
      for (const end of [...ends.sort((a, b) => a - b), bytes.length, bytes.length]) {
        writeFileSync(path, bytes.subarray(0, end));
        const read = readAll(client, path, { cursor });
        events.push(...read.events);
        cursor = read.cursor;
        expect(read.failed).toBe(0);
        expect(cursor).not.toMatch(/npm|cart|tāx/);
      }
      expect(events).toEqual(whole);
    });
    fc.assert(property, { seed: 1, numRuns: scaled(5) });
  });

  test("a field of any other type is counted or ignored, never thrown on", () => {
    const lines = sample(client, names.at(-1)).trim().split("\n");
    const keys = new Set(lines.join().match(/(?<=")[\w$]+(?=":)/g));
    const path = saved("");
    for (const wrong of [null, [null], { toString: 1 }]) {
      for (const key of keys) {
        const changed = lines.map((line) => JSON.parse(line, (name, value) => (name === key ? wrong : value)));
        writeFileSync(path, jsonLines(...changed));
        expect(() => readAll(client, path), `${key}: ${JSON.stringify(wrong)}`).not.toThrow();
      }
    }
  });
});

test("an absent file is empty for now, and a folder is refused", () => {
  expect(readAll("claude", join(scratchDir(), "later.jsonl"))).toMatchObject({ events: [], unknown: 0, failed: 0 });
  expect(() => readAll("claude", scratchDir())).toThrow("is not a file");
});

test.each([
  { change: "shorter", text: "New" },
  { change: "as long", text: "The new one" },
  { change: "longer", text: "A new and much longer one" },
])("a file replaced by one that is $change is read from its start", ({ text }) => {
  const path = saved(prompt("The old one"));
  const { cursor } = readAll("claude", path);
  writeFileSync(path, prompt(text));
  expect(told(readAll("claude", path, { cursor }).events)).toEqual([`prompt: ${text}`]);
});

test("a broken line is counted, and those after it are read", () => {
  const { events, failed } = readAll("claude", saved(`{"type":"us\n\0\0\0\n\n${prompt("Hi")}`));
  expect([told(events), failed]).toEqual([["prompt: Hi"], 2]);
});

test("a huge line is passed over in steps, and still starts a turn", () => {
  const { events, failed, steps } = readAll("claude", saved(prompt("x".repeat(3 * STRETCH_BYTES)) + prompt("Hi")));
  expect([told(events), failed]).toEqual([["prompt: ", "prompt: Hi"], 1]);
  expect(steps).toBeGreaterThan(2);
});

test("a large file is read a bounded stretch at a time, and later only from the cursor", () => {
  const line = prompt("x".repeat(10_000));
  const path = saved(line.repeat(1200));
  const first = readerOf("claude").read({ session: "s", path }, undefined);
  expect(first.isAtEnd).toBe(false);
  expect(first.events.length * line.length).toBeLessThan(STRETCH_BYTES + MAX_RECORD_BYTES);
  const rest = readAll("claude", path, { cursor: first.cursor });
  expect(first.events.length + rest.events.length).toBe(1200);

  appendFileSync(path, prompt("Hi"));
  const next = readerOf("claude").read({ session: "s", path }, rest.cursor);
  expect([told(next.events), next.counts.understood, next.isAtEnd]).toEqual([["prompt: Hi"], 1, true]);
});
