// Measures whether the hooks deliver the decision that a bug's fix must follow, from past chats and from commits.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { readJsonLines } from "../sessions/data.js";
import { createScratchProject } from "../sessions/scratch-project.js";
import { KEDGE } from "../support/workspace.js";
import { chatText, measure, sourceFinder } from "./measure.js";
import { resultsTable, taskText } from "./print.js";
import { buildRepository } from "./repository.js";
import { ask, playChats } from "./sessions.js";

const USAGE = `npm run bench:decisions -- DIR [CLONES] [options]
  DIR             holds tasks.jsonl and decoys.jsonl.gz
  CLONES          a folder of clones named OWNER+NAME; the history of mahmoud+boltons is the base, if it is there
  --source NAME   only the tasks of this source (repeatable)
  --show          print what each task got
  --seed TEXT     another order of chats and commits
  --kedge FILE    another build's kedge.cjs
  --model         install the model, and send prompts to a server that runs it
  --from FOLDER   with --model: copy the model from here`;

const OPTIONS = {
  source: { type: "string", multiple: true },
  show: { type: "boolean" },
  seed: { type: "string", default: "1" },
  kedge: { type: "string", default: KEDGE },
  model: { type: "boolean" },
  from: { type: "string" },
  help: { type: "boolean" },
};
const HOSTS = ["claude", "codex"];

/** The results of one store, by client. */
async function runStore(tasks, decoys, base, { kedge, model, from, seed }) {
  const how = { kedge: resolve(kedge), fast: true, model, from: from && resolve(from) };
  const project = createScratchProject(how, (place) => buildRepository(place, tasks, base, seed));
  try {
    await playChats(project, tasks, decoys, seed);
    project.json("refresh");
    const messages = project.git("log", "-z", "--format=%B").split("\0");
    const findSource = sourceFinder([
      ...tasks.map((task) => ({ task, text: task.commit ?? chatText(task.chats.flat()) })),
      ...messages.map((text) => ({ origin: "repository", text })),
      ...decoys.map(({ turns }) => ({ origin: "decoy", text: chatText(turns) })),
    ]);
    const results = Object.fromEntries(HOSTS.map((host) => [host, []]));
    for (const host of HOSTS) {
      for (const task of tasks) results[host].push(measure(task, await ask(project, task, host), findSource));
    }
    for (const line of project.loggedErrors()) console.error(`Kedge logged: ${line}`);
    return results;
  } finally {
    project.remove();
  }
}

async function main() {
  const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (options.help) return console.log(USAGE);
  const [data, clones] = positionals;
  if (!data || !existsSync(join(data, "tasks.jsonl"))) throw new Error(`Name a folder with tasks.jsonl.\n${USAGE}`);
  if (!existsSync(options.kedge)) throw new Error(`There is no ${options.kedge}. Build it first.`);
  const tasks = readJsonLines(join(data, "tasks.jsonl"));
  const decoys = readJsonLines(join(data, "decoys.jsonl.gz"));
  const known = [...new Set(tasks.map(({ source }) => source))].sort();
  const sources = options.source ?? known;
  const unknown = sources.find((source) => !known.includes(source));
  if (unknown) throw new Error(`There is no source ${unknown}. Choose from ${known.join(", ")}.`);
  const base = clones && [resolve(clones, "mahmoud+boltons")].find(existsSync);
  const stores = await Promise.all(
    sources.map((source) =>
      runStore(
        tasks.filter((task) => task.source === source),
        decoys,
        base,
        options,
      ),
    ),
  );
  for (const host of options.show ? HOSTS : []) {
    for (const result of stores.flatMap((store) => store[host])) console.log(taskText(host, result));
  }
  for (const host of HOSTS) {
    const columns = Object.fromEntries(sources.map((source, index) => [source, stores[index][host]]));
    console.log(`\n${resultsTable(`Asked as ${host}`, columns)}`);
  }
  console.log("\nTokens are characters / 4, of all that hooks add. The counts of lines leave out the briefing.");
  console.log(base ? "The base is the history of boltons." : "There is no clone of boltons, so all modules are stubs.");
}

await main().catch((error) => {
  console.error(error instanceof TypeError && !error.code ? error : error.message);
  process.exitCode = 1;
});
