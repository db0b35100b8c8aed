import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { chatText, measure, sourceFinder } from "../../bench/decisions/measure.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";

const RUN = fileURLToPath(new URL("../../bench/decisions/run.js", import.meta.url));
const FIRST = "Parcels are weighed in grams, and shipping is free above 40 euros.";
const SECOND = "From this spring the threshold is 25 euros, except for islands.";
const DECOY = "The 25 islands of the map editor are drawn in grams of ink.";

const chatOf = (text) => [
  { role: "user", text: "What should shipping_fee charge for a small parcel?" },
  { role: "assistant", text },
];
const task = {
  id: "shipping",
  source: "chats",
  module: "shop/fees.py",
  symbol: "shipping_fee",
  bug_report: "shipping_fee charges the wrong number of euros for a small parcel.",
  policy: "weighed in grams; free above 25 euros, except islands",
  chats: [chatOf(FIRST), chatOf(SECOND)],
};

test.each([
  { texts: [SECOND, FIRST], share: 1, isDelivered: true, isFirst: true },
  { texts: [FIRST, SECOND], share: 1, isDelivered: true, isFirst: false },
  { texts: [FIRST], share: 4 / 7, isDelivered: false, isFirst: false },
  { texts: [DECOY], share: 0, isDelivered: false, isFirst: false },
])("only the right chats' words count, in their order: $texts", ({ texts, share, ...amendment }) => {
  const findSource = sourceFinder([
    { task, text: chatText(task.chats.flat()) },
    { origin: "decoy", text: DECOY },
  ]);
  const prompt = texts.map((text) => `- [id decision 2026-01-25] ${text}`).join("\n");
  const result = measure(task, { briefing: "", prompt }, findSource);
  expect(result).toMatchObject({ share: expect.closeTo(share), amendment });
});

test("chats are played, and each task is asked as both clients", { timeout: 60_000 }, () => {
  const data = scratchDir();
  writeFiles(data, {
    "tasks.jsonl": JSON.stringify(task),
    "decoys.jsonl.gz": gzipSync(JSON.stringify({ turns: chatOf(DECOY) })),
  });
  const { stdout, stderr } = spawnSync(process.execPath, [RUN, data, "--show"], { env: {}, encoding: "utf8" });
  expect(stderr).toBe("");
  expect(stdout).toMatch(/BRIEFING \(decoy\).*map editor.*shipping as codex.*Asked as claude.*Asked as codex/s);
});
