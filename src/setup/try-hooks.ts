// Starts a client's hook entries as the client would, to learn whether they reach Kedge.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { HOOK_TOOL } from "../clients/shared/hooks/command-hooks.ts";
import type { SetupContext, Start } from "../clients/shared/settings/client-setup.ts";
import { HOOK_SECONDS } from "../clients/shared/settings/layouts.ts";
import { systemCode } from "../model/errors.ts";
import { answerIn, TRIAL_PAYLOAD, type TrialAnswer } from "../model/hook-trial.ts";
import { readObject } from "../platform/json-object.ts";
import { isSamePath } from "../platform/os/paths.ts";
import { commandFor, findOnPath } from "../platform/os/programs.ts";
import { windowsProgram } from "../platform/os/system.ts";
import { realPath } from "../store/home/index.ts";

const SAID_CHARS = 200;
const CMD = windowsProgram("cmd.exe");

interface Trial {
  /** What is tried, as the subject of a sentence. */
  subject: string;
  words: string[];
  input: object;
  /** Why it may have started and still not answered. */
  whySilent: string;
}

function shellWords({ kind, line }: Extract<Start, { line: string }>, env: NodeJS.ProcessEnv): string[] {
  if (kind === "sh") return ["/bin/sh", "-c", line];
  const powerShell = findOnPath("pwsh", env) ?? findOnPath("powershell", env);
  if (!powerShell && kind === "powershell or cmd") return [CMD, "/C", `"${line}"`];
  // Every Windows has this one, whatever PATH says.
  const program = powerShell ?? windowsProgram("WindowsPowerShell\\v1.0\\powershell.exe");
  return [program, "-NoProfile", "-NonInteractive", "-Command", line];
}

function trialsOf(client: string, starts: Start[], env: NodeJS.ProcessEnv): Trial[] {
  const servers = starts.flatMap((start) => (start.kind === "server" ? [start.words] : []));
  const trials = starts.flatMap((start): Trial[] => {
    if (start.kind === "server") return [];
    if (start.kind !== "served") {
      const words = "line" in start ? shellWords(start, env) : start.words;
      return [{ subject: "hook command", words, input: TRIAL_PAYLOAD, whySilent: "it may start an older Kedge" }];
    }
    const params = { name: HOOK_TOOL, arguments: { client, key: start.key, ...TRIAL_PAYLOAD } };
    const input = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
    const whySilent = "it may be an older Kedge, or have another key than the hooks";
    return servers.map((words) => ({ subject: "MCP server, which takes its hooks,", words, input, whySilent }));
  });
  return [...new Map(trials.map((trial) => [JSON.stringify(trial), trial])).values()];
}

/** The Kedge that answered, or why none did. Kedge is off for it, so that an older Kedge records nothing. */
function run(
  { words: [program = "", ...args], input, whySilent }: Trial,
  { env, userHome }: SetupContext,
): Promise<TrialAnswer | { fault: string }> {
  return new Promise((done) => {
    const own = { HOME: userHome, ...env, KEDGE: "off" };
    const options = {
      cwd: dirname(process.execPath),
      env: own,
      timeout: HOOK_SECONDS * 1000,
      killSignal: "SIGKILL",
      windowsVerbatimArguments: program === CMD,
    } as const;
    const { stdin } = execFile(...commandFor(program, args, options), (error, stdout, stderr) => {
      const answer = answerIn(stdout);
      if (answer) return done(answer);
      if (error?.killed) return done({ fault: `gave no answer in ${HOOK_SECONDS} seconds` });
      if (systemCode(error)) return done({ fault: `does not start (${program}: ${systemCode(error)})` });
      const said = stderr.trim().replace(/\s+/g, " ").slice(0, SAID_CHARS);
      done({
        fault:
          said || error ? `does not start (${said || `exit code ${error?.code}`})` : `gave no answer: ${whySilent}`,
      });
    });
    stdin?.on("error", () => {}).end(`${JSON.stringify(input)}\n`);
  });
}

/** The version of the Kedge package whose `dist` holds this script. */
const versionOf = (script: string): string | undefined =>
  readObject<{ version: string }>(join(realpathSync(script), "..", "..", "package.json"))?.version;

/** `faults`: the entries that did not reach Kedge. `others`: those that reached another version than this one. */
export async function tryHooks(
  client: string,
  starts: Start[],
  context: SetupContext,
): Promise<{ faults: string[]; others: string[] }> {
  const { target, script: own } = context.launcher;
  const [faults, others] = [new Set<string>(), new Set<string>()];
  for (const trial of trialsOf(client, starts, context.env)) {
    const result = await run(trial, context);
    if ("fault" in result) faults.add(`${trial.subject} ${result.fault}.`);
    else if (!isSamePath(realPath(result.home), realPath(context.kedgeHome)))
      faults.add(`hooks serve another home of Kedge's, ${result.home}.`);
    else if (versionOf(result.script) !== versionOf(target?.script ?? own))
      others.add(`hooks start another Kedge: ${versionOf(result.script)}, at ${result.script}.`);
  }
  return { faults: [...faults], others: [...others] };
}
