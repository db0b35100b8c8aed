import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createSandbox, writeFiles } from "../support/sandbox.js";

export const CART = `export const MAX_RETRIES = 3;
export function computeTotal(items, rate) {
  return roundCents(items.length * rate);
}
export const roundCents = (amount) => Math.round(amount);
`;
export const FILES = { "package.json": '{ "scripts": { "e2e": "node e2e.js" } }\n', "src/cart.js": CART };
export const RULE = "Always run `npm run e2e` before a release.";
export const AS_AGENT = { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "session-1" } };

export const withFields = (fields, body) => `---\n${fields}\n---\n\n${body}\n`;

/** A bare remote whose main branch has `files`, and a way to clone it into a home of its own. */
export function createTeam(files = {}) {
  const box = createSandbox({ files: { ...FILES, ...files }, init: false });
  const remote = join(box.root, "remote.git");
  box.git("clone", "-q", "--bare", box.repo, remote);
  let sessions = 0;

  function member(name, { init = true, cloneFlags = [], home = join(box.root, `home-${name}`) } = {}) {
    const repo = join(box.root, name);
    mkdirSync(home, { recursive: true });
    box.git("clone", "-q", ...cloneFlags, `file://${remote}`, repo);
    const here = (options = {}) => ({ cwd: repo, ...options, env: { HOME: home, ...options.env } });
    const run = (args, options) => box.run(args, here(options));
    const json = (args, options) => box.json(args, here(options));
    const git = (...args) => box.gitIn(repo, ...args);
    const hook = (payload, options) => box.hook(payload, here(options));
    /** A file that is given as null is deleted. */
    const write = (changes) => {
      for (const [path, text] of Object.entries(changes))
        if (text === null) rmSync(join(repo, path), { recursive: true });
        else writeFiles(repo, { [path]: text });
    };
    const commit = (changes = {}) => {
      write(changes);
      git("add", "-A");
      git("commit", "-q", "--allow-empty", "-m", "Change");
    };
    const save = (...args) => {
      const saved = json(["remember", ...args]);
      expect(saved).toMatchObject({ ok: true });
      return saved.id;
    };
    const start = () => hook({ hook_event_name: "SessionStart", source: "startup", session_id: `s${++sessions}` });
    return {
      ...{ repo, home, run, json, git, hook, write, commit, save, start },
      initialised: init ? json(["init", "--host", "none"], { spawns: true }) : undefined,
      /** Commits, and puts that on the remote's main branch. */
      land(changes) {
        commit(changes);
        git("pull", "-q", "--no-rebase", "origin", "main");
        git("push", "-q", "origin", "HEAD:main");
      },
      pull: () => git("pull", "-q", "--no-rebase", "origin", "main"),
      publish: (id) => json(["publish", id]).published[0].file,
      briefing: () => start().context,
      served: () => json(["list"]).memories,
      bodies: () =>
        json(["list"])
          .memories.map(({ body }) => body)
          .sort(),
      isStopped(command) {
        const call = { tool_name: "Bash", tool_input: { command }, session_id: `s${++sessions}` };
        return hook({ hook_event_name: "PreToolUse", ...call }).stdout.includes('"deny"');
      },
    };
  }
  return { ...box, remote, member };
}

export const times = (text, part) => text.split(part).length - 1;
