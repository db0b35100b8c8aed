import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { initProject } from "../../src/api/project.ts";
import { openIn } from "../api/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

export const PARSER = `export function parse(text) {
  const words = split(text, " ");
  const kept = words.filter((word) => word.length > 0);
  return kept.map(normalise);
}
`;
export const WITH_OPTIONS = PARSER.replace("(text)", "(text, options)");
export const OTHER = "export function other() {\n  return 1;\n}\n";
export const FACT = "`parse` in src/a.ts takes one parameter, `text`.";

export const numbered = (count, line = (index) => `export const item${index} = ${index};`) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

/** A repository with one commit and an open store. `prepare` may change the folder before Kedge first sees it. */
export async function createProject(files = { "src/a.ts": PARSER + OTHER }, prepare = () => {}) {
  const box = createSandbox({ files, init: false });
  prepare(box);
  await initProject({ cwd: box.repo, env: box.env, home: box.kedgeHome, hosts: [] });
  const open = (options) => openIn(box, { home: box.kedgeHome, ...options });
  const store = await open();
  return {
    ...box,
    store,
    open,
    write: (changed) => writeFiles(box.repo, changed),
    remove: (path) => rmSync(join(box.repo, path), { recursive: true }),
    replace: (path, from, to) =>
      writeFiles(box.repo, { [path]: readFileSync(join(box.repo, path), "utf8").replace(from, to) }),
    commit() {
      box.git("add", "-A");
      box.git("commit", "-q", "-m", "Change");
    },
    save: async (body, ...anchors) => (await store.remember({ body, anchors })).id,
    verdict: async (id, against) => (await store.check(against)).verdicts.find((verdict) => verdict.id === id),
  };
}
