// Finds the regular expressions of a source tree. Those that are built from parts are built here too, by their own code.
import { readdirSync, readFileSync } from "node:fs";
import { extname, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { parseAst } from "vitest/node";
import { EXAMPLES } from "./examples.js";

/** Files that hold a program as text, each with the code that gives it. */
const PROGRAMS = { "clients/opencode/plugin.ts": `pluginText(["node"])` };

const loaderOf = (file) => (extname(file).endsWith("x") ? "tsx" : "ts");

function* nodesIn(node, parents = []) {
  if (typeof node !== "object" || node === null) return;
  if (node.type) yield [node, parents];
  const trail = node.type ? [node, ...parents] : parents;
  for (const child of Object.values(node)) if (typeof child === "object") yield* nodesIn(child, trail);
}

/** Code for a function of an example, which builds the expression as the function that holds it would. */
function builderOf(site, parents, text) {
  const code = ({ start, end }) => text.slice(start, end);
  const constants = parents
    .filter(({ type }) => type === "BlockStatement")
    .reverse()
    .flatMap(({ body }) => body.filter(({ kind, end }) => kind === "const" && end <= site.start))
    .flatMap(({ declarations }) => declarations.filter(({ id }) => id.type === "Identifier"));
  const namesIn = (root) =>
    [...nodesIn(root)].flatMap(([node, [parent]]) =>
      node.type === "Identifier" && (parent?.property !== node || parent.computed) ? node.name : [],
    );
  return (given) => {
    const needed = new Set(namesIn(site));
    let body = `return ${code(site)};`;
    for (const { id, init } of constants.toReversed()) {
      if (!needed.has(id.name) || given.includes(id.name)) continue;
      for (const name of namesIn(init)) needed.add(name);
      body = `const ${id.name} = ${code(init)}; { ${body} }`;
    }
    return `({ ${given.join()} }) => { ${body} }`;
  };
}

/** A literal whose `source` is taken is a part, and is checked in what is built from it. */
function sitesIn(file, text) {
  return [...nodesIn(parseAst(text, { lang: loaderOf(file) }, file))].flatMap(([node, parents]) => {
    const isLiteral = node.regex && parents[0].property?.name !== "source";
    if (!isLiteral && node.callee?.name !== "RegExp") return [];
    const lines = text.slice(0, node.start).split("\n");
    const site = { file, line: lines.length, lineAbove: lines.at(-2) ?? "" };
    return isLiteral
      ? { ...site, patterns: [{ source: node.regex.pattern, flags: node.regex.flags }] }
      : { ...site, builder: builderOf(node, parents, text) };
  });
}

/** Runs the code that `additions` has for each file at that file's end, and gives the values by file. */
async function evaluate(root, additions) {
  const entries = [...additions.keys()].map((file, at) => [JSON.stringify(file), `value${at}`]);
  const imports = entries.map(([file, name]) => `import { added as ${name} } from "./${file.slice(1)};`);
  const contents = `${imports.join("")} export default { ${entries.map((entry) => entry.join(":"))} };`;
  const byPath = new Map([...additions].map(([file, code]) => [join(root, file), code]));
  const load = ({ path }) =>
    byPath.has(path)
      ? { contents: `${readFileSync(path, "utf8")}\nexport const added = ${byPath.get(path)};`, loader: loaderOf(path) }
      : undefined;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
    define: { "import.meta.url": JSON.stringify(pathToFileURL(join(root, "index.js"))) },
    plugins: [{ name: "additions", setup: (plugin) => plugin.onLoad({ filter: /\.[jt]sx?$/ }, load) }],
  });
  return (await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`))
    .default;
}

/** Each place that makes a regular expression, with its `patterns`, or with the `error` that building them threw. */
export async function findPatterns(root) {
  const files = readdirSync(root, { recursive: true })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  const sites = files.sort().flatMap((file) => sitesIn(file, readFileSync(join(root, file), "utf8")));
  const built = sites.filter(({ builder }) => builder);
  const inputs = await evaluate(
    root,
    new Map(Object.entries({ ...EXAMPLES, ...PROGRAMS }).filter(([file]) => files.includes(file))),
  );
  const examplesOf = (file) => (file in EXAMPLES ? inputs[file] : [{}]);
  const buildersOf = (file) =>
    built.map((site) => (site.file === file ? site.builder(Object.keys(examplesOf(file)[0])) : "null"));
  const builders = await evaluate(root, new Map(built.map(({ file }) => [file, `[${buildersOf(file)}]`])));
  for (const [at, site] of built.entries()) {
    try {
      site.patterns = examplesOf(site.file).map(builders[site.file][at]);
    } catch (error) {
      site.error = error;
    }
  }
  const programs = Object.keys(PROGRAMS).filter((file) => file in inputs);
  const inPrograms = programs.flatMap((file) => sitesIn(`${file}, in its program`, inputs[file]));
  return [...sites, ...inPrograms];
}
