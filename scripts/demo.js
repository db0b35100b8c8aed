// Shows the main job through the real command, in a scratch repository and a scratch home that are removed afterwards.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const KEDGE = fileURLToPath(new URL("../dist/kedge.cjs", import.meta.url));
const MEMORY = "Invoice totals are rounded once: total() in cart.js takes (lines, taxRate).";
const BEFORE = "export function total(lines, taxRate) {\n  return Math.round(sum(lines) * (1 + taxRate));\n}\n";
const AFTER = "export function total(lines, region) {\n  return Math.round(sum(lines) * (1 + region.tax));\n}\n";

const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "kedge-demo-")));
const [home, repo] = [join(scratch, "home"), join(scratch, "shop")];

function run(program, args, { env, input, exitCode = 0 } = {}) {
  const clean = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...env };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: repo,
    env: clean,
    input,
    encoding: "utf8",
  });
  if (status !== exitCode) throw new Error(`${program} ${args.join(" ")} failed: ${error ?? stderr}`);
  return stdout;
}

const print = (text) => console.log(text.trimEnd().replaceAll(scratch, "…").replace(/^/gm, "   "));

function kedge(args, options) {
  print(`$ kedge ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
  return run(process.execPath, [KEDGE, ...args], options);
}

function hook(event) {
  const input = JSON.stringify({ ...event, session_id: "tuesday", cwd: repo });
  print(JSON.parse(kedge(["hook", "claude"], { input })).hookSpecificOutput.additionalContext);
}

try {
  for (const folder of [home, repo]) mkdirSync(folder);
  run("git", ["init", "--quiet"]);
  writeFileSync(join(repo, "cart.js"), BEFORE);

  console.log("1. You switch Kedge on in a repository (here a scratch one, with a scratch home).");
  print(kedge(["init", "--host", "claude"]));
  // Otherwise the hook below would start this in the background, and it could outlive the scratch folder.
  run(process.execPath, [KEDGE, "refresh"]);

  console.log("\n2. An agent learns something and saves it. The demo plays the agent's shell.");
  const agentShell = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "monday" };
  print(kedge(["remember", MEMORY, "--kind", "decision"], { env: agentShell }));

  console.log("\n3. In a new session you ask how invoice totals are rounded. Claude Code's hook gives its model this:");
  hook({ hook_event_name: "UserPromptSubmit", prompt: "How are invoice totals rounded?" });

  console.log("\n4. Someone changes the function. Kedge catches it.");
  writeFileSync(join(repo, "cart.js"), AFTER);
  print(kedge(["check"], { exitCode: 1 }));

  console.log("\n5. The agent that was shown the memory is told, and nobody is served it again.");
  hook({ hook_event_name: "PostToolUse", tool_name: "Edit", tool_input: { file_path: "cart.js" } });
  print(kedge(["recall", "how do we round invoices?"]));

  console.log("\n6. The record of who wrote what can be checked too.");
  print(kedge(["verify"]));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
