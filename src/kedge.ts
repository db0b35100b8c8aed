#!/usr/bin/env node
// The `kedge` command. Each door is its own bundle, so that a hook pays for no other.
import { admit } from "./hooks/gate.ts";

async function main([command, ...rest]: string[]): Promise<void> {
  if (command === "hook" && rest.length > 0 && !rest.includes("--help")) {
    // Whatever happens, a hook must not disturb the agent.
    process.on("uncaughtException", () => process.exit(0));
    const call = admit(rest, process.env);
    if (call) await (await import("./hooks/run.ts")).runHook(call);
    return;
  }
  if (command === "mcp" && !rest.includes("--help"))
    return (await import("./mcp/serve.ts")).serveMcp(rest, process.env);
  process.exitCode = await (await import("./cli/main.ts")).runCli(process.argv.slice(2), process.env);
}

void main(process.argv.slice(2));
