import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";
import { bodiesOf, claudeSession, edited, failed, memoriesOf, ran } from "./session.js";

const WORD = "Quorvandelix";
const RULE = `Always address the courier as ${WORD}.`;
const DONE = "I renamed the greeting in the mailer, and the parcel labels now follow it.";
const FIX = [failed("npm test", `npm error Missing script: "${WORD}"`), ran("npm run test:unit")];

const purge = (box, id) => box.json(["forget", id, "--purge", "--reason", "Personal data.", "--yes"]);

test.for([
  { kind: "preference", turn: [`Fix the greeting in the mailer. ${RULE}`, DONE, [edited("src/mail.js")]] },
  {
    kind: "preference",
    turn: [`Fix the mailer. Remember that we ${RULE.toLowerCase()}`, DONE, [edited("src/mail.js")]],
  },
  { kind: "fix", turn: ["Run the tests of the mailer.", DONE, FIX] },
])("a purged $kind stays out when its session goes on, is imported, or is copied", ({ kind, turn }) => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.turn(...turn);
  session.turn("Why are parcels weighed twice?", "The carrier bills by the heavier of the two readings.");
  expect(tracesOf(box.kedgeHome, WORD)).not.toEqual([]);

  expect(purge(box, memoriesOf(box, kind)[0].id)).toMatchObject({ ok: true, kept_by: [] });
  expect(tracesOf(box.kedgeHome, WORD)).toEqual([]);

  session.stop();
  expect(box.json(["import", "--from", "claude"])).toMatchObject({ ok: true, imported: 0 });
  claudeSession(box, "resumed").turn(...turn);
  expect(tracesOf(box.kedgeHome, WORD)).toEqual([]);
  expect(bodiesOf(box, kind)).toEqual([]);
  expect(bodiesOf(box, "episode")).toEqual(
    expect.arrayContaining([expect.stringContaining("weighed twice"), expect.stringContaining(DONE)]),
  );
  expect(box.json(["doctor"])).toMatchObject({ ok: true });
});
