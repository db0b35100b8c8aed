// What the clients really wrote, from the command to the store.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { jsonLines, sample, saved } from "../support/transcripts.js";
import { bodiesOf, briefingOf, claudeSession, memoriesOf, rulesIn } from "./session.js";

const slug = (path) => path.replace(/[^a-zA-Z0-9]/g, "-");
const cursorFile = (repo) =>
  `.cursor/projects/${slug(repo).replace(/^-/, "").replaceAll("--", "-")}/agent-transcripts/shop/shop.jsonl`;
/** The samples hold JSON inside JSON, so a path goes in with the separator that needs no escape. */
const inJson = (path) => path.replaceAll("\\", "/");
const holding = (text) => expect.stringContaining(text);

test.each([
  { client: "claude", file: (repo) => `.claude/projects/${slug(repo)}/shop.jsonl` },
  { client: "codex", file: () => ".codex/sessions/2026/01/31/rollout-shop.jsonl" },
  { client: "gemini", file: () => ".gemini/tmp/shop/chats/session-shop.jsonl" },
  { client: "opencode", file: () => "export.json", name: "shop.json", isNamed: true },
  { client: "cursor", file: cursorFile, fixes: [] },
])("$client's shop session is backfilled once", ({ client, file, name = "shop.jsonl", isNamed, fixes }) => {
  const box = createSandbox({ files: SHOP_FILES });
  writeFiles(box.home, {
    [file(box.repo)]: sample(client, name).replaceAll("/home/dev/shop", inJson(box.repo)),
    ".gemini/projects.json": JSON.stringify({ projects: { [box.repo]: "shop" } }),
  });
  // The samples were recorded headless.
  const env = { KEDGE_ATTENDED: "1" };
  const backfill = () => box.json(["import", "--from", client, ...(isNamed ? [join(box.home, file())] : [])], { env });
  const { imported } = backfill();
  const memories = memoriesOf(box);
  const of = (kind) => memories.filter((memory) => memory.kind === kind);
  expect(of("preference")).toMatchObject([{ body: holding("round half up") }, { body: holding("integer cents") }]);
  expect(of("fix")).toMatchObject(fixes ?? [{ body: holding("npm run test:unit") }]);
  const edits = ({ agent, anchors }) => [agent, ...anchors.filter(({ auto }) => !auto).map(({ path }) => path)];
  expect(of("episode").map(edits)).toEqual(Array(2).fill([client, "src/cart.js"]));
  expect(backfill()).toMatchObject({ sessions: 1, imported: 0, skipped: imported, unreadable: 0 });
});

test("a rule in an old transcript with no times does not pass for later than its correction", () => {
  const box = createSandbox();
  claudeSession(box).turn("Never use semicolons.");
  const said = { role: "user", message: { content: "<user_query>Always use semicolons.</user_query>" } };
  writeFiles(box.home, { [cursorFile(box.repo)]: jsonLines(said) });
  utimesSync(join(box.home, cursorFile(box.repo)), new Date("2024-01-31"), new Date("2024-01-31"));
  expect(box.json(["import", "--from", "cursor"])).toMatchObject({ sessions: 1, imported: 1 });
  expect(rulesIn(briefingOf(box))).toEqual(["Always use semicolons.", "Never use semicolons."]);
});

test("on import, Gemini CLI's log of what was typed tells a stop hook's feedback from a prompt", () => {
  const box = createSandbox();
  const at = (seconds) => new Date(Date.UTC(2026, 0, 5, 9, 0, seconds)).toISOString();
  const said = ["Never push to main.", "Noted.", "Always save your notes.", "Saved.", "Never use var.", "Noted."];
  const records = said.map((text, n) => ({
    id: `m${n}`,
    timestamp: at(n),
    type: n % 2 ? "gemini" : "user",
    content: [{ text }],
  }));
  writeFiles(join(box.home, ".gemini"), {
    "projects.json": JSON.stringify({ projects: { [box.repo]: "shop" } }),
    "tmp/shop/logs.json": JSON.stringify([0, 4].map((n) => ({ sessionId: "g", message: said[n], timestamp: at(n) }))),
    "tmp/shop/chats/g.jsonl": jsonLines({ sessionId: "g", projectHash: "1", startTime: at(0) }, ...records),
  });
  box.json(["import", "--from", "gemini"]);
  expect(bodiesOf(box).sort()).toEqual([said[0], said[4]]);
});

test("a damaged compressed rollout is named, and hides no other", () => {
  const box = createSandbox();
  const name = ".codex/sessions/2026/01/31/rollout-a.jsonl.zst";
  writeFiles(box.home, {
    [name]: Buffer.from("28b52ffd0000ffff", "hex"),
    ".codex/sessions/2026/01/31/rollout-b.jsonl": sample("codex", "shop.jsonl").replaceAll(
      "/home/dev/shop",
      inJson(box.repo),
    ),
  });
  expect(box.json(["import", "--from", "codex"])).toMatchObject({
    sessions: 1,
    unreadable: 1,
    unreadable_files: [join(box.home, name)],
  });
});

test("another tool's stop hook is not taken for Gemini CLI's user", () => {
  const box = createSandbox();
  const [typed, feedback] = ["Never push to main.", "Always save your notes before stopping."];
  const text = sample("gemini", "extras.jsonl")
    .replaceAll("Check your notes on tax,", `${typed} Check your notes on tax,`)
    .replaceAll("Save what you learned before stopping.", feedback);
  expect(text).toContain(feedback);
  const send = (payload) =>
    box.hook({ ...payload, transcript_path: saved(text) }, { host: "gemini", env: { KEDGE_ATTENDED: "1" } });
  send({ hook_event_name: "AfterAgent", prompt: "Now run it.", stop_hook_active: true });
  expect(bodiesOf(box, "preference")).toEqual([typed]);
  expect(bodiesOf(box).join()).not.toContain("save your notes");
});
