// `kedge why` and the week's figures, held to what real hooks say. Each command that an answer gives is run.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/recall/inject/budget.ts";
import { briefingOf, claudeSession, codexTurn, edited, memoriesOf } from "../capture/session.js";
import { runSql } from "../store/support.js";
import { createSandbox, filesHolding, inState } from "../support/sandbox.js";
import { idsIn, importMemories, prompt, start } from "./support.js";

const RESET = "The staging database is reset every Sunday night.";
const ASKED = "When is the staging database reset?";
const SCRIPTED = { "package.json": '{ "scripts": { "seed": "node seed.js" } }\n', "src/tax.ts": "export {};\n" };
const SEEDING = "Fill the demo catalogue with `npm run seed`.";
const AGENT = { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "mine" } };

const save = (box, ...args) => box.json(["remember", ...args]).id;
const why = (box, subject, options) => box.json(["why", subject], options).answers;
const dropScript = (box) => writeFileSync(join(box.repo, "package.json"), '{ "scripts": {} }\n');

/** Runs an answer's first command, split into words as a shell would. */
function follow(box, { steps: [{ command }] }) {
  const words = command.match(/(?:'[^']*'|\\'|[^\s'])+/g).map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
  expect(box.run(words.slice(1))).toMatchObject({ status: 0 });
}

test("it names the session and the words that brought a line, counts no use, and a purge takes the words", () => {
  const box = createSandbox();
  const id = save(box, RESET);
  const line = /^- \[mem-.*/m.exec(claudeSession(box, "one").hook(prompt(`${ASKED} Ask Zaphod.`)).context)[0];
  const stateNow = () =>
    ["injections", "usage", "left_out", "answers", "tasks"].map((table) =>
      runSql(inState(box, "state.sqlite"), `SELECT * FROM ${table}`),
    );
  const before = stateNow();
  const told = [{ agent: "claude", session: "one", occasion: "prompt", words: ["staging", "database", "reset"] }];
  for (const subject of [id, line, "database is reset every Sunday", ASKED, ""])
    expect(why(box, subject)).toMatchObject([{ id, told, times_told: 1 }]);
  expect(box.run(["why", id]).stdout).toMatch(/session one, .* for a prompt with the words: staging, database, reset/);
  expect(stateNow()).toEqual(before);

  // A word that the owner later calls a secret is mended in the log too.
  box.json(["config", "redact", JSON.stringify([{ name: "place", pattern: "stag[i]ng" }])]);
  const { digest } = box.json(["doctor", "--repair"]).plan;
  box.json(["doctor", "--repair", "--digest", digest, "--reason", "Mended."]);
  expect(JSON.stringify(stateNow())).not.toContain("staging");

  box.json(["forget", id, "--purge", "--reason", "Private.", "--yes"]);
  expect(filesHolding(inState(box), "Sunday")).toEqual([]);
  expect(stateNow()[0]).toMatchObject([{ words: "" }]);
  expect(filesHolding(box.kedgeHome, "database reset")).toEqual([]);
  expect(why(box, id)).toMatchObject([{ verdict: "purged", text: "" }]);
});

test("the verdicts on a prompt are those of a hook", () => {
  const box = createSandbox();
  const regions = ["Lisbon", "Oslo", "Quito", "Hanoi"];
  const ids = regions.map((city, at) => save(box, `Parcel customs clearance in ${city} takes ${at + 2} days.`));
  const weak = save(box, "Parcel labels are printed on thermal paper by the warehouse robots each night.");
  const asked = `How long does parcel customs clearance take in ${regions.join(", ")}?`;
  const given = idsIn(claudeSession(box).hook(prompt(asked)).context);
  expect(given).toHaveLength(3);
  const answers = why(box, `${[...ids, weak].join(" ")} ${asked}`);
  expect(answers.map(({ verdict }) => verdict)).toEqual([
    ...ids.map((id) => (given.includes(id) ? "matches" : "over_budget")),
    "below_threshold",
  ]);
  expect(
    why(
      box,
      ids.find((id) => !given.includes(id)),
    )[0].reason,
  ).toContain("session claude-1");
  expect(
    why(box, "how do we order paper for the office fax, lobby kiosk, canteen menu and night porter"),
  ).toMatchObject([{ id: weak, verdict: "below_threshold" }]);
  expect(why(box, "how do we brew coffee")[0].steps).toMatchObject([
    { command: "kedge recall 'how do we brew coffee'" },
  ]);
  follow(box, answers.at(-1));
  expect(idsIn(briefingOf(box))).toEqual([weak]);
});

test("a rule that does not fit in the briefing is said to, and its command makes room for it", () => {
  const box = createSandbox();
  const rule = (at, length = 20) =>
    `Never ship crate ${at} ${`without checking seal ${at} twice, `.repeat(length)}ever.`;
  for (let at = 0; at < 5; at++) save(box, "--kind", "preference", rule(at, 58));
  const id = save(box, "--kind", "preference", rule(99));
  expect(briefingOf(box)).not.toContain(rule(99));
  const [answer] = why(box, id);
  expect(answer.verdict).toBe("over_budget");
  follow(box, answer);
  expect(briefingOf(box)).toContain(rule(99));
});

test.each([
  {
    verdict: "forgotten",
    reason: /forgotten on .* \(Moved\.\)/,
    after: (box, id) => box.json(["forget", id, "--reason", "Moved."]),
  },
  {
    verdict: "superseded",
    reason: /replaced by mem-/,
    after: (box, id) => save(box, "Use fixtures.", "--supersedes", id),
  },
  { verdict: "stale", reason: /seed/, after: dropScript },
  {
    verdict: "waiting",
    reason: /edited outside Kedge/,
    after: (box, id) => appendFileSync(box.json(["show", id]).memory.file, "More.\n"),
  },
  {
    verdict: "waiting",
    reason: /inbox/,
    make: (box) => box.json(["config", "review", "all"]) && box.json(["remember", SEEDING], AGENT).id,
  },
  {
    verdict: "out_of_scope",
    reason: /a file in 'src\/\*\*'/,
    make: (box) => save(box, SEEDING, "--kind", "preference", "--paths", "src/**"),
  },
  {
    verdict: "out_of_scope",
    reason: /codex's, and agents are isolated/,
    make: (box) =>
      box.json(["config", "isolate_agents", "true"]) &&
      box.json(["remember", SEEDING], { env: { CODEX_THREAD_ID: "t" } }).id,
  },
  {
    verdict: "forgotten",
    reason: /forgotten/,
    make: (box) => save(box, SEEDING, "--personal", "--kind", "preference"),
    after: (box, id) => box.json(["forget", id]),
  },
  {
    verdict: "muted",
    reason: /published/,
    after(box, id) {
      box.json(["publish", id]);
      box.git("add", ".");
      box.git("commit", "-qm", "Publish");
      box.json(["forget", id]);
    },
  },
])("$verdict, $reason: found by its words, and served once the command has run", ({ verdict, reason, make, after }) => {
  const box = createSandbox({ files: SCRIPTED });
  const id = make ? make(box) : save(box, SEEDING);
  after?.(box, id);
  const served = (name) =>
    [start(), prompt("How do I fill the demo catalogue?")].flatMap((event) =>
      idsIn(claudeSession(box, name).hook(event).context),
    );
  expect(served("before")).not.toContain(id);
  const [answer] = why(box, "fill the demo catalogue");
  expect(answer).toMatchObject({ id, verdict, reason: expect.stringMatching(reason) });
  follow(box, answer);
  expect(served("after")).toContain(id);
});

test("a turn is out of scope for another client and on another branch, and a commit is explained by its hash", () => {
  const box = createSandbox({ files: SCRIPTED });
  codexTurn(box, "theirs", "Why is the checkout page slow to load?", "Most of the time goes to the tax lookup.");
  box.git("switch", "-qc", "vat");
  writeFileSync(join(box.repo, "src/tax.ts"), "export {};\n// Books have the reduced rate.\n");
  box.git("commit", "-qam", "Books");
  claudeSession(box, "ours").turn("Add the reduced rate for books.", "Books now get it.", [edited("src/tax.ts")]);
  box.git("switch", "-q", "main");
  const episodeOf = (name) => memoriesOf(box, "episode").find(({ session }) => session === name).id;
  expect(why(box, episodeOf("ours"))).toMatchObject([
    { verdict: "out_of_scope", steps: [{ command: "git switch vat" }, {}] },
  ]);
  claudeSession(box, "later").turn("Rename the tax module.", "It is renamed.", [edited("src/tax.ts")]);
  const [theirs] = why(box, episodeOf("theirs"));
  expect(theirs).toMatchObject({ verdict: "out_of_scope", reason: expect.stringContaining("codex") });
  follow(box, theirs);
  expect(idsIn(briefingOf(box))).toContain(theirs.id);

  writeFileSync(join(box.repo, "src/tax.ts"), "export const halfUp = true;\n");
  const reason = "Auditors rejected banker's rounding, because invoice totals drifted from the ledger by a cent.";
  box.git("commit", "-qam", `Round invoice tax half up\n\n${reason}`);
  box.json(["refresh"]);
  const hash = box.git("rev-parse", "HEAD");
  expect(why(box, `${hash} Paint the logo blue.`)).toMatchObject([{ kind: "commit", verdict: "below_threshold" }]);
  expect(claudeSession(box, "asking").hook(prompt("Why did auditors reject banker's rounding?")).context).toContain(
    reason,
  );
  const [commit] = why(box, hash.slice(0, 7));
  expect(commit.told).toMatchObject([{ session: "asking", words: expect.arrayContaining(["auditors", "rounding"]) }]);
  follow(box, commit);
});

const ORDER = "Never quote the customer's price in floats.";

test.each([
  {
    cause: "not_lasting",
    sentence: "Don't quote the customer's price in floats.",
    say: (box, text) => claudeSession(box, "s").say(text),
  },
  {
    cause: "plan",
    say: (box, text) => claudeSession(box, "s").say(`Implement the following plan:\n\n# Tax\n\n${text}`),
  },
  { cause: "paste", say: (box, text) => claudeSession(box, "s").say(`Here is the ticket:\n\n${text}`) },
  { cause: "reply", say: (box, text) => claudeSession(box, "s").write("Any advice?", text) },
  {
    cause: "unattended",
    say: (box, text) => codexTurn(box, "s", text, "Fine.", { source: "exec", originator: "codex_exec" }),
  },
  { cause: "capture_off", say: (box, text) => claudeSession(box, "s", { env: { KEDGE: "off" } }).say(text) },
  { cause: "unread", say: (box, text) => claudeSession(box, "s").write(text) },
])("words that were never captured: $cause", ({ cause, say, sentence = ORDER }) => {
  const box = createSandbox();
  say(box, sentence);
  const [answer] = why(box, "price in floats");
  expect(answer).toMatchObject({ verdict: "never_captured", cause, text: sentence, said_in: { session: "s" } });
  follow(box, answer);
  expect(why(box, "price in floats")[0]).toMatchObject({ verdict: "briefed", text: sentence });
});

test("an agent's shell learns nothing that `recall` and `show` would not give it", () => {
  const box = createSandbox();
  const id = save(box, RESET);
  const forgotten = save(box, "The vault opens with the walrus badge.");
  box.json(["forget", forgotten, "--reason", "Walrus again."]);
  claudeSession(box, "theirs").hook(prompt(ASKED));
  claudeSession(box, "unread").write("Mara is leaving the payments team.");
  expect(why(box, id, AGENT)).toMatchObject([{ text: RESET, told: [] }]);
  expect(why(box, "", AGENT)).toEqual([]);
  expect(JSON.stringify(why(box, forgotten, AGENT))).not.toMatch(/walrus/i);
  for (const text of ["vault walrus badge", "Mara leaving payments"]) {
    expect(why(box, text)[0].text).not.toBe(text);
    expect(why(box, text, AGENT)).toMatchObject([{ id: null, cause: "not_found", text }]);
  }
  expect(box.json(["why", id, "--host", "codex"], AGENT).code).toBe("OWNER_ONLY");
});

test("status sums up the week from what hooks really said", () => {
  const box = createSandbox({ files: SCRIPTED });
  save(box, "Never force-push.", "--kind", "preference", "--guard-command", "git push --force");
  save(box, "Answer in British English.", "--kind", "preference", "--personal");
  save(box, SEEDING);
  importMemories(box, [{ body: RESET, created_at: "2020-01-01T00:00:00.000Z" }]);
  box.json(["forget", save(box, "A slip.")]);
  dropScript(box);
  const push = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git push --force" } };
  const asking = [
    "How do I fill the demo catalogue?",
    "Fill the demo catalogue!",
    ASKED,
    ASKED,
    "Always sign each release tag.",
  ];
  const said = ["one", "two"].flatMap((name) =>
    [start(), ...asking.map((text) => prompt(text)), push, push].map((event) => {
      const { stdout, context } = claudeSession(box, name).hook(event);
      return context || (stdout && JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason) || "";
    }),
  );
  const week = {
    ...{ sessions: 2, kept: 5, kept_rules: 3, withheld: 1, stopped: 2 },
    served: said.flatMap(idsIn).length,
    tokens: said.reduce((sum, text) => sum + estimateTokens(text), 0),
  };
  expect(box.json(["status"]).week).toMatchObject(week);
  expect(box.run(["status"]).stdout).toMatch(
    /^In the last 7 days, over 2 sessions:\n +kept +5 memories, including 3 rules/,
  );

  const earlier = ["injections", "left_out", "answers"].map((table) => `UPDATE ${table} SET at_ms = at_ms - 7e8`);
  runSql(inState(box, "state.sqlite"), [...earlier, "UPDATE sessions SET seen_ms = seen_ms - 7e8"].join(";"));
  expect(box.json(["status"]).week).toMatchObject({ sessions: 0, served: 0, withheld: 0, stopped: 0, tokens: 0 });
});

test("a turn that has the very words comes before a note that shares a few, and a captured file holds no secret", () => {
  const box = createSandbox({ files: SCRIPTED });
  save(box, "Transport types live in src/tax.ts.");
  const reply = "Transport options now live on the run method, so a local server carries no HTTP settings.";
  claudeSession(box).turn("Move the transport options out of the constructor", reply, [
    edited(join(box.repo, "src/tax.ts")),
  ]);
  const [first] = why(box, "transport options live on the run method");
  expect(["episode", "decision"]).toContain(first.kind);

  appendFileSync(box.json(["show", first.id]).memory.file, "More.\n");
  const [{ change_id }] = box.json(["review", "scan", "--capture"]).changes;
  expect(box.json(["review", "preview", change_id]).redacted).toEqual([]);
});

test("a rule that was never kept is not answered with one that is like it", () => {
  const box = createSandbox();
  const tests = save(box, "Always run the tests before committing.", "--kind", "preference");
  expect(why(box, "Always run the linter before committing.")).toMatchObject([
    { verdict: "never_captured", cause: "not_found", steps: [{ command: expect.stringContaining("linter") }] },
    { id: tests },
  ]);
  expect(why(box, "always run tests before committing")).toMatchObject([{ id: tests }]);
  claudeSession(box).turn("Do the releases from the stable branch.", "Understood.");
  expect(why(box, "releases from the stable branch")[0]).toMatchObject({ cause: "not_lasting" });
});
