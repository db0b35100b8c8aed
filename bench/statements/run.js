// usage: npm run bench:statements -- STATEMENTS_DIR CLONES_DIR [--kedge PATH --only PART --repo NAME --list --no-rival]
import { resolve } from "node:path";
import { Command, Option } from "commander";
import { createWorkspace, KEDGE } from "../support/workspace.js";
import { readRepositories } from "./data.js";
import { runFacts } from "./facts.js";
import { runLive } from "./live.js";
import { runPublished } from "./published.js";
import { runSpeed } from "./speed.js";

const PARTS = { facts: runFacts, published: runPublished, live: runLive, speed: runSpeed };

const command = new Command("bench:statements")
  .argument("<statements>", "the folder that holds statements.jsonl and live.jsonl")
  .argument("<clones>", "the folder that holds a clone of each repository, as OWNER+NAME or NAME")
  .option("--kedge <path>", "another build's dist/kedge.cjs", KEDGE)
  .addOption(new Option("--only <part>", "one part").choices(Object.keys(PARTS)))
  .option("--repo <name>", "one repository, as OWNER/NAME or NAME")
  .option("--list", "list each miss and false alarm")
  .option("--no-rival", "leave out ctxlint, which takes most of the time of the live part")
  .parse();
const options = command.opts();

const workspace = createWorkspace(resolve(options.kedge));
try {
  const repositories = readRepositories(...command.args, options.repo);
  for (const part of options.only ? [options.only] : Object.keys(PARTS)) {
    await PARTS[part](workspace, repositories, options);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  workspace.remove();
}
