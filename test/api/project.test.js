import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { initProject, uninstallProject } from "../../src/api/project.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { createSandbox, filesHolding } from "../support/sandbox.js";
import { password } from "../support/secrets.js";
import { openIn } from "./support.js";

function start() {
  const box = createSandbox({ init: false });
  const init = async (cwd, options) => (await initProject({ cwd, env: box.env, hosts: [], ...options })).store;
  const found = async (cwd, options) => (await openIn(box, { cwd, ...options })).path;
  return { box, init, found };
}

test("subfolders and worktrees share a store, and a namesake does not", async () => {
  const { box, init, found } = start();
  const [a, b] = ["a", "b"].map((owner) => box.makeRepo(join(box.root, owner, "api"), { "web/app.js": "" }));
  const worktree = join(box.root, "hotfix");
  box.gitIn(a, "worktree", "add", "-q", worktree);
  const store = await init(join(a, "web"));
  expect(await init(b)).not.toBe(store);
  for (const folder of [a, join(a, "web"), worktree]) expect(await found(folder)).toBe(store);
  expect(await init(worktree)).toBe(store);
  for (const folder of [a, worktree]) expect(box.gitIn(folder, "status", "--porcelain", "--ignored")).toBe("");
});

test.each([
  { remote: "git@example.com:acme/shop.git", shared: true },
  { remote: "ssh://git@example.com:22/acme/shop", shared: true },
  { remote: "https://EXAMPLE.com/acme/shop/", shared: true },
  { remote: "git@example.com:other/shop.git", shared: false },
  { remote: "https://example.org/acme/shop.git", shared: false },
])("a clone of $remote shares the HTTPS clone's store: $shared", async ({ remote, shared }) => {
  const { box, init } = start();
  box.git("remote", "add", "origin", `https://dev:${password()}@example.com/acme/shop.git`);
  const second = box.makeRepo(join(box.root, "second"));
  box.gitIn(second, "remote", "add", "origin", remote);
  expect((await init(box.repo)) === (await init(second))).toBe(shared);
  expect(filesHolding(box.kedgeHome, password())).toEqual([]);
});

test.skipIf(IS_WINDOWS)(
  "a folder without git is known by its real path, and keeps its store after git init",
  async () => {
    const { box, init, found } = start();
    const [notes, link] = [join(box.root, "notes"), join(box.root, "link")];
    mkdirSync(join(notes, "deep"), { recursive: true });
    symlinkSync(notes, link);
    const store = await init(link);
    expect(await found(join(notes, "deep"))).toBe(store);
    box.makeRepo(notes);
    expect(await init(notes)).toBe(store);
  },
);

test("a pointer holds no path, and is kept when its store is absent", async () => {
  const { box, init, found } = start();
  const store = await init(box.repo);
  const container = { home: join(box.root, "container") };
  await expect(found(box.repo, container)).rejects.toMatchObject({ remedy: expect.stringContaining("kedge init") });
  await init(box.repo, container);
  const pointer = JSON.parse(readFileSync(join(box.repo, ".git", "kedge.json")));
  expect(pointer).toEqual({ store: basename(store), enabled: true });
});

test("uninstall switches the project off, and init brings its memories back", async () => {
  const { box, init } = start();
  const briefing = () => box.hook({ hook_event_name: "SessionStart", source: "startup" }).context;
  const store = await init(box.repo);
  await (await openIn(box)).remember({ body: "Money is integer cents.", kind: "preference" });
  await uninstallProject({ cwd: box.repo, env: box.env });
  expect(briefing()).toBe("");
  expect(box.json(["status"])).toMatchObject({ enabled: false, counts: { active: 1 } });
  expect(await init(box.repo)).toBe(store);
  expect(briefing()).toContain("integer cents");
});
