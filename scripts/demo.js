// Shows the main job through the real command, in a scratch repository and a scratch home that are removed afterwards.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const KEDGE = fileURLToPath(new URL("../dist/kedge.cjs", import.meta.url));
const MEMORY = "Invoice totals are rounded once, after tax, because rounding each line lost cents.";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kedge-demo-")));
const [home, repo] = [join(scratch, "home"), join(scratch, "shop")];

function run(program, args, { env, input } = {}) {
  const clean = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...env };
  return execFileSync(program, args, { cwd: repo, env: clean, input, encoding: "utf8" });
}

const print = (text) => console.log(text.trimEnd().replaceAll(scratch, "…").replace(/^/gm, "   "));

function kedge(args, options) {
  print(`$ kedge ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
  return run(process.execPath, [KEDGE, ...args], options);
}

try {
  for (const folder of [home, repo]) mkdirSync(folder);
  run("git", ["init", "--quiet"]);

  console.log("1. You switch Kedge on in a repository (here a scratch one, with a scratch home).");
  print(kedge(["init", "--host", "claude"]));
  // Otherwise the hook below would start this in the background, and it could outlive the scratch folder.
  run(process.execPath, [KEDGE, "refresh"]);

  console.log("\n2. An agent learns something and saves it. The demo plays the agent's shell.");
  const agentShell = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "monday" };
  print(kedge(["remember", MEMORY, "--kind", "decision"], { env: agentShell }));

  console.log("\n3. A new session starts. Claude Code calls the hook, and gives its model this:");
  const start = { hook_event_name: "SessionStart", source: "startup", session_id: "tuesday", cwd: repo };
  print(JSON.parse(kedge(["hook", "claude"], { input: JSON.stringify(start) })).hookSpecificOutput.additionalContext);

  console.log("\n4. You can ask too, and check the record of who wrote what.");
  print(kedge(["recall", "how do we round invoices?"]));
  print(kedge(["verify"]));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
