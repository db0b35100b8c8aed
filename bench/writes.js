import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openStore } from "../dist/index.js";
import { createCorpus } from "./support/corpus.js";
import { median, megabytes, ratio, takeTurns, timed } from "./support/measure.js";

const PLAIN_FTS = fileURLToPath(new URL("support/plain-fts.js", import.meta.url));

async function importing(workspace, cwd) {
  const source = workspace.jsonLines("large.jsonl", createCorpus(2).memories(100_000));
  const plainLoad = (name) => timed(() => workspace.node([PLAIN_FTS, source, join(workspace.root, `${name}.sqlite`)]));
  const before = [await plainLoad("first"), await plainLoad("second")];
  let peak;
  const ms = await timed(() => {
    peak = workspace.kedgeMemory(["import", source], { cwd });
  });
  const baseline = median([...before, await plainLoad("third")]);
  return [
    ratio("Import of 100,000, against a plain FTS5 load", ms, baseline, 25),
    megabytes("Import of 100,000", peak, 400),
  ];
}

export async function writes(workspace) {
  const [small, large] = [workspace.project("small"), workspace.project("large")];
  workspace.kedge(["import", workspace.jsonLines("small.jsonl", createCorpus(3).memories(100))], { cwd: small });
  const results = await importing(workspace, large);

  const corpus = createCorpus(4);
  const command = (cwd) => () => workspace.kedge(["remember", corpus.words(40)], { cwd });
  const whole = await takeTurns({ small: command(small), large: command(large) }, 21);

  const stores = await Promise.all([small, large].map((cwd) => openStore({ cwd, env: workspace.env })));
  const call = (store) => () => store.remember({ body: corpus.words(40) });
  const warm = await takeTurns({ small: call(stores[0]), large: call(stores[1]) }, 101);
  await Promise.all(stores.map((store) => store.close()));

  return [
    ...results,
    ratio("kedge remember at 100,000 rows, against 100", whole.large, whole.small, 1.3),
    ratio("Library write at 100,000 rows, against 100", warm.large, warm.small, 1.3),
  ];
}
