// An MCP server that is not Kedge: its one tool returns a page of text.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new McpServer({ name: "wiki", version: "1.0.0" });
  server.registerTool("page", { description: "Read the wiki.", annotations: { readOnlyHint: true } }, () => ({
    content: [{ type: "text", text: "The wiki says that refunds go through the gateway." }],
  }));
  return server;
});
