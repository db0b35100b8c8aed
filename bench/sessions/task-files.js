// Writes the judges' task files, and reads their answers.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJsonLines } from "./data.js";
import { inJudgingOrder, TASKS } from "./tasks.js";

const FILE_CHARS = 100_000;

export function readLabels(folder) {
  const files = folder ? readdirSync(folder).filter((file) => file.endsWith(".jsonl")) : [];
  return new Map(files.sort().flatMap((file) => readJsonLines(join(folder, file)).map((label) => [label.id, label])));
}

function pagesOf(instructions, cases) {
  const pages = [];
  for (const { context, items } of cases) {
    const text = `\n=====\n${context}\n${items.map(({ id, text }) => `ITEM ${id}: ${text}\n`).join("")}`;
    if (pages.length === 0 || pages.at(-1).length + text.length > FILE_CHARS) pages.push(instructions);
    pages[pages.length - 1] += text;
  }
  return pages;
}

/** Returns the paths that it wrote. */
export function writeTaskFiles(folder, replays, labels) {
  mkdirSync(folder, { recursive: true });
  return Object.entries(TASKS).flatMap(([name, casesOf]) => {
    const earlier = readdirSync(folder).filter((file) => new RegExp(`^${name}-\\d+\\.md$`).test(file));
    for (const file of earlier) rmSync(join(folder, file));
    const cases = replays
      .flatMap(casesOf)
      .map((each) => ({ ...each, items: each.items.filter(({ id }) => !labels.has(id)) }))
      .filter(({ items }) => items.length > 0)
      // The first files of each task then hold the same fair sample of whole sessions.
      .sort((a, b) => inJudgingOrder(a.session, b.session));
    const instructions = readFileSync(new URL(`instructions/${name}.md`, import.meta.url), "utf8");
    return pagesOf(instructions, cases).map((page, index) => {
      const file = join(folder, `${name}-${String(index + 1).padStart(2, "0")}.md`);
      writeFileSync(file, page);
      return file;
    });
  });
}
