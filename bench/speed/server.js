// Hooks through the MCP server, in one long session that opens many anchored files and also uses the tools.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { hookCall, keyOf } from "../../test/support/server-hooks.js";
import { median, megabytes, percentile, ratio, timed } from "../support/measure.js";
import { KEDGE, REPORT_MEMORY } from "../support/workspace.js";

const TURNS = 50;
const TOOLS_PER_TURN = 10;
const FILES = 40;
const FUNCTIONS = 200;

const nameOf = (file) => `module${file}.js`;
const sourceOf = (file) =>
  Array.from(
    { length: FUNCTIONS },
    (_, n) => `export function step${file}x${n}(cents) {\n  return cents + ${n};\n}\n`,
  ).join("");

/** Files of 10 KB, each with a memory that is tied to it. */
export function addModules({ workspace, cwd, write }) {
  const files = Array.from({ length: FILES }, (_, file) => file);
  for (const file of files) writeFileSync(join(cwd, nameOf(file)), sourceOf(file));
  workspace.git(cwd, "add", ".");
  workspace.git(cwd, "commit", "-qm", "Add the modules");
  const notes = files.map((file) => ({ body: write(12), anchors: [`${nameOf(file)}#step${file}x7`] }));
  workspace.kedge(["import", workspace.jsonLines("modules.jsonl", notes)], { cwd });
  workspace.kedge(["refresh"], { cwd });
}

/** In turn: a read, a command that works, a read, an edit, and a command that fails. */
function toolUse(cwd, step, write) {
  const file = Math.floor(step / 3) % FILES;
  const tool_input = { file_path: join(cwd, nameOf(file)) };
  const after = { hook_event_name: "PostToolUse" };
  const shell = { tool_name: "Bash", tool_input: { command: "npm test" } };
  switch (step % 5) {
    case 1:
      return { ...after, ...shell, tool_response: { stdout: write(300), stderr: "" } };
    case 3:
      appendFileSync(tool_input.file_path, `export const edit${step} = true;\n`);
      return { ...after, tool_name: "Edit", tool_input, tool_response: { originalFile: sourceOf(file) } };
    case 4:
      return {
        hook_event_name: "PostToolUseFailure",
        ...shell,
        error: `Exit code 1\nError: ${write(8)}\n${write(100)}`,
      };
    default:
      return { ...after, tool_name: "Read", tool_input, tool_response: { file: { content: sourceOf(file) } } };
  }
}

export async function serverHooks({ workspace, cwd, size, filler, write }, nodeOptions = []) {
  const key = keyOf(join(workspace.root, ".kedge"));
  const [log, peak] = [`session-${size}.jsonl`, "server-memory"].map((name) => join(workspace.root, name));
  const speaker = { session_id: `served-${Date.now()}`, transcript_path: log, cwd };
  const client = new Client({ name: "claude-code", version: "1.0.0" });
  const args = [...nodeOptions, "--require", REPORT_MEMORY, KEDGE, "mcp", "--host", "claude"];
  const env = { ...workspace.env, PEAK_MEMORY_FILE: peak };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  const command = (payload) =>
    workspace.kedge(["hook", "claude", "--with-server"], { cwd, input: JSON.stringify({ ...speaker, ...payload }) });
  command({ hook_event_name: "SessionStart", source: "startup" });

  const ms = { bare: [], prompt: [], tool: [] };
  const injected = { prompt: 0, tool: 0 };
  const send = async (kind, payload) => {
    const call = hookCall("claude", key, { ...speaker, ...payload });
    appendFileSync(log, `${JSON.stringify({ type: "progress", payload })}\n`);
    ms[kind].push(
      await timed(async () => (injected[kind] += (await client.callTool(call)).content[0].text.includes("mem-"))),
    );
  };
  for (let turn = 0; turn < TURNS; turn++) {
    const subject = filler[turn * 7].body.slice(0, 140);
    ms.bare.push(await timed(() => workspace.node(["-e", "0"], { input: "{}" })));
    await send("prompt", { hook_event_name: "UserPromptSubmit", prompt: `Why is it that ${subject}?` });
    for (let n = 0; n < TOOLS_PER_TURN; n++) await send("tool", toolUse(cwd, turn * TOOLS_PER_TURN + n, write));
    await client.callTool({ name: "recall", arguments: { query: subject } });
    const body = `\`step${turn % FILES}x9\` in ${nameOf(turn % FILES)}: ${write(12)}`;
    if (turn % 10 === 5) await client.callTool({ name: "remember", arguments: { body } });
  }
  // A later save would otherwise read this turn's whole log, to see whether it has had outside text.
  command({ hook_event_name: "SessionEnd" });
  await client.close();
  workspace.git(cwd, "checkout", "-q", ".");
  if (injected.prompt < 0.8 * TURNS || injected.tool < 10)
    throw new Error(`Too few hooks injected: ${JSON.stringify(injected)}`);

  const bare = median(ms.bare);
  return [
    ratio("Tool hook in the server, against node -e 0", median(ms.tool), bare, 0.1),
    ratio("Tool hook in the server, p99", percentile(ms.tool, 99), bare, 0.3),
    ratio("Prompt hook in the server", median(ms.prompt), bare, 0.4),
    megabytes("The server", Number(readFileSync(peak, "utf8")) / 1024, 100),
    megabytes("Its child for the tools, which ends when idle", Number(readFileSync(`${peak}.child`, "utf8")) / 1024),
  ];
}
