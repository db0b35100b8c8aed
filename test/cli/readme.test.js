import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { messageOf } from "../capture/session.js";
import { prompt } from "../hooks/support.js";
import { codeBlocks } from "../support/readme.js";
import { createSandbox } from "../support/sandbox.js";
import { withKedgeOnPath } from "../support/shells.js";

const shellIn = (box) => {
  const options = { cwd: box.repo, env: withKedgeOnPath(box), encoding: "utf8" };
  return (line) => spawnSync("sh", ["-c", line], options);
};
// An id changes the count of tokens too.
const withoutIds = (text) => text.replace(/mem-[a-z2-7]{10}/g, "ID").replace(/about \d\d tokens/, "");

test("the README's example prints what it shows", () => {
  const box = createSandbox();
  const steps = codeBlocks("console")[0].split(/^(?=[$>] )/m);
  expect(steps.join()).toContain("stale");
  for (const step of steps) {
    const [line, ...shown] = step.trimEnd().split("\n");
    const typed = line.slice(2);
    const printed = line.startsWith(">") ? messageOf(box.hook(prompt(typed))) : shellIn(box)(typed).stdout;
    expect(withoutIds(printed).split("\n").slice(0, shown.length), line).toEqual(shown.map(withoutIds));
  }
});

test("the README's kedge commands work, in their order", () => {
  const run = shellIn(createSandbox({ init: false }));
  const lines = codeBlocks("sh").flatMap((block) => block.match(/^kedge .*/gm) ?? []);
  const results = lines.map((line) => ({ line, ...run(line) }));
  expect(results.filter(({ status }) => status !== 0)).toEqual([]);
  expect(results.find(({ line }) => line.includes("recall")).stdout).toContain("Tuesdays");
});
