import { execFileSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { CommitIndex } from "../../src/recall/history/commit-index.ts";
import { updateCommitIndex } from "../../src/recall/history/update.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { storePathsOf } from "../../src/store/home/index.ts";
import { openIn } from "../api/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

export const RETRY = "export const MAX_ATTEMPTS = 3;\n\nexport function retry(work) {\n  return work();\n}\n";

/** A repository with a store, and ways to add to its history and to look into its index. */
export async function history(files = { "src/retry.js": RETRY }) {
  const box = createSandbox({ files });
  const store = await openIn(box);
  const engine = openEngine(storePathsOf(box.kedgeHome, box.store));
  onTestFinished(() => engine.close());
  const gitDir = `${box.repo}/.git`;
  let clock = Math.floor(Date.now() / 1000);
  const read = (use) => CommitIndex.read(box.store, engine.settings, use);
  return {
    box,
    store,
    read,
    commit(message, changed = {}, ...options) {
      writeFiles(box.repo, changed);
      // Git orders the commits of two branches by their times, which must differ.
      box.env.GIT_COMMITTER_DATE = `${++clock} +0000`;
      box.git("add", "-A");
      box.git("commit", "-q", "--allow-empty", "-m", message, ...options);
      return box.git("rev-parse", "HEAD");
    },
    /** Adds `count` commits at once. `entryOf` gives the message of each, and its lines for git fast-import. */
    commitMany(count, entryOf) {
      const seconds = Number(box.git("log", "-1", "--format=%ct"));
      const input = Array.from({ length: count }, (_, n) => {
        const [message, ...lines] = entryOf(n);
        const head = ["commit refs/heads/main", `committer Dev <dev@example.com> ${seconds + n} +0000`];
        const from = n === 0 ? ["from refs/heads/main^0"] : [];
        return [...head, `data ${Buffer.byteLength(message)}`, message, ...from, ...lines, ""].join("\n");
      }).join("\n");
      execFileSync("git", ["fast-import", "--quiet"], { cwd: box.repo, env: box.env, input });
      box.git("reset", "-q", "--hard");
    },
    update: (deadline = Infinity) =>
      updateCommitIndex(engine, { top: box.repo, git: { dir: gitDir, commonDir: gitDir } }, deadline, 0),
    /** Every indexed commit, newest first. */
    all: () =>
      read((index) =>
        index.db.all("SELECT hash FROM commits ORDER BY doc DESC").flatMap(({ hash }) => index.named(hash)),
      ),
  };
}

export const commitHits = async (store, query, more) =>
  (await store.recall({ query, ...more })).hits.filter(({ kind }) => kind === "commit");
