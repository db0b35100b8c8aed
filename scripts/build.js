// Builds dist/: the library as ES modules with types, and the command as one CommonJS bundle for each door.
// Bundles start much sooner than a tree of modules, and Node 20 starts CommonJS sooner than ESM.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const DOORS = { "./hooks/run.ts": "hook", "./cli/main.ts": "cli", "./mcp/serve.ts": "mcp" };

const separateDoors = {
  name: "separate-doors",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/\w+\/\w+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import" && path in DOORS ? { path: `./${DOORS[path]}.cjs`, external: true } : undefined,
    );
  },
};

// Kedge words its own refusals, and zod's translations are a third of the command's code.
const withoutTranslations = {
  name: "without-translations",
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: "export {};" }));
  },
};

function writeNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `The bundles here contain these packages.\n\n${notices.join("\n\n")}`);
}

rmSync("dist", { recursive: true, force: true });
const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin", "tsc"), "--noCheck"], { stdio: "inherit" });

const { metafile } = await build({
  entryPoints: [
    { in: "src/kedge.ts", out: "kedge" },
    ...Object.entries(DOORS).map(([path, out]) => ({ in: join("src", path), out })),
  ],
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
  // The driver is bundled too, which is why its version is exact: it must match the native module.
  external: ["@anthropic-ai/sdk", "@modelcontextprotocol/server", "bindings", "openai"],
  plugins: [separateDoors, withoutTranslations],
  metafile: true,
  logLevel: "warning",
});
chmodSync("dist/kedge.cjs", 0o755);
writeNotices(Object.keys(metafile.inputs));
