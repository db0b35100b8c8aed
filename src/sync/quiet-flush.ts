import { createRequire } from "node:module";
import { killTree } from "../platform/os/kill-tree.ts";

/** What ending the child and this process may take. */
const MARGIN_MS = 600;

interface QuietFlush {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Counted from the start of this process. */
  withinMs: number;
}

/** Runs `kedge hub flush` in a process of its own, because only a kill can hold stuck work to a time. It never fails. */
export function flushQuietly(args: string[], { cwd, env, withinMs }: QuietFlush): Promise<void> {
  // Loaded here, because every stop hook imports this file.
  const { spawn }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const leftMs = Math.floor(withinMs - MARGIN_MS - process.uptime() * 1000);
  const line = [process.argv[1] ?? "", "hub", "flush", "--until", String(Date.now() + leftMs - MARGIN_MS), ...args];
  return new Promise<void>((resolve) => {
    const child = spawn(process.execPath, line, { cwd, env, detached: true, stdio: "ignore", windowsHide: true });
    const finish = (): void => {
      clearTimeout(timer);
      killTree(child.pid);
      child.unref();
      resolve();
    };
    const timer = setTimeout(finish, leftMs);
    child.on("error", finish).on("exit", finish);
  }).catch(() => {});
}
