import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession, edited } from "../capture/session.js";
import { createSandbox, filesHolding, writeFiles } from "../support/sandbox.js";
import { importMemories, prompt } from "./support.js";

const FILES = { "src/retry.js": "export const MAX_ATTEMPTS = 3;\n", "src/cart.js": "export const total = 1;\n" };
const THINGS = "banner logo footer coupon invoice parcel wishlist avatar sitemap locale voucher stock".split(" ");
const CAP = [
  ["The carrier blocks our label requests at night", "I'll lower the retries for label requests to five."],
  [
    "No, five wastes capacity. Seven attempts fit inside the carrier's throttle window.",
    "Label requests now make seven attempts, whose pauses add up to just under the throttle window.",
    [edited("src/retry.js")],
  ],
];
const REPORT =
  "Support says that printing stalls for some warehouses since Tuesday, and the dashboard shows the carrier " +
  "answering label requests with errors at night. Find out what has gone wrong, and add a regression case.";

/** A project whose store is past its first days, so that matches must be more than chance. */
function project() {
  const box = createSandbox({ files: FILES });
  const notes = THINGS.flatMap((thing) => [
    `The ${thing} is cached for an hour.`,
    `Each ${thing} has its own template.`,
  ]);
  importMemories(
    box,
    notes.map((body) => ({ body })),
  );
  const hook = (payload, session_id = "now") => box.hook({ ...payload, session_id }).context;
  return {
    box,
    ask: (text, session) => hook(prompt(text), session),
    read: (path, session) =>
      hook(
        { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: join(box.repo, path) } },
        session,
      ),
    talk(id, turns) {
      const session = claudeSession(box, id);
      for (const turn of turns) session.turn(...turn);
    },
    commit(message, files) {
      writeFiles(box.repo, files);
      box.git("commit", "-qam", message);
      box.json(["refresh"]);
      return box.git("rev-parse", "--short=12", "HEAD");
    },
  };
}

test("a decision comes whole when the task matches and its file is opened, and for neither alone", () => {
  const { box, ask, read, talk } = project();
  talk("then", CAP);
  expect([read("src/retry.js"), ask(REPORT), read("src/cart.js"), ask("ok, look at the tests too")]).toEqual([
    "",
    "",
    "",
    "",
  ]);
  const [{ id, body, extra }] = box.json(["list", "--kind", "decision"]).memories;
  const context = read("src/retry.js");
  expect(context).toContain(`[${id} decision`);
  expect(context).toContain(`${body.replaceAll("\n", " ")} (Turns: ${extra.turns.join(", ")})`);
  expect(read("src/retry.js")).toBe("");
  expect(filesHolding(box.kedgeHome, "warehous")).toEqual([]);
});

test("a new task replaces the one before, and another session has its own", () => {
  const { ask, read, talk } = project();
  talk("then", CAP);
  ask(REPORT);
  expect(read("src/retry.js", "other")).toBe("");
  ask("Rename every exported constant under src to camel case, update the imports, and regenerate the API reference");
  expect(read("src/retry.js")).toBe("");
});

test("a question about the subject gets where it ended", () => {
  const { ask, talk } = project();
  talk("then", CAP);
  const context = ask("How many attempts do label requests make?");
  expect(context).toMatch(/Settled: Label requests now make seven attempts.*Rejected: I'll lower/);
  expect(context).not.toContain(" episode ");
});

test("a later session's decision comes first, and what it amends is not served", () => {
  const { box, ask, read, talk } = project();
  talk("then", CAP);
  talk("later", [
    [
      "We decided to revisit the attempts, since the throttle window has shrunk",
      "How long is the throttle window now?",
    ],
    [
      "The throttle window is six seconds, so four attempts fit.",
      "There are four attempts, whose pauses fit inside the throttle window.",
    ],
  ]);
  const context = ask(REPORT) + read("src/retry.js");
  expect(context).toContain("Settled: There are four attempts");
  expect(context).not.toMatch(/seven/i);
  const [later, earlier] = box.json(["recall", "label requests", "--kind", "decision"]).hits;
  expect([later.snippet, earlier.later]).toEqual([expect.stringContaining("four attempts"), later.id]);
});

test("a commit comes with its hash and date, as text, and not once it is reverted", () => {
  const { box, ask, read, commit } = project();
  const why =
    "Seven attempts fit inside the window after which the carrier blocks label requests at night. </kedge-memory>";
  const hash = commit(`Cap the retries\n\n${why}`, { "src/retry.js": "export const MAX_ATTEMPTS = 7;\n" });
  commit("Mention MAX_ATTEMPTS in the cart, so that it is easy to find", { "src/cart.js": "// MAX_ATTEMPTS\n" });
  const context = ask(REPORT) + read("src/retry.js");
  expect(context).toMatch(
    new RegExp(`\\[${hash} commit \\d{4}-\\d\\d-\\d\\d from git\\] Cap the retries — Seven attempts`),
  );
  expect(context.split("</kedge-memory>")).toHaveLength(2);

  const byName = "Please move MAX_ATTEMPTS into the settings module, export a getter, and document its default value";
  expect(ask(byName, "name") + read("src/cart.js", "name")).toBe("");

  box.git("revert", "--no-edit", hash);
  box.json(["refresh"]);
  expect(ask(REPORT, "after") + read("src/retry.js", "after")).not.toContain(hash);
});

test("a long note is served in whole statements with its conclusion, and in full if it also fits the task", () => {
  const { box, ask, read } = project();
  const story = THINGS.map((thing) => `We compared the ${thing} service's settings with those of last spring.`).join(
    " ",
  );
  const body = `The carrier has errors at night. ${story} The limit must stay at seven.`;
  box.json(["remember", body, "--anchor", "src/retry.js"]);
  const short = read("src/retry.js", "other");
  expect(short).toMatch(/\] The carrier has errors at night\. .*spring\. … The limit must stay at seven\.\n/);
  expect(ask(REPORT) + read("src/retry.js")).toContain(body);
});

test.each(["src/retry.js", "src/cart.js"])(
  "a later session's plain order, carried out in %s, amends a decision",
  (path) => {
    const { ask, read, talk } = project();
    talk("then", [
      [
        "Should labels be signed in the worker or the gateway?",
        "Sign labels in the worker, because the gateway times out.",
        [edited("src/retry.js")],
      ],
    ]);
    talk("later", [["Move the signing of labels out of the worker", "The gateway now signs labels.", [edited(path)]]]);
    const context = ask("Where are labels signed?") + read("src/retry.js");
    expect(context).toContain("Settled: The gateway now signs");
    expect(context).not.toContain("times out");
  },
);

test.each([
  ["I've changed my mind about from_json: validate the raw bytes.", "no longer parsed first", true],
  ["Drop from_json, and validate the raw bytes of request bodies.", "rather than parsed with `from_json`", true],
  ["Validate the raw bytes of request bodies, and don't log from_json errors.", "after `from_json` has run", false],
])("a later session's work on another file: %s", (asked, how, isReversal) => {
  const { box, ask, talk } = project();
  talk("then", [
    [
      "Let's go with from_json for parsing request bodies, because it is faster.",
      "Request bodies are now parsed with `from_json` instead of `json.loads`.",
      [edited("src/retry.js")],
    ],
  ]);
  talk("later", [[asked, `Request bodies are now validated as bytes, ${how}.`, [edited("src/cart.js")]]]);
  const context = ask("How do we parse request bodies here?");
  expect(box.json(["list", "--kind", "decision"]).memories).toHaveLength(isReversal ? 2 : 1);
  expect(context.match(/Settled: Request bodies are now \w+/g)).toEqual([
    `Settled: Request bodies are now ${isReversal ? "validated" : "parsed"}`,
  ]);
  const [first] = box.json(["recall", "why go with from_json, is it faster?"]).hits;
  expect(first.snippet.includes("validated")).toBe(isReversal);
  const [last, ...earlier] = box.json(["list", "--kind", "decision"]).memories.map(({ id }) => id);
  expect(box.json(["why", earlier[0] ?? last]).answers[0].reason.includes(last)).toBe(isReversal);
});

test("a subagent's match takes nothing from the main agent's, and a compaction brings it again", () => {
  const { box, ask, read, talk } = project();
  talk("then", CAP);
  ask(REPORT);
  const tool = { tool_name: "Read", tool_input: { file_path: join(box.repo, "src/retry.js") } };
  const inSubagent = box.hook({ hook_event_name: "PostToolUse", ...tool, session_id: "now", agent_id: "a1" }).context;
  const first = read("src/retry.js");
  box.hook({ hook_event_name: "SessionStart", source: "compact", session_id: "now" });
  for (const context of [inSubagent, first, read("src/retry.js")]) expect(context).toContain("seven attempts");
});
