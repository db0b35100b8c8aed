import { execFileSync } from "node:child_process";
import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { replaceFile } from "../../src/platform/durable.ts";
import { scratchDir } from "../support/sandbox.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const CLIENT = here("client.js");
const LIBRARY = here("../../dist/index.js");
/** In the checkout, so that it finds the packages. */
const BUNDLE = here("../../.cache/library.cjs");

/** The built library as `loadCached` wants it, with its bytecode saved. That way client.js starts several times sooner. */
export function bundleLibrary() {
  if (modified(BUNDLE) > modified(LIBRARY)) return BUNDLE;
  const { outputFiles } = buildSync({
    entryPoints: [LIBRARY],
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: [here("../../dist/capture/distil/sdks.js")],
    define: { "import.meta.url": JSON.stringify(pathToFileURL(BUNDLE)) },
    supported: { "dynamic-import": false },
    write: false,
  });
  const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = outputFiles[0].text.replace(/[\u0080-\uffff]/g, escapeUnit);
  mkdirSync(dirname(BUNDLE), { recursive: true });
  // Another worker may be starting it.
  replaceFile(BUNDLE, `(function(module,exports,require){${code}\n})`);

  const home = scratchDir();
  const location = { home, path: join(home, "store"), env: {} };
  const request = { location, calls: [["remember", { body: "Otters swim." }]], keepsBytecode: true };
  execFileSync(process.execPath, [CLIENT, BUNDLE, JSON.stringify(request)], { cwd: home, env: {} });
  return BUNDLE;
}
