// usage: npm run bench:staleness [-- --set dev|held-out --only PACKAGE --errors --keep]   Exits 1 if a target is missed.
import { Command, Option } from "commander";
import { createWorkspace } from "../support/workspace.js";
import { PACKAGES } from "./releases.js";
import { replay, stateFacts } from "./replay.js";
import { table, targets, wrongVerdicts } from "./report.js";
import { DEV_WORDING } from "./wording-dev.js";
import { HELD_OUT_WORDING } from "./wording-held-out.js";

const WORDING = { dev: DEV_WORDING, "held-out": HELD_OUT_WORDING };

const names = Object.values(PACKAGES).flatMap((releases) => releases.map(({ name }) => name));
const options = new Command("bench:staleness")
  .addOption(
    new Option("--set <name>", "the packages and wording to use").choices(Object.keys(PACKAGES)).default("dev"),
  )
  .addOption(new Option("--only <package>", "one package, with the wording of its own set").choices(names))
  .option("--errors", "list each wrong verdict")
  .option("--keep", "keep the scratch folders")
  .parse()
  .opts();

function runPackage(workspace, release, templates) {
  const { facts, candidates, ambiguous } = stateFacts(release, templates);
  const moved = facts.filter((fact) => fact.moved).length;
  console.log(
    `${release.name} ${release.from} → ${release.to}: ${facts.length} of ${candidates} facts sampled` +
      ` (${moved} true of moved code), ${ambiguous} left out as ambiguous`,
  );
  const results = replay(workspace, release, facts);
  if (options.errors) for (const entry of wrongVerdicts(results)) console.log(entry);
  return results;
}

const workspace = createWorkspace();
try {
  const packages = Object.entries(PACKAGES).flatMap(([set, releases]) =>
    releases
      .filter(({ name }) => (options.only ? name === options.only : set === options.set))
      .map((release) => [release.name, runPackage(workspace, release, WORDING[set])]),
  );
  const all = packages.flatMap(([, facts]) => facts);
  const kinds = Object.keys(DEV_WORDING).map((kind) => [`  ${kind}`, all.filter((fact) => fact.kind === kind)]);
  console.log(`\n${table([...packages, ["total", all], ...kinds])}\n`);
  for (const { met, line } of targets(all)) {
    console.log(line);
    if (!met) process.exitCode = 1;
  }
} finally {
  if (options.keep)
    console.log(`Kept ${workspace.root}: a repo for each package, to be used with that folder as HOME.`);
  else workspace.remove();
}
