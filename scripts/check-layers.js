// Checks that imports under src/ point down the layers, form no cycle and keep out of the store's insides.
// Usage: node scripts/check-layers.js [SRC]
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { extname, join, posix, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseAst } from "vitest/node";

/** Stands for the files directly in src/. */
const ENTRY_POINTS = ".";

/** Top to bottom. The folders of one layer may import each other only where it says so. */
const LAYERS = [
  { folders: [ENTRY_POINTS] },
  { folders: ["cli", "mcp", "hooks", "web", "hub/http"] },
  { folders: ["api"] },
  {
    folders: ["setup", "capture", "dreams", "review", "transfer", "sync", "hub/service", "doctor"],
    importEachOther: true,
  },
  { folders: ["recall"] },
  { folders: ["code"] },
  { folders: ["clients"] },
  { folders: ["store"] },
  { folders: ["ledger"] },
  { folders: ["platform"] },
  { folders: ["model"] },
];

/** The only parts of Node that model/ may use. */
const WITHOUT_IO = /^(node:)?(assert|buffer|crypto|events|path|string_decoder|url|util|vm)(\/|$)/;

function folderOf(file) {
  if (!file.includes("/")) return ENTRY_POINTS;
  const listed = LAYERS.flatMap(({ folders }) => folders).find((folder) => file.startsWith(`${folder}/`));
  return listed ?? file.split("/")[0];
}

const depthOf = (folder) => LAYERS.findIndex(({ folders }) => folders.includes(folder));

/** The node that names a module: in an import or re-export of any form, or in a call of `require`. */
function moduleNameIn(node) {
  if (node.type === "CallExpression" && node.callee.name === "require") return node.arguments[0];
  return node.type === "TSExternalModuleReference" ? node.expression : node.source;
}

function* importsIn(node) {
  if (typeof node !== "object" || node === null) return;
  const name = moduleNameIn(node);
  // The fixed start of a template is enough to tell its folder.
  const specifier = name?.value ?? name?.quasis?.[0].value.cooked;
  if (typeof specifier === "string") yield { specifier, offset: name.start };
  for (const child of Object.values(node)) yield* importsIn(child);
}

/** The files of store/ that other folders may import, each with who may, unless all may. */
const STORE_SURFACE = {
  "store/index.ts": undefined,
  "store/home/index.ts": undefined,
  "store/erasure/index.ts": undefined,
  "store/sharing/index.ts": undefined,
  "store/transcripts/index.ts": undefined,
  "store/brain/index.ts": undefined,
  "store/maintenance.ts": [ENTRY_POINTS, "api", "doctor", "review", "transfer"],
};

function faultInStoreImport(from, target) {
  if (!(target in STORE_SURFACE)) return "that is private to the store; import its index.ts";
  return STORE_SURFACE[target]?.includes(from) === false ? `${from} may not use the store's own files` : undefined;
}

function faultInImport(file, specifier) {
  const from = folderOf(file);
  if (isBuiltin(specifier)) return from === "model" && !WITHOUT_IO.test(specifier) ? "model does no I/O" : undefined;
  if (specifier !== "kedge" && !specifier.startsWith(".")) return undefined;

  const target = specifier === "kedge" ? "index.ts" : posix.join(posix.dirname(file), specifier);
  if (target === "../package.json") return undefined;
  const to = folderOf(target);
  if (depthOf(to) < 0) return "it is in no layer";
  if (to === "store" && depthOf(from) < depthOf(to)) return faultInStoreImport(from, target);
  if (to === from || depthOf(to) > depthOf(from)) return undefined;
  if (depthOf(to) < depthOf(from)) return `${to === ENTRY_POINTS ? "an entry point" : to} is above ${from}`;
  return LAYERS[depthOf(from)].importEachOther ? undefined : `${from} and ${to} may not import each other`;
}

/** What each file imports, types included. */
const graph = new Map();

const CATALOG_SQL =
  /\b(?:FROM|JOIN|INTO|UPDATE)\s+(memories|files|changes|reviews|transcripts|dreams|proposals|bars|progress|revisions)\b/g;

const lineAt = (text, offset) => text.slice(0, offset).split("\n").length;

/** The hub has a database of its own, with some of the same names. */
function faultsInSql(file, text) {
  if (["store", "hub/service"].includes(folderOf(file))) return [];
  return [...text.matchAll(CATALOG_SQL)].map(
    (match) => `${file}:${lineAt(text, match.index)}: names the store's table ${match[1]}; ask the Catalog instead`,
  );
}

function faultsInFile(root, file) {
  if (depthOf(folderOf(file)) < 0) return [`${file}: ${folderOf(file)} is in no layer; add it to check-layers.js`];
  const text = readFileSync(join(root, file), "utf8");
  const program = parseAst(text, { lang: extname(file).endsWith("x") ? "tsx" : "ts" }, file);
  const imports = [...importsIn(program)];
  graph.set(
    file,
    imports.map(({ specifier }) => posix.join(posix.dirname(file), specifier)),
  );
  const faults = imports.flatMap(({ specifier, offset }) => {
    const fault = faultInImport(file, specifier);
    return fault ? [`${file}:${lineAt(text, offset)}: imports ${specifier}, but ${fault}`] : [];
  });
  return [...faults, ...faultsInSql(file, text)];
}

function cycles() {
  const [found, done] = [[], new Set()];
  const visit = (file, trail) => {
    if (trail.includes(file))
      found.push(`a cycle of imports: ${[...trail.slice(trail.indexOf(file)), file].join(" > ")}`);
    if (done.has(file)) return;
    done.add(file);
    for (const imported of graph.get(file) ?? []) visit(imported, [...trail, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return found;
}

const root = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const files = readdirSync(root, { recursive: true })
  .map((path) => path.replaceAll(sep, "/"))
  .filter((path) => /\.[cm]?[jt]sx?$/.test(path));
const faults = [...files.sort().flatMap((file) => faultsInFile(root, file)), ...cycles()];

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The imports of ${files.length} files keep to the layers.`);
