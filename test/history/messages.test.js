import { expect, test } from "vitest";
import { explanationOf } from "../../src/code/history/explains.ts";
import { unwrap } from "../../src/code/history/message.ts";
import { excerptOf } from "../../src/recall/excerpt.ts";

const WHY = "The bank drops the eighth request within one minute.";
const explain = (message, { author = "Dev <dev@example.com>", files = 1 } = {}) =>
  explanationOf({ author, message, changes: Array(files).fill({ path: "a.js" }) });

test.each([
  [true, `Try seven times\n\n${WHY}`],
  [true, "Try seven times because the bank drops the eighth"],
  [true, "二重請求を防ぐため再試行を7回にする"],
  [true, "再試行を7回にする\n\n銀行は一分以内の八回目の要求を黙って捨てます。"],
  [true, `Revert "Try nine times"\n\nThis reverts commit 1234567abc.\n\n${WHY}`],
  [true, "Bump the driver to 3.1.2\n\nThe older one is ruled out because it leaks sockets."],
  [true, `Release the lock after 0.5s\n\n${WHY}`],
  [true, `Try seven times\n\n${WHY}`, { author: "Pat Talbot <talbot@example.com>" }],
  [true, "Release lock before the 2.5 second sleep\n\nOthers starve because it is held."],
  [true, "Prepare queries for MySQL 8.0\n\nThey are quoted because rank is now a keyword."],
  [true, "Fold logs in `<details>`\n\nThey are folded because they are long."],
  [false, "Release 1.4.0\n\n- Stop at seven\n  because the bank drops the eighth"],
  [false, "Try seven times\n\nSigned-off-by: Ann Weil <ann@example.com>"],
  [false, "Try seven times\n\n<!-- Say why, so we know -->\n## Checklist\n- [x] I added tests to prevent a relapse"],
  [false, "Fix typo"],
  [false, "Try seven times at the bank\n\nTry the bank seven times."],
  [false, "Try seven times\n\nFixes #12\nSigned-off-by: A Very Long Name Indeed <someone@example.com>"],
  [false, 'Revert "Try nine times because it helps"\n\nThis reverts commit 1234567abc.'],
  [false, "Add retries (#7)\n\n* first go at the thing\n\n* fix lint and address review\n\n* more tests"],
  [false, `chore(main): release shop 1.4.0\n\n${WHY} It is so.`],
  [false, `v2.0.1\n\n${WHY}`],
  [false, `Bump the driver from 3.1.1 to 3.1.2\n\n${WHY}`],
  [false, `Merge branch 'retry'\n\n${WHY}`],
  [false, `Try seven times\n\n${WHY}`, { author: "helper[bot] <1+helper@example.com>" }],
  [false, `Format everything\n\n${WHY}`, { files: 51 }],
])("kept is %s for %j", (isKept, message, commit = undefined) => {
  expect(explain(message, commit) !== undefined).toBe(isKept);
});

test.each([
  [
    "trailers",
    `${WHY}\n\nCloses #4, #5\nCo-authored-by: A B <a@example.com>\nChange-Id: I12ab\nRun-Mode: by hand`,
    WHY,
  ],
  ["a signature", `${WHY}\r\n\r\n🤖 Generated with [Tool](https://example.com)`, WHY],
  [
    "a template",
    `<!-- Say what\nchanged -->\n## Summary\n${WHY}\n\n- [x] I have read the guide for contributors, and I agree\nto it\n\n## Test plan\nRan it.`,
    WHY,
  ],
  ["a squash list", `* wip\n\n* Stop at seven\n\n${WHY}\n\n* fix lint\n\n---------`, `* Stop at seven\n\n${WHY}`],
  ["nothing after a stray mark", "A lone <!-- is escaped because it hides the page."],
  ["only the heading of a reason", `## Why the tests hang\n${WHY}`, WHY],
  [
    "no reason in a test plan",
    "## Tests\nThey are serial because of the port.",
    "They are serial because of the port.",
  ],
  [
    "no reason that is like a trailer",
    "Content-Length: is required by the proxy in front of the bank\nbecause it buffers.",
  ],
  [
    "no step with a reason",
    "* wip\n\n* Limit it to 3 MB because of the proxy",
    "* Limit it to 3 MB because of the proxy",
  ],
  ["nothing of code", `${WHY}\n\n\`\`\`\n# test it\nmax-tries: 7\n\`\`\`\nTrade-off: it is slower.`],
  ["nothing of a sentence", "The bank drops the eighth request, as the support team found\nin #12"],
])("a message loses %s", (_, body, left = body) => {
  expect(explain(`Try seven times (#9)\n\n${body}`)).toEqual({ subject: "Try seven times (#9)", body: left });
});

test("wrapped lines are joined, but not items or code", () => {
  const line = "The bank drops the eighth request within one minute,";
  expect(unwrap(`${line}\nand says nothing.\n- ${line}\n    always\n\n    ${line}\n    code()`)).toBe(
    `${line} and says nothing.\n- ${line} always\n\n    ${line}\n    code()`,
  );
});

test("an excerpt is of whole sentences, and keeps the match and the reason", () => {
  const filler = "Some other part of the module was tidied up on the way through here. ".repeat(4);
  const body = `${filler}The limit is seven. ${filler}We stop there because the bank locks the card.`;
  expect(excerptOf(body, [{ term: "limit", weight: 1 }], 100)).toBe(
    "… The limit is seven. … We stop there because the bank locks the card.",
  );
});
