import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, codeBlocks } from "../support/readme.js";
import { createSandbox } from "../support/sandbox.js";
import { withKedgeOnPath } from "../support/shells.js";

const shellIn = (box) => {
  const options = { cwd: box.repo, env: withKedgeOnPath(box), encoding: "utf8" };
  return (line) => spawnSync("sh", ["-c", line], options);
};
const withoutIds = (text) => text.replace(/mem-[a-z2-7]{10}/g, "ID");

test("the README's example prints what it shows", () => {
  const run = shellIn(createSandbox());
  const steps = codeBlocks("console")[0].split(/^\$ /m).slice(1);
  expect(steps.join()).toContain("stale");
  for (const step of steps) {
    const [line, ...shown] = step.trimEnd().split("\n");
    expect(withoutIds(run(line).stdout).split("\n").slice(0, shown.length), line).toEqual(shown.map(withoutIds));
  }
});

test("the README's kedge commands work, in their order", () => {
  const run = shellIn(createSandbox({ init: false }));
  const lines = codeBlocks("sh").flatMap((block) => block.match(/^kedge .*/gm) ?? []);
  const results = lines.map((line) => ({ line, ...run(line) }));
  expect(results.filter(({ status }) => status !== 0)).toEqual([]);
  expect(results.find(({ line }) => line.includes("recall")).stdout).toContain("Tuesdays");
});

test("every link between the docs leads to a file and a heading, and the README names every page", () => {
  const read = (path) => readFileSync(join(CHECKOUT, path), "utf8").replace(/^```.*?^```/gms, "");
  const markdownIn = (folder) =>
    readdirSync(join(CHECKOUT, folder)).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : []));
  const slugOf = (heading) =>
    heading
      .replace(/^#+ /, "")
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = [...markdownIn("."), ...markdownIn("docs")].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isThere =
        existsSync(join(CHECKOUT, target)) &&
        (!anchor ||
          read(target)
            .match(/^#+ .*/gm)
            .map(slugOf)
            .includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(markdownIn("docs").filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
