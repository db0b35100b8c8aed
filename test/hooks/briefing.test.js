import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession, edited } from "../capture/session.js";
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
