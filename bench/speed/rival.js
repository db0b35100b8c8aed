import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { speedUp, takeTurns } from "../support/measure.js";
import { installPackage } from "../support/rivals.js";
import { KEDGE } from "../support/workspace.js";

const RIVAL = "@modelcontextprotocol/server-memory";
const ROUNDS = 21;
/** The size that most stores have. */
const USUAL_SIZE = 1000;
/** Linux's folder in memory, where a sync costs nothing. */
const TMPFS = "/dev/shm";

export const installRival = (workspace) => join(installPackage(workspace, RIVAL), "dist/index.js");

async function connect(args, cwd, env) {
  const client = new Client({ name: "claude-code", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" }));
  const call = async (name, input, expected) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError || !content[0].text.includes(expected))
      throw new Error(`${name} gave: ${content[0].text.slice(0, 300)}`);
  };
  return { call, close: () => client.close() };
}

let saves = 0;

const entityOf = ({ key, kind = "fact", body }) => ({ name: key, entityType: kind, observations: [body] });

/** The rival matches a substring, so both are asked for a phrase that one memory holds. */
async function race({ workspace, cwd, filler, write, rival }, folder) {
  const theirs = await connect([rival], cwd, { ...workspace.env, MEMORY_FILE_PATH: join(folder, "graph.jsonl") });
  const ours = await connect([KEDGE, "mcp"], cwd, { ...workspace.env, KEDGE_HOME: join(folder, ".kedge") });
  const phrase = (round) => filler[round * 11].body.split(" ", 8).join(" ");
  try {
    return await takeTurns(
      {
        theirSearch: (round) => theirs.call("search_nodes", { query: phrase(round) }, "filler-"),
        ourSearch: (round) => ours.call("recall", { query: phrase(round) }, "mem-"),
        theirSave: () =>
          theirs.call("create_entities", { entities: [entityOf({ key: `new-${saves++}`, body: write() })] }, "new-"),
        ourSave: () => ours.call("remember", { body: write() }, "mem-"),
      },
      ROUNDS,
    );
  } finally {
    await Promise.all([ours.close(), theirs.close()]);
  }
}

/** The rival never syncs its file. On a tmpfs, neither pays for that. */
async function raceOnTmpfs(setting) {
  const folder = mkdtempSync(join(TMPFS, "kedge-bench-"));
  try {
    // Reading the store's databases in this process would drop the locks that it holds on them.
    execFileSync("cp", ["-a", ".kedge", "graph.jsonl", folder], { cwd: setting.workspace.root });
    return await race(setting, folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function throughMcp(setting) {
  const { workspace, size, memories } = setting;
  workspace.jsonLines(
    "graph.jsonl",
    memories.map((memory) => ({ type: "entity", ...entityOf(memory) })),
  );
  const isUsual = size === USUAL_SIZE;
  const least = size === 100_000 ? 10 : undefined;
  const ms = await race(setting, workspace.root);
  const results = [
    speedUp("MCP search, against server-memory", ms.ourSearch, ms.theirSearch, isUsual ? 1 : least),
    speedUp("MCP save, against server-memory", ms.ourSave, ms.theirSave, least),
  ];
  if (!isUsual || !existsSync(TMPFS)) return results;
  const { ourSave, theirSave } = await raceOnTmpfs(setting);
  return [...results, speedUp("The same, with durability aside (both on a tmpfs)", ourSave, theirSave, 1)];
}
