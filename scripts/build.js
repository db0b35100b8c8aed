// Builds dist/: the library as ES modules with types, and the command as one CommonJS bundle for each way in.
// Bundles start much sooner than a tree of modules, and Node 20 starts CommonJS sooner than ESM.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** What is loaded on demand from a bundle of its own. */
const BUNDLES = {
  "src/hooks/run-command.ts": "hook",
  "src/hooks/run-capturing.ts": "capture",
  "src/hooks/switch-route.ts": "switch-route",
  "src/cli/main.ts": "cli",
  "src/cli/check-instructions.ts": "instructions",
  "src/server.ts": "server",
  "src/mcp/serve.ts": "mcp",
  "src/web/serve.ts": "web",
  "src/hub/http/serve.ts": "hub",
  "src/capture/distil/sdks.ts": "sdks",
  "src/platform/http/proxy.ts": "proxy",
  "src/code/instructions/markdown-parser.ts": "markdown",
  "src/recall/index/snowball.ts": "snowball",
};

const SQLITE_BINARIES = "node_modules/@photostructure/sqlite/prebuilds";

const separateBundles = {
  name: "separate-bundles",
  setup(bundler) {
    const names = new Map(Object.entries(BUNDLES).map(([path, name]) => [resolve(path), name]));
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, kind, resolveDir }) => {
      const name = kind === "dynamic-import" && names.get(resolve(resolveDir, path));
      return name ? { path: `./${name}.cjs`, external: true } : undefined;
    });
  },
};

// Kedge words its own refusals, and zod's translations are a third of the command's code.
const withoutTranslations = {
  name: "without-translations",
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: "export {};" }));
  },
};

// Loading node:module takes a hook most of a millisecond, and the bundles share a folder, so each one's `require` will do.
const ownRequire = {
  name: "own-require",
  setup(bundler) {
    const contents = `import { dirname } from "node:path";
      export const createRequire = (file) =>
        dirname(file) === dirname(__filename) ? require : require("module").createRequire(file);`;
    bundler.onResolve({ filter: /^node:module$/ }, ({ path, importer }) =>
      importer.includes("node_modules") ? undefined : { path, namespace: "own-require" },
    );
    bundler.onLoad({ filter: /./, namespace: "own-require" }, () => ({ contents }));
  },
};

/** Includes the licences of code that a package has copied in. One with no such file is known by its manifest. */
function noticeFor(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { recursive: true })
    .filter((path) => /^(licen[cs]e|notice)(-\w+)?(\.md|\.txt)?$/i.test(basename(path)))
    .sort()
    .map((path) => readFileSync(join(folder, path), "utf8"));
  const terms = texts.length > 0 ? texts : [`By ${author?.name ?? author}, under the ${license} licence.`];
  return [`${name} ${version}`, ...terms].join("\n\n");
}

function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map(noticeFor);
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `The bundles here contain these packages.\n\n${notices.join("\n\n")}`);
}

/** As `loadCached` wants it: one function, in ASCII, which V8 holds in half the memory and need not copy. */
async function wrapForCache(file) {
  const { code } = await transform(readFileSync(file), { minify: true, format: "cjs", target: "node20" });
  const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(
    file,
    `(function(module,exports,require,__filename){${code.replace(/[\u0080-\uffff]/g, escapeUnit)}\n})`,
  );
}

/**
 * Only the driver's binaries are shipped. As a dependency it would bring an install script and 11 MB of source,
 * and declare that it needs Node 22, though the binaries need only Node-API 8. Its version is exact for that reason.
 */
function copySqliteBinaries() {
  for (const system of readdirSync(SQLITE_BINARIES)) {
    for (const name of readdirSync(join(SQLITE_BINARIES, system))) {
      cpSync(join(SQLITE_BINARIES, system, name), `dist/sqlite/${system}${name.includes("musl") ? "-musl" : ""}.node`);
    }
  }
}

rmSync("dist", { recursive: true, force: true });
copySqliteBinaries();
const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin", "tsc"), "--noCheck"], { stdio: "inherit" });

const ENTRIES = { "src/kedge.ts": "kedge", yaml: "yaml/index", unbash: "unbash", ...BUNDLES };
const { metafile } = await build({
  entryPoints: Object.entries(ENTRIES).map(([path, out]) => ({ in: path, out })),
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__filename" },
  // PGlite loads its WebAssembly from beside its own code. pg only looks for pg-native when asked to.
  external: ["@electric-sql/pglite", "pg-native"],
  plugins: [separateBundles, withoutTranslations, ownRequire],
  metafile: true,
  logLevel: "warning",
});
// The SDKs, undici, the Markdown parser and the stemmers are not installed with Kedge, so the library uses their bundles.
writeFileSync(
  "dist/code/instructions/markdown-parser.js",
  'import bundle from "../../markdown.cjs";\nexport const { parseBlocks } = bundle;\n',
);
writeFileSync("dist/capture/distil/sdks.js", 'export * from "../../sdks.cjs";\n');
writeFileSync("dist/platform/http/proxy.js", 'export * from "../../proxy.cjs";\n');
rmSync("dist/recall/index/snowball.js");
for (const name of ["hook", "capture", "cli", "server", "mcp"]) await wrapForCache(`dist/${name}.cjs`);
// These are parsed afresh at each run: the entry point, which loads the cached bytecode, and what needs no home to keep any in.
for (const name of ["kedge", "instructions", "markdown", "snowball", "unbash", "yaml/index"]) {
  const file = `dist/${name}.cjs`;
  writeFileSync(file, (await transform(readFileSync(file), { minify: true, format: "cjs", target: "node20" })).code);
}
chmodSync("dist/kedge.cjs", 0o755);

const page = await build({
  entryPoints: [
    { in: "src/web/page/main.tsx", out: "app" },
    { in: "src/web/page/styles/app.css", out: "app" },
  ],
  outdir: "dist/page",
  bundle: true,
  target: ["chrome123", "firefox121", "safari17.5"],
  minify: true,
  charset: "utf8",
  metafile: true,
  logLevel: "warning",
});
writeNotices([SQLITE_BINARIES, ...Object.keys({ ...metafile.inputs, ...page.metafile.inputs })]);
