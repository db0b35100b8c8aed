import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { differsOnlyInCase, gitPath, isInside, localPath } from "../../src/platform/os/paths.ts";
import { commandFor } from "../../src/platform/os/programs.ts";
import { refuseUnsupported } from "../../src/recall/semantic/systems.ts";
import { createSandbox, writeFiles } from "../support/sandbox.js";

const [COMPOSED, DECOMPOSED] = ["café", "café".normalize("NFD")];

test.each([
  ["win32", "/c:/Users/dev/shop", "C:\\Users\\dev\\shop"],
  ["win32", "/c/Users/dev/shop", "C:\\Users\\dev\\shop"],
  ["win32", "/cygdrive/d", "D:\\"],
  ["win32", "c:/Users/dev", "C:\\Users\\dev"],
  ["win32", "\\\\?\\C:\\shop", "C:\\shop"],
  ["win32", "file:///c%3A/My%20Shop", "C:\\My Shop"],
  ["win32", "file://C:/shop", "C:\\shop"],
  ["win32", "file://server/share/shop", "\\\\server\\share\\shop"],
  ["win32", "src/c/cart.js", "src/c/cart.js"],
  ["linux", "/c/shop", "/c/shop"],
  ["linux", "file:///home/My%20Shop", "/home/My Shop"],
  ["linux", "file:///home/100%", "/home/100%"],
])("on %s, %s is %s", (system, spelling, path) => expect(localPath(spelling, system)).toBe(path));

test.each([
  ["win32", "C:\\Shop", "/c:/shop/src", true],
  ["win32", "C:\\Shop", "C:\\Shop-admin", false],
  ["win32", "C:\\Shop", "D:\\Shop", false],
  ["win32", "C:\\Shop", "C:\\Shop\\..\\Other", false],
  ["darwin", `/Users/dev/${COMPOSED}`, `/users/dev/${DECOMPOSED}/src`, true],
  ["linux", "/shop", "/Shop/src", false],
  ["linux", `/${COMPOSED}`, `/${DECOMPOSED}`, false],
])("on %s, whether %s holds %s is %s", (system, folder, path, holds) =>
  expect(isInside(folder, path, system)).toBe(holds),
);

test("a file has the path that git gives it", () => {
  expect(gitPath("C:\\Shop", "c:\\shop\\src\\Cart.js", "win32")).toBe("src/Cart.js");
  expect(gitPath(`/${COMPOSED}`, `/${DECOMPOSED}/${DECOMPOSED}.js`, "darwin")).toBe(`${COMPOSED}.js`);
  expect(gitPath("/shop", `/shop/a\\${DECOMPOSED}`, "linux")).toBe(`a\\${DECOMPOSED}`);
});

test.each([
  ["darwin", "src/Cart.js", "/shop/src/cart.js", true],
  ["darwin", `${COMPOSED}.js`, `/shop/${DECOMPOSED}.js`, false],
  // Git leaves a folder's case as it is on disk when a commit changes it.
  ["win32", "Src/cart.js", "C:\\shop\\src\\cart.js", false],
  // Here that is a link.
  ["linux", "readme.md", "/shop/README.md", false],
])("on %s, whether %s, found as %s, was renamed is %s", (system, path, real, isRenamed) =>
  expect(differsOnlyInCase(path, real, system)).toBe(isRenamed),
);

test.each([".", "", "tools"])("the entry %j of PATH starts nothing from the work tree", (entry) => {
  const { repo, root, env, run } = createSandbox({ spawns: true });
  const mark = join(root, "started");
  for (const name of ["git", "tools/git"]) {
    writeFiles(repo, { [name]: `#!/bin/sh\n: > '${mark}'\n` });
    chmodSync(join(repo, name), 0o755);
  }
  const planted = { ...env, PATH: entry + delimiter + env.PATH };
  expect(run(["remember", "The shop is described in README.md."], { env: planted }).stdout).toContain("Anchored");
  expect(run(["run", "--", "git", "--version"], { env: planted }).stdout).toContain("git version");
  spawnSync(...commandFor("sh", ["-c", "git --version"], { cwd: repo, env: planted }));
  expect(existsSync(mark)).toBe(false);
  run(["run", "--", "./git"]);
  expect(existsSync(mark)).toBe(true);
});

test.each([
  ["darwin-x64", /Intel Macs/],
  ["win32-arm64", /Windows on Arm/],
  ["linux-x64-musl", /built only for .*linux-x64/],
])("the model is refused on %s, with the reason", (system, reason) =>
  expect(() => refuseUnsupported(system)).toThrow(reason),
);
