// Sends a hook to a running server as its client would, so that the same tests hold for both routes.
import { CLIENT_SETUPS } from "../../dist/clients/setups.js";
import { changeHookRoutes, readHookRoutes } from "../../dist/store/home/index.js";

const LAUNCHER = { program: "node", script: "kedge", args: [] };
const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** How each client fills in a placeholder, and what it adds to the call. */
const CLIENTS = {
  claude: { fill: asText, meta: () => undefined },
  codex: { fill: (value) => value ?? null, meta: (payload) => ({ threadId: payload.agent_id ?? payload.session_id }) },
};

/** Gives a home the key that `init` would, unless it has one. */
export function keyOf(kedgeHome) {
  if (!readHookRoutes(kedgeHome).key) changeHookRoutes(kedgeHome, { key: "test-key" });
  return readHookRoutes(kedgeHome).key;
}

/** The parameters of the call that the entry of `init` makes of a payload. Undefined if that entry is a command. */
export function hookCall(client, key, payload) {
  if (!CLIENTS[client]) return undefined;
  const { editor } = CLIENT_SETUPS[client].files({ launcher: LAUNCHER, env: {}, userHome: "/" }, key).hooks;
  const { tool, input } = JSON.parse(editor.install("").text).hooks[payload.hook_event_name]?.[0].hooks[0] ?? {};
  const { fill, meta } = CLIENTS[client];
  const filled = Object.entries(input ?? {}).map(([name, value]) => [
    name,
    value.startsWith("$") ? fill(payload[value.slice(2, -1)]) : value,
  ]);
  return tool && { name: tool, arguments: Object.fromEntries(filled), _meta: meta(payload) };
}
