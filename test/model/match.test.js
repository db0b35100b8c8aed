import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isCaptured } from "../../src/model/match.ts";
import { readSettings, userSettingsFile, writeSetting } from "../../src/store/home/settings.ts";
import { createSandbox, scratchDir } from "../support/sandbox.js";

const meta = { roles: ["review", "plan"], none: null, empty: "", depth: 1, source: { subagent: "guardian" } };
const record = {
  agent: "codex",
  session: { id: "s1", branch: "spike/cache", subagent: false, meta },
  event: { type: "command", command: "npm test", failed: true },
};
const captured = (capture_include, capture_exclude = []) => isCaptured({ capture_include, capture_exclude }, record);
const YES = { path: "agent", equals: "codex" };
const NO = { path: "agent", equals: "claude" };
const nested = (depth) => (depth === 0 ? YES : { all: [nested(depth - 1)] });

test.each([
  ["agent", "equals", "codex", true],
  ["agent", "equals", "Codex", false],
  ["agent", "in", ["claude", "codex"], true],
  ["agent", "in", ["code"], false],
  ["session.branch", "contains", "spike/", true],
  ["session.branch", "contains", "spike/*", false],
  ["session.subagent", "equals", false, true],
  ["session.subagent", "exists", true, true],
  ["session.meta.roles", "contains", "plan", true],
  ["session.meta.roles", "contains", "pla", false],
  ["session.meta.roles", "equals", "plan", false],
  ["session.meta.roles", "in", ["plan"], false],
  ["session.meta.depth", "equals", 1, true],
  ["session.meta.depth", "equals", "1", false],
  ["session.meta.depth", "contains", "1", false],
  ["session.meta.source.subagent", "equals", "guardian", true],
  ["session.meta.empty", "exists", true, true],
  ["session.meta.none", "exists", true, false],
  ["session.meta.constructor", "exists", true, false],
  ["session.meta.__proto__", "exists", true, false],
  ["session.meta.roles.length", "exists", true, false],
  ["session.meta.empty.length", "exists", true, false],
  ["event.text", "equals", "", false],
  ["event.text", "in", ["undefined"], false],
  ["event.text", "contains", "u", false],
  ["event.text", "exists", true, false],
])("%s %s %j is %s, and its negation the opposite", (path, operator, value, expected) => {
  const negation = operator === "exists" ? { exists: false } : { [`not_${operator}`]: value };
  expect(captured([{ path, [operator]: value }])).toBe(expected);
  expect(captured([{ path, ...negation }])).toBe(!expected);
});

test.each([
  ["no rules", [], [], true],
  ["one include of two", [NO, YES], [], true],
  ["no include", [NO], [], false],
  ["exclusion wins", [YES], [NO, YES], false],
  ["all", [{ all: [YES, NO] }], [], false],
  ["any inside all", [{ all: [YES, { any: [NO, YES] }] }], [], true],
])("rules combine: %s", (_name, include, exclude, expected) => {
  expect(captured(include, exclude)).toBe(expected);
});

test.each([
  [{ path: "agent" }, "has no operator"],
  [{ path: "agent", equals: "a", in: ["b"] }, 'more than one operator, "equals" and "in"'],
  [{ all: [YES], any: [YES] }, "more than one operator"],
  [{ path: "agent", matches: "a" }, 'unknown operator "matches"'],
  [{ equals: "a" }, 'needs a "path"'],
  [{ path: "agent", all: [YES] }, 'has a "path" beside "all"'],
  [{ path: "payload.cwd", exists: true }, 'unknown path "payload.cwd"'],
  [{ path: "session.brnach", exists: true }, "unknown path"],
  [{ path: "constructor", exists: true }, "unknown path"],
  [{ path: "agent", exists: "false" }, 'needs true or false for "exists"'],
  [{ path: "session.subagent", not_equals: "false" }, "needs true or false"],
  [{ path: "event.failed", contains: "true" }, 'cannot use "contains"'],
  [{ path: "event.type", in: ["promt"] }, "needs an event type"],
  [{ path: "agent", equals: null }, "needs text"],
  [{ path: "agent", contains: "" }, "not empty"],
  [{ path: "agent", not_in: "codex" }, "needs a list"],
  [{ path: "agent", in: [] }, "empty list"],
  [{ any: [] }, "empty list"],
  [{ any: YES }, "needs a list of rules"],
  [{ any: [YES, null] }, '.any[1]" (rule "mine") must be an object'],
  [nested(6), "more than 5 deep"],
])("%j is refused by name, when set and when read", (rule, fault) => {
  const home = scratchDir();
  const rules = [nested(5), { name: "mine", ...rule }];
  const set = () => writeSetting(userSettingsFile(home), "capture_exclude", rules);
  const read = () => {
    writeFileSync(userSettingsFile(home), JSON.stringify({ capture_exclude: rules }));
    readSettings(home);
  };
  for (const act of [set, read]) {
    expect(act).toThrow(/"capture_exclude\[1\].*\(rule "mine"\)/);
    expect(act).toThrow(fault);
  }
});

test.each([
  [{ provider: "other" }, '"distiller.provider" must be one of'],
  [{ api_key: "x" }, 'field "distiller.api_key"'],
  [{ api_key_env: "sk-not-a-name" }, "never the key itself"],
  [{ base_url: "http://me:pw@127.0.0.1/v1" }, "no user or query"],
  [{ base_url: "http://127.0.0.1/v1?key=x" }, "no user or query"],
  [{ base_url: "127.0.0.1:8080" }, "http(s) address"],
  [{ daily_calls: 0 }, "at least 1"],
  [{ daily_calls: 1001 }, "limit of 1000"],
])("a distiller with %j is refused", (fields, fault) => {
  const value = { provider: "openai", model: "m", ...fields };
  expect(() => writeSetting(userSettingsFile(scratchDir()), "distiller", value)).toThrow(fault);
});

test("kedge config keeps the old rules when it refuses new ones", () => {
  const box = createSandbox();
  box.run(["config", "capture_include", JSON.stringify([YES])]);
  const refused = box.json(["config", "capture_include", '[{"name": "bots", "path": "agent", "in": []}]']);
  expect(refused).toMatchObject({
    exit_code: 2,
    error: '"capture_include[0]" (rule "bots") has an empty list for "in".',
  });
  expect(box.json(["config"]).settings).toMatchObject({ capture: true, review: "outside", capture_include: [YES] });
});
