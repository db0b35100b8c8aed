import fc from "fast-check";
import { expect, test } from "vitest";
import { readPairs } from "../../bench/dream/pairs.js";
import { contradict, frameOf } from "../../src/dreams/contradiction.ts";
import { meaningOf, wordingOf } from "../../src/recall/wording/wording.ts";
import { scaled } from "../support/runs.js";

function relationOf(first, second) {
  const [a, b] = [first, second].map(wordingOf);
  if (meaningOf(a) === meaningOf(b)) return "same";
  return frameOf(a) === frameOf(b) && contradict(a, b) ? "conflict" : "neither";
}

test.for([
  ["same", "Don't retry on HTTP 422.", "Note: never retry on HTTP 422"],
  ["same", "Before deploying, run `make db`.", "Run make db before deploying."],
  ["same", "The cache is cold, so the first call is slow.", "The first call is slow because the cache is cold."],
  ["same", "Fixtures live in test/data.", "Fixtures are kept in `test/data`."],
  ["same", "You must run the linter.", "Always run the linter."],
  ["same", "Run the tests before a push", "Run tests before the push"],
  ["same", "Lint before each commit.", "Don't forget to lint before every commit."],
  ["same", "If the build fails, then clear the cache.", "Clear the cache when the build fails."],
  ["same", "Never ever edit files which are generated.", "Don't edit files that are generated."],
  ["same", "All of the keys have been rotated.", "All keys were rotated."],
  ["conflict", "Source maps are enabled.", "Source maps are disabled."],
  ["same", "金额以整数分存储。", "金额以整数分存储"],
  ["conflict", "The timeout for uploads is 5 seconds.", "The timeout for uploads is 50 seconds."],
  ["conflict", "The timeout is 5 seconds.", "The timeout is 5 minutes."],
  ["conflict", "The cache is shared.", "The cache isn't shared."],
  ["conflict", "Use pnpm for installs.", "Use npm for installs."],
  ["conflict", "Lint runs before the build.", "The build runs before lint."],
  ["conflict", "Fixtures live in test/data.", "Fixtures live in test/fixtures."],
  ["neither", "Queue 3 is drained hourly.", "Queue 4 is drained hourly."],
  ["neither", "Retry on HTTP 502.", "Retry on HTTP 503."],
  ["neither", "Never use yarn here.", "Never use npm here."],
  ["neither", "Alert when the disk is 80% full.", "Alert when the disk is 90% full."],
  ["neither", "Open port 80 in the firewall.", "Open port 443 in the firewall."],
  ["neither", "The importer supports MySQL.", "The importer supports Postgres."],
  ["neither", "Admins can enable webhooks.", "Admins can disable webhooks."],
  ["neither", "The VPC has a public subnet.", "The VPC has a private subnet."],
  ["neither", "The build works with Docker.", "The build works without Docker."],
  ["neither", "Write a test for valid input.", "Write a test for invalid input."],
  ["neither", "One flaky test is `cart.test.js`.", "One flaky test is `login.test.js`."],
  ["neither", "Send a reminder 7 days before expiry.", "Send a reminder 30 days before expiry."],
  ["neither", "The script converts JSON to YAML.", "The script converts YAML to JSON."],
  ["neither", "Maps are not enabled.", "Maps are disabled."],
])("%s: %s | %s", ([relation, first, second]) => {
  expect([relationOf(first, second), relationOf(second, first)]).toEqual([relation, relation]);
});

test.for([
  ["You don't have to run the seeds.", "Don't run the seeds."],
  ["The replica is not always current.", "The replica is never current."],
  ["The table is named user.", "The table is named users."],
  [
    "Debug is allowed.\nIn production:\nMocks are forbidden.",
    "Mocks are forbidden.\nIn production:\nDebug is allowed.",
  ],
  ["Run the tests before a push.", "Run the tests after a push."],
  ["Copy the dump to staging.", "Copy the dump from staging."],
  ["It needs a review and a test.", "It needs a review or a test."],
  ["Run the auth middleware before routing.", "Run the auth middleware before each route."],
  ["Take a backup before each migration.", "Take a backup before the migration."],
  ["Restart the workers after staging.", "Restart the workers after stage."],
  ["Put the length before string.", "Put the length before str."],
  ["Don't rebuild every time you save.", "Don't rebuild when you save."],
  ["Skip the tests, which are slow.", "Skip the tests that are slow."],
  ["Jobs must retry.", "Jobs may retry."],
  ["You must rebase.", "You may rebase."],
  ["Don't run the tests before every push.", "Don't run the tests before a push."],
  ["Deploy after every other merge.", "Deploy after the other merge."],
  ["The gateway has been down.", "The gateway was down."],
  ["Flush after every 3 writes.", "Flush after 3 writes."],
  ["Reset it before each test.", "Reset it before the tests."],
  ["Run all the tests.", "Run some tests."],
  ["A few clients use it.", "Few clients use it."],
  ["Check which tests fail.", "Check that tests fail."],
  ["Sign it with our key.", "Sign it with your key."],
  ["Do not squash. Rebase.", "Do not squash rebase."],
  ["No, use tabs.", "No use tabs."],
  ["The key has been rotated.", "The key needs to be rotated."],
  ["Backups are not encrypted.", "Backups must not be encrypted."],
  ["The API is deprecated.", "The API will be deprecated."],
  ["The gateway is being upgraded.", "The gateway has been upgraded."],
  ["Fixed the leak.", "Fix the leak."],
  ["Use the 'remove' command.", "Use the 'delete' command."],
  ["The offset is - 5.", "The offset is 5."],
  ["Deploy from prod.", "Deploy from production."],
  ["Follow plan A for now.", "Follow plan for now."],
  ["Call save! in jobs.", "Call save in jobs."],
  ["Ignore `**/*.ts`.", "Ignore `*.ts`."],
  ['The button says "Delete the file".', 'The button says "Remove a file".'],
  ["Compress the archive. Sign the archive.", "Sign the archive. Compress the archive."],
  ["In tests use a mock, in staging use the sandbox.", "In staging use a mock, in tests use the sandbox."],
  ["The limit is 5 MB.", "The limit is 5 Mb."],
  ["The offset is -2.", "The offset is 2."],
  ["Is the cache shared?", "The cache is shared."],
  ["金额以整数分存储。", "金额不以整数分存储。"],
])("never the same: %s | %s", ([first, second]) => {
  expect(relationOf(first, second)).not.toBe("same");
});

test("changing one number or name of a text never leaves it the same", () => {
  const texts = readPairs("dev").map(({ earlier }) => earlier);
  const change = fc.tuple(fc.constantFrom(...texts), fc.nat(), fc.constantFrom("7741", "zebra_id", "`Zebra`", "not"));
  fc.assert(
    fc.property(change, ([text, at, word]) => {
      const words = text.split(" ");
      return relationOf(text, words.toSpliced(at % words.length, 0, word).join(" ")) !== "same";
    }),
    { seed: 8, numRuns: scaled(500) },
  );
});
