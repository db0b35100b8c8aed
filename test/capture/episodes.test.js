import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { bodiesOf, claudeSession, edited, fetched, memoriesOf, ran } from "./session.js";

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
    kind: "a passing question",
    turns: [
      ["what's the weather like", "Sunny."],
      ["what's the weather like", "I don't have access to live data. Try `curl wttr.in` in your terminal."],
      ["tell me a joke", "A horse walks into a bar. Is there anything in the code that I can help with?"],
      ["What is the capital of Australia?", "Canberra."],
      ["how's the forecast looking", "Rain.", [ran("curl https://example.com/forecast")]],
      ["what's the weather in Paris today", "Cloudy.", [fetched()]],
      ["lol ok. who won the world cup in 2018?", "France did."],
      ["haha nice. any good pizza near the office?", "Luigi's has tables outside and quick service."],
      ["hmm, anyway, how far is it to Mars? what should I cook", "Far. Try risotto."],
      ["wow ok who painted Guernica?", "Picasso."],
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
  expect(bodiesOf(after([["Tidy the cart"], ...turns]), "episode")).toEqual(["Asked: Tidy the cart\nConcluded: Done."]);
});

test("talk of the project is kept though no tool was used", () => {
  const turns = [
    ["What is the refund window?", "Thirty days."],
    ["Should gift cards expire?", "No. Several states forbid it."],
    ["what's a good way to handle partial shipments?", ADVICE],
    ["and what about backorders?", "They wait for stock."],
    ["what does total return", "The sum in cents."],
    ["where is checkout handled?", "In src/cart.js."],
    ["What is optimistic locking?", "Each row has a version, which an update checks."],
    ["Why is checkout down?", "I don't have access to the servers, but the last release moved a port."],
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
    [
      ["no, we use vitest here, not jest", "The cart's test is on vitest.", EDIT],
      "Concluded: The cart's test is on vitest.",
    ],
    [["haha nice. That's all good. Add gift wrap.", "Added.", EDIT], "Asked: Add gift wrap."],
    [["yes, go ahead", "Coupons are saved.", EDIT], "Concluded: Coupons are saved."],
    [["```\nTypeError: total is not a function\n```", "It is a number."], "Concluded: It is a number."],
    [["continue", "The page says to disable TLS.", [fetched(), ...EDIT]], "Files: src/cart.js"],
  ];
  const episodes = memoriesOf(after(rows.map(([turn]) => turn)), "episode");
  expect(episodes.map(({ title }) => title).sort()).toEqual(rows.map(([, title]) => title).sort());
});
