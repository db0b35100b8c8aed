import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCorpus } from "./support/corpus.js";
import { ratio, takeTurns } from "./support/measure.js";

const HASH_FILES = fileURLToPath(new URL("support/hash-files.js", import.meta.url));
const MEMORIES = 10_000;
const ROUNDS = 7;

export async function doctor(workspace) {
  const cwd = workspace.project("doctor");
  workspace.kedge(["import", workspace.jsonLines("memories.jsonl", createCorpus(1).memories(MEMORIES))], { cwd });
  let diagnosis;
  const ms = await takeTurns(
    {
      doctor() {
        diagnosis = JSON.parse(workspace.kedge(["doctor", "--json"], { cwd }));
        const isJudged = diagnosis.state === "READY" && !diagnosis.checks.some(({ skipped }) => skipped);
        if (!isJudged) throw new Error(`Doctor did not pass the store: ${JSON.stringify(diagnosis)}`);
      },
      hash() {
        const files = Number(workspace.node([HASH_FILES, join(diagnosis.store, "memories")]));
        if (files !== MEMORIES) throw new Error(`The store has ${files} memory files instead of ${MEMORIES}.`);
      },
    },
    ROUNDS,
  );
  return [ratio("Doctor on 10,000 memories, against walking, reading and hashing their files", ms.doctor, ms.hash, 4)];
}
