// The rig and the benchmarks load this in plain Node, so it imports no TypeScript.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const KEDGE_BIN = fileURLToPath(new URL("../../dist/kedge.cjs", import.meta.url));

/** Runs `kedge hub serve` with a scratch home, and resolves when it listens. */
export async function serveHub(home, flags, port = 0) {
  // Optimising PGlite's WebAssembly would take longer than all the queries of a test.
  const args = ["--liftoff-only", KEDGE_BIN, "hub", "serve", "--port", String(port), ...flags];
  const child = spawn(process.execPath, args, {
    cwd: home,
    env: { HOME: home, USERPROFILE: home },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const log = [];
  createInterface({ input: child.stderr }).on("line", (line) => log.push(line));
  const ended = once(child, "close");
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), "line"), ended]);
  const url = /http:\S+/.exec(line)?.[0];
  if (!url) throw new Error(`The hub did not start: ${line}\n${log.join("\n")}`);
  return {
    url,
    port: Number(new URL(url).port),
    log,
    /** Resolves to its exit code. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await ended)[0];
    },
  };
}
