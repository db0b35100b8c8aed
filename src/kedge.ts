#!/usr/bin/env node
// The `kedge` command. Each door is its own bundle, so that a hook pays for no other.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { admit } from "./hooks/gate.ts";
import { loadCached } from "./hooks/load-cached.ts";
import { kedgeHome } from "./store/home.ts";
import { leaveSudo } from "./store/sudo.ts";

/** Only commands that write anyway leave bytecode in the home, so that the others change nothing there. */
const KEEPS_BYTECODE = ["init", "import", "remember"];
/** After a few runs that did real work, the bytecode holds all that a hook commonly needs. */
const RUNS_KEPT = 10;

const ownHome = (): string => kedgeHome(process.env, () => createRequire(__filename)("node:os").homedir());

async function hook(args: string[]): Promise<void> {
  // Whatever happens, a hook must not disturb the agent.
  process.on("uncaughtException", () => process.exit(0));
  const call = admit(args, process.env);
  if (!call) return;
  // OpenCode's plugin asks this once a session, and starts nothing more where Kedge is off.
  if (args.includes("--is-on")) return writeFileSync(1, "on");
  // Each event runs other code, so each has a cache of its own.
  const event = typeof call.payload === "string" ? "" : String(call.payload.hook_event_name ?? call.payload.hook);
  const variant = /^[\w.]{1,40}$/.test(event) ? event : "other";
  for (const name of ["hook", "capture"]) {
    const bundle = loadCached<typeof import("./hooks/run.ts")>(
      join(__dirname, `${name}.cjs`),
      join(call.home, "cache", name),
      variant,
    );
    const outcome = await bundle.exports.runHook(call);
    if (outcome !== "failed") bundle.keep(outcome === "worked" ? RUNS_KEPT : 1);
    if (outcome !== "needs capture") return;
  }
}

async function cli(args: string[]): Promise<void> {
  const home = ownHome();
  const folder = join(home, "cache", "cli");
  const bundle = loadCached<typeof import("./cli/main.ts")>(join(__dirname, "cli.cjs"), folder, "any");
  process.exitCode = await bundle.exports.runCli(args, process.env, {
    servePage: async (...page) => (await import("./web/serve.ts")).servePage(...page),
    hub: async () => (await import("./hub/serve.ts")).hubDoor,
  });
  const isOnlyAsking = args.some((arg) => ["--dry-run", "--help", "-h"].includes(arg));
  const command = args.find((arg) => !arg.startsWith("-")) ?? "";
  if (process.exitCode === 0 && KEEPS_BYTECODE.includes(command) && !isOnlyAsking) bundle.keep();
}

async function main([command, ...rest]: string[]): Promise<void> {
  const line = process.argv.slice(2);
  const named = line.includes("--home") ? line[line.indexOf("--home") + 1] : undefined;
  leaveSudo(process.env, () => named ?? ownHome());
  const wantsHelp = rest.includes("--help") || rest.includes("-h");
  if (command === "hook" && rest.length > 0 && !wantsHelp) return hook(rest).then(() => process.exit(0));
  if (command === "mcp" && !wantsHelp) return (await import("./mcp/serve.ts")).serveMcp(rest, process.env);
  return cli(line);
}

void main(process.argv.slice(2));
