import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { prompt } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import { bodiesOf, briefingOf, claudeSession, edited, fetched, memoriesOf, ran } from "./session.js";

const RULE = "We always keep money as integer cents.";
const EDIT = [edited("src/cart.js")];
const ADVICE = "Split each order into fulfilments with a status of their own. ".repeat(4).trim();

/** A project in which one session has taken these turns. */
function after(turns) {
  const box = createSandbox({ files: { "src/cart.js": "export const total = 1;\n" } });
  const session = claudeSession(box);
  for (const turn of turns) session.write(...turn);
  session.stop();
  return box;
}

test.each([
  {
    kind: "a reply that concludes nothing",
    turns: [
      ["Tidy the checkout", "Done."],
      ["Run the checkout tests", "All 12 tests pass. Would you like me to commit?", [ran("npm test")]],
      ["what's the weather like", "I don't have access to live data."],
      ["What is the capital of Australia?", "Canberra."],
      ["what's the weather in Paris today", "Cloudy.", [fetched()]],
    ],
  },
  {
    kind: "a courtesy",
    turns: [
      ["hi there, good morning", "Good morning! What would you like to work on?"],
      ["perfect, that looks great. thanks a lot!", "The cart is in good shape now."],
      ["I'm off to lunch, see you later", "Enjoy your lunch!"],
      ["ok thanks, that's all for today. see you tomorrow!", "Sounds good. Talk then."],
      ["Great work, let's call it a day. Have a good weekend!", "You too."],
      ["gotta run, appreciate the help", "Sure thing."],
      ["Remember that I'm out on Friday", "Noted."],
    ],
  },
  {
    kind: "a rule alone",
    turns: [
      [RULE, `Understood. ${RULE} `.repeat(5)],
      ["Remember for next time: never push to main directly", "I will use branches."],
      ["Ground rules:\n- use pnpm\n- no default exports", "Noted."],
    ],
  },
  { kind: "a turn cut off at its start", turns: [["Refactor the checkout", "I'll start by reading its code."]] },
])("$kind leaves no episode", ({ turns }) => {
  const box = after([["Tidy the cart", "Done.", EDIT], ...turns]);
  expect(bodiesOf(box, "episode")).toEqual(["Asked: Tidy the cart\nFiles: src/cart.js"]);
});

test("talk of the project is kept though no tool was used", () => {
  const turns = [
    ["What is the refund window?", "Thirty days."],
    ["Should gift cards expire?", "No. Several states forbid it."],
    ["what's a good way to handle partial shipments?", ADVICE],
    ["and what about backorders?", "They wait for stock."],
    ["what does total return", "The sum of the lines, in cents."],
    ["where is checkout handled?", "In src/cart.js."],
    ["What is optimistic locking?", "Each row has a version, which an update checks."],
    ["Why is checkout down?", "The last release moved a port."],
    ["Should the search rank pizza places nearby first?", "Yes, by walking time."],
    ["Design the matching of nearby drivers to riders", "Index them by geohash."],
    ["Explain how shops near me are ranked", "In src/geo.js, by distance."],
    ["Who won the leader election after node 2 crashed?", "Node 3 did."],
    ["I'm out of ideas on the refund totals", "They are rounded twice."],
    ["¿Cuándo caducan los cupones?", "A los treinta días."],
    ["为什么购物车总价不对？", "因为四舍五入了两次。"],
  ];
  const episodes = turns.map(([asked, reply]) => `Asked: ${asked}\nConcluded: ${reply}`);
  expect(bodiesOf(after(turns)).sort()).toEqual(episodes.sort());
});

test("a farewell that runs on does not stop capture", () => {
  const runsOn = ["today", "Friday", "for"].map((word) => [`that's all${` ${word}`.repeat(60)} really`, "Bye."]);
  expect(bodiesOf(after([...runsOn, ["Always use tabs.", "Noted."]]), "preference")).toEqual(["Always use tabs."]);
});

test("an episode is titled by its first words that say something", () => {
  const rows = [
    [[`${RULE} Add a coupon field.`, "Added.", EDIT], "Asked: Add a coupon field."],
    [["Never use jest.", "The cart's test is on vitest.", EDIT], "Concluded: The cart's test is on vitest."],
    [["haha nice. That's all good. Add gift wrap.", "Added.", EDIT], "Asked: Add gift wrap."],
    [["yes, go ahead", "Coupons are saved.", EDIT], "Concluded: Coupons are saved."],
    [
      ["```\nTypeError: total is not a function\n```", "That is because it is a number."],
      "Concluded: That is because it is a number.",
    ],
    [["continue", "Done.", EDIT], "Files: src/cart.js"],
  ];
  const episodes = memoriesOf(after(rows.map(([turn]) => turn)), "episode");
  expect(episodes.map(({ title }) => title).sort()).toEqual(rows.map(([, title]) => title).sort());
});

test("a long reply is kept by its cause, decision and next step, and not by its opening", () => {
  const opening = Array.from({ length: 60 }, (_, n) => `Module ${n} passes the order along without a change.`);
  const ending = [
    "Root cause: the total is rounded for each line.",
    "Decision: round once, after the sum.",
    "Next step: recompute the invoices of March.",
  ];
  const reply = [...opening, ...ending].join(" ");
  expect(reply.length).toBeGreaterThan(3000);
  const box = after([["Why is the invoice a cent off?", reply]]);
  for (const text of [...bodiesOf(box, "episode"), briefingOf(box)]) {
    expect(text).toContain(ending.join(" "));
    expect(text).not.toContain(opening[0]);
  }
});

const QUESTION = "Why is the invoice total wrong?";
const ANSWER = "It was rounded twice.";
const EPISODE = `Asked: ${QUESTION}\nConcluded: ${ANSWER}`;

test("a rule that is typed while the agent works is kept, and so is the turn's answer", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.write(QUESTION, ANSWER);
  session.append({ type: "attachment", attachment: { type: "queued_command", commandMode: "prompt", prompt: RULE } });
  session.append({ type: "assistant", message: { role: "assistant", content: "I have noted that for later." } });
  session.stop();
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
  expect(bodiesOf(box, "episode")).toEqual([expect.stringContaining(EPISODE)]);
});

test("a slash command leaves an episode of its own, with what was typed and nothing of its template", () => {
  const box = after([[QUESTION, ANSWER]]);
  const session = claudeSession(box);
  const user = (content, marks) => ({ type: "user", message: { role: "user", content }, ...marks });
  const agent = (block) => ({ type: "assistant", message: { role: "assistant", content: [block] } });
  session.append(
    user(
      "<command-message>task</command-message>\n<command-name>/task</command-name>\n" +
        "<command-args>make total() add the prices</command-args>",
    ),
    user("Never modify the tests. Do this: make total() add the prices", { isMeta: true }),
    agent({ type: "tool_use", id: "edit", name: "Edit", input: { file_path: "src/cart.js" } }),
    user([{ type: "tool_result", tool_use_id: "edit", content: "Updated." }]),
    agent({ type: "text", text: "It sums them now." }),
  );
  session.stop();
  expect(bodiesOf(box).sort()).toEqual([
    "Asked: /task make total() add the prices\nConcluded: It sums them now.\nFiles: src/cart.js",
    EPISODE,
  ]);
});

test.each([900_000, 7_000_000])("the words beside a screenshot of %i bytes are read", (bytes) => {
  const image = { type: "image", source: { type: "base64", data: "iVBO".repeat(bytes / 4) } };
  const box = after([[[image, { type: "text", text: `${QUESTION} ${RULE}` }], ANSWER]]);
  expect(bodiesOf(box).sort()).toEqual([`Asked: ${QUESTION} [rule]\nConcluded: ${ANSWER}`, RULE]);
});

test("a record that cannot be read is counted, and costs nothing else in its turn", () => {
  const box = createSandbox({ files: { "src/cart.js": "export const total = 1;\n" } });
  const session = claudeSession(box);
  session.write(`${QUESTION} ${RULE}`, "Let me look.", EDIT);
  appendFileSync(session.path, '{"type":"assistant","message":{"role":"assistant","content":[{"type":"te\n');
  session.append({ type: "assistant", message: { role: "assistant", content: ANSWER } });
  session.stop();
  expect(bodiesOf(box).sort()).toEqual([`Asked: ${QUESTION} [rule]\nConcluded: ${ANSWER}\nFiles: src/cart.js`, RULE]);
  expect(box.json(["status"]).capture).toMatchObject([{ kept: 2, failed: 1 }]);
});

test("a choice from a list brings up no episode, though they all hold its numbers", () => {
  const asked = ["refund", "coupon", "parcel"].map((subject) => `How could the ${subject} queue be made faster?`);
  const box = after(asked.map((text) => [text, "Yeah, options 2 and 3 are best, because 1 needs a new server."]));
  const told = (text, session_id) => box.hook(prompt(text, { session_id })).context;
  expect([told("yeah 2 and 3", "a"), told("yes, 2 and 3", "b")]).toEqual(["", ""]);
  expect(told(asked[0], "c")).toContain("refund queue");
});
