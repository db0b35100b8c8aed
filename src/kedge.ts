#!/usr/bin/env node
// The `kedge` command. Each door is its own bundle, so that a hook pays for no other.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { admit } from "./hooks/gate.ts";
import { loadCached } from "./hooks/load-cached.ts";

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
    if (outcome !== "idle") bundle.keep();
    if (outcome !== "needs capture") return;
  }
}

async function main([command, ...rest]: string[]): Promise<void> {
  const wantsHelp = rest.includes("--help") || rest.includes("-h");
  if (command === "hook" && rest.length > 0 && !wantsHelp) return hook(rest).then(() => process.exit(0));
  if (command === "mcp" && !wantsHelp) return (await import("./mcp/serve.ts")).serveMcp(rest, process.env);
  const { runCli } = await import("./cli/main.ts");
  process.exitCode = await runCli(process.argv.slice(2), process.env, async (...args) =>
    (await import("./web/serve.ts")).servePage(...args),
  );
}

void main(process.argv.slice(2));
