import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// The package finds itself by name, which works alike from the source, the library and the bundles.
const require = createRequire(import.meta.url);
const manifest = require.resolve("kedge/package.json");

/** The `kedge` command's file. */
export const PROGRAM: string = join(dirname(manifest), "dist", "kedge.cjs");
export const VERSION: string = require(manifest).version;
