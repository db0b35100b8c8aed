import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { KEDGE_BIN } from "../support/sandbox.js";

/** The official client, connected to `kedge mcp` in the sandbox's repository. */
export async function connect(box, { name = "claude-code", env } = {}) {
  const client = new Client({ name, version: "1.0.0" });
  const server = { command: process.execPath, args: [KEDGE_BIN, "mcp"], cwd: box.repo, env: { ...box.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (tool, input) => {
    const { content, isError = false } = await client.callTool({ name: tool, arguments: input });
    return { text: content[0].text, isError };
  };
  return { client, call };
}

export const idsIn = (text) => text.match(/mem-[a-z2-7]{10}/g) ?? [];
