import { readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readIfPresent, replaceFile } from "../../src/platform/durable.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { readFiles, scratchDir, writeFiles } from "../support/sandbox.js";

test("a replaced file is private, and no temp file remains", () => {
  const root = scratchDir();
  writeFiles(root, { note: "a longer old text" });
  replaceFile(join(root, "note"), Buffer.from("new"));
  expect(readFiles(root)).toEqual({ note: Buffer.from("new") });
  if (!IS_WINDOWS) expect(statSync(join(root, "note")).mode & 0o777).toBe(0o600);
});

test.skipIf(IS_WINDOWS)("a link left at the temp path is not written through", () => {
  const root = scratchDir();
  writeFiles(root, { other: "kept" });
  symlinkSync(join(root, "other"), join(root, "note.tmp"));
  replaceFile(join(root, "note"), "new", { temp: join(root, "note.tmp") });
  expect(readFiles(root)).toEqual({ note: Buffer.from("new"), other: Buffer.from("kept") });
});

test("a failed replacement removes its temp file", () => {
  const root = scratchDir();
  writeFiles(root, { "folder/file": "" });
  expect(() => replaceFile(join(root, "folder"), "new")).toThrow("EISDIR");
  expect(readdirSync(root)).toEqual(["folder"]);
});

test("only absence reads as undefined", () => {
  const root = scratchDir();
  expect(readIfPresent(join(root, "absent"))).toBeUndefined();
  expect(() => readIfPresent(root)).toThrow("EISDIR");
});
