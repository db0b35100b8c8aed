// A home folder holds unrelated folders, also when it is a repository of dotfiles or lies in one.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession } from "../capture/session.js";
import { idsIn, start } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";

function homeWithFolders(repository) {
  const box = createSandbox({ init: false });
  if (repository) box.gitIn(box[repository], "init", "-q");
  const [notes, taxes] = ["notes", "taxes"].map((name) => join(box.home, name));
  for (const folder of [join(notes, "drafts"), taxes]) mkdirSync(folder, { recursive: true });
  const init = (cwd) => box.json(["init", "--host", "none"], { cwd });
  const rule = (cwd) => box.json(["remember", "Never use var.", "--kind", "preference"], { cwd }).id;
  const briefed = (cwd) => idsIn(box.hook(start("startup", { session_id: cwd }), { cwd }).context);
  return { ...box, notes, taxes, init, rule, briefed };
}

test.each(["home", "root"])("with a repository at the %s, init switches on one folder", (repository) => {
  const { home, notes, taxes, init, rule, briefed } = homeWithFolders(repository);
  const { project, store } = init(notes);
  const id = rule(notes);
  expect([project, ...[join(notes, "drafts"), taxes, home].map(briefed)]).toEqual([notes, [id], [], []]);
  expect(init(taxes).store).not.toBe(store);
});

// 0.1.0 wrote the same pointer after `init` in any plain folder under such a home.
test.each(["home", undefined])("the home's own store serves the home alone, with git at: %s", (repository) => {
  const box = homeWithFolders(repository);
  const { home, notes, taxes, init, rule, briefed, json } = box;
  const { store } = init(home);
  const id = rule(home);
  expect([home, notes].map(briefed)).toEqual([[id], []]);
  expect(json(["list"], { cwd: notes })).toMatchObject({
    code: "NOT_INITIALISED",
    remedy: expect.stringContaining(store),
  });
  claudeSession(box, "taxes", { cwd: taxes }).write("Never round up.");
  expect(json(["import", "--from", "claude"], { cwd: home })).toMatchObject({ sessions: 0 });
  init(notes);
  expect(json(["import", store], { cwd: notes })).toMatchObject({ imported: 1 });
});
