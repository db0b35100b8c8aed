// The GitHub Action: its steps as a runner would run them, and what actionlint makes of it.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { copyOfSource, npmVariables } from "../support/checkout.js";
import { CHECKOUT, codeBlocks } from "../support/readme.js";
import { createSandbox, readFiles, scratchDir, writeFiles } from "../support/sandbox.js";

const ACTION_TEXT = readFileSync(join(CHECKOUT, "action.yml"), "utf8");
const ACTION = parse(ACTION_TEXT);

const manifest = (...names) => JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, "true"])) });
const rule = (script) => `Always run \`npm run ${script}\` before a release.\n`;
const FILES = { "package.json": manifest("e2e", "lint"), ".kedge/release.md": rule("e2e") };
const RENAME = { "package.json": manifest("browser", "lint") };
const UNRELATED = { "notes.txt": "Nothing that a memory names.\n" };

const FAILS = { status: 1, output: expect.stringMatching(/^::error file=\.kedge\/release\.md,line=1\b.*e2e/m) };
const PASSES = { status: 0, output: expect.not.stringContaining("::error") };
const refusal = (remedy) => ({ status: 1, output: expect.stringContaining(remedy) });

/** Knows only names and `||`, and refuses any other expression. */
const evaluate = (text, contexts) =>
  text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => {
    expect(expression).toMatch(/^ [\w.-]+( \|\| [\w.-]+)* $/);
    const lookUp = (name) => name.split(".").reduce((value, key) => value?.[key], contexts);
    return expression.trim().split(" || ").map(lookUp).find(Boolean) ?? "";
  });

/** Runs the action's steps until one fails. */
function runAction({ workspace, env, github, inputs }) {
  const defaults = Object.fromEntries(Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]));
  const contexts = { github, inputs: { ...defaults, ...inputs }, steps: {} };
  let output = "";
  for (const step of ACTION.runs.steps) {
    expect(step.shell).toBe("bash");
    const folder = scratchDir();
    writeFiles(folder, { script: step.run, output: "" });
    const { status, stdout, stderr } = spawnSync(
      "bash",
      ["--noprofile", "--norc", "-eo", "pipefail", `${folder}/script`],
      {
        cwd: join(workspace, evaluate(step["working-directory"], contexts)),
        env: {
          ...env,
          GITHUB_EVENT_NAME: github.event_name,
          GITHUB_REF: github.ref,
          GITHUB_OUTPUT: `${folder}/output`,
          ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, evaluate(value, contexts)])),
        },
        encoding: "utf8",
      },
    );
    output += stdout + stderr;
    if (status !== 0) return { status, output };
    const outputs = readFileSync(`${folder}/output`, "utf8").matchAll(/^(\w+)=(.*)/gm);
    contexts.steps[step.id] = { outputs: Object.fromEntries([...outputs].map(([, name, value]) => [name, value])) };
  }
  return { status: 0, output };
}

describe("the action's steps", { timeout: 600_000 }, () => {
  // The tests share the runner's temporary folder, as the steps of one job do, so Kedge is built once.
  let runner;
  beforeAll(() => {
    runner = { ...npmVariables(), CI: "true", GITHUB_ACTION_PATH: copyOfSource(), RUNNER_TEMP: scratchDir() };
  });

  /** The sandbox's repository stands for the one on GitHub. */
  function createRemote() {
    const box = createSandbox({ files: FILES, init: false });
    const commit = (files) => {
      writeFiles(box.repo, files);
      box.git("add", ".");
      box.git("commit", "-qm", "Change");
      return box.git("rev-parse", "HEAD");
    };

    /** As actions/checkout does it: one commit and no branch, or with `whole` all history. */
    const checkOut = (ref, { path = ".", whole = false } = {}) => {
      const workspace = scratchDir();
      box.gitIn(workspace, "init", "-q", path);
      const git = (...args) => box.gitIn(join(workspace, path), ...args);
      const sha = box.git("rev-parse", ref);
      git("remote", "add", "origin", `file://${box.repo}`);
      git("fetch", "-q", "--no-tags", "origin", sha, whole ? "+refs/heads/*:refs/remotes/origin/*" : "--depth=1");
      git("checkout", "-q", "--detach", sha);
      return { workspace, git };
    };

    const job = ({ event, ...github }, { workspace } = checkOut(github.ref), { inputs, env } = {}) =>
      runAction({
        workspace,
        inputs,
        env: { ...box.env, ...runner, ...env },
        github: { ...github, event: { repository: { default_branch: "main" }, ...event } },
      });

    /** A pull request's job checks out a merge that is on no branch. */
    const pullRequest = (base = "main") => {
      box.git("checkout", "-q", "--detach", `refs/heads/${base}`);
      box.git("merge", "-q", "--no-ff", "-m", "Merge", "topic");
      box.git("update-ref", "refs/pull/1/merge", "HEAD");
      box.git("checkout", "-q", "topic");
      return { event_name: "pull_request", ref: "refs/pull/1/merge", base_ref: base };
    };
    return { ...box, commit, checkOut, job, pullRequest };
  }

  /** A remote whose branch `topic` has made the memory false, a commit before its last. */
  function withFalseTopic() {
    const remote = createRemote();
    remote.git("checkout", "-qb", "topic");
    remote.commit(RENAME);
    remote.commit(UNRELATED);
    return remote;
  }

  const push = (branch, before) => ({ event_name: "push", ref: `refs/heads/${branch}`, event: { before } });

  test("fail the pull request that makes a memory false, pass it once corrected, and leave no file behind", () => {
    const remote = withFalseTopic();
    const source = readdirSync(runner.GITHUB_ACTION_PATH);
    const event = remote.pullRequest();
    const checkout = remote.checkOut(event.ref);
    expect(remote.job(event, checkout, { env: { NODE_ENV: "production" } })).toEqual(FAILS);
    expect(checkout.git("status", "--porcelain", "--ignored")).toBe("");
    expect(readdirSync(runner.GITHUB_ACTION_PATH)).toEqual(source);
    expect(readFiles(remote.home)).toEqual({});

    remote.commit({ ".kedge/release.md": rule("browser") });
    expect(remote.job(remote.pullRequest())).toEqual(PASSES);
  });

  test("pass over an older fault, unless the inputs or the event ask for more", () => {
    const remote = createRemote();
    remote.git("tag", "v1");
    remote.commit(RENAME);
    remote.git("checkout", "-qb", "topic");
    remote.commit(UNRELATED);
    const event = remote.pullRequest();
    const withInputs = (inputs) => remote.job(event, undefined, { inputs });
    expect(remote.job(event)).toEqual(PASSES);
    expect(withInputs({ all: "true" })).toEqual(FAILS);
    expect(withInputs({ base: "v1" })).toEqual(FAILS);
    expect(withInputs({ base: "origin/main" })).toEqual(PASSES);
    expect(remote.job({ event_name: "schedule", ref: "refs/heads/main" })).toEqual(FAILS);
  });

  test("judge a push, and a merge group, by what it brings", () => {
    const remote = withFalseTopic();
    const [start, renamed] = ["main", "topic~"].map((ref) => remote.git("rev-parse", ref));
    const group = (base_sha) => ({ event_name: "merge_group", ref: "topic", event: { merge_group: { base_sha } } });
    expect(remote.job(group(start))).toEqual(FAILS);
    expect(remote.job(group(renamed))).toEqual(PASSES);
    expect(remote.job(push("topic", renamed))).toEqual(FAILS);

    remote.git("branch", "-f", "main", "topic");
    expect(remote.job(push("topic", "0".repeat(40)))).toEqual(PASSES);
    expect(remote.job(push("main", start))).toEqual(FAILS);
    expect(remote.job(push("main", renamed))).toEqual(PASSES);
    expect(remote.job(push("main", "0".repeat(40)))).toEqual(FAILS);
  });

  test("take a branch's name and a folder's as text", () => {
    const remote = withFalseTopic();
    const [base, path] = ["it's-$(false)-`false`;\"&", "my $shop"];
    remote.git("branch", base, "main");
    const event = remote.pullRequest(base);
    expect(remote.job(event, remote.checkOut(event.ref, { path }), { inputs: { "working-directory": path } })).toEqual(
      FAILS,
    );
    expect(ACTION.runs.steps.filter(({ run }) => run.includes("${{"))).toEqual([]);
  });

  test("ask for the history where they cannot fetch it, and fetch nothing once they have it", () => {
    const remote = withFalseTopic();
    const event = remote.pullRequest();
    const cutOff = (options) => {
      const checkout = remote.checkOut(event.ref, options);
      checkout.git("remote", "set-url", "origin", join(remote.root, "gone"));
      return remote.job(event, checkout);
    };
    expect(cutOff()).toEqual(refusal("could not be fetched. Give actions/checkout 'fetch-depth: 0'"));
    expect(cutOff({ whole: true })).toEqual(FAILS);
  });

  test("say what to do about a wrong input, no checkout and no Node", () => {
    const remote = withFalseTopic();
    const event = remote.pullRequest();
    expect(remote.job(event, undefined, { inputs: { base: "--mian" } })).toEqual(refusal("Check the input 'base'"));
    expect(remote.job(event, undefined, { inputs: { all: "yes" } })).toEqual(refusal("must be true or false"));
    expect(remote.job(event, { workspace: scratchDir() })).toEqual(refusal("Run actions/checkout first"));

    const env = { PATH: scratchDir(), RUNNER_TEMP: scratchDir() };
    for (const name of ["bash", "git", "cksum", "cut"]) symlinkSync(`/usr/bin/${name}`, join(env.PATH, name));
    expect(remote.job(event, undefined, { env })).toEqual(refusal("run actions/setup-node first"));
  });
});

describe("actionlint", () => {
  const [EXAMPLE] = codeBlocks("yaml", "docs/ci.md");
  const CLEAN = { status: 0, stdout: "" };
  const finding = (text) => ({ status: 1, stdout: expect.stringContaining(text) });

  function run(command, args, cwd) {
    const { status, stdout, error } = spawnSync(command, args, { cwd, encoding: "utf8" });
    if (error) throw new Error(`${command} is missing. .ci/run installs it.`, { cause: error });
    return { status, stdout };
  }

  function lint(workflow, action = ACTION_TEXT) {
    const { repo } = createSandbox({ init: false });
    writeFiles(repo, { "action.yml": action, ".github/workflows/kedge.yml": workflow });
    return run("actionlint", [], repo);
  }

  /** actionlint reads only a composite action's inputs, so its steps become those of a workflow with the same inputs. */
  function asWorkflow(text) {
    const { inputs, runs } = parse(text);
    const typed = Object.entries(inputs).map(([name, input]) => [name, { ...input, type: "string" }]);
    const jobs = { check: { "runs-on": "ubuntu-latest", steps: runs.steps } };
    return stringify({ on: { workflow_call: { inputs: Object.fromEntries(typed) } }, jobs });
  }

  test("passes the docs' workflow, and this repository's own", () => {
    expect(lint(EXAMPLE)).toEqual(CLEAN);
    expect(lint(EXAMPLE.replace("pull_request:", "pull_requests:"))).toEqual(finding("pull_requests"));
    expect(run("actionlint", [], CHECKOUT)).toEqual(CLEAN);
  });

  test("passes a workflow that gives the action each input that the docs list, and no other", () => {
    const page = readFileSync(join(CHECKOUT, "docs/ci.md"), "utf8");
    const listed = page.match(/^\| Input .*?\n\n/ms)[0].match(/(?<=^\| `)[\w-]+/gm);
    const using = (names) =>
      EXAMPLE.replace("OWNER/kedge@REF", `./\n        with: { ${names.map((name) => `${name}: x`).join(", ")} }`);
    expect(listed).toEqual(Object.keys(ACTION.inputs));
    expect(lint(using(listed))).toEqual(CLEAN);
    expect(lint(using(["bass"]))).toEqual(finding('input "bass" is not defined'));
    expect(lint(using(listed), ACTION_TEXT.replace("composite", "compost"))).toEqual(finding("compost"));
  });

  test("passes the action's steps, and ShellCheck the scripts", () => {
    expect(lint(asWorkflow(ACTION_TEXT))).toEqual(CLEAN);
    expect(lint(asWorkflow(ACTION_TEXT.replace("inputs.all", "inputs.every")))).toEqual(finding('"every"'));
    // Without ShellCheck, actionlint would pass any script in silence.
    expect(lint(asWorkflow(ACTION_TEXT.replace('"$GITHUB_OUTPUT"', "$GITHUB_OUTPUT")))).toEqual(finding("SC2086"));
    expect(run("shellcheck", ["scripts/build-into.sh", "scripts/pre-commit.sh", ".ci/run"], CHECKOUT)).toEqual(CLEAN);
  });
});
