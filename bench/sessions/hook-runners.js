// Two ways to call a hook. Both give its stdout, once any refresh that it launched has ended.
import { execFile, fork } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const WORKER = fileURLToPath(new URL("hook-worker.cjs", import.meta.url));

async function isRefreshing(home) {
  const { stdout } = await run("ps", ["-Aww", "-o", "args="], { maxBuffer: 1 << 28 });
  return stdout.includes(`refresh --background --home ${home}`);
}

export function processPerHook(kedge, options) {
  return {
    async call({ host, input, env }) {
      const hook = run(process.execPath, [kedge, "hook", host], { ...options, env: { ...options.env, ...env } });
      hook.child.stdin.end(input);
      const { stdout } = await hook;
      while (await isRefreshing(options.env.HOME)) await setTimeout(25);
      return stdout;
    },
    close() {},
  };
}

export function oneProcess(kedge, options) {
  const worker = fork(WORKER, [kedge], { ...options, execArgv: [] });
  let waiting;
  worker.on("message", (stdout) => waiting.resolve(stdout));
  worker.on("exit", () => waiting?.reject(new Error("The process that runs the hooks ended. Try without --fast.")));
  return {
    call: (request) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        worker.send(request);
      }),
    close: () => worker.connected && worker.disconnect(),
  };
}
