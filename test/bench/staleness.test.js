import { expect, test } from "vitest";
import { readDefinitions } from "../../bench/staleness/definitions.js";
import { listFacts, sampleFacts } from "../../bench/staleness/facts.js";
import { writeSentence } from "../../bench/staleness/sentences.js";
import { judge } from "../../bench/staleness/truth.js";
import { DEV_WORDING } from "../../bench/staleness/wording-dev.js";
import { HELD_OUT_WORDING } from "../../bench/staleness/wording-held-out.js";
import { seededRandom } from "../../bench/support/corpus.js";

const label = ({ subject, kind, param, callee }) => [subject.name, kind, param ?? callee].filter(Boolean).join(" ");

const SEND = "function send(to, body) { encode(body); }";
const ENCODE = "function encode(text) {}";
const JS = { "a.js": `const LIMIT = 16; ${SEND}`, "b.js": ENCODE };
const PY = { "a.py": "MODE = 'r'\nclass Box:\n  def put(self, item, *rest): pass" };

test.each([
  {
    change: "spelling and comments",
    second: { "a.js": "const LIMIT = 0x10; const send = (to, /* text */ body = '') => encode(body);" },
    truths: { "LIMIT value": "true", "send signature": "true", "send call encode": "true" },
  },
  {
    change: "a new value, a renamed parameter and a call left in a comment",
    second: { "a.js": "const LIMIT = 17; function send(to, text) { /* encode(body) */ }" },
    truths: {
      "LIMIT value": "false",
      "LIMIT location": "true",
      "send signature": "false",
      "send count": "true",
      "send parameter to": "true",
      "send parameter body": "false",
      "send call encode": "false",
    },
  },
  {
    change: "a computed value, a pattern and a function passed along",
    second: { "a.js": "const LIMIT = size(); function send({ to, body }) { body.map(encode); }" },
    truths: { "LIMIT value": "ambiguous", "send parameter to": "ambiguous", "send call encode": "ambiguous" },
  },
  {
    change: "a function that is now wrapped",
    second: { "a.js": "module.exports = { send: deprecate((to, body) => {}) };" },
    truths: { "send signature": "ambiguous", "send location": "true" },
  },
  {
    change: "a class that is gone, beside a new one's constructor",
    first: { "a.js": "class Box { constructor(size) {} }" },
    second: { "a.js": "class Bag { constructor(size) {} }" },
    truths: { "constructor signature": "false" },
  },
  {
    change: "a move and a removal",
    second: { "c.js": SEND, "a.js": "const LIMIT = require('limits').LIMIT;" },
    truths: { "send signature": "true", "send location": "true", "LIMIT value": "false" },
  },
  {
    change: "a removal beside an old namesake",
    first: { "a.js": SEND, "c.js": SEND },
    second: { "c.js": SEND },
    truths: { "send signature": "false", "send location": "false" },
  },
  {
    change: "a removal beside an unrelated new namesake",
    second: { "c.js": "function send(message, delay) { queue(message); }" },
    truths: { "send signature": "false", "send count": "ambiguous" },
  },
  {
    change: "Python annotations and quotes",
    first: PY,
    second: { "a.py": 'MODE: str = "r"\nclass Box:\n  def put(self, item: int, *rest) -> None: pass' },
    truths: { "MODE value": "true", "put signature": "true" },
  },
  {
    change: "a Python method that gains a parameter in a new base class",
    first: PY,
    second: { "a.py": "MODE = 'w'\nclass Base:\n  def put(self, item, *rest, lid): pass\nclass Box(Base): pass" },
    truths: { "MODE value": "false", "put signature": "false", "put parameter item": "ambiguous" },
  },
])("the judge reads $change", ({ first = JS, second, truths }) => {
  const [before, after] = [first, second].map(readDefinitions);
  const judged = listFacts(before, "a.").map((fact) => [label(fact), judge(fact, before, after).truth]);
  expect(Object.fromEntries(judged)).toMatchObject(truths);
});

test("a sample takes each kind in turn, and the same facts for the same seed", () => {
  const facts = listFacts(readDefinitions(JS), "");
  const sample = sampleFacts(facts, 6, seededRandom(1));
  expect(sample.map(({ kind }) => kind).sort()).toEqual(Object.keys(DEV_WORDING).sort());
  expect(sampleFacts(facts, 6, seededRandom(1))).toEqual(sample);
});

test.each([
  { set: "dev", wording: DEV_WORDING },
  { set: "held-out", wording: HELD_OUT_WORDING },
])("every $set sentence singles out its subject and states its claim", ({ wording }) => {
  const release = readDefinitions({ "lib/a.js": JS["a.js"], "lib/b.js": ENCODE, "old/a.js": SEND });
  const random = seededRandom(1);
  for (const fact of listFacts(release, "lib/")) {
    const { name, text } = fact.subject;
    const claim = [fact.params, fact.param, fact.callee, fact.kind === "value" && text];
    for (let round = 0; round < 50; round++) {
      const sentence = writeSentence(fact, release, wording, random);
      for (const part of [name, name === "send" && "lib/a.js", ...claim].flat().filter(Boolean))
        expect(sentence).toContain(part);
      expect(sentence).not.toMatch(/[{}]|undefined/);
    }
  }
});
