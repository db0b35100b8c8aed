// usage: npm run bench:abstention -- DIR [--model [--from FOLDER]]
// How often the prompt hook's choice injects something: for a store's own queries, another set's, and small talk.
// `right` is the share of the injected memories that are labelled as answers.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { installModel, openStore } from "../../dist/index.js";
import { LIMITS } from "../../dist/model/limits.js";
import { topicTerms } from "../../dist/recall/episodes/topic-terms.js";
import { byMeaning } from "../../dist/recall/inject/by-meaning.js";
import { searchedPart } from "../../dist/recall/inject/offers.js";
import { rankForHook, strongMatches } from "../../dist/recall/inject/strong-matches.js";
import { openEngine } from "../../dist/recall/open-engine.js";
import { analyseQuestion } from "../../dist/recall/rank/query.js";
import { NO_RANKING_CONTEXT } from "../../dist/recall/rank/tie-breakers.js";
import { findMeaning } from "../../dist/recall/semantic/find-meaning.js";
import { installedMs } from "../../dist/recall/semantic/installed.js";
import { cosinesTo, isForModel } from "../../dist/recall/semantic/prompt-meaning.js";
import { storePathsOf } from "../../dist/store/home/store-paths.js";
import { networkEnv } from "../../test/support/network.js";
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

const options = { model: { type: "boolean" }, from: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const hasModel = values.model || values.from !== undefined;
const groups = readGroups(positionals[0]);
const workspace = createWorkspace();
const home = join(workspace.root, ".kedge");
const tallies = new Map();

/** The keys of the memories that a prompt gets by words alone, and with the model. */
async function choose(engine, prompt) {
  const text = searchedPart(prompt);
  if (topicTerms(text).length === 0) return [[], []];
  const scope = { isolated: false };
  const query = analyseQuestion(engine.catalog.db, text);
  const asked = { home, installed_ms: installedMs(home), root: engine.storePaths.root, agent: "claude", text };
  const meaning = hasModel && isForModel(text) ? await findMeaning(asked) : undefined;
  const chosen = (known) => {
    const ranked = rankForHook(engine, query, scope, NO_RANKING_CONTEXT, known);
    const docs = ranked.map(({ doc }) => doc);
    const cosines = known && cosinesTo(engine.catalog.db, known, docs);
    return byMeaning(strongMatches(engine, query, scope, ranked), known, { engine, scope, query, ranked, cosines });
  };
  return (hasModel ? [undefined, meaning] : [undefined])
    .map(chosen)
    .map((entries) => entries.slice(0, LIMITS.promptMatches).map(({ key }) => key));
}

try {
  if (hasModel) await installModel({ from: values.from, env: { ...networkEnv(), ...workspace.env } });
  for (const size of SIZES) {
    for (const group of groups) {
      const { memories, queries } = sample(group, size);
      const path = join(workspace.root, `${group.set}-${group.name}-${size}`);
      const store = await openStore({ path, env: workspace.env });
      await store.import(workspace.jsonLines("memories.jsonl", memories));
      if (hasModel) await store.embed();
      await store.close();
      const engine = openEngine(storePathsOf(home, path));
      const tally = async (name, prompts) => {
        const row = `${group.set.padEnd(12)}${(size === Infinity ? "all" : String(size)).padEnd(10)}${name.padEnd(14)}`;
        if (!tallies.has(row)) tallies.set(row, []);
        for (const prompt of prompts) {
          const { query = prompt, relevant = [] } = prompt;
          const choices = await choose(engine, query);
          tallies.get(row).push(choices.map((keys) => keys.map((key) => relevant.includes(key))));
        }
      };
      await tally("its own", queries);
      for (const other of groups.filter(({ set }) => set !== group.set)) {
        await tally(
          other.set,
          other.queries.map(({ query }) => query),
        );
        await tally("long, others'", pasted(other.memories));
      }
      await tally("small talk", SMALL_TALK);
      await engine.close();
    }
  }
} finally {
  workspace.remove();
}

const share = (items) =>
  items.length > 0 ? `${((100 * items.filter(Boolean).length) / items.length).toFixed(1)}%` : "";

/** Of the prompts, those that get anything and those that get an answer. Of the memories given, the answers. */
const figuresOf = (choices) =>
  [choices.map((given) => given.length > 0), choices.map((given) => given.includes(true)), choices.flat()].map(share);

const methods = hasModel ? [0, 1] : [0];
const columns = (cells) => cells.map((cell) => cell.padStart(10)).join("");
if (hasModel) console.log(`${"by words".padStart(73)}${"with the model".padStart(30)}`);
const heading = `${"store".padEnd(12)}${"memories".padEnd(10)}${"prompts".padEnd(14)}  count`;
console.log(heading + columns(methods.flatMap(() => ["injected", "answered", "right"])));
for (const [row, results] of [...tallies].sort(([a], [b]) => a.localeCompare(b))) {
  const figures = methods.flatMap((method) => figuresOf(results.map((choices) => choices[method])));
  console.log(`${row}${String(results.length).padStart(7)}${columns(figures)}`);
}
