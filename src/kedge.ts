#!/usr/bin/env node
// The `kedge` command. Hooks, the CLI and each server are separate bundles, so that a hook loads only its own code.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { CLIENT_HOOKS } from "./clients/hooks.ts";
import { partFor } from "./clients/names.ts";
import { PROFILES } from "./clients/profiles.ts";
import { admit, admitVisited, type HookCall } from "./hooks/gate.ts";
import { optionIn, readInput } from "./hooks/hook-input.ts";
import { loadCached } from "./hooks/load-cached.ts";
import { hasNothingToCheck } from "./hooks/nothing-to-check.ts";
import type { Outcome } from "./hooks/run.ts";
import { isEnd } from "./model/hook-event.ts";
import { isTrial, trialAnswer } from "./model/hook-trial.ts";
import { kedgeHome, leaveSudo } from "./store/home/index.ts";

/** Only commands that write anyway leave bytecode in the home, so that the others change nothing there. */
const KEEPS_BYTECODE = ["init", "import", "remember"];
/** After a few runs that did real work, the bytecode holds all that a hook commonly needs. */
const RUNS_KEPT = 10;

const ownHome = (): string => kedgeHome(process.env);
const namedHome = (): string => optionIn(process.argv, "--home") ?? ownHome();

type HookBundle = "hook" | "capture";
type HookExports = typeof import("./hooks/run-capturing.ts");

async function hook(args: string[]): Promise<void> {
  // Whatever happens, a hook must not disturb the agent.
  process.on("uncaughtException", () => process.exit(0));
  const input = await readInput(args, process.env);
  if (isTrial(input.payload)) {
    loadCached(join(__dirname, "hook.cjs"), join(input.home, "cache", "hook"), "other");
    return writeFileSync(1, trialAnswer({ script: __filename, home: input.home }));
  }
  const { calls, isMarked, mayHaveVisited } = admit(input);
  // A client's plugin asks this once a session, and starts nothing more where there is nothing to do.
  if (args.includes("--is-on")) return writeFileSync(1, calls.length > 0 || isMarked || mayHaveVisited ? "on" : "");
  const { home, client, payload, event } = input;
  // Each event runs other code, so each has a cache of its own.
  const eventField = partFor(PROFILES, client)?.hook?.eventField ?? "hook_event_name";
  const name = typeof payload === "string" ? "" : String(payload[eventField]);
  const variant = /^[\w.]{1,40}$/.test(name) ? name : "other";
  const loaded: Partial<Record<HookBundle, ReturnType<typeof loadCached<HookExports>>>> = {};
  const load = (bundle: HookBundle) =>
    (loaded[bundle] ??= loadCached(join(__dirname, `${bundle}.cjs`), join(home, "cache", bundle), variant));
  const run = async (call: HookCall, bundle: HookBundle): Promise<Outcome> => {
    const outcome = await load(bundle).exports.runHook(call);
    if (outcome !== "failed") load(bundle).keep(outcome === "worked" || outcome === "stopped" ? RUNS_KEPT : 1);
    return outcome === "needs capture" ? run(call, "capture") : outcome;
  };
  for (const call of calls)
    if (!hasNothingToCheck(call) && (await run(call, isEnd(event) ? "capture" : "hook")) === "stopped") return;
  if (!isEnd(event) || !mayHaveVisited || event.subagent) return;
  const visited = load("capture").exports.projectsVisited(input, { ...event, agent: client });
  for (const call of admitVisited(input, visited, calls)) await run(call, "capture");
}

type Server = typeof import("./server.ts");

/** Runs a process that stays. Where Kedge is off, it leaves no bytecode. */
async function serve<Exports>(
  name: "server" | "mcp",
  work: (bundle: Exports) => Promise<"worked" | "idle" | "off">,
): Promise<void> {
  // V8 would let the young generation grow to 48 MB, and a call leaves little in it. It would also interpret
  // code that runs once a call for much of the session, where its baseline compiler costs next to nothing.
  createRequire(__filename)("node:v8").setFlagsFromString("--semi-space-growth-factor=1 --always-sparkplug");
  // A client that has stopped reading closes the input too, which ends the process once its work is done.
  process.stdout.on("error", () => {});
  const bundle = loadCached<Exports>(join(__dirname, `${name}.cjs`), join(namedHome(), "cache", name), "any");
  const outcome = await work(bundle.exports);
  if (outcome !== "off") bundle.keep(outcome === "worked" ? RUNS_KEPT : 1);
}

/** For a client that is known to send no hooks, one process serves the tools and nothing else. */
function mcp(args: string[]): Promise<void> {
  const client = partFor(CLIENT_HOOKS, optionIn(args, "--host") ?? "");
  const mayGetHooks = !args.includes("--tools") && (!client || client.fromServerCall);
  if (mayGetHooks) return serve<Server>("server", ({ serveMcp }) => serveMcp(args, process.env));
  return serve<typeof import("./mcp/serve.ts")>("mcp", ({ serveTools }) => serveTools(args, process.env));
}

async function cli(args: string[]): Promise<void> {
  const home = ownHome();
  const folder = join(home, "cache", "cli");
  const bundle = loadCached<typeof import("./cli/main.ts")>(join(__dirname, "cli.cjs"), folder, "any");
  process.exitCode = await bundle.exports.runCli(args, process.env, {
    servePage: async (...page) => (await import("./web/serve.ts")).servePage(...page),
    hub: async () => (await import("./hub/http/serve.ts")).hubProgram,
  });
  const isOnlyAsking = args.some((arg) => ["--dry-run", "--help", "-h"].includes(arg));
  const command = args.find((arg) => !arg.startsWith("-")) ?? "";
  if (process.exitCode === 0 && KEEPS_BYTECODE.includes(command) && !isOnlyAsking) bundle.keep();
}

async function main([command, ...rest]: string[]): Promise<void> {
  const line = process.argv.slice(2);
  leaveSudo(process.env, namedHome);
  const wantsHelp = rest.includes("--help") || rest.includes("-h");
  if (command === "hook" && rest.includes("--stay"))
    return serve<Server>("server", ({ serveHooks }) => serveHooks(rest, process.env));
  if (command === "hook" && rest.length > 0 && !wantsHelp) return hook(rest).then(() => process.exit(0));
  if (command === "mcp" && !wantsHelp) return mcp(rest);
  if (line.includes("--instructions")) {
    process.exitCode = await (await import("./cli/check-instructions.ts")).tryCheckInstructions(line, process.env);
    if (process.exitCode !== undefined) return;
  }
  return cli(line);
}

void main(process.argv.slice(2));
