import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { bodiesOf, claudeSession } from "./session.js";

function rulesAfter(prompts) {
  const box = createSandbox();
  const session = claudeSession(box);
  for (const prompt of prompts) session.turn(prompt, "Understood.");
  return bodiesOf(box, "preference").sort();
}

test.each([
  ["Always use tabs in this repo.", "Actually let's switch to spaces, not tabs."],
  ["Remember that we don't add new runtime deps.", "We can add runtime deps now, the policy changed."],
  ["Never add new dependencies.", "We can add deps now."],
  ["Always use npm.", "We've moved to pnpm."],
  ["Always use Jest for tests.", "We're switching from Jest to Vitest."],
  ["Always use double quotes.", "On second thought, let's go with single quotes."],
  ["Never use default exports.", "Default exports are fine now."],
  ["Always use semicolons.", "Let's drop semicolons."],
  ["Always add a changelog entry.", "Forget the changelog rule."],
  ["Never mock the database.", "The rule about mocking no longer applies."],
])("%s is reversed by: %s", (earlier, later) => {
  expect(rulesAfter([earlier, later])).toEqual([later]);
});

test("a reversal may be announced in a sentence of its own, and be reversed in turn", () => {
  const lifted = ["Never push to main.", "The policy changed. You can push to main now."];
  expect(rulesAfter(lifted)).toEqual(["You can push to main now."]);
  expect(rulesAfter([...lifted, "Do not ever push to main."])).toEqual(["Do not ever push to main."]);
});

test("a go-ahead, an exception, a question or an unrelated switch changes no rule", () => {
  const rules = ["Always use tabs.", "Never push to main.", "Never use mocks."];
  const talk = [
    "You can push to main now.",
    "Change of plans, push to main.",
    "CI is green, we can push to main now.",
    "Let's switch to spaces for now.",
    "Let's switch to spaces in the YAML files.",
    "Should we switch to spaces?",
    "Let's use a mock instead.",
    "Let's switch to the billing page.",
    "Don't forget the tabs rule.",
  ];
  expect(rulesAfter([...rules, ...talk])).toEqual(rules);
});

test("a reminder, or a waiver for once, retires no rule", () => {
  const rules = ["Always run lint before committing.", "Always use tabs.", "Never push to main."];
  const talk = [
    "You always forget the push rule.",
    "Don't ever forget the push rule.",
    "Dont forget the push rule.",
    "You must not ignore the push rule.",
    "Forget the rule about pushing. Just this once.",
    "For this hotfix only. Drop the push rule.",
    "eslint complains about line 40. Just ignore that lint rule.",
    "In the Makefile, drop the lint rule.",
    "Let's switch to spaces. Just for today.",
  ];
  expect(rulesAfter([...rules, ...talk])).toEqual(expect.arrayContaining(rules));
});

test("a withdrawal that fits several rules retires none", () => {
  const rules = ["Always write a test for each bug fix.", "Never skip a failing test."];
  expect(rulesAfter([...rules, "Drop the test rule."])).toEqual(rules);
});

test("a setting that is off, or a day that comes round again, is a lasting fact", () => {
  const facts = [
    "Our release day is Tuesday.",
    "The week starts on Monday.",
    "invoices are due on the 15th.",
    "prices are decimal 10,2 in the database.",
    "telemetry is off in production.",
  ];
  const news = ["Sam is off on Friday.", "the report is due on Dec 3."];
  expect(rulesAfter([...facts, ...news].map((fact) => `Remember that ${fact}`))).toEqual(facts);
});

test("news of one day is no rule, though the user asks to remember it", () => {
  const lasting = ["I'm colour-blind.", "I'm off on Fridays.", "staging is read-only, and the demo is Friday."];
  const passing = ["I'm out on Friday.", "the demo is next week.", "the freeze starts on March 3.", "I'm on vacation."];
  expect(rulesAfter([...lasting, ...passing].map((news) => `Remember that ${news}`))).toEqual(lasting);
});
