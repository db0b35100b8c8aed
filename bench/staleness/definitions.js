// What a release defines, read by parsers that the product does not use. A definition is
// { file, owner, name, type: "function" | "class" | "constant" | "other" }, and by its type:
//   params    names, without self or cls; null if one is a pattern and so has no name
//   calls     the last part of each name that it calls, except the language's own, such as `items` or `push`
//   mentions  every identifier in it
//   value     a constant's value, whatever its spelling; `text` is that spelling
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { javascriptDefinitions } from "./javascript.js";

const PYTHON_READER = fileURLToPath(new URL("python.py", import.meta.url));

/** The text of each JavaScript and Python file under `folder`, by its path there. */
export function readSources(folder, except = []) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(js|py)$/.test(entry.name))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .filter((path) => !except.includes(path))
    .sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

function pythonDefinitions(files) {
  if (files.length === 0) return [];
  const options = { input: JSON.stringify(files), encoding: "utf8", maxBuffer: 1 << 30 };
  return JSON.parse(execFileSync("python3", ["-I", "-W", "ignore", PYTHON_READER], options));
}

/** Every definition in `sources`, and a look-up of those that share a name. */
export function readDefinitions(sources) {
  const ending = (extension) => Object.entries(sources).filter(([file]) => file.endsWith(extension));
  const all = [
    ...ending(".js").flatMap(([file, text]) => javascriptDefinitions(file, text)),
    ...pythonDefinitions(ending(".py")),
  ];
  const byName = new Map(all.map(({ name }) => [name, []]));
  for (const definition of all) byName.get(definition.name).push(definition);
  return { all, named: (name) => byName.get(name) ?? [] };
}
