// Tells which tool calls bring in outside text: words that strangers wrote, and that may try to steer the agent.
import type { SessionEvent } from "../../model/session-event.ts";
import { fetchesText } from "./shell-fetches.ts";

/** A server named "web" must not make the client's own `web_fetch` trusted. */
const BUILT_IN = /^(?:web_(?:fetch|search|run)|google_web_search|read_mcp_resource)$/;

/**
 * Clients name a server's tool `mcp__server__tool`, `mcp_server_tool` or `server_tool`. Only the longest reading
 * counts, since `wiki_old_page` may be a tool of `wiki_old` and not of `wiki`.
 */
function isToolOf(server: string, tool: string): boolean {
  const joint = tool.startsWith("mcp__") ? "__" : "_";
  const owner = tool.slice(0, Math.max(0, tool.lastIndexOf(joint)));
  const name = server.replace(/[^\w-]/g, "_");
  return owner === name || owner === `mcp${joint}${name}`;
}

/** Whether an event brought in text that neither the user, the project nor a server that the owner trusts wrote. */
export function isOutside(event: SessionEvent, trustedServers: string[]): boolean {
  if (event.type === "command") return fetchesText(event.command.text, event.command.shell);
  if (event.type !== "outside") return false;
  if (event.server) return !trustedServers.includes(event.server);
  return BUILT_IN.test(event.tool) || !trustedServers.some((server) => isToolOf(server, event.tool));
}
