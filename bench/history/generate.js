import { execFileSync } from "node:child_process";
import { createCorpus, seededRandom } from "../support/corpus.js";

const FILES = 2000;
const FOLDERS = 40;
/** The share of commits that explain something, as in the history of Ruby on Rails. */
const EXPLAINING = 0.4;
const RENAMING = 0.01;

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** A repository in which each commit changes up to four small modules, and some move one. */
export function generateHistory(workspace, commits) {
  const cwd = workspace.project("generated", { init: false });
  const { words, memory } = createCorpus(1);
  const random = seededRandom(2);
  const below = (count) => Math.floor(random() * count);
  const pathOf = (n) => `packages/p${below(FOLDERS)}/src/module${n}.js`;
  const paths = Array.from({ length: FILES }, (_, n) => pathOf(n));
  const write = (file, value) =>
    `M 644 inline ${paths[file]}\n${data(`export const LIMIT_${file} = ${value};\n\nexport function step${file}(a) {\n  return a + ${value};\n}\n`)}`;
  const move = (file, n) => {
    const from = paths[file];
    paths[file] = pathOf(FILES + n);
    return `R ${from} ${paths[file]}\n`;
  };
  const changesOf = (n) => {
    if (n === 0) return paths.map((_, file) => write(file, 0));
    if (random() < RENAMING) return [move(below(FILES), n)];
    return Array.from({ length: 1 + below(4) }, () => write(below(FILES), n));
  };
  const input = Array.from({ length: commits }, (_, n) => {
    const message = random() < EXPLAINING ? `${words(7)}\n\n${memory(n).body}` : words(5);
    const committer = `committer Dev <dev@example.com> ${1_600_000_000 + n * 600} +0000`;
    return `commit refs/heads/main\n${committer}\n${data(message)}${changesOf(n).join("")}`;
  }).join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd, env: workspace.env, input });
  workspace.git(cwd, "reset", "-q", "--hard");
  return cwd;
}
