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

test("news of one day is no rule, though the user asks to remember it", () => {
  const lasting = ["I'm colour-blind.", "I'm off on Fridays.", "staging is read-only, and the demo is Friday."];
  const passing = ["I'm out on Friday.", "the demo is next week.", "the freeze starts on March 3.", "I'm on vacation."];
  expect(rulesAfter([...lasting, ...passing].map((news) => `Remember that ${news}`))).toEqual(lasting);
});
