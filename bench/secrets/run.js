// usage: npm run bench:secrets -- [--data DIR] [--dist DIR]   `--dist` measures another build.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { findData } from "../sessions/data.js";
import { readSet, sharesRemoved } from "./forms.js";
import { readRealTexts } from "./real-texts.js";

const { values } = parseArgs({ options: { data: { type: "string" }, dist: { type: "string", default: "dist" } } });
const texts = readRealTexts(findData(values.data, process.env));
const { createRedactor } = await import(pathToFileURL(resolve(values.dist, "model/redaction/redact.js")));
const redact = createRedactor();
const damaged = (all) => `${all.filter((text) => redact(text).text !== text).length} of ${all.length}`;

for (const name of ["development", "held-out"]) {
  const { forms, innocent } = readSet(name);
  const share = sharesRemoved(redact, forms).reduce((sum, one) => sum + one) / forms.length;
  console.log(
    `${name}: ${(100 * share).toFixed(1)}% of ${forms.length} forms removed; ${damaged(innocent)} notes damaged`,
  );
}
console.log(`real prompts, replies and statements: ${damaged(texts)} damaged`);

function cpuMs(text) {
  const before = process.cpuUsage();
  redact(text);
  return process.cpuUsage(before).user / 1000;
}

const inputs = { "real text": texts.join("\n"), "pw=": "pw=", "key Summer24 ": "key Summer24 ", "\\n": "\\n" };
for (const [name, unit] of Object.entries(inputs)) {
  const [, small, large] = [128, 128, 1024].map((kib) => cpuMs("".padEnd(kib * 1024, unit)));
  console.log(
    `${name}: 8 times the text takes ${(large / small).toFixed(1)} times as long (${large.toFixed(0)} ms for 1 MiB)`,
  );
}
