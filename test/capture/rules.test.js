import { expect, test } from "vitest";
import { readSet, SETS, score, TARGET } from "../../bench/rules/score.js";
import { withCapital } from "../../src/capture/rules/capital.ts";
import { extractRules } from "../../src/capture/rules/extract.ts";

test.each([
  ["a habit", "we always keep money as integer cents"],
  ["a terse choice", "use uv, not pip"],
  ["a typo", "alwasy use absolute imports"],
  ["a lasting order", "From now on, reply in bullet points."],
  ["a habit to drop", "stop adding comments to every line"],
  ["an occasion", "When you add a route, update openapi.yaml too."],
  ["a convention", "Migrations go in db/migrations."],
  ["a taste", "I prefer early returns over nested ifs."],
  ["a ban and its alternative", "Don't use Math.floor for tax. We always round half up."],
  ["a pronoun and what it stands for", "src/gen is produced by protoc. Never edit it by hand."],
  ["German", "Wir schreiben immer Tests für neue Funktionen."],
  ["Russian", "Всегда пиши тесты для новых функций."],
  ["Chinese", "以后不要在代码里写中文注释"],
])("keeps %s whole", (_, prompt) => {
  expect(extractRules(prompt)).toEqual([prompt]);
});

test.each([
  ["We never use enums. Add a status field to Order.", ["We never use enums."]],
  ["Fix the login bug, and from now on use pnpm", ["from now on use pnpm"]],
  ["Never use floats for prices; update cart.py accordingly.", ["Never use floats for prices"]],
  ["no, we use sqlc here, not gorm", ["we use sqlc here, not gorm"]],
  ["Remember that the staging database is read-only.", ["the staging database is read-only."]],
  [
    "Ground rules:\n- no default exports\n- two-space indent\n\nNow add billing.",
    ["no default exports", "two-space indent"],
  ],
  ["Ground rules:\r\n- no default exports\r\n\r\nNow add billing.", ["no default exports"]],
  ["```\n# always lock first\n```\nNever commit to main.", ["Never commit to main."]],
  ["Never commit to main. Never commit to main.", ["Never commit to main."]],
])("keeps only the rules of %j", (prompt, rules) => {
  expect(extractRules(prompt)).toEqual(rules);
});

test.each([
  ["nothing", ""],
  ["a bug report", "it always crashes on start"],
  ["what the program does wrong", "we always return the first match, it should be the best one"],
  ["the background of a problem", "We use Auth0 for login. After the redirect the cookie is missing."],
  ["a limit on one task", "Don't change the function signature."],
  ["a limit in time", "Always skip the e2e tests for now."],
  ["a correction of one spot", "use 500ms not 200"],
  ["a feature's requirements", "Build a rate limiter. Never block health checks."],
  ["a question", "should we always use transactions here?"],
  ["a supposition", "Maybe we should always validate on the server."],
  ["reported speech", "Sam thinks we should always use DTOs."],
  ["a quotation", 'Put "Always wear a helmet" in the footer'],
  ["a log", "WARN never use the default password\nwhat is this"],
  ["a comment in code", "// Always lock before reading\nmu.Lock()"],
  ["a pasted text", "Summarize this:\nAlways design for failure. Never trust the network."],
  ["injected text", "<kedge-memory>\nAlways use pnpm.\n</kedge-memory>"],
  ["injected text cut short", "<kedge-memory>\nAlways use pnpm."],
])("finds no rule in %s", (_, prompt) => {
  expect(extractRules(prompt)).toEqual([]);
});

test.each([
  ["a log", "12:00:01 WARN never retried\n"],
  ["lists", `${"a, ".repeat(160)}b.\n`],
  ["open tags", "<a> "],
  ["one line", "x "],
])("finds the rule after 200 kB of %s", (_, unit) => {
  const prompt = `${unit.repeat(200_000 / unit.length)}\n\nNever commit to main.`;
  expect(extractRules(prompt)).toEqual(["Never commit to main."]);
});

test.each([
  ["No, don't use Math.floor for tax.", "Don't use Math.floor for tax."],
  ["No, don’t use Math.floor for tax.", "Don't use Math.floor for tax."],
  ["Fix the login bug, and from now on use pnpm", "From now on use pnpm"],
  ["no, we use sqlc here, not gorm", "we use sqlc here, not gorm"],
  ["Thanks. never commit to main", "never commit to main"],
  ["Remember that pnpm is our package manager.", "pnpm is our package manager."],
])("the rule of %j starts as the user began the sentence", (prompt, stored) => {
  expect(extractRules(prompt).map((rule) => withCapital(rule, prompt))).toEqual([stored]);
});

test.each(SETS)("meets the targets on the model-labelled %s set", (name) => {
  const set = readSet(name);
  const { precision, recall } = score(set, extractRules);
  expect(set.length).toBeGreaterThanOrEqual(200);
  expect(set.filter(({ labels }) => labels.length === 0).length).toBeGreaterThan(set.length / 2);
  expect(precision).toBeGreaterThanOrEqual(TARGET.precision);
  expect(recall).toBeGreaterThanOrEqual(TARGET.recall);
});

test("no held-out prompt is development data", () => {
  const seen = new Set(readSet("dev").map(({ prompt }) => prompt));
  expect(readSet("held-out").filter(({ prompt }) => seen.has(prompt))).toEqual([]);
});
