// The commands that read every memory's file, against doing only that.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCorpus } from "./support/corpus.js";
import { ratio, takeTurns } from "./support/measure.js";

const HASH_FILES = fileURLToPath(new URL("support/hash-files.js", import.meta.url));
const MEMORIES = 10_000;
const ROUNDS = 11;

async function againstHashing(workspace, command, isWhole, limit) {
  const cwd = workspace.project("files");
  workspace.kedge(["import", workspace.jsonLines("memories.jsonl", createCorpus(1).memories(MEMORIES))], { cwd });
  const { store } = JSON.parse(workspace.kedge(["status", "--json"], { cwd }));
  const ms = await takeTurns(
    {
      command() {
        const output = workspace.kedge([...command.split(" "), "--json"], { cwd });
        if (!isWhole(JSON.parse(output))) throw new Error(`kedge ${command} did not pass the store: ${output}`);
      },
      hash() {
        const files = Number(workspace.node([HASH_FILES, join(store, "memories")]));
        if (files !== MEMORIES) throw new Error(`The store has ${files} memory files instead of ${MEMORIES}.`);
      },
    },
    ROUNDS,
  );
  return [
    ratio(
      `kedge ${command} on 10,000 memories, against walking, reading and hashing their files`,
      ms.command,
      ms.hash,
      limit,
    ),
  ];
}

export const doctor = (workspace) =>
  againstHashing(
    workspace,
    "doctor",
    ({ state, checks }) => state === "READY" && !checks.some(({ skipped }) => skipped),
    4,
  );

export const scan = (workspace) =>
  againstHashing(workspace, "review scan", ({ scanned, changes }) => scanned === MEMORIES && changes.length === 0, 2);
