import { createRequire } from "node:module";
import type { HookCall } from "./gate.ts";

/** Starts `kedge refresh`, which outlives the hook, ends by itself within a minute, and runs one at a time. */
export function launchRefresh({ home, root, project, env }: HookCall): void {
  // Loaded here, because most hooks never need it and it takes milliseconds.
  const { spawn }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const args = [process.argv[1] ?? "", "refresh", "--background", "--home", home, "--store", root];
  spawn(process.execPath, args, { cwd: project.top, env, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", () => {})
    .unref();
}
