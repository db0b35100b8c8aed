// The commands of a runner, such as a CI job: `kedge run`, its background child `hub work`, and `kedge settle`.
import { addAbortSignal } from "node:stream";
import type { Command } from "commander";
import { workInBackground } from "../../api/runner/background-work.ts";
import { startRunner } from "../../api/runner/runner.ts";
import { LIMITS } from "../../model/limits.ts";
import { isSwitchedOff } from "../../model/switch.ts";
import { visible } from "../../model/text.ts";
import { killTree } from "../../platform/os/kill-tree.ts";
import { pullRequestIn } from "../../sync/pull-request.ts";
import { flushQuietly } from "../../sync/quiet-flush.ts";
import type { Invocation } from "../invocation.ts";
import { examples, readUpTo } from "../options.ts";
import { superviseWork, Task } from "../supervise.ts";

const PAYLOAD_WAIT_MS = 500;

function warn(text: string): void {
  process.stderr.write(`kedge: ${visible(text)}\n`);
}

export function addRun(program: Command, run: Invocation): void {
  const command = program
    .command("run")
    .summary("run a command on a runner, with the team's memory")
    .description(
      "Run a command as a member of the hub in KEDGE_HUB_URL, KEDGE_HUB_TOKEN and KEDGE_PROJECT, with a store that is " +
        "removed afterwards. The exit code is the command's.",
    )
    .usage("[options] -- <command...>")
    .argument("<command...>")
    .option("--allow-http", "send the token and the memories to another machine unencrypted")
    .action(
      run.action(async (line: string[], { allowHttp }: { allowHttp?: boolean }) => {
        const task = new Task();
        const runner = await startRunner(run.location, {
          command: line[0] ?? "",
          allowHttp,
          signal: task.interrupted,
          warn,
        });
        const env = { ...run.env, ...runner?.env };
        const stopWork = runner?.env.KEDGE_RUNNER ? superviseWork(env) : undefined;
        const exitCode = await task.run(line, env, warn);
        await stopWork?.();
        await runner?.finish(task.interrupted);
        task.release();
        return { fields: {}, exitCode };
      }),
    );
  examples(command, 'kedge run -- claude -p "Fix the failing test."');
}

/** The supervised child of `kedge run`. Its stdin closes when its parent dies. */
export function addWork(hub: Command, run: Invocation): void {
  hub.command("work", { hidden: true }).action(() => {
    process.stdin.resume().on("close", () => {
      killTree(process.pid);
      process.exit();
    });
    return workInBackground(run.location).finally(() => process.exit(1));
  });
}

/** When `settle` runs as a tool's hook, the hook's payload on stdin may name the pull request. */
async function pullRequestOnStdin(): Promise<string | undefined> {
  if (process.stdin.isTTY) return undefined;
  const input = addAbortSignal(AbortSignal.timeout(PAYLOAD_WAIT_MS), process.stdin);
  return pullRequestIn(await readUpTo(input, LIMITS.hookInputBytes).then(String, () => ""));
}

export function addSettle(program: Command, run: Invocation): void {
  const command = program
    .command("settle")
    .summary("report what a pull request cites")
    .description(
      "Send the usage spool, and report each memory id in a pull request's body as cited. It needs the setting " +
        "forge_command, prints nothing, ends within ten seconds and always exits with 0.",
    )
    .option("--pr [url]", "the pull request (default: the first one named on stdin)")
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (flags: { pr?: string | true }) => {
      const { env, location } = run;
      if (isSwitchedOff(env)) return;
      const pr = typeof flags.pr === "string" ? flags.pr : await pullRequestOnStdin();
      const given = Object.entries({ home: location.home, store: location.path, pr });
      const args = given.flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
      await flushQuietly(args, { cwd: process.cwd(), env, withinMs: LIMITS.settleMs });
    });
  examples(command, "kedge settle --pr https://github.com/acme/shop/pull/41");
}
