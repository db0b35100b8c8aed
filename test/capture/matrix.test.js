// The ways in which memory tools most often fail while looking healthy.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prompt, start } from "../hooks/support.js";
import { connect, idsIn } from "../mcp/support.js";
import { runSql } from "../store/support.js";
import { createSandbox, filesHolding, inState, readFiles, writeFiles } from "../support/sandbox.js";
import { awsKey, githubToken } from "../support/secrets.js";
import { keyOf } from "../support/server-hooks.js";
import { bodiesOf, claudeSession, codexTurn, failed, memoriesOf, ran } from "./session.js";

test("an old database that lacks a column opens, migrates and logs it", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.turn("We always keep money as integer cents.");
  const state = inState(box);
  runSql(join(state, "state.sqlite"), "ALTER TABLE sessions DROP COLUMN branch");
  runSql(join(box.store, "audit/revisions.sqlite"), "ALTER TABLE revisions DROP COLUMN seq");

  session.turn("Never push to main directly.");
  expect(bodiesOf(box, "preference")).toHaveLength(2);
  const log = readFileSync(join(state, "kedge.log"), "utf8");
  expect(log).toContain("added column sessions.branch");
  expect(log).toContain("added column revisions.seq");
});

test("an MCP save persists with all fields and with few, and is refused without its text", async () => {
  const box = createSandbox();
  const { call } = await connect(box);
  const [few] = idsIn((await call("remember", { body: "Tax rounds half up." })).text);
  expect(box.json(["show", few]).memory).toMatchObject({ body: "Tax rounds half up.", status: "active" });

  const fields = { body: "Tax rounds half even.", title: "Tax", kind: "decision", tags: ["money"], key: "tax" };
  const [all] = idsIn((await call("remember", { ...fields, anchors: ["README.md"], supersedes: few })).text);
  expect(box.json(["show", all]).memory).toMatchObject({ ...fields, supersedes: [few], status: "active" });

  expect(await call("remember", { title: "Nothing" })).toEqual({
    isError: true,
    text: expect.stringContaining("body"),
  });
  expect(bodiesOf(box)).toEqual([fields.body]);
});

test("a first message has its identity, though no session start came before it", () => {
  const box = createSandbox();
  const session = claudeSession(box, "first");
  const asked = "Tidy the checkout page. We always keep money as integer cents.";
  session.hook(prompt(asked));
  session.turn(asked, "The checkout page has one form now.");
  const identity = { agent: "claude", session: "first", origin: "captured" };
  expect(memoriesOf(box, "preference")).toMatchObject([identity]);
  expect(memoriesOf(box, "episode")).toMatchObject([identity]);
});

test("a Codex-only search returns only Codex rows", () => {
  const box = createSandbox();
  claudeSession(box).turn("Why is the invoice total wrong?", "The invoice was rounded twice.");
  codexTurn(box, "codex-1", "Why is the invoice date wrong?", "The invoice used local time.");
  const agentsFound = (...args) => box.json(["recall", "invoice", ...args]).hits.map(({ agent }) => agent);
  expect(agentsFound().sort()).toEqual(["claude", "codex"]);
  expect(agentsFound("--agent", "codex")).toEqual(["codex"]);
});

test("a subagent session is excluded by a negated rule", () => {
  const box = createSandbox();
  box.json(["config", "capture_exclude", '[{"path": "session.meta.originator", "not_equals": "codex-tui"}]']);
  // Nothing but the rule tells this one from a person's session.
  codexTurn(box, "worker", "Always answer in JSON.", "Understood.", { originator: "orchestrator" });
  codexTurn(box, "person", "We always keep money as integer cents.", "Understood.");
  expect(new Set(memoriesOf(box).map(({ session }) => session))).toEqual(new Set(["person"]));
  expect(box.json(["status"]).capture).toMatchObject([{ agent: "codex", seen: 4, excluded: 2, failed: 0 }]);
});

test("a secret in a transcript or an .omc page is in no file of ours", () => {
  const box = createSandbox();
  const secrets = [githubToken(1), githubToken(2), awsKey(3), githubToken(4), awsKey(5)];
  const session = claudeSession(box);
  session.hook(start());
  writeFiles(box.repo, { ".omc/wiki/deploy.md": `# Deploy\n\nThe deploy key is ${secrets[4]}.\n` });
  session.turn(`Ship the release with ${secrets[0]}.`, `Shipped with ${secrets[1]}.`, [
    failed("make deploy", `error: the key ${secrets[2]} was refused`),
    ran(`TOKEN=${secrets[3]} make deploy`),
  ]);
  expect(box.json(["list", "--all"]).memories.map(({ body }) => body.includes("[redacted:"))).toEqual([
    true,
    true,
    true,
  ]);
  expect(secrets.flatMap((secret) => filesHolding(box.kedgeHome, secret))).toEqual([]);
});

test("with Kedge off, nothing is read, sent or printed", async () => {
  const box = createSandbox();
  box.json(["remember", "Money is kept as integer cents."]);
  keyOf(box.kedgeHome);
  const before = readFiles(box.kedgeHome);
  const env = { KEDGE: "off" };
  const session = claudeSession(box, "off", { env });
  for (const event of [start(), prompt("How is money kept, as integer cents?")]) {
    expect(session.hook(event)).toMatchObject({ status: 0, stdout: "", stderr: "" });
  }
  session.turn("Never push to main directly.");
  // Any attempt to read this one would be logged as a failure.
  const unreadable = claudeSession(box, "folder", { env });
  mkdirSync(unreadable.path);
  unreadable.stop();
  const { client } = await connect(box, { env });
  expect(client.getInstructions()).toBeUndefined();
  const changed = Object.entries(readFiles(box.kedgeHome)).filter(([path, bytes]) => !before[path]?.equals(bytes));
  expect(changed.map(([path]) => path).sort()).toEqual(["off/claude-folder.json", "off/claude-off.json"]);
  expect(filesHolding(box.kedgeHome, "push to main")).toEqual([]);
});
