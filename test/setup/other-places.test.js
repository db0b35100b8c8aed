// One project, reached from a second home or a second jj workspace.
import { linkSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { networkTypeIn } from "../../src/platform/os/mounts.ts";
import { homeAt, IS_WINDOWS } from "../support/environment.js";
import { createSandbox, readFiles, writeFiles } from "../support/sandbox.js";

const START = { hook_event_name: "SessionStart", source: "startup" };
const ON_HOST = "Never round prices on the host.";
const INSIDE = "Always use tabs in the container.";

function withContainer() {
  const box = createSandbox();
  box.json(["remember", ON_HOST, "--kind", "preference"]);
  const home = join(box.root, "container");
  mkdirSync(home);
  const pointer = () => readFileSync(join(box.repo, ".git/kedge.json"), "utf8");
  return { box, home, inside: { env: homeAt(home) }, host: () => ({ pointer: pointer(), ...readFiles(box.home) }) };
}

test("the same checkout with another home gets a store of its own, and leaves the host's alone", () => {
  const { box, home, inside, host } = withContainer();
  const before = host();
  expect(box.hook(START, inside).stdout).toBe("");
  expect(box.run(["uninstall"], inside).stdout).toContain("was not on");

  const { store, warnings } = box.json(["init", "--host", "none"], inside);
  expect(store.startsWith(home)).toBe(true);
  expect(warnings).toEqual([expect.stringContaining("one of its own")]);
  box.json(["remember", INSIDE, "--kind", "preference"], inside);
  const { context } = box.hook(START, inside);
  expect([context.includes(INSIDE), context.includes(ON_HOST)]).toEqual([true, false]);

  box.json(["uninstall"], inside);
  expect(box.hook({ ...START, session_id: "two" }, inside).stdout).toBe("");
  expect(host()).toEqual(before);
  expect(box.hook(START).context).toContain(ON_HOST);

  box.json(["uninstall"]);
  const moved = join(box.root, "workspace");
  renameSync(box.repo, moved);
  expect(box.json(["init", "--host", "none"], { ...inside, cwd: moved })).toMatchObject({ store, warnings: [] });
  expect(box.json(["status"], { cwd: moved }).enabled).toBe(false);
});

// On Windows the entries name their home, so two homes cannot share them.
test
  .skipIf(IS_WINDOWS)
  .each([
    { when: "the container is new" },
    { when: "the container has a key of its own", first: ["init", "--host", "codex"] },
    { when: "the host has chosen commands", flags: ["--command-hooks"] },
    { when: "the container has another checkout", folder: "other" },
  ])("settings that a container shares serve both homes, and it never rewrites them, when $when", (row) => {
  const { box, home } = withContainer();
  const inside = { env: homeAt(home), cwd: row.folder ? box.makeRepo(join(box.root, row.folder)) : box.repo };
  if (row.first) box.json(row.first, inside);
  box.json(["init", "--host", "claude", ...(row.flags ?? [])]);
  mkdirSync(join(home, ".claude"));
  for (const name of [".claude.json", ".claude/settings.json"]) linkSync(join(box.home, name), join(home, name));
  const before = readFiles(box.home);
  expect(box.json(["init", "--host", "claude"], inside).clients).toEqual([{ name: "claude", files: [], notes: [] }]);
  expect(box.json(["status"], inside)).toMatchObject({ problems: [], clients: { 0: { hooks_ran: true } } });
  expect(box.run(["uninstall"], inside).stdout).toContain("another home may be using");
  expect(readFiles(box.home)).toEqual(before);
  box.json(["uninstall"], inside);
  expect(readFileSync(join(home, ".claude.json"), "utf8")).not.toContain("kedge");
});

test("a store that comes back is used again, and status says how to get what was saved meanwhile", () => {
  const box = createSandbox();
  renameSync(box.store, join(box.root, "away"));
  const { store } = box.json(["init", "--host", "none"]);
  box.json(["remember", "Yaks are shaved on Mondays."]);
  renameSync(join(box.root, "away"), box.store);
  expect(box.json(["status"])).toMatchObject({
    store: box.store,
    warnings: [expect.stringContaining(IS_WINDOWS ? `import '${store}'` : `import ${store}`)],
  });
  box.json(["import", store]);
  expect(box.json(["recall", "yaks"]).hits).toHaveLength(1);
  rmSync(store, { recursive: true });
  expect(box.json(["status"]).warnings).toEqual([]);
});

test("a settings file with a second name keeps it", () => {
  const box = createSandbox();
  writeFiles(box.home, { "dotfiles/claude.json": "{}\n" });
  linkSync(join(box.home, "dotfiles/claude.json"), join(box.home, ".claude.json"));
  const managed = () => readFileSync(join(box.home, "dotfiles/claude.json"), "utf8");
  box.json(["init", "--host", "claude"]);
  expect(JSON.parse(managed()).mcpServers).toHaveProperty("kedge");
  box.json(["uninstall"]);
  expect(managed()).toBe("{}\n");
});

/** The files that `jj git init --colocate` and `jj workspace add` leave. */
function addJjWorkspace(box, folder, link = join(box.repo, ".jj/repo")) {
  writeFiles(box.repo, { ".jj/repo/store/git_target": "../../../.git" });
  writeFiles(folder, { ".jj/repo": link, "src/cart.js": "export function total() {}\n" });
  return folder;
}

test.each([
  { where: "beside it", path: "second" },
  { where: "beside it, by a relative link", path: "second", link: "../../shop/.jj/repo" },
  { where: "inside it", path: "shop/.workspaces/second" },
])("a jj workspace $where has the project's memory, and its own code", ({ path, link }) => {
  const box = createSandbox({ init: false });
  const top = addJjWorkspace(box, join(box.root, path), link);
  const cwd = join(top, "src");
  const { store, project } = box.json(["init", "--host", "none"], { cwd });
  expect([project, box.json(["status"]).store]).toEqual([top, store]);
  box.json(["remember", ON_HOST, "--kind", "preference"]);
  expect(box.hook(START, { cwd }).context).toContain(ON_HOST);
  const { id } = box.json(["remember", "Totals are summed once.", "--anchor", "cart.js"], { cwd });
  expect(JSON.stringify(box.json(["show", id], { cwd }))).toContain('"src/cart.js"');
  box.json(["uninstall"], { cwd });
  expect(box.json(["status"]).enabled).toBe(false);
});

test("a jj workspace that was set up as a plain folder keeps its store", () => {
  const box = createSandbox();
  const cwd = join(box.root, "second");
  mkdirSync(cwd);
  const { store } = box.json(["init", "--host", "none"], { cwd });
  expect(box.json(["status"], { cwd: addJjWorkspace(box, cwd) }).store).toBe(store);
});

test("a jj link that another repository carries leads nowhere", () => {
  const box = createSandbox();
  const cwd = addJjWorkspace(box, join(box.makeRepo(join(box.root, "clone")), "sub"));
  expect(box.json(["list"], { cwd })).toMatchObject({ code: "NOT_INITIALISED" });
});

const LINUX = `/dev/sda1 / ext4 rw 0 0
files:/export /home nfs4 rw,vers=4.2 0 0
tmpfs /home/ada/fast tmpfs rw 0 0
ada@files:/ /mnt/my\\040files fuse.sshfs rw 0 0
drvfs /mnt/c 9p rw 0 0
/dev/sdb1 /mnt/c ext4 rw 0 0`;
const MAC = `/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
//ada@files/team on /Volumes/team (old) (smbfs, nodev, nosuid, mounted by ada)
ada@files:/ on /Volumes/ssh (macfuse, nodev, nosuid)
/dev/disk4 on /Volumes/vault (macfuse, local, nodev)`;

test.each([
  [LINUX, "/home/ada/.kedge", "nfs4"],
  [LINUX, "/home/ada/fast/.kedge", undefined],
  [LINUX, "/homely/.kedge", undefined],
  [LINUX, "/mnt/my files", "sshfs"],
  [LINUX, "/mnt/c/kedge", undefined],
  [MAC, "/Volumes/ssh", "macfuse"],
  [MAC, "/Volumes/vault", undefined],
  [MAC, "/Users/ada/.kedge", undefined],
  [MAC, "/Volumes/team (old)/kedge", "smbfs"],
])("network file systems, case %#", (table, path, type) => {
  expect(networkTypeIn(table, path)).toBe(type);
});
