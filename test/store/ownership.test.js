import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSandbox, KEDGE_BIN } from "../support/sandbox.js";

const USER = 65_534;

/** A home and a repository that belong to an ordinary user, who has saved one memory. */
function usersHome() {
  const box = createSandbox();
  execFileSync("chown", ["-R", `${USER}:${USER}`, box.root]);
  const options = { cwd: box.repo, env: box.env, encoding: "utf8", uid: USER, gid: USER };
  const asUser = (...args) => JSON.parse(spawnSync(process.execPath, [KEDGE_BIN, "--json", ...args], options).stdout);
  expect(asUser("remember", "Prices are cents.")).toMatchObject({ ok: true });
  return { ...box, asUser };
}

// Only root can act as two users.
describe.runIf(process.getuid?.() === 0)("root with a user's home", () => {
  test("by sudo, it leaves nothing that is root's", () => {
    const { json, root, asUser } = usersHome();
    const env = { SUDO_UID: String(USER), SUDO_GID: String(USER) };
    expect(json(["remember", "Use pnpm.", "--kind", "decision"], { env })).toMatchObject({ ok: true });
    expect(execFileSync("find", [root, "-user", "root"], { encoding: "utf8" })).toBe("");
    expect(asUser("status")).toMatchObject({ problems: [], counts: { active: 2 } });
  });

  test("otherwise it works, and the user is then told whose the files are and how to get them back", () => {
    const { json, asUser } = usersHome();
    const { id } = json(["remember", "Use pnpm.", "--kind", "decision"]);
    const commands = [["status"], ["doctor"], ["review", "scan", "--capture"], ["undo", id]];
    const again = ["remember", "Use Biome.", "--kind", "decision"];
    const reports = [...commands, again].map((args) => {
      const { problems: [problem] = [], error = problem?.message, remedy = problem?.remedy } = asUser(...args);
      return { error, remedy };
    });
    for (const { error, remedy } of reports) {
      expect([error, remedy]).toEqual([expect.stringContaining("belongs to root"), reports[0].remedy]);
    }
    execFileSync("sh", ["-c", /`sudo (.+)`/.exec(reports[0].remedy)[1]]);
    expect(asUser(...again)).toMatchObject({ ok: true });
    expect(asUser("status")).toMatchObject({ problems: [], counts: { active: 3 } });
  });
});

test.runIf(process.getuid?.() === 0)("a container's user gets a store for a checkout that another user set up", () => {
  const box = createSandbox();
  const HOME = join(box.root, "container");
  mkdirSync(HOME);
  chownSync(HOME, USER, USER);
  execFileSync("chmod", ["a+rx", box.root, box.repo, join(box.repo, ".git")]);
  const options = { cwd: box.repo, env: { ...box.env, HOME }, encoding: "utf8", uid: USER, gid: USER };
  const init = () => JSON.parse(spawnSync(process.execPath, [KEDGE_BIN, "--json", "init"], options).stdout);
  // As 0.1.0 left it.
  chmodSync(join(box.repo, ".git/kedge.json"), 0o600);
  expect(init().remedy).toContain("`kedge init` as that user");
  box.json(["init"]);
  expect(init().store).toContain(HOME);
});
