// usage: npm run bench:dream [-- --errors] [--no-scale]   Exits 1 if a target is missed.
import { parseArgs } from "node:util";
import { openStore } from "../../dist/index.js";
import { printMachine, report } from "../support/report.js";
import { createWorkspace } from "../support/workspace.js";
import { judgePairs, readPairs, SETS, score } from "./pairs.js";
import { scale } from "./scale.js";

const { values } = parseArgs({ options: { errors: { type: "boolean" }, "no-scale": { type: "boolean" } } });
const RIGHT_OP = { same: "merge", conflict: "stale" };

const share = (name, part, whole, least) => ({
  name,
  value: (100 * part) / whole,
  least,
  unit: "%",
  detail: `${part} of ${whole}`,
});

function resultsOf(judged) {
  const [merge, retire] = Object.entries(RIGHT_OP).map(([label, op]) => score(judged, op, label));
  const merged = score(judged, "merge", "conflict");
  const found = (label) => judged.pairs.filter((pair) => pair.label === label && pair.related).length;
  return [
    share("merge precision", merge.right, merge.proposed, 95),
    share("merge recall", merge.right, merge.wanted),
    { ...share("contradictions merged", merged.right, merged.wanted), limit: 0 },
    share("contradiction precision", retire.right, retire.proposed),
    share("contradiction recall", retire.right, retire.wanted),
    share("repeats that remember names", found("same"), merge.wanted),
    share("contradictions that remember names", found("conflict"), retire.wanted),
  ];
}

const workspace = createWorkspace();
printMachine();
try {
  for (const set of SETS) {
    const store = await openStore({ cwd: workspace.project(set), env: workspace.env });
    const judged = await judgePairs(store, readPairs(set)).finally(() => store.close());
    console.log(`\n${set}: ${judged.pairs.length} model-written, model-labelled pairs`);
    report(resultsOf(judged));
    // The held-out set must never inform the code.
    const errors = values.errors && set === "dev" ? judged.pairs.filter(({ label, op }) => op !== RIGHT_OP[label]) : [];
    for (const { label, op = "nothing", earlier, later } of errors)
      console.log(`${label}, ${op}: ${earlier} | ${later}`);
  }
  if (!values["no-scale"]) report(await scale(workspace));
} finally {
  workspace.remove();
}
