import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { commitCitations } from "../../src/capture/sessions/commit-citations.ts";
import { Codebase } from "../../src/code/claims/codebase.ts";
import { lastSeen } from "../../src/code/claims/last-seen.ts";
import { pastVersions } from "../../src/code/fresh/merged.ts";
import { currentBranch } from "../../src/code/git/branch.ts";
import { gitGrep } from "../../src/code/git/git.ts";
import { remoteAddress } from "../../src/code/git/remote.ts";
import { CommitTree } from "../../src/code/tree/commit-tree.ts";
import { ListedWorkTree } from "../../src/code/tree/listed-work-tree.ts";
import { findProject } from "../../src/store/home/project.ts";
import { createProject, FACT, PARSER, WITH_OPTIONS } from "../freshness/support.js";
import { IS_WINDOWS } from "../support/environment.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

const SETTINGS = {
  colour: ["color.ui=always", "color.grep=always", "color.diff=always"],
  paths: ["core.quotePath=true", "diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.srcPrefix=x/"],
  diff: ["diff.external=false", "diff.orderFile=missing", "diff.renames=copies", "diff.context=9", "core.abbrev=4"],
  textconv: ["diff.upper.textconv=false", "diff.upper.command=false"],
  grep: ["grep.patternType=perl", "grep.lineNumber=true", "grep.column=true", "submodule.recurse=true"],
  log: [
    "log.showRoot=false",
    "log.follow=true",
    "log.decorate=full",
    "log.showSignature=true",
    "format.pretty=oneline",
  ],
  encoding: ["i18n.logOutputEncoding=UTF-16"],
  pager: ["core.pager=false", "pager.log=false", "safe.bareRepository=explicit"],
};
const VARIABLES = {
  pathspecs: { GIT_GLOB_PATHSPECS: "1", GIT_ICASE_PATHSPECS: "1" },
  "a hook's": { GIT_DIR: "/missing", GIT_COMMON_DIR: "/missing", GIT_INDEX_FILE: "/missing" },
  programs: { GIT_EXTERNAL_DIFF: "false", GIT_PAGER: "false", GIT_PAGER_IN_USE: "1", GIT_DIFF_OPTS: "-u9" },
};

function stubEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("no setting or variable of the user's changes what is read from git", () => {
  const files = { "src/größe.ts": PARSER, "src/älter.ts": "export function retiredHelper() {}\n" };
  const { repo, git, root } = createSandbox({ files: { ...files, ".gitattributes": "* diff=upper\n" }, init: false });
  const first = git("rev-parse", "HEAD");
  git("remote", "add", "origin", "https://example.com/shop.git");
  git("rm", "-q", "src/älter.ts");
  writeFiles(repo, { "src/größe.ts": WITH_OPTIONS });
  git("commit", "-qam", "Follow mem-k3v7q2xw5a");
  const read = () => {
    const tree = new ListedWorkTree(repo, true);
    return {
      holders: gitGrep(repo, ["parse"]).get("parse"),
      changed: tree.changesSince(first)?.changed,
      deleted: lastSeen({ kind: "path", name: "src/älter.ts" }, new Codebase(tree)),
      removed: lastSeen({ kind: "name", name: "retiredHelper" }, new Codebase(tree)),
      versions: pastVersions(new CommitTree(repo, "HEAD"), { path: "src/größe.ts", hash: "" }).versions.length,
      cited: commitCitations(repo).map(({ id, at_ms }) => at_ms > 0 && id),
      remote: remoteAddress(join(repo, ".git")),
    };
  };
  const right = {
    holders: ["src/größe.ts"],
    changed: ["src/größe.ts"],
    deleted: first,
    removed: first,
    versions: 2,
    cited: ["mem-k3v7q2xw5a"],
    remote: "example.com/shop",
  };
  for (const [name, settings] of Object.entries(SETTINGS)) {
    const file = join(root, `${name}.gitconfig`);
    for (const setting of settings) git("config", "--file", file, ...setting.split("="));
    stubEnv({ GIT_CONFIG_GLOBAL: file });
    expect.soft(read(), name).toEqual(right);
  }
  for (const [name, variables] of Object.entries(VARIABLES)) {
    vi.unstubAllEnvs();
    stubEnv(variables);
    expect.soft(read(), name).toEqual(right);
  }
});

test.skipIf(IS_WINDOWS)("with reftable the branch is asked of git, and otherwise git is not started", () => {
  const { repo, root, home, kedgeHome } = createSandbox({ init: false });
  // Git before 2.45 cannot make such a repository, so this stands in for the one call.
  writeFiles(root, {
    "bin/git": '#!/bin/sh\ncase "$*" in *"symbolic-ref --quiet HEAD") echo refs/heads/fix/tax;; esac\n',
  });
  chmodSync(join(root, "bin/git"), 0o755);
  stubEnv({ PATH: join(root, "bin") });
  const branch = () => currentBranch(findProject(repo, kedgeHome, home));
  expect(branch()).toBe("main");
  writeFiles(repo, { ".git/HEAD": "ref: refs/heads/.invalid\n" });
  expect(branch()).toBe("fix/tax");
  stubEnv({ PATH: root });
  expect(branch()).toBe("");
});

test("a repository that safe.directory refuses is named, with a remedy that works", async () => {
  const { store, home, git } = await createProject();
  stubEnv({
    GIT_TEST_ASSUME_DIFFERENT_OWNER: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: join(home, ".gitconfig"),
  });
  const remedy = expect.stringContaining("git config --global --add safe.directory");
  const { problems } = await store.status();
  expect(problems).toMatchObject([{ remedy }]);
  expect(await store.remember({ body: FACT })).toMatchObject({ git_failure: remedy });
  await expect(store.check()).rejects.toMatchObject({ remedy });
  expect((await store.map()).notes).toEqual([remedy]);
  git(.../`git (.+)`/.exec(problems[0].remedy)[1].split(" "));
  expect((await store.status()).problems).toEqual([]);
});
