// What a hook is given: its arguments, its environment and the payload on its stdin.

import { fstatSync, readSync } from "node:fs";
import type { Arrival } from "../capture/sessions/hook-route.ts";
import { CLIENT_HOOKS } from "../clients/hooks.ts";
import { partFor } from "../clients/names.ts";
import { PROFILES } from "../clients/profiles.ts";
import type { Payload } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { LIMITS } from "../model/limits.ts";
import { userHomeOf } from "../platform/os/home.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";
import { kedgeHome } from "../store/home/index.ts";

const STDIN_WAIT_MS = 2000;
const FIRST_READ_BYTES = 256 * 1024;

export const TOO_LONG = `its input is over the limit of ${LIMITS.hookInputBytes / 2 ** 20} MiB`;

export interface HookInput extends Arrival {
  client: string;
  home: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
  /** The store that was named directly, if one was. */
  named: string | undefined;
  /** What the client sent, or why that could not be read. */
  payload: Payload | string;
  /** The event in the payload, unless that is a tool's result or cannot be read. */
  event: HookEvent | undefined;
  startedMs: number;
}

interface PipeBinding {
  binding(name: "pipe_wrap"): { Pipe: new (type: number) => { open(fd: number): number } };
}

function parsed(chunks: Buffer[]): Payload | string {
  try {
    // Trimming also takes off the byte-order marks that some clients send on Windows.
    const payload = JSON.parse(Buffer.concat(chunks).toString().trim());
    return typeof payload === "object" && payload !== null ? payload : "its input is not a JSON object";
  } catch {
    return "its input is not JSON";
  }
}

/**
 * What stdin already holds, which is nearly always the whole payload. Loading `process.stdin` takes a fifth as long as
 * starting Node, and a plain read could block for ever, so Node's own pipe handle makes the descriptor non-blocking.
 */
function readArrived(): Buffer {
  const bytes = Buffer.allocUnsafe(FIRST_READ_BYTES);
  try {
    const { Pipe } = (process as unknown as PipeBinding).binding("pipe_wrap");
    // A terminal would be left non-blocking for the shell.
    const isPlain = !IS_WINDOWS && !fstatSync(0).isCharacterDevice();
    return bytes.subarray(0, isPlain && new Pipe(0).open(0) === 0 ? readSync(0, bytes) : 0);
  } catch {
    // Nothing has come yet, or this Node no longer has the handle. The stream deals with both.
    return Buffer.alloc(0);
  }
}

/** Waits for the rest of the input, and gives up in time. */
function readRest(first: Buffer): Promise<Payload | string> {
  return new Promise((done) => {
    const chunks = [first];
    let size = first.length;
    const finish = (payload: Payload | string): void => {
      clearTimeout(timer);
      process.stdin.pause();
      done(payload);
    };
    // Timers run before input is read, so a process that was held up first takes what came meanwhile.
    const giveUp = () => setImmediate(finish, `its input did not come within ${STDIN_WAIT_MS / 1000} seconds`);
    const timer = setTimeout(giveUp, STDIN_WAIT_MS);
    for (const end of ["end", "error"]) process.stdin.on(end, () => finish(parsed(chunks)));
    process.stdin.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.hookInputBytes) return finish(TOO_LONG);
      // A whole object is enough: some clients keep stdin open.
      const payload = chunk.subarray(-8).toString("latin1").trimEnd().endsWith("}") && parsed(chunks);
      if (typeof payload === "object") finish(payload);
    });
  });
}

function eventIn(client: string, payload: Payload | string, env: NodeJS.ProcessEnv): HookEvent | undefined {
  if (typeof payload === "string") return undefined;
  const beforeTool = partFor(PROFILES, client)?.hook?.beforeToolEvent;
  if ("tool_name" in payload && payload.hook_event_name !== beforeTool) return undefined;
  try {
    return partFor(CLIENT_HOOKS, client)?.parse(payload, env);
  } catch {
    // Where Kedge is on, the hook parses the payload again and reports the error.
    return undefined;
  }
}

export const optionIn = (args: string[], name: string): string | undefined =>
  args.includes(name) ? args[args.indexOf(name) + 1] : undefined;

export function inputOf(args: string[], env: NodeJS.ProcessEnv, payload: Payload | string): HookInput {
  const [client = ""] = args;
  const userHome = userHomeOf(env);
  return {
    ...{ client, userHome, env, payload },
    home: optionIn(args, "--home") ?? kedgeHome(env),
    named: optionIn(args, "--store") ?? (env.KEDGE_STORE || undefined),
    event: eventIn(client, payload, env),
    server: Number(optionIn(args, "--server")) || undefined,
    expectsServer: args.includes("--with-server"),
    startedMs: Date.now(),
  };
}

export async function readInput(args: string[], env: NodeJS.ProcessEnv): Promise<HookInput> {
  const first = readArrived();
  const arrived = parsed([first]);
  return inputOf(args, env, typeof arrived === "object" ? arrived : await readRest(first));
}
