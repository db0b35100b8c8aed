// usage: npm run bench:published -- CLONE [--memories N --commits N]
// Times published memories against the same ones in a store, on a real repository.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { ratio, takeTurns, timed } from "../support/measure.js";
import { printMachine, report } from "../support/report.js";
import { createWorkspace } from "../support/workspace.js";
import { publishAlong } from "./repository.js";

const ROUNDS = { hooks: 61, check: 3 };
/** Two runs of one and the same hook differ by about this much. */
const AS_FAST = 1.05;

const command = new Command("bench:published")
  .argument("<clone>", "a clone, with its history, of a repository that has many documents")
  .option("--memories <count>", "how many are published", Number, 2000)
  .option("--commits <count>", "over how many of the last commits", Number, 200)
  .parse();

const workspace = createWorkspace();

/** A clone with a home of its own. */
function member(remote, name, branch) {
  const [cwd, HOME] = [join(workspace.root, name), join(workspace.root, `${name}-home`)];
  mkdirSync(HOME);
  workspace.git(workspace.root, "--git-dir", remote, "symbolic-ref", "HEAD", `refs/heads/${branch}`);
  workspace.git(workspace.root, "clone", "-q", "--shared", "--single-branch", remote, cwd);
  const run = (args, input) => workspace.kedge(args, { cwd, env: { HOME }, input });
  return {
    cwd,
    run,
    json: (...args) => JSON.parse(run([...args, "--json"])),
    git: (...args) => workspace.git(cwd, ...args),
  };
}

async function hooks(members, texts) {
  const [path] = members.stored
    .json("list")
    .memories.flatMap(({ anchors }) => anchors.flatMap(({ path, symbol }) => (symbol ? path : [])));
  const events = {
    "A session's start": () => ({ hook_event_name: "SessionStart", source: "startup" }),
    "A prompt": (round) => ({ hook_event_name: "UserPromptSubmit", prompt: texts[(round * 31) % texts.length] }),
    "After a read": (_, cwd) => ({
      hook_event_name: "PostToolUse",
      tool_name: "Read",
      tool_input: { file_path: join(cwd, path) },
    }),
    "Before a tool": () => ({
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      tool_input: { command: "git status" },
    }),
  };
  const results = [];
  for (const [name, eventOf] of Object.entries(events)) {
    const said = { stored: 0, published: 0 };
    const play = (who) => (round) => {
      const { cwd, run } = members[who];
      const payload = { session_id: `${name} ${round}`, cwd, ...eventOf(round, cwd) };
      said[who] += run(["hook", "claude"], JSON.stringify(payload)).includes("[mem-");
    };
    const ms = await takeTurns({ stored: play("stored"), published: play("published") }, ROUNDS.hooks);
    const result = ratio(`${name}, published against stored`, ms.published, ms.stored, AS_FAST);
    results.push({ ...result, detail: `${result.detail}; ${said.published} and ${said.stored} answers had a memory` });
  }
  return results;
}

async function checks({ stored, published }, fresh, count) {
  const results = [];
  for (const flags of [[], ["--diff", "HEAD~"]]) {
    const check =
      ({ json }) =>
      () => {
        const { memories, error } = json("check", ...flags);
        if (!(memories > 0.99 * count))
          throw new Error(`${memories} of ${count} memories were checked. ${error ?? ""}`);
      };
    const ms = await takeTurns(
      { cold: check(fresh), published: check(published), stored: check(stored) },
      ROUNDS.check,
    );
    const name = `A cold ${["check", ...flags].join(" ")} with no store, against a warm one`;
    results.push(ratio(`${name} of the same files`, ms.cold, ms.published, 2));
    results.push(ratio(`${name} of the same memories in a store`, ms.cold, ms.stored, 2));
  }
  return results;
}

try {
  const { remote, texts, first } = publishAlong(workspace, resolve(command.args[0]), command.opts());
  const members = { stored: member(remote, "stored", "plain"), published: member(remote, "published", "published") };
  const { stored, published } = members;
  for (const { json } of [stored, published]) json("init", "--host", "none");
  stored.git("checkout", "-q", first);
  const file = workspace.jsonLines(
    "memories.jsonl",
    texts.map((body) => ({ body })),
  );
  const storedMs = await timed(() => [
    stored.json("import", file),
    stored.git("checkout", "-q", "plain"),
    stored.json("refresh"),
  ]);
  const publishedMs = await timed(() => published.json("refresh"));
  printMachine();
  report([ratio("The first refresh, against an import and a refresh", publishedMs, storedMs)]);
  report(await hooks(members, texts));
  report(await checks(members, member(remote, "fresh", "published"), texts.length));
} finally {
  workspace.remove();
}
