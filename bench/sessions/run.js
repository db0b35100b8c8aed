// Replays real sessions through the hooks, and measures whether what Kedge says is worth reading.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { KEDGE } from "../support/workspace.js";
import { cloneOf, findData, projectsIn, readLabelledPrompts, readSessions } from "./data.js";
import { activeRules, figures } from "./figures.js";
import { judgedFigures } from "./judged-figures.js";
import { replayText } from "./print-replay.js";
import { replay } from "./replay.js";
import { readLabels, writeTaskFiles } from "./task-files.js";
import { shorten } from "./text.js";

const USAGE = `npm run bench:sessions -- [options]
  --data DIR      the sessions and their labelled prompts (default: real/sessions in KEDGE_FIXTURES)
  --clones DIR    a folder of clones named OWNER+NAME: replay with each repository's real history
  --project NAME  only this project (repeatable)
  --out DIR       write each replay as text and JSON, the figures, and the judges' task files
  --labels DIR    the judges' and the stand-in agent's answers, in files that end in .jsonl
  --score-only    take the replays from --out, and do not play them again
  --kedge FILE    another build's kedge.cjs
  --fast          run the hooks in one long-lived process
  --model         install the model, and send prompts to a server that runs it
  --from FOLDER   with --model: copy the model from here
  --jobs COUNT    projects to play at once (default: 1)
  --quiet         print only the figures`;

const OPTIONS = {
  data: { type: "string" },
  clones: { type: "string" },
  project: { type: "string", multiple: true },
  out: { type: "string" },
  labels: { type: "string" },
  "score-only": { type: "boolean" },
  kedge: { type: "string", default: KEDGE },
  fast: { type: "boolean" },
  model: { type: "boolean" },
  from: { type: "string" },
  jobs: { type: "string", default: "1" },
  quiet: { type: "boolean" },
  help: { type: "boolean" },
};

const PROGRESS_SESSIONS = 10;

async function playAll(projects, data, labels, { clones, out, kedge, fast, model, from, jobs, quiet }) {
  if (!existsSync(kedge)) throw new Error(`There is no ${kedge}. Build it first.`);
  if (!(Number(jobs) >= 1)) throw new Error("--jobs takes a number, of at least 1.");
  const cloned = projects.map((project) => clones && cloneOf(data, project, clones));
  const replays = [];
  const queue = projects.entries();
  const work = async () => {
    for (const [index, project] of queue) {
      const start = performance.now();
      const how = { kedge: resolve(kedge), fast, model, from: from && resolve(from), labels };
      const sessions = [...readSessions(data, project)];
      const seconds = () => Math.round((performance.now() - start) / 1000);
      const onProgress = (count) => {
        if (count % PROGRESS_SESSIONS === 0)
          console.error(`${project}: ${count} of ${sessions.length}, ${seconds()} s`);
      };
      const played = await replay(project, sessions, { ...how, clone: cloned[index], onProgress });
      replays[index] = played;
      console.error(`Played ${project} in ${seconds()} s.`);
      if (!quiet) console.log(replayText(played));
      if (!out) continue;
      writeFileSync(join(out, `${project}.txt`), replayText(played));
      writeFileSync(join(out, `${project}.json`), JSON.stringify(played, null, 1));
    }
  };
  await Promise.all(Array.from({ length: Number(jobs) }, work));
  return replays;
}

function readReplays(projects, out) {
  const files = out ? projects.map((project) => join(out, `${project}.json`)).filter(existsSync) : [];
  if (files.length === 0) throw new Error("--score-only needs the --out folder of an earlier run.");
  return files.map((file) => JSON.parse(readFileSync(file, "utf8")));
}

function printFigures(title, rows) {
  console.log(`\n${title}`);
  for (const [name, value] of Object.entries(rows)) console.log(`  ${name.padEnd(44)}${value}`);
}

function score(replays, labelled, labels) {
  const groups = replays.map((played) => [played.project, [played]]);
  if (replays.length > 1) groups.push(["all", replays]);
  return groups.map(([name, group]) => {
    const counted = figures(group, labelled);
    const judged = labels.size > 0 ? judgedFigures(group, labels) : undefined;
    const rules = group.length === 1 ? activeRules(group[0], labelled) : undefined;
    printFigures(`${name} (which prompts state a rule is model-labelled)`, counted);
    for (const { verdict, text } of rules ?? []) console.log(`    ${verdict} rule: ${shorten(text, 140)}`);
    if (judged) printFigures(`${name}, model-labelled`, judged);
    return { name, counted, judged, rules };
  });
}

async function main() {
  const { values: options } = parseArgs({ options: OPTIONS });
  if (options.help) return console.log(USAGE);
  const { out } = options;
  const data = findData(options.data, process.env);
  const known = projectsIn(data);
  const projects = options.project ?? known;
  const unknown = projects.find((project) => !known.includes(project));
  if (unknown) throw new Error(`There is no project ${unknown}. Choose from ${known.join(", ")}.`);
  const labels = readLabels(options.labels);
  if (out) mkdirSync(out, { recursive: true });
  const replays = options["score-only"] ? readReplays(projects, out) : await playAll(projects, data, labels, options);
  const scores = score(replays, readLabelledPrompts(data), labels);
  if (!out) return;
  writeFileSync(join(out, "figures.json"), JSON.stringify(scores, null, 1));
  const files = writeTaskFiles(join(out, "tasks"), replays, labels);
  console.log(`\nTask files that wait for a judge: ${files.length}, in ${join(out, "tasks")}`);
}

await main().catch((error) => {
  console.error(error instanceof TypeError && !error.code ? error : error.message);
  process.exitCode = 1;
});
