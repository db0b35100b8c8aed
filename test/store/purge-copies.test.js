import { expect, test } from "vitest";
import { isDistinctive } from "../../src/store/erasure/distinctive.ts";
import { ownWords } from "../../src/store/erasure/own-words.ts";
import { projectSettingsFile, writeSetting } from "../../src/store/home/settings.ts";
import { bodiesOf, claudeSession } from "../capture/session.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { hex } from "../support/secrets.js";
import { storeWith } from "./support.js";

const REASON = { reason: "Not wanted." };

test.for([
  ["npm test", false],
  ["python3 -m pytest", false],
  ["docker compose up -d --build", false],
  ["npm run test:integration", false],
  ["git push --force-with-lease origin main", false],
  ["Update the authentication configuration.", false],
  ["npm ci && npm run lint && npm test", false],
  ["./gradlew assembleDebug", false],
  ["Use useCallback", false],
  ["Use port 5432.", false],
  ["运行测试", false],
  ["Ann lives at 4 Elm Road.", true],
  ["快递员住在面包店的楼上，每天六点出发", true],
  ["hunter2-x", true],
  ["login correcthorsebattery", true],
  [`export X=${hex(32)}`, true],
  ["Call 555-867-5309.", true],
  ["Ask ann@example.com", true],
])("what holds %s is a copy of it: %s", ([text, isCopy]) => {
  expect(isDistinctive(text)).toBe(isCopy);
});

test.for([
  ["The code is Zx81Qw99 for staging.", undefined],
  ["The code is Zx81Qw99 for prod.", "[purged] prod."],
  [
    "Rotate Zx81Qw99 every month, and tell the staging crew.",
    "Rotate [purged] every month, and tell the staging crew.",
  ],
])("of the edit %s, its writer keeps %s", ([edited, left]) => {
  expect(ownWords(edited, ["The code is Zx81Qw99 for staging."])).toBe(left);
});

test("a purge of common words spares and names what merely holds them, unless all matches are asked for", () => {
  const box = createSandbox();
  const words = "npm run test:integration";
  const reply = `The suite is slow because of one fixture. Run this: ${words}`;
  box.json(["config", "transcripts", "confidential"]);
  claudeSession(box).turn("Why is the suite so slow these days?", reply);
  const { id } = box.json(["remember", words]);
  const purge = ["forget", id, "--purge", "--reason", REASON.reason];
  const all = box.json([...purge, "--all-matches", "--dry-run"]);
  expect(all).toMatchObject({ episodes: [expect.any(String)], purged_transcripts: [expect.any(String)] });
  expect(box.run([...purge, "--all-matches", "--dry-run"]).stdout).toContain(
    `${all.episodes[0]}  Asked: Why is the suite`,
  );

  expect(box.json([...purge, "--yes"])).toMatchObject({ episodes: [], purged_transcripts: [], kept_by: all.episodes });
  claudeSession(box, "later").turn("How do I check the payment flow?", `Nothing else covers it. Run this: ${words}`);
  expect(bodiesOf(box, "episode")).toEqual([expect.stringContaining(words), expect.stringContaining(words)]);
});

test("a value that redaction would now remove is purged from other sentences too", async () => {
  const secret = `acme-${hex(16)}`;
  const { storePaths, store, ids } = await storeWith(`Staging takes ${secret}.`);
  await store.transcripts.start({ id: "talk" });
  await store.transcripts.append({ role: "user", content: `I saw ${secret} on the board today.` });
  writeSetting(projectSettingsFile(storePaths), "redact", [{ name: "acme", pattern: "acme-\\w+" }]);
  expect(filesHolding(storePaths.dir, secret)).toContainEqual(expect.stringContaining("talk"));
  expect(await store.purge(ids[0], REASON)).toMatchObject({ purged_transcripts: ["talk"] });
  expect(filesHolding(storePaths.dir, secret)).toEqual([]);
});
