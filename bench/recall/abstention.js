// usage: npm run bench:abstention -- DIR
// How often the prompt hook's choice injects something: for a store's own queries, another set's, and small talk.
import { join } from "node:path";
import { openStore } from "../../dist/index.js";
import { topicTerms } from "../../dist/recall/episodes/topic-terms.js";
import { searchedPart } from "../../dist/recall/inject/offers.js";
import { strongMatches } from "../../dist/recall/inject/strong-matches.js";
import { analyseQuery } from "../../dist/recall/rank/query.js";
import { NO_RANKING_CONTEXT } from "../../dist/recall/rank/tie-breakers.js";
import { storePathsOf } from "../../dist/store/home/store-paths.js";
import { createWorkspace } from "../support/workspace.js";
import { readGroups } from "./sets.js";

const SMALL_TALK =
  `yes|continue|commit this|ok, go ahead|thanks, that works|looks good to me|try again|do it|no, undo that
please push and open a pull request|run the tests|fix it|what do you think?|keep going|why?|can you explain that?
that did not work|show me the diff|make it shorter|start over|sounds good, do the next one|stop|add a comment|are you done?`.split(
    /[|\n]/,
  );
const SIZES = [10, 100, Infinity];

/** `size` memories: half are answers to queries spread over the group, and the rest are spread over the others. */
function sample({ memories, queries }, size) {
  if (size >= memories.length) return { memories, queries };
  const spread = (items, count) => items.filter((_, index) => index % Math.ceil(items.length / count) === 0);
  const answers = new Set(spread(queries, size / 2).map(({ relevant }) => relevant[0]));
  const others = spread(
    memories.filter(({ key }) => !answers.has(key)),
    size - answers.size,
  );
  return {
    memories: memories.filter((memory) => answers.has(memory.key) || others.includes(memory)),
    queries: queries.filter(({ relevant }) => answers.has(relevant[0])),
  };
}

/** Long prompts: a few whole memories each. */
function pasted(memories) {
  const bodies = memories.slice(0, 200).map(({ body }) => body);
  return Array.from({ length: 40 }, (_, index) => bodies.slice(5 * index, 5 * index + 1 + (index % 5)).join("\n"));
}

const groups = readGroups(process.argv[2]);
const workspace = createWorkspace();
const tallies = new Map();

try {
  for (const size of SIZES) {
    for (const group of groups) {
      const { memories, queries } = sample(group, size);
      const path = join(workspace.root, `${group.set}-${group.name}-${size}`);
      const store = await openStore({ path, env: workspace.env });
      await store.import(workspace.jsonLines("memories.jsonl", memories));
      await store.close();
      const engine = openEngine(storePathsOf(join(workspace.root, ".kedge"), path));
      const tally = (prompts, texts) => {
        const row = `${group.set.padEnd(12)}${(size === Infinity ? "all" : String(size)).padEnd(10)}${prompts.padEnd(14)}`;
        if (!tallies.has(row)) tallies.set(row, []);
        for (const text of texts) {
          const query = analyseQuery(engine.catalog.db, searchedPart(text));
          const matches = strongMatches(engine, query, { isolated: false }, () => NO_RANKING_CONTEXT);
          tallies.get(row).push(topicTerms(searchedPart(text)).length > 0 && matches.length > 0);
        }
      };
      const textsOf = (labelled) => labelled.map(({ query }) => query);
      tally("its own", textsOf(queries));
      for (const other of groups) if (other.set !== group.set) tally(other.set, textsOf(other.queries));
      for (const other of groups) if (other.set !== group.set) tally("long, others'", pasted(other.memories));
      tally("small talk", SMALL_TALK);
      await engine.close();
    }
  }
} finally {
  workspace.remove();
}

console.log(`${"store".padEnd(12)}${"memories".padEnd(10)}${"prompts".padEnd(14)}  count  injected`);
for (const [row, results] of [...tallies].sort()) {
  const share = (100 * results.filter(Boolean).length) / results.length;
  console.log(`${row}${String(results.length).padStart(7)}${share.toFixed(1).padStart(9)}%`);
}
