import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

test("every benchmark imports only what exists, since CI runs none of them", async () => {
  const { scripts } = JSON.parse(readFileSync(`${ROOT}package.json`));
  const entryPoints = Object.values(scripts).flatMap((script) => script.match(/bench\/\S+\.js/) ?? []);
  const options = { bundle: true, write: false, platform: "node", format: "esm", packages: "external" };
  const { outputFiles } = await build({ ...options, absWorkingDir: ROOT, entryPoints, outdir: "unwritten" });
  expect(outputFiles.length).toBe(Object.keys(scripts).filter((name) => name.startsWith("bench")).length);
});
