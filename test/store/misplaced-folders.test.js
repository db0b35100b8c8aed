import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

const WRITE = ["remember", "Seals dive."];

test("a folder in a file's place is named, and nothing is lost once the file is back", () => {
  const box = createSandbox();
  box.json(["remember", "Otters swim."]);
  const inStore = (path) => join(box.store, path);
  const cases = [
    [inStore("HEAD"), ["doctor"]],
    [inStore("audit/mmr/peaks.bin"), ["verify"]],
    [inStore("audit/current.binlog"), ["list"]],
    [inStore("manifest.json"), ["list"]],
    [inStore(".lock"), WRITE],
    [inStore("audit/revisions.sqlite"), WRITE],
    [inStore("index/.cache/search.sqlite"), WRITE],
    [join(box.kedgeHome, "witness", `${basename(box.store)}.json`), WRITE],
  ];
  const backup = join(box.root, "backup");
  for (const [file, command] of cases) {
    renameSync(file, backup);
    mkdirSync(file);
    expect(box.json(command)).toMatchObject({
      code: "IO_FAILED",
      error: `${file} is a folder, where a file belongs.`,
    });
    rmdirSync(file);
    renameSync(backup, file);
  }
  expect(box.json(["list"]).memories).toMatchObject([{ body: "Otters swim." }]);
  expect(box.json(["verify"]).ok).toBe(true);
});
