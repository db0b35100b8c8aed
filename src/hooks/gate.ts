// Hooks are installed for every repository, so this decides as cheaply as it can whether there is anything to do.

import { readSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { Hooked } from "../capture/track.ts";
import { systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { isSwitchedOff } from "../model/switch.ts";
import { kedgeHome, storesFolder } from "../store/home.ts";
import { findProject, type Project } from "../store/project.ts";
import type { Payload } from "./host.ts";

const STDIN_WAIT_MS = 2000;

/** A hook call in a project where Kedge is on. */
export interface HookCall extends Hooked {
  home: string;
  root: string;
  /** What the client sent, or why that could not be read. */
  payload: Payload | string;
  /** True if what `init` recorded would not start, and the `kedge` on PATH runs in its place. */
  isStandIn: boolean;
}

function parsed(chunks: Buffer[]): Payload | string {
  try {
    // Trimming also takes off the byte-order marks that Cursor sends on Windows.
    const payload = JSON.parse(Buffer.concat(chunks).toString().trim());
    return typeof payload === "object" && payload !== null ? payload : "its input is not a JSON object";
  } catch {
    return "its input is not JSON";
  }
}

function readPayload(): Payload | string {
  const chunks: Buffer[] = [];
  const deadline = Date.now() + STDIN_WAIT_MS;
  for (let size = 0; size <= LIMITS.hookInputBytes; ) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    try {
      const count = readSync(0, chunk);
      if (count === 0) return parsed(chunks);
      chunks.push(chunk.subarray(0, count));
      size += count;
      // A whole object is enough: another read would block for as long as the client keeps stdin open.
      const mayBeWhole = chunk
        .toString("latin1", Math.max(0, count - 8), count)
        .trimEnd()
        .endsWith("}");
      const payload = mayBeWhole && size <= LIMITS.hookInputBytes && parsed(chunks);
      if (typeof payload === "object") return payload;
    } catch (error) {
      if (systemCode(error) !== "EAGAIN" || Date.now() > deadline) return parsed(chunks);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return `its input is over the limit of ${LIMITS.hookInputBytes / 2 ** 20} MiB`;
}

const optionOf = (args: string[], name: string): string | undefined =>
  args.includes(name) ? args[args.indexOf(name) + 1] : undefined;

/** A session stays with its own project when its agent changes folder, unless that is another work tree of it. */
function projectOf(cwd: string, sessionFolder: string | undefined, home: string): Project {
  const here = findProject(cwd, home);
  const own = sessionFolder && sessionFolder !== cwd ? findProject(sessionFolder, home) : here;
  return own.pointer && own.pointer.store !== here.pointer?.store ? own : here;
}

/** The folders that the session was opened in. Other clients would only have inherited Claude Code's variable. */
function sessionFolders(host: string, payload: Payload, env: NodeJS.ProcessEnv): string[] {
  const roots = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
  const folders = host === "claude" || host === "gemini" ? [env.CLAUDE_PROJECT_DIR] : roots;
  return folders.filter((folder) => typeof folder === "string" && folder !== "");
}

export function admit(args: string[], env: NodeJS.ProcessEnv): HookCall | undefined {
  if (isSwitchedOff(env)) return undefined;
  const home = optionOf(args, "--home") ?? kedgeHome(env, () => createRequire(import.meta.url)("node:os").homedir());
  const payload = readPayload();
  const [host = ""] = args;
  const fields = typeof payload === "string" ? {} : payload;
  const folders = sessionFolders(host, fields, env);
  // Cursor starts hooks in its own folder, names none on most events, and may have several open.
  const own = folders.find((folder) => folders.length === 1 || findProject(folder, home).pointer?.enabled);
  const cwd = (typeof fields.cwd === "string" && fields.cwd) || own || process.cwd();
  const project = projectOf(cwd, own, home);
  const named = optionOf(args, "--store") ?? env.KEDGE_STORE;
  const root = named ? resolve(named) : project.pointer?.enabled && join(storesFolder(home), project.pointer.store);
  return root ? { host, home, root, project, cwd, env, payload, isStandIn: args.includes("--stand-in") } : undefined;
}
