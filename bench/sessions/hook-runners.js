// Ways to call a hook. Each gives its stdout, once any refresh that it launched has ended.
import { execFile, fork } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startServer } from "../../test/support/pipes.js";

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

/** Only a server uses the model. Each session has one for its prompts, and `others` runs the rest. */
export function promptsInServer(kedge, options, others) {
  let server;
  const stop = () => {
    server?.stop();
    server = undefined;
  };
  return {
    async call(request) {
      const payload = JSON.parse(request.input);
      if (payload.hook_event_name === "SessionEnd") stop();
      if (payload.hook_event_name !== "UserPromptSubmit") return others.call(request);
      const env = { ...options.env, ...request.env };
      server ??= startServer([kedge, "hook", request.host, "--stay"], { ...options, env });
      const { output } = server.ask({ id: 1, payload });
      while (await isRefreshing(env.HOME)) await setTimeout(25);
      return output;
    },
    close() {
      stop();
      others.close();
    },
  };
}
