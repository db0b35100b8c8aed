// What a release has exported is kept for ever. surface.txt gains lines on purpose (`vitest -u`), and never loses one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { expect, test } from "vitest";
import * as library from "../../src/index.ts";
import { scratchDir } from "../support/sandbox.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const ENTRY = join(ROOT, "dist/index.d.ts");

/** Every declaration that the library's names reach, down to each field, without the comments. */
function declarations() {
  const folder = scratchDir();
  const compilerOptions = {
    module: "nodenext",
    lib: ["es2024"],
    skipLibCheck: true,
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  };
  const configObject = {
    projectFolder: ROOT,
    mainEntryPointFilePath: ENTRY,
    newlineKind: "lf",
    compiler: { overrideTsconfig: { compilerOptions, files: [ENTRY] } },
    apiReport: { enabled: true, includeForgottenExports: true, reportFolder: folder, reportTempFolder: folder },
  };
  const config = ExtractorConfig.prepare({ configObject, packageJsonFullPath: join(ROOT, "package.json") });
  Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => Object.assign(message, { handled: true }),
  });
  const [, report] = /```ts\n(.*)```/s.exec(readFileSync(join(folder, "kedge.api.md"), "utf8"));
  return report.replace(/^ *(\/\/.*)?\n/gm, "");
}

test("the library's declarations are the ones that were promised", async () => {
  await expect(declarations()).toMatchFileSnapshot("surface.txt");
});

test("it exports no value that its declarations leave out", () => {
  const pinned = readFileSync(new URL("surface.txt", import.meta.url), "utf8");
  const declared = [...pinned.matchAll(/^export (?:function|const) (\w+)/gm)].map(([, name]) => name);
  expect(Object.keys(library).sort()).toEqual([...declared, "KedgeError"].sort());
});
