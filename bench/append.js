import { cpSync } from "node:fs";
import { join } from "node:path";
import { appendToStore, openStore } from "../dist/index.js";
import { ratio, takeTurns } from "./support/measure.js";

const BATCH = 10_000;
const KIND = "workflow_phase_complete";
const PAYLOAD = { task_id: "TASK-1", phase: "review" };

/** A store of ours with this many rows, and a copy of it, which has no witness. */
async function storesOf({ root, env }, rows) {
  const [ours, other] = ["ours", "other"].map((name) => join(root, `${name}-${rows}`));
  const store = await openStore({ path: ours, env });
  const put = { op: "put", path: "meta/note.md", content: "A note.\n" };
  for (let done = 0; done < rows; done += BATCH) await store.apply(Array(Math.min(BATCH, rows - done)).fill(put));
  await store.close();
  cpSync(ours, other, { recursive: true });
  return { "our store": ours, "another store": other };
}

export async function append(workspace) {
  const [small, large] = [await storesOf(workspace, 100), await storesOf(workspace, 100_000)];
  const command = (path) => () => workspace.kedge(["append", path, KIND, "-"], { input: JSON.stringify(PAYLOAD) });
  const call = (path) => () => appendToStore({ path, env: workspace.env, kind: KIND, payload: PAYLOAD });
  const results = [];
  for (const which of Object.keys(small)) {
    // The first turn is not counted, and makes the one full verification.
    const whole = await takeTurns({ small: command(small[which]), large: command(large[which]) }, 21);
    const warm = await takeTurns({ small: call(small[which]), large: call(large[which]) }, 101);
    results.push(
      ratio(`kedge append to ${which} at 100,000 rows, against 100`, whole.large, whole.small, 1.3),
      ratio(`Library append to ${which} at 100,000 rows, against 100`, warm.large, warm.small, 1.3),
    );
  }
  return results;
}
