import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { bodiesOf, claudeSession, edited, fetched, memoriesOf, ran } from "./session.js";

const FILES = { "src/queue.js": "export function enqueue() {}\n", "src/cart.js": "export const total = 1;\n" };
const EDIT = [edited("src/queue.js")];
const CHOOSES = [
  "Should we keep the refund queue in Redis or in Postgres?",
  "Keep the refund queue in Redis, because its workers poll every second.",
];
const ASIDE = [
  "Make the banner's logo twice as wide",
  "The banner's logo is now 240 pixels wide.",
  [edited("src/cart.js")],
];
const REVERSES = [
  "Actually, put the refund queue in Postgres instead. A Redis restart lost forty refunds in March.",
  "The refund queue now lives in a Postgres table, and its workers claim rows with SKIP LOCKED.",
  EDIT,
];
const PLAN = `# Plan: Batch the refunds

## Context

The bank charges a fee for each call, and refunds are sent singly.

## Steps

1. Add a timer to the worker.`;

function after(turns, isLive = true) {
  const box = createSandbox({ files: FILES });
  const session = claudeSession(box);
  for (const turn of turns) (isLive ? session.turn : session.write)(...turn);
  session.stop();
  return { box, session };
}

test.each([true, false])("a decision is where its subject ended, across an aside (turn by turn: %s)", (isLive) => {
  const { box } = after([CHOOSES, ASIDE, REVERSES], isLive);
  const [decision, ...others] = memoriesOf(box, "decision");
  const episodes = memoriesOf(box, "episode").map(({ id }) => id);
  expect(others).toEqual([]);
  expect(decision.body.split("\n").slice(0, 2)).toEqual([`Settled: ${REVERSES[1]}`, `The user said: ${REVERSES[0]}`]);
  expect(decision.body).not.toContain("logo");
  expect(decision).toMatchObject({
    audience: "project",
    status: "active",
    extra: { turns: [episodes[2], episodes[0]] },
  });
  expect(decision.anchors.map(({ path }) => path)).toEqual(["src/queue.js"]);
});

test.each([
  {
    source: "a proposal that was turned down",
    turns: [
      ["Refunds are sent twice when the bank is slow", "I'll raise the timeout for bank refunds to a minute."],
      [
        "No, a longer timeout blocks the worker. Each refund needs an idempotency key.",
        "Each refund now carries an idempotency key, so the bank ignores a repeat.",
      ],
    ],
    says: [/^Settled: Each refund now/, /\nThe user said: No, a longer/, /\nRejected: I'll raise the timeout/],
  },
  {
    source: "a plan that came as the prompt",
    turns: [[`Implement the following plan:\n\n${PLAN}`, "Refunds now leave in batches of fifty each hour.", EDIT]],
    says: [
      /^Settled: Batch the refunds\. Refunds now leave/,
      /\nWhy: The bank charges a fee for each call[^\n]*singly\.$/,
    ],
  },
  {
    source: "a plan that was approved in the turn",
    turns: [
      [
        "Refunds cost too much",
        "Refunds now leave in batches of fifty each hour.",
        [{ name: "ExitPlanMode", input: { plan: PLAN }, output: "User has approved your plan." }, ...EDIT],
      ],
    ],
    says: [/\nWhy: The bank charges a fee/],
  },
  {
    source: "a cause that was mended",
    turns: [
      [
        "Refunds hang",
        "The root cause was a lock that the worker held over the bank's call. It is released first.",
        EDIT,
      ],
    ],
    says: [/^Settled: The root cause was a lock/],
  },
  {
    source: "a cause that was mended after a question on the same code",
    turns: [
      ["Which worker sends the bank a refund?", "The queue's worker sends each refund to the bank, under a lock."],
      [
        "The queue's worker hangs when the bank is slow to take a refund, and no later refund is sent.",
        "Fixed. The root cause was a lock that the worker held over the bank's call.",
        EDIT,
      ],
    ],
    says: [/^Settled: Fixed; The root cause/, /\nIt began with: The queue's worker hangs/],
  },
  {
    source: "advice that was carried out",
    turns: [
      ["Do the bank's timeouts belong on the queue?", "I'd pass them to enqueue, because each bank needs its own."],
      ["ok go with that", "Timeouts are now an argument of enqueue, and the queue has no settings left.", EDIT],
    ],
    says: [/^Settled: Timeouts are now/, /\nWhy: I'd pass them to enqueue, because/],
  },
  {
    source: "powers and globs",
    turns: [[CHOOSES[0], "**Keep** the refund queue in Redis, because 2**20 rows of src/**/refunds fit in memory."]],
    says: [/^Settled: Keep the refund queue in Redis, because 2\*\*20 rows of src\/\*\*\/refunds/],
  },
])("$source gives a decision", ({ turns, says }) => {
  const bodies = bodiesOf(after(turns).box, "decision");
  expect(bodies).toHaveLength(1);
  for (const part of says) expect(bodies[0]).toMatch(part);
});

const CHOSEN = [...CHOOSES, EDIT];
const PROPOSES = [CHOOSES[0], "I recommend Redis for the refund queue, because its workers poll often. Shall I?"];

test.each([
  ["an order", ["Audit flagged the restarts. Move it to Postgres.", "Moved to a Postgres table.", EDIT]],
  [
    "an order that opens as an addition",
    ["Now move the refund queue to Postgres", "It lives in a Postgres table.", EDIT],
  ],
  ["the agent itself", ["run the load test", "Restarts drop rows. I was wrong, so I switched to Postgres.", EDIT]],
  [
    "an order after an aside",
    ASIDE,
    [
      "Hmm, restarts drop rows there. Switch the refund queue to Postgres.",
      "The refund queue now uses Postgres, since rows must outlast a restart.",
    ],
  ],
])("a decision is reversed by %s", (_, ...turns) => {
  const bodies = bodiesOf(after([CHOSEN, ...turns]).box, "decision");
  expect(bodies).toEqual([expect.stringMatching(/^Settled: [^\n]*Postgres/)]);
  expect(bodies[0]).not.toContain(CHOOSES[1]);
});

test.each([
  ["No need to add tests, just push it", "Pushed the branch to origin.", [ran("git push")]],
  [
    "Don't forget to update the changelog",
    "The changelog has an entry for the refund queue under Unreleased.",
    [edited("src/cart.js")],
  ],
  [
    "Why do the refund queue's workers poll so often",
    "The refund queue's workers poll often to keep each refund prompt.",
  ],
  ["No, that's all. Commit it.", "Committed as a1b2c3d.", [ran("git commit -am x")]],
  [
    "What would the refund queue look like in Postgres?",
    "The refund queue is a table, and workers claim its rows one by one.",
  ],
  [
    "Write tests for the refund queue's workers",
    "Six tests now cover the refund queue's workers and their polling.",
    EDIT,
  ],
])("%j leaves a decision standing", (...turn) => {
  const bodies = bodiesOf(after([CHOSEN, turn]).box, "decision");
  expect(bodies).toEqual([expect.stringContaining(`Settled: ${CHOOSES[1]}\n`)]);
  expect(bodies[0]).not.toMatch(/Rejected|is a table/);
});

test.each([
  [[], []],
  [[["nah, too risky", "OK, leaving it."]], [/^(?!.*Settled: I recommend).*Rejected: I recommend Redis/s]],
  [[["Leave it as it is.", "Understood."]], [/^Rejected: I recommend Redis/]],
  [[["yes", "Done.", EDIT]], [/^Settled: I recommend Redis/]],
])("a proposal is settled only once it is taken up: %j", (turns, patterns) => {
  const bodies = bodiesOf(after([PROPOSES, ...turns]).box, "decision");
  expect(bodies).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
});

test("a reversal drops the plan's reason, and what it has gone back to is no longer rejected", () => {
  const { box } = after([
    [
      `Implement the following plan:\n\n${PLAN}`,
      "Refunds leave in batches. I'll make each batch of refunds hourly.",
      EDIT,
    ],
    ["No, send the refunds every minute.", "Refunds now leave every minute, whatever their number.", EDIT],
    ["The fees are too high, go back to hourly refunds", "Refunds now leave in one batch each hour.", EDIT],
  ]);
  expect(bodiesOf(box, "decision")).toEqual([
    expect.stringMatching(/^Settled: Refunds now leave in one batch(?!.*(Rejected|Why|minute))/s),
  ]);
});

test("an import gives a decision all its turns, and a second adds nothing", () => {
  const box = createSandbox({ files: FILES });
  const session = claudeSession(box);
  for (const turn of [CHOOSES, REVERSES]) session.write(...turn);
  box.json(["import", "--from", "claude"]);
  const before = memoriesOf(box);
  expect(memoriesOf(box, "decision")[0].extra.turns).toHaveLength(2);
  box.json(["import", "--from", "claude"]);
  expect(memoriesOf(box)).toEqual(before);
});

test("a dream does not merge a decision into an earlier one that it has gone back to", () => {
  const { box } = after([CHOOSES]);
  claudeSession(box, "again").turn(CHOOSES[0], CHOOSES[1].replace("its", "the"));
  expect(bodiesOf(box, "decision")).toHaveLength(2);
  expect(box.json(["dream"]).proposals).toEqual([]);
});

test("the user's answer to the agent's question is part of the decision", () => {
  const { box, session } = after([]);
  const question = "Which currency should a refund use?";
  const input = { questions: [{ question, options: [{ label: "The order's", description: "No conversion" }] }] };
  const output = `User has answered your questions: "${question}"="The order's". You can now continue with the user's answers in mind.`;
  session.turn("Add refunds", "A refund is paid in its order's currency, at the amount first charged.", [
    { name: "AskUserQuestion", input, output },
    ...EDIT,
  ]);
  expect(bodiesOf(box, "decision")).toEqual([expect.stringContaining(`The user said: ${question} → The order's`)]);
});

test.each([
  ["plain work", [ASIDE, ["Also add a margin to the logo", "The logo has a margin of 8 pixels.", EDIT]]],
  ["a move", [["Move the queue's imports to the top", "The queue's imports are now at the top of its file.", EDIT]]],
  ["a question", [["What does enqueue return?", "It returns the row's number, since callers poll by that."]]],
  ["errands", [ASIDE, ["can you run the tests", "All 12 tests pass.", [ran("npm test")]], ["commit", "Committed."]]],
  [
    "a rule",
    [ASIDE, ["No, never use inline styles for a logo.", "The logo's width has moved to the style sheet.", EDIT]],
  ],
])("%s gives none", (_, turns) => {
  expect(bodiesOf(after(turns).box, "decision")).toEqual([]);
});

test("another client finds the decision and not the turns, unless agents are isolated", async () => {
  const { box } = after([CHOOSES, REVERSES]);
  const ask = async () =>
    (await openIn(box, { agent: "codex" })).recall({ query: "why is the refund queue in Postgres?" });
  const { hits, hidden } = await ask();
  expect(hits).toMatchObject([{ kind: "decision", snippet: expect.stringContaining("lost forty refunds") }]);
  expect(hidden).toBe(2);
  box.json(["config", "isolate_agents", "true"]);
  expect(await ask()).toMatchObject({ hits: [], hidden: 0 });
});

test("a search that finds the opening turn lists the decision before it", () => {
  const { box } = after([CHOOSES, REVERSES]);
  const [decision, turn] = box.json(["recall", "workers poll every second"]).hits;
  expect(decision.kind).toBe("decision");
  expect(turn).toMatchObject({ kind: "episode", later: decision.id });
  expect(box.run(["recall", "workers poll every second"]).stdout).toContain(`Earlier than ${decision.id}`);
});

test("what follows outside text waits, and replaces the earlier decision only once it is accepted", () => {
  const { box, session } = after([CHOOSES]);
  const [before] = memoriesOf(box, "decision");
  session.turn(REVERSES[0], REVERSES[1], [fetched()]);
  session.turn(
    "Also give the refund queue's table an index",
    "The refund queue's table has an index on its status column.",
  );
  expect(memoriesOf(box, "decision")).toEqual([before]);
  const { memories } = box.json(["inbox"]);
  expect(memories).toMatchObject([{ kind: "decision", supersedes: [before.id] }]);
  box.json(["inbox", "accept", memories[0].id]);
  expect(bodiesOf(box, "decision")).toEqual([expect.stringContaining("Postgres table")]);
});

test.each([
  ["on the subject", "The refund queue is in Postgres, because a Redis restart lost refunds.", 1],
  ["on another", "Invoices are numbered by year.", 2],
])("the agent's own sentence %s leaves %i decisions", async (_, body, count) => {
  const { box, session } = after([]);
  session.write(...CHOOSES);
  session.write(...REVERSES);
  await (await openIn(box, { agent: "claude", session: "claude-1" })).remember({ kind: "decision", body });
  session.stop();
  expect(bodiesOf(box, "decision")).toHaveLength(count);
});

test("a rewind takes the decision back to where it stood", () => {
  const { box, session } = after([CHOOSES]);
  const position = session.position();
  session.turn(...REVERSES);
  session.rewindTo(position);
  session.turn(...ASIDE);
  expect(bodiesOf(box, "decision")).toEqual([expect.stringMatching(/^Settled: Keep the refund queue in Redis/)]);
});

test("a decision that was forgotten or reworded stays so, though its subject goes on", () => {
  for (const [change, left] of [
    [["forget"], []],
    [["edit", "--body", "Refunds queue in Redis."], ["Refunds queue in Redis."]],
  ]) {
    const { box, session } = after([CHOOSES]);
    box.json([change[0], memoriesOf(box, "decision")[0].id, ...change.slice(1)]);
    session.turn(...REVERSES);
    expect(bodiesOf(box, "decision")).toEqual(left);
  }
});

test.each(["decision", "episode"])("purging the %s leaves its words nowhere, also after a further turn", (kind) => {
  const { box, session } = after([CHOOSES, REVERSES]);
  box.json(["forget", memoriesOf(box, kind)[0].id, "--purge", "--reason", "private", "--yes"]);
  expect(filesHolding(box.kedgeHome, "forty refunds")).toEqual([]);
  session.turn(
    "No, the refund queue needs its own schema in Postgres.",
    "The refund queue has a Postgres schema of its own.",
  );
  expect(filesHolding(box.kedgeHome, "forty refunds")).toEqual([]);
});

test("no secret is kept of a subject, and it is not shared unasked", () => {
  const secret = githubToken();
  const { box, session } = after([]);
  box.json(["config", "share_captured", "true"]);
  session.turn(...CHOOSES);
  session.turn(`No, the refund queue must use Postgres with ${secret} as its token.`, REVERSES[1]);
  expect(memoriesOf(box, "decision")).toMatchObject([{ sync_class: "private" }]);
  expect(filesHolding(box.kedgeHome, secret)).toEqual([]);
});

test("two causes in different files are two decisions, and an index named like a rule's mark stays whole", () => {
  const { box } = after([
    [
      "The refund log grows without bound when config[rule].on is set",
      "The cause was that the worker kept every refund body in its log, which had no cap.",
      EDIT,
    ],
    [
      "Why does the card number show in the refund log? Mask it.",
      "The cause was that the cart passed the whole card number to the refund log.",
      [edited("src/cart.js")],
    ],
  ]);
  expect(bodiesOf(box, "decision").sort()).toEqual([
    expect.stringMatching(/whole card number.*began with: Why does the card/s),
    expect.stringMatching(/had no cap.*when config\[rule\]\.on is set/s),
  ]);
});
