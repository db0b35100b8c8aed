// The processes that a client keeps for a session. Each answers hooks itself, and has children do all that is slow.
import type { Payload } from "./clients/shared/hooks/client-hooks.ts";
import { optionIn, TOO_LONG } from "./hooks/hook-input.ts";
import { HookServer } from "./hooks/hook-server.ts";
import { replyToHook } from "./mcp/hook-tool.ts";
import { ToolProcess } from "./mcp/tool-process.ts";
import { LIMITS } from "./model/limits.ts";
import { eachLine } from "./platform/each-line.ts";
import { parseObject } from "./platform/json-object.ts";
import { kedgeHome } from "./store/home/index.ts";

const print = (line: string): void => void process.stdout.write(line);

/** The options that name Kedge's home and the store. */
const placesIn = (args: string[]): string[] =>
  ["--home", "--store"].flatMap((name) => (args.includes(name) ? [name, optionIn(args, name) ?? ""] : []));

const withinLimit = (payload: Payload, line: string): Payload | string =>
  line.length > LIMITS.hookInputBytes ? TOO_LONG : payload;

/** `kedge mcp`: serves until the client closes stdin. Says whether it did real work. */
export async function serveMcp(args: string[], env: NodeJS.ProcessEnv): Promise<"worked" | "off"> {
  const tools = new ToolProcess(args, print);
  const hooks = new HookServer(placesIn(args), env, tools.findMeaning);
  hooks.warmUp(optionIn(args, "--host") ?? "");
  // The key is in the home whose `init` wrote the client's settings, whichever one this session uses.
  const keyHome = optionIn(args, "--home") ?? kedgeHome({ ...env, KEDGE_HOME: undefined });
  await eachLine(process.stdin, (line) => {
    const reply = replyToHook(line, keyHome, (client, payload) => hooks.answer(client, withinLimit(payload, line)));
    if (reply) void reply.then(print);
    else tools.send(line);
  });
  tools.end();
  await hooks.close();
  return hooks.hasWorked ? "worked" : "off";
}

/** `kedge hook CLIENT --stay`, for a client's plugin: answers each line `{id, payload}` with a line `{id, output}`. */
export async function serveHooks([client = "", ...args]: string[], env: NodeJS.ProcessEnv): Promise<"worked" | "off"> {
  const model = new ToolProcess([], print);
  const hooks = new HookServer(placesIn(args), env, model.findMeaning);
  hooks.warmUp(client);
  await eachLine(process.stdin, async (line) => {
    const { id, payload } = parseObject<{ id: unknown; payload: Payload }>(line) ?? {};
    if (payload) print(`${JSON.stringify({ id, output: await hooks.answer(client, withinLimit(payload, line)) })}\n`);
  });
  model.end();
  await hooks.close();
  return hooks.hasWorked ? "worked" : "off";
}
