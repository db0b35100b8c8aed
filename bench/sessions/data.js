// Reads the data folder: `sessions/PROJECT/NNN-ID.jsonl.gz`, and the labelled prompts in `prompts.jsonl.gz`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";

export function readJsonLines(file) {
  const bytes = readFileSync(file);
  const lines = (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().split("\n");
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [JSON.parse(line)] : [];
    } catch {
      throw new Error(`Line ${index + 1} of ${file} is not JSON. Mend or remove it.`);
    }
  });
}

export function findData(given, { KEDGE_FIXTURES: fixtures }) {
  const folders = given ? [given] : fixtures ? [join(fixtures, "real", "sessions"), fixtures] : [];
  const found = folders.find((folder) => existsSync(join(folder, "prompts.jsonl.gz")));
  if (found) return found;
  const cause = folders.length > 0 ? `There is no prompts.jsonl.gz in ${folders.join(" or ")}.` : "No data was named.";
  throw new Error(`${cause} Give --data DIR, or set KEDGE_FIXTURES to a folder that holds real/sessions/.`);
}

export const projectsIn = (data) => readdirSync(join(data, "sessions")).sort();

/** A row of the table in SOURCES.md starts with a project's folder and its repository. */
export function cloneOf(data, project, clones) {
  const rows = readFileSync(join(data, "SOURCES.md"), "utf8").split("\n");
  const repository = rows
    .map((row) => row.split("|").map((cell) => cell.trim()))
    .find((row) => row[1] === project)?.[2];
  if (!repository) throw new Error(`SOURCES.md in ${data} names no repository for ${project}. Add a row for it.`);
  const clone = resolve(clones, repository.replace("/", "+"));
  if (!existsSync(clone)) throw new Error(`There is no ${clone}. Clone ${repository} there.`);
  return clone;
}

export function* readSessions(data, project) {
  const folder = join(data, "sessions", project);
  for (const file of readdirSync(folder).sort()) {
    const stem = file.replace(/\.jsonl(\.gz)?$/, "");
    const records = readJsonLines(join(folder, file));
    const host = records.some(({ type }) => type === "session_meta") ? "codex" : "claude";
    const root = records.map((record) => record.cwd ?? record.payload?.cwd).find(Boolean);
    if (root) yield { name: `${project}/${stem}`, id: stem.replace(/^\d+-/, ""), host, root, records };
  }
}

export const readLabelledPrompts = (data) => readJsonLines(join(data, "prompts.jsonl.gz"));
