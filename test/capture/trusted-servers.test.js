// Gemini CLI and OpenCode join a server's name to its tool's with a character that both may hold.
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { isOutside } from "../../src/capture/extract/outside-tools.ts";
import { gemini } from "../../src/clients/gemini/hooks.ts";
import { opencode } from "../../src/clients/opencode/hooks.ts";
import { jsonLines, readAll, saved } from "../support/transcripts.js";

const ofHook = ({ outside, server }) => ({ type: "outside", tool: outside, server });
const SOURCES = {
  "Gemini CLI's hook": (server, tool) =>
    ofHook(
      gemini.parse({
        hook_event_name: "AfterTool",
        session_id: "s",
        tool_name: `mcp_${server}_${tool}`,
        mcp_context: { server_name: server },
      }),
    ),
  "Gemini CLI's transcript": (server, tool) => {
    const call = { id: "c", name: `mcp_${server}_${tool}`, displayName: `${tool} (${server} MCP Server)` };
    return readAll("gemini", saved(jsonLines({ id: "m", type: "gemini", content: "", toolCalls: [call] }))).events[0];
  },
  "OpenCode's hook": (server, tool) => {
    const cwd = dirname(saved('{"mcp": {"wiki": {}, /* the old one */ "wiki_old": {}}}', "opencode.jsonc"));
    const input = { sessionID: "s", tool: `${server}_${tool}` };
    return ofHook(opencode.parse({ hook: "tool.execute.after", input, output: { content: [] }, cwd }));
  },
};

test.each(Object.keys(SOURCES))("in %s, trusting `wiki` trusts all of its tools and none of `wiki_old`", (source) => {
  const calls = [
    ["wiki", "page"],
    ["wiki", "get_page"],
    ["wiki_old", "page"],
    ["kedge_old", "page"],
  ];
  const outside = calls.map((call) => isOutside(SOURCES[source](...call), ["wiki"]));
  expect(outside).toEqual([false, false, true, true]);
});

test.each(["wiki_old_page", "mcp_wiki_old_page", "mcp__wiki__old__page"])(
  "where nothing names its server, %s is not `wiki`'s",
  (tool) => {
    expect(isOutside({ type: "outside", tool }, ["wiki"])).toBe(true);
  },
);
