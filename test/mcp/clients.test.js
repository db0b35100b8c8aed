import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { connect } from "./support.js";

test("a save from Codex belongs to the session that the call names", async () => {
  const box = createSandbox();
  box.hook({ hook_event_name: "SessionStart", session_id: "own" }, { host: "codex" });
  const wiki = { hook_event_name: "PostToolUse", session_id: "exposed", tool_name: "mcp__wiki__page" };
  box.hook(wiki, { host: "codex" });

  const { client } = await connect(box, { name: "codex-mcp-client", env: { CLAUDE_CODE_SESSION_ID: "inherited" } });
  const bodies = { own: "Invoices are numbered per year.", exposed: "Refunds go through the gateway." };
  for (const [sessionId, body] of Object.entries(bodies)) {
    await client.callTool({ name: "remember", arguments: { body }, _meta: { sessionId } });
  }
  const { memories } = box.json(["list", "--all"]);
  expect(Object.fromEntries(memories.map(({ body, status }) => [body, status]))).toEqual({
    [bodies.own]: "active",
    [bodies.exposed]: "candidate",
  });
});

test("a server that Cursor starts outside the project serves the open folder where Kedge is on", () => {
  const box = createSandbox();
  const clientInfo = { name: "cursor", version: "1" };
  const input = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "remember", arguments: { body: "Invoices are yearly." } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const env = { WORKSPACE_FOLDER_PATHS: `${box.home},${box.repo}` };
  box.run(["mcp", "--host", "cursor"], { cwd: box.home, env, input: input.join("") });
  expect(box.json(["list"]).memories).toMatchObject([{ agent: "cursor", body: "Invoices are yearly." }]);
});
