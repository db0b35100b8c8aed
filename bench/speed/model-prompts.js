// Prompt hooks in the server, with the optional model. A question costs a search of the vectors, and the rest do not.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { isShortQuestion } from "../../dist/recall/semantic/answering-note.js";
import { hookCall, keyOf } from "../../test/support/server-hooks.js";
import { median, ratio, timed } from "../support/measure.js";
import { KEDGE } from "../support/workspace.js";

const PROMPTS = 100;
/** The server loads the model while the user types. */
const TYPING_MS = 3000;

export async function modelPrompts({ workspace, cwd, queries }) {
  const key = keyOf(join(workspace.root, ".kedge"));
  const client = new Client({ name: "claude-code", version: "1.0.0" });
  const args = [KEDGE, "mcp", "--host", "claude"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: workspace.env }));
  await setTimeout(TYPING_MS);
  const speaker = { session_id: `model-${Date.now()}`, cwd, hook_event_name: "UserPromptSubmit" };
  const ms = { bare: [], question: [], other: [] };
  for (const { query: prompt } of queries.slice(0, PROMPTS)) {
    ms.bare.push(await timed(() => workspace.node(["-e", "0"], { input: "{}" })));
    const call = hookCall("claude", key, { ...speaker, prompt });
    ms[isShortQuestion(prompt) ? "question" : "other"].push(await timed(() => client.callTool(call)));
  }
  await client.close();
  const bare = median(ms.bare);
  return [
    ratio("Prompt hook in the server with the model, against node -e 0", median(ms.other), bare),
    ratio("The same, for a question", median(ms.question), bare),
  ];
}
