// What `init` ends with, and `kedge briefing`.
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { IS_WINDOWS } from "../../src/platform/os/system.ts";
import { claudeSession, edited } from "../capture/session.js";
import { start } from "../hooks/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { runOnTerminal } from "../support/terminal.js";

const RULE = "From now on use pnpm for installs.";

function withPastSession() {
  const box = createSandbox({ init: false });
  const folder = join(box.home, ".claude", "projects", box.repo.replace(/[^A-Za-z0-9]/g, "-"));
  const record = (type, content, uuid) => ({
    type,
    uuid,
    sessionId: "past",
    cwd: box.repo,
    message: { role: type, content },
  });
  mkdirSync(folder, { recursive: true });
  const records = [record("user", RULE, "1"), record("assistant", [{ type: "text", text: "Noted." }], "2")];
  writeFiles(folder, { "past.jsonl": records.map((one) => `${JSON.stringify(one)}\n`).join("") });
  return box;
}

test("init lists the false lines of instruction files, and the briefing has them too", () => {
  const files = {
    "CLAUDE.md": "# Notes\n\nThe parser is in `src/parse.js`.\n",
    "src/parse.js": "export const a = 1;\n",
  };
  const box = createSandbox({ init: false, files });
  renameSync(join(box.repo, "src/parse.js"), join(box.repo, "src/read.js"));
  box.git("add", "-A");
  box.git("commit", "-m", "Rename");
  const { stdout } = box.run(["init", "--host", "claude"]);
  expect(stdout).toMatch(/Found 1 false line in CLAUDE\.md.*\n {2}CLAUDE\.md:3: .*src\/read\.js/);
  expect(stdout).toMatch(
    /The next claude session will start with this.*\n\n<kedge-memory>[\s\S]*CLAUDE\.md:3, out of date/,
  );
});

test("without a terminal, init names the past sessions and reads none", () => {
  const box = withPastSession();
  const { stdout } = box.run(["init", "--host", "claude"]);
  expect(stdout).toContain("1 past claude session of this project. To read them:\n  kedge import --from claude");
  expect(stdout).toContain("will start with nothing from Kedge");
  expect(box.json(["init", "--host", "none"]).past_sessions).toEqual([{ client: "claude", sessions: 1 }]);
  box.json(["import", "--from", "claude"]);
  expect(box.json(["init", "--host", "none"])).toMatchObject({ past_sessions: [], briefing: { client: "claude" } });
});

test.skipIf(IS_WINDOWS)(
  "on a terminal, init reads them if the user agrees, and the briefing shows what came of it",
  () => {
    const box = withPastSession();
    const declined = runOnTerminal(box, ["init", "--host", "claude"], "n").stdout;
    expect(declined).toContain("To read them later:");
    expect(box.json(["list"]).memories).toEqual([]);
    const agreed = runOnTerminal(box, ["init", "--host", "claude"], "y").stdout;
    expect(agreed).toMatch(/from 1 claude session[\s\S]*standing rules[\s\S]*From now on use pnpm/);
  },
);

test("the briefing is what the next hook gives, and printing it counts as no use", () => {
  const box = createSandbox({ files: { "slug.js": "export const slugify = (text) => text;\n" } });
  box.json(["remember", "Answer in British English.", "--personal"]);
  const session = claudeSession(box);
  session.turn("Make slugs keep accents", "They keep them now.", [edited(join(box.repo, "slug.js"))]);
  const { id } = box.json(["remember", RULE, "--kind", "preference"]);
  const briefing = box.json(["briefing"]);
  expect(briefing).toMatchObject({ client: "claude", ids: expect.arrayContaining([id]) });
  expect(briefing.text).toMatch(/British English[\s\S]*pnpm[\s\S]*left off/);
  expect(box.json(["status"]).most_used).not.toContainEqual(expect.objectContaining({ id }));
  expect(box.hook(start({ session_id: "next" })).context).toBe(briefing.text);
  expect(box.json(["briefing"], { env: { KEDGE: "off" } })).toMatchObject({ enabled: false, text: "" });
});

test("an agent reads only its own client's briefing, and an unknown client is refused", () => {
  const box = createSandbox();
  const asCodex = { env: { AI_AGENT: "codex" } };
  expect(box.json(["briefing"], asCodex).client).toBe("codex");
  expect(box.json(["briefing", "--host", "claude"], asCodex).ok).toBe(false);
  expect(box.json(["briefing", "--host", "vim"])).toMatchObject({ code: "INVALID_INPUT", remedy: /claude, codex/ });
});
