import { expect, test } from "vitest";
import { sentenceKeys } from "../../src/code/canon/statements.ts";
import { splitSentences } from "../../src/model/sentences.ts";
import { defaultTitle } from "../../src/model/text.ts";
import { ownWords } from "../../src/store/erasure/own-words.ts";
import { sentencesOf } from "../../src/store/erasure/passages.ts";

test.each([
  [
    {},
    'Say "Stop. Now." or so, e.g. twice; then\ngo... on. 好。',
    ['Say "Stop. Now." or so, e.g. twice; then', "go... on.", "好。"],
  ],
  [{ wrapped: true }, "One\ntwo\n\nThree\n- four", ["One\ntwo", "Three", "- four"]],
  [{ atEveryStop: true }, 'Say "Stop. Now" etc. Go… on', ['Say "Stop.', 'Now" etc.', "Go…", "on"]],
  [{ atSemicolons: true }, "Run `a; b`; then go", ["Run `a; b`;", "then go"]],
  [{ verbatim: true }, "One.  Two\n", ["One.", "  Two\n", ""]],
])("with %j, %j is split into %j", (options, text, sentences) => {
  expect(splitSentences(text, options)).toEqual(sentences);
});

// Stores and hubs hold hashes of these pieces, and titles cut by this rule. Other pieces would no longer be found.
test("the rules that are part of a stored format cut as they did in 0.1.0", () => {
  const text =
    'Log "Disk is full. Stop now" and so on, e.g. for backups; is that all? Concluded: the vault is in the cellar.';
  expect(defaultTitle(text)).toBe('Log "Disk is full.');
  expect(sentencesOf(text)).toEqual([
    'stop now" and so on, e.g',
    "for backups; is that all",
    "the vault is in the cellar",
  ]);
  expect(sentenceKeys(text)).toEqual([
    "log disk full",
    "stop now and so on e.g for backups",
    "that all? concluded vault in cellar",
  ]);
});

test.each(["etc.", "...", "…"])("a purged sentence that ends in %s does not hide behind a longer one", (end) => {
  const purged = `Vault words horse battery ${end}`;
  const added = "Ask someone from operations before you rotate anything on a Friday evening.";
  expect(ownWords(`${purged} ${added}`, [purged])).not.toMatch(/horse/);
});
