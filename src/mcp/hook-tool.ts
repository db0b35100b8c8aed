// The unlisted tool through which a client sends its hooks. It bypasses the SDK, which runs in the tools' process.
import { CLIENT_HOOKS } from "../clients/hooks.ts";
import { partFor } from "../clients/names.ts";
import type { Payload } from "../clients/shared/hooks/client-hooks.ts";
import { HOOK_TOOL } from "../clients/shared/hooks/command-hooks.ts";
import { objectAt, optionalText } from "../clients/shared/hooks/payload.ts";
import { parseObject } from "../platform/json-object.ts";
import { hookKeyOf, readHookRoutes } from "../store/home/index.ts";

type Answer = (client: string, payload: Payload) => Promise<string>;

let knownKey: string | undefined;

/** The reply to a line that calls the hook tool. Undefined for any other line, and for a call that a model made. */
export function replyToHook(line: string, keyHome: string, answer: Answer): Promise<string> | undefined {
  const request = (line.includes(`"${HOOK_TOOL}"`) && parseObject<Payload>(line)) || {};
  const params = objectAt(request, "params");
  if (request.method !== "tools/call" || params.name !== HOOK_TOOL || request.id === undefined) return undefined;
  const { key, ...input } = objectAt(params, "arguments");
  const client = optionalText(input, "client") ?? "";
  const payload = partFor(CLIENT_HOOKS, client)?.fromServerCall?.(input, objectAt(params, "_meta"));
  if (!payload) return undefined;
  if (key !== knownKey) knownKey = hookKeyOf(readHookRoutes(keyHome), client);
  const isFromSettings = typeof key === "string" && key === knownKey;
  // A wrong key gets no error, which the client would show at every call. The next command hook notices the silence.
  return (isFromSettings ? answer(client, payload) : Promise.resolve("")).then((text) => {
    const result = { resultType: "complete", content: [{ type: "text", text }] };
    return `${JSON.stringify({ jsonrpc: "2.0", id: request.id, result })}\n`;
  });
}
