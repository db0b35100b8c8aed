import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession, edited, failed, MISSING_SCRIPT, ran } from "../capture/session.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";

const briefingIn = (box) =>
  box.hook({ hook_event_name: "SessionStart", source: "startup", session_id: "next" }).context;

test("a session that ended in a question is told of with its last edit too", () => {
  const box = createSandbox({ files: { "slug.js": "export const slugify = (text) => text;\n" } });
  const session = claudeSession(box);
  session.turn("Make slugs keep accents", "They keep them now.", [edited(join(box.repo, "slug.js"))]);
  expect(briefingIn(box)).not.toContain("before that");
  session.turn("What arguments does slugify take?", "Only the text.");
  expect(briefingIn(box)).toMatch(/left off\. Asked: What arguments.*\n.*last edit before that\. Asked: Make slugs/);
});

test("a briefing has one fix for each error, the newest", () => {
  const box = createSandbox();
  for (const part of ["cart", "tax"]) {
    const tools = [failed(`npm test -- ${part}`, MISSING_SCRIPT), ran(`npm run test:unit -- ${part}`)];
    claudeSession(box, part).turn("Run it", "Done.", tools);
  }
  expect(box.json(["list", "--kind", "fix"]).memories).toHaveLength(2);
  expect(briefingIn(box).match(/test:unit -- \w+/g)).toEqual(["test:unit -- tax"]);
});

test("a slip is told when its error appears again, and not in advance", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  const noBranch = "error: pathspec 'master' did not match any file(s) known to git";
  for (const [wrong, error, right] of [
    ["git checkout master", noBranch, "git checkout main"],
    ["node scripts/sead.js", "Error: Cannot find module '/shop/scripts/sead.js'", "node scripts/seed.js"],
    ["npm run lnit", 'npm error Missing script: "lnit"', "npm run lint"],
    ["python seed.py", "bash: python: command not found", "python3 seed.py"],
    ["npm install", "npm error Unsupported URL Type workspace:", "pnpm install"],
  ])
    session.write("Seed the shop", "Seeded.", [failed(wrong, error), ran(right)]);
  session.stop();
  expect(box.json(["list", "--kind", "fix"]).memories).toHaveLength(5);
  expect(briefingIn(box).match(/[^`]+(?=` worked)/g)).toEqual(["pnpm install", "python3 seed.py"]);
  const tool_input = { command: "git checkout master" };
  const failure = { hook_event_name: "PostToolUseFailure", tool_name: "Bash", tool_input, error: noBranch };
  expect(box.hook(failure).context).toContain("git checkout main");
});

test("a secret in a branch's name is not kept, and still tells that branch from another", () => {
  const box = createSandbox({ files: { "slug.js": "export const slugify = (text) => text;\n" } });
  box.json(["config", "redact", JSON.stringify([{ name: "ticket", pattern: "ACME-[0-9]{6}" }])]);
  box.git("switch", "-c", "feat/ACME-123456");
  claudeSession(box).turn("Make slugs keep accents", "They keep them now.", [edited(join(box.repo, "slug.js"))]);
  expect(briefingIn(box)).toContain("left off");
  expect(filesHolding(box.kedgeHome, "ACME-123456")).toEqual([]);
  box.git("switch", "-c", "feat/ACME-654321");
  expect(briefingIn(box) ?? "").not.toContain("left off");
});
