// `check` and `recall` in a clone with no store, as in CI.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { githubToken } from "../support/secrets.js";
import { CART, createTeam, RULE, withFields } from "./support.js";

const FILE = ".kedge/note.md";
const DIFF = ["check", "--diff", "origin/main"];
const cart = (from, to) => ({ "src/cart.js": CART.replaceAll(from, to) });

test.each([
  [RULE, { "package.json": '{ "scripts": { "browser": "x" } }' }, RULE.replace("e2e", "browser")],
  [
    "Totals are made in `src/cart.js`.",
    { "src/cart.js": null, "src/basket.js": CART },
    "They are made in `src/basket.js`.",
  ],
  ["MAX_RETRIES is 3.", cart("= 3", "= 5"), "MAX_RETRIES is 5."],
  [
    "`computeTotal` takes items and rate.",
    cart("rate) {", "rate, tip) {"),
    "`computeTotal` takes items, rate and tip.",
  ],
  ["`computeTotal` calls `roundCents`.", cart("return roundCents", "return "), "`computeTotal` rounds nothing."],
  ["Use `roundCents` for money.", cart("roundCents", "toCents"), "Use `roundCents` for money. <!-- kedge-ignore -->"],
  [
    "Round with `roundCents`.",
    cart("roundCents", "toCents"),
    "Round with `roundCents`. <!-- kedge-ignore: in billing -->",
  ],
  [withFields("anchors: src/cart.js#MAX_RETRIES", "We give up early."), cart("= 3", "= 9"), null],
])("a pull request that makes it false fails until it corrects it: %s", (text, change, corrected) => {
  const ci = createTeam({ [FILE]: text }).member("ci", { init: false });
  ci.commit({ "src/other.js": "export {};\n" });
  expect(ci.json(DIFF)).toMatchObject({ exit_code: 0, memories: 1 });
  ci.commit(change);
  expect(ci.json(DIFF)).toMatchObject({ exit_code: 1, verdicts: [{ file: FILE }] });
  expect(ci.json(["check"]).verdicts).toMatchObject([{ freshness: expect.stringMatching(/stale|drifted/) }]);
  ci.write({ [FILE]: corrected });
  expect(ci.json(DIFF).exit_code).toBe(0);
  ci.commit();
  expect(ci.json(DIFF).exit_code).toBe(0);
  expect(readdirSync(ci.home)).toEqual([]);
});

test("a memory that comes with its code passes, and a reworded sentence still answers for its value", () => {
  const ci = createTeam({ [FILE]: "MAX_RETRIES is 3, I think." }).member("ci", { init: false });
  ci.write({ ...cart("= 3", "= 5"), ".kedge/new.md": "MAX_RETRIES is 5.", [FILE]: "For now, MAX_RETRIES is 3." });
  expect(ci.json(DIFF).verdicts).toMatchObject([{ file: FILE }]);
  ci.commit();
  expect(ci.json(DIFF).verdicts).toMatchObject([{ file: FILE }]);
  expect(ci.json(["check"]).counts).toMatchObject({ fresh: 1, stale: 1 });
});

test("an old fault fails nobody's pull request, but rewording does not hide a new one", () => {
  const team = createTeam({
    [FILE]: `# Releases\n\n${RULE}`,
    ".kedge/total.md": "MAX_RETRIES is 3.",
    ".kedge/bad.md": "",
  });
  const ci = team.member("ci", { init: false });
  ci.land(cart("= 3", "= 4"));
  ci.commit({ ".kedge/total.md": "MAX_RETRIES is 3. It is small." });
  expect(ci.json(DIFF).exit_code).toBe(0);
  ci.commit({ "package.json": "{}", [FILE]: `# Releases\n\nDo this first.\n${RULE}` });
  const { stdout, status } = ci.run([...DIFF, "--format", "github"]);
  expect([status, stdout.match(/^::.*/gm)]).toEqual([
    1,
    [`::error file=${FILE},line=4,title=Memory is stale::package.json has no script \`e2e\``],
  ]);
  expect(ci.json([...DIFF, "--ref", "HEAD~"]).exit_code).toBe(0);
  expect(ci.json(["check"])).toMatchObject({ counts: { stale: 2 }, problems: [{ file: ".kedge/bad.md" }] });
});

test.each([
  [
    "a secret",
    (secret) => `Staging is eu-west-1.\nSign in with ${secret}.`,
    `${FILE}:2: It holds a secret (github-token)`,
  ],
  ["a certainly wrong claim", () => "Deploy with `npm run ship`.", "no script `ship`"],
  ["broken front matter", () => "---\nkind: fact\nStaging is eu-west-1.", `${FILE}:1: Its front matter does not end`],
])("a pull request that adds %s fails, until it takes that out", (_, text, said) => {
  const ci = createTeam({ [FILE]: "Staging is eu-west-1." }).member("ci", { init: false });
  ci.commit({ [FILE]: text(githubToken()) });
  expect(ci.run(DIFF)).toMatchObject({ status: 1, stdout: expect.stringContaining(said) });
  for (const format of ["text", "json", "markdown", "github"])
    expect(ci.run([...DIFF, "--format", format])).toMatchObject({
      status: 1,
      stdout: expect.not.stringContaining("ghp_"),
    });
  ci.commit({ [FILE]: "Staging is eu-west-2." });
  expect(ci.json(DIFF).exit_code).toBe(0);
});

test("a new file answers for a claim that is certainly wrong, committed or not", () => {
  const ci = createTeam().member("ci", { init: false });
  ci.write({ [FILE]: "Always run `npm run nope` first." });
  expect(ci.json(["check", "--diff", "HEAD"]).exit_code).toBe(1);
  ci.commit();
  expect(ci.json(DIFF).exit_code).toBe(1);
});

test("among many memories, those that no change has touched are skipped, and the others are not", () => {
  const notes = {
    "name.md": "Money goes through `roundCents`.",
    "path.md": "See `docs/tax.md`.",
    "flag.md": "Try `--dry-run`.",
  };
  const others = Array.from({ length: 50 }, (_, n) => [`${n}.md`, `Note ${n} is on \`computeTotal\`.`]);
  const files = Object.fromEntries(
    [...Object.entries(notes), ...others].map(([name, text]) => [`.kedge/${name}`, text]),
  );
  const code = { "docs/tax.md": "", "src/cli.py": 'parser.add_argument("--dry-run")\n' };
  const ci = createTeam({ ...files, ...code }).member("ci", { init: false });
  ci.commit({ "src/late.js": "export const lateFee = 1;\n", ".kedge/late.md": "Fees are in `lateFee`." });
  ci.commit({ "src/late.js": "", "docs/tax.md": null, "src/cli.py": "" });
  ci.write(cart("roundCents", "toCents"));
  const stale = (args) => ci.json(args).verdicts.flatMap(({ file, freshness }) => (freshness === "stale" ? file : []));
  for (const args of [["check"], DIFF])
    expect(stale(args)).toEqual(["flag", "late", "name", "path"].map((name) => `.kedge/${name}.md`));
});

test("a fresh clone checks the instruction files too, and can search, list and show", () => {
  const team = createTeam({ [FILE]: "Staging is eu-west-1.", "AGENTS.md": "Totals are made in `src/cart.js`.\n" });
  const ci = team.member("ci", { init: false });
  const [{ id }] = ci.json(["recall", "where is staging?"]).hits;
  expect(ci.json(["show", id]).memory.body).toBe("Staging is eu-west-1.");
  expect(ci.json(["list"]).memories).toMatchObject([{ id }]);
  expect(ci.json(["check"])).toMatchObject({ exit_code: 0, memories: 1, instructions: [] });
  ci.commit({ "src/cart.js": null });
  expect(ci.json(["check"])).toMatchObject({ exit_code: 1, instructions: [{ file: "AGENTS.md", line: 1 }] });
  expect([readdirSync(ci.home), ci.git("status", "--porcelain", "--ignored")]).toEqual([[], ""]);
});

test("with nothing to check, a missing store is still an error unless only the repository was asked about", () => {
  const ci = createTeam().member("ci", { init: false });
  expect(ci.json(["check"]).code).toBe("NOT_INITIALISED");
  expect(ci.json(["check", "--repository"])).toMatchObject({ exit_code: 0, has_files: false });
});

test("an author's check judges the file, and not also the copy in the store", () => {
  const ada = createTeam().member("ada");
  const id = ada.save("MAX_RETRIES is 3.");
  const file = ada.publish(id);
  ada.save("Run `npm run e2e` for the browser tests.");
  ada.commit({ ...cart("= 3", "= 5"), "package.json": "{}", [file]: withFields(`id: ${id}`, "MAX_RETRIES is 5.") });
  expect(ada.json(["check"]).counts).toMatchObject({ fresh: 1, stale: 1 });
  expect(ada.json(["check", "--repository"])).toMatchObject({ exit_code: 0, memories: 1 });
});

test("a shallow clone does not pass or serve a failing claim for want of history", () => {
  const team = createTeam({
    [FILE]: "The browser tests start with `npm run e2e`.",
    ".kedge/b.md": "Money goes through `roundCents`.",
  });
  team.member("ada", { init: false }).land({ "package.json": "{}", ...cart("roundCents", "toCents") });
  const ci = team.member("ci", { cloneFlags: ["--depth", "1"] });
  const freshness = () =>
    ci
      .served()
      .map((memory) => memory.freshness)
      .sort();
  expect(freshness()).toEqual(["stale", "unknown"]);
  expect(ci.json(["check"])).toMatchObject({
    exit_code: 1,
    unchecked: [{ remedy: expect.stringContaining("unshallow") }],
  });
  ci.git("fetch", "-q", "--unshallow");
  expect(freshness()).toEqual(["stale", "stale"]);
});
