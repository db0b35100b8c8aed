import { expect, test } from "vitest";
import { corrects, restates } from "../../src/capture/rules/conflict.ts";

test.each([
  ["Always use npm.", "From now on use pnpm instead of npm."],
  ["Always use npm for installing packages.", "We use pnpm now, not npm."],
  ["We use Jest for tests.", "We switched to Vitest, so don't write Jest tests anymore."],
  ["Always use yarn in this repo.", "Use pnpm from now on."],
  ["Always indent with tabs.", "use spaces instead of tabs"],
  ["Always use tabs for indentation.", "Always use 2 spaces for indentation, not tabs."],
  ["We use tabs, not spaces.", "We use spaces, not tabs."],
  ["Always use semicolons.", "Never use semicolons."],
  ["Never use default exports.", "Always use default exports."],
  ["Always use double quotes for strings.", "use single quotes from now on"],
  ["Max line length is 100.", "max line length is 120, not 100."],
  ["Keep functions under 40 lines.", "Keep functions under 60 lines."],
  ["We always keep money as integer cents.", "We keep money as Decimal, not integer cents."],
  [
    "In this repo we always keep money as integer cents, never floats.",
    "From now on keep money as decimal strings, not cents.",
  ],
  ["Always round tax down with Math.floor.", "don't use Math.floor for tax. We always round half up with Math.round."],
  ["Always use Got for HTTP calls.", "Use undici for HTTP calls instead of Got."],
  ["We always use structlog for logging.", "We use loguru for logging now, not structlog."],
  ["Always write commit messages in English.", "From now on write commit messages in German."],
  ["Tests go in test/.", "Tests go in spec/, not test/."],
  ["Always use Got for HTTP calls.", "Use undici instead of Got."],
  ["Use Sentry for alerts.", "From now on use Rollbar for alerts instead."],
  ["Always use moment for dates.", "Never use moment, it is too big."],
  ["We always deploy on Tuesdays.", "We deploy on Thursdays, not Tuesdays."],
  ["We always keep money as integer cents.", "From now on we keep money as BigDecimal."],
  ["Never use mocks in tests.", "Mocks in tests are allowed from now on."],
  ["Always use npm.", "no, use pnpm"],
  ["Always add a changelog entry.", "Stop adding changelog entries."],
  ["Always deploy from main.", "We deploy from the release branch, never from main."],
  ["File names are always kebab-case.", "File names are snake_case from now on."],
])("%s is corrected by: %s", (earlier, later) => {
  expect(corrects(later, earlier)).toBe(true);
});

const COMPATIBLE = [
  "Always use pnpm.",
  "Never commit pnpm-debug.log.",
  "Always run pnpm test before you push.",
  "Never push to main.",
  "Always rebase on main before opening a PR.",
  "Always use tabs in Makefiles.",
  "Always use spaces in Python files.",
  "Use snake_case for database columns.",
  "Use camelCase for variables.",
  "We always keep money as integer cents, never floats.",
  "Always use floats for coordinates.",
  "Keep functions under 40 lines.",
  "Keep files under 400 lines.",
  "Use Vitest for unit tests.",
  "Use Playwright for browser tests.",
  "Never mock the database.",
  "Always mock the network.",
  "Never log passwords.",
  "Always hash passwords with argon2.",
  "Always log errors.",
  "Never skip tests.",
  "Always write tests.",
  "Migrations go in db/migrations.",
  "Scripts go in tools/bin.",
  "Use the logger, not console.log.",
  "Use Postgres in production.",
  "Use SQLite in tests.",
  "Never edit migrations by hand.",
];

test("rules that can all hold never replace or repeat one another", () => {
  const pairs = COMPATIBLE.flatMap((a) => COMPATIBLE.filter((b) => a !== b).map((b) => [a, b]));
  expect(pairs.filter(([a, b]) => corrects(a, b) || restates(a, b))).toEqual([]);
});

test.each([
  ["Use pnpm, not npm.", "Never use npm."],
  ["Use pnpm, not npm.", "Use pnpm, not yarn."],
  ["Store dates as UTC in the database.", "Store dates as ISO strings in exports."],
  ["Always use Redis for caching.", "Always use Redis for queues."],
  ["Always use Jest.", "We also use Vitest."],
  ["Always use pnpm.", "Never use pnpm in Docker builds."],
  ["Always use npm to publish releases.", "Use pnpm, not npm, for installs."],
  ["Always use fetch in the browser.", "Use axios instead of fetch in Node scripts."],
  ["Always run the linter and use npm ci before you push.", "Use pnpm, not npm."],
])("%s stands beside: %s", (earlier, later) => {
  expect(corrects(later, earlier)).toBe(false);
});

test.each([
  ["Always use pnpm.", "we use pnpm"],
  ["Never commit to main.", "Please don't ever commit to main!"],
  ["Use pnpm, not npm.", "From now on use pnpm instead of npm"],
])("%s is restated by: %s", (earlier, later) => {
  expect([restates(later, earlier), corrects(later, earlier)]).toEqual([true, false]);
});
