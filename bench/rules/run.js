// usage: npm run bench:rules [-- --errors dev|held-out]   Exits 1 if the held-out set misses a target.
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { buildSync } from "esbuild";
import { OVERLAP, readSet, SETS, score, TARGET } from "./score.js";

const options = new Command("bench:rules")
  .addOption(new Option("--errors <set>", "list the set's wrong and missed rules").choices(SETS))
  .parse()
  .opts();

// The package does not export the extractor, so it is bundled from source.
const entry = fileURLToPath(new URL("../../src/capture/rules/extract.ts", import.meta.url));
const [bundle] = buildSync({ entryPoints: [entry], bundle: true, format: "esm", write: false }).outputFiles;
const { extractRules } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

const percent = (share) => `${(share * 100).toFixed(1)}%`;

console.log("Prompts are model-written and model-labelled. Only the held-out set never informed the code.");
console.log(`A rule is right when it and its label share ${OVERLAP * 100}% of the longer one's text.`);
for (const name of SETS) {
  const set = readSet(name);
  const { right, wrong, missed, precision, recall } = score(set, extractRules);
  const empty = set.filter(({ labels }) => labels.length === 0).length;
  console.log(
    `${name}: ${set.length} prompts (${empty} with no rule), precision ${percent(precision)}` +
      ` (${right}/${right + wrong.length}), recall ${percent(recall)} (${right}/${right + missed.length})`,
  );
  if (options.errors === name) {
    for (const rule of wrong) console.log(`  wrong: ${rule}`);
    for (const label of missed) console.log(`  missed: ${label}`);
  }
  if (name === "held-out" && !(precision >= TARGET.precision && recall >= TARGET.recall)) process.exitCode = 1;
}
