import { expect, test } from "vitest";
import { claudeSession } from "../capture/session.js";
import { prompt } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import { storeWith } from "./support.js";

const CENTS = "Invoice totals are kept as integer cents.";
const firstKey = (box, ...flags) => box.json(["recall", "retry limit", ...flags]).hits[0].key;

test("injections, openings and citations are counted once each, and off the ledger", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", CENTS]);
  const { rows } = box.json(["verify"]);
  const usage = () => box.json(["status"]).most_used.find((used) => used.id === id);
  expect(usage()).toBeUndefined();

  const session = claudeSession(box);
  session.hook(prompt("how are invoice totals kept?"));
  session.hook(prompt("are invoice totals in cents?"));
  box.json(["show", id]);
  box.json(["history", id]);
  box.git("commit", "--allow-empty", "-m", `Round totals\n\nFollows ${id}.`);
  expect(usage()).toMatchObject({ title: CENTS, injected: 1, opened: 1, cited: 1 });
  expect(box.json(["verify"]).rows).toBe(rows);

  box.git("commit", "--allow-empty", "--amend", "--no-edit");
  session.turn("How do we keep totals?", `As cents, by ${id}. See ${id}.`);
  session.stop();
  expect(usage().cited).toBe(2);

  box.json(["forget", id]);
  expect(usage()).toBeUndefined();
});

test("of two equal matches, the one on a file in hand wins, and else the cited one", () => {
  const box = createSandbox({ files: { "mail.js": "send();\n", "sms.js": "text();\n" } });
  const mail = box.json(["remember", "The retry limit is 3.", "--key", "one", "--anchor", "mail.js"]);
  box.json(["remember", "The retry limit is 5.", "--key", "two", "--anchor", "sms.js"]);
  expect(firstKey(box)).toBe("two");
  expect(firstKey(box, "--near", "mail.js")).toBe("one");

  box.git("commit", "--allow-empty", "-m", `Retry mail, as ${mail.id} says`);
  box.json(["refresh"]);
  expect(firstKey(box)).toBe("one");
  expect(firstKey(box, "--near", "sms.js")).toBe("two");
});

test("age counts against an episode, and not against a fact", async () => {
  const created_at = "2020-01-01T00:00:00Z";
  const store = await storeWith([
    { kind: "episode", body: "Raised the retry limit to 3.", created_at },
    { kind: "fact", body: "The retry limit is 5.", created_at },
  ]);
  const { hits } = await store.recall({ query: "retry limit", explain: true });
  const ages = Object.fromEntries(hits.map(({ kind, why }) => [kind, why.age ?? 0]));
  expect(ages).toEqual({ episode: -0.02, fact: 0 });
});
