import type { SessionEvent } from "./events.ts";

const FETCHES = /\b(?:curl|wget)\s[^|;&]{0,500}?https?:\/\/(?!localhost\b|127\.|0\.0\.0\.0|\[::1\])/;
/** A server named "web" must not make the client's own `web_fetch` trusted. */
const BUILT_IN = /^(?:web_(?:fetch|search|run)|google_web_search|read_mcp_resource)$/;

/** Clients name a server's tool `mcp__server__tool`, `mcp_server_tool` or `server_tool`. */
function isToolOf(server: string, tool: string): boolean {
  const name = server.replace(/[^\w-]/g, "_");
  return tool.startsWith("mcp__")
    ? tool.startsWith(`mcp__${name}__`)
    : [`mcp_${name}_`, `${name}_`].some((start) => tool.startsWith(start));
}

/** Whether an event brought in text that neither the user, the project nor a server that the owner trusts wrote. */
export function isOutside(event: SessionEvent, trustedServers: string[]): boolean {
  if (event.type === "command") return FETCHES.test(event.command.text.slice(0, 4000));
  if (event.type !== "outside") return false;
  return BUILT_IN.test(event.tool) || !trustedServers.some((server) => isToolOf(server, event.tool));
}
