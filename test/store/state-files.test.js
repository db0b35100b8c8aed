import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PLACES } from "../../src/store/erasure/places.ts";
import { STATE_FILES } from "../../src/store/home/state-files.ts";

test("a purge clears exactly the state files that the table says are erased", () => {
  const erased = Object.keys(STATE_FILES).filter((file) => STATE_FILES[file] === "erased");
  expect(PLACES.flatMap(({ stateFile }) => stateFile ?? []).sort()).toEqual(erased.sort());
});

test("no module names a file of the state folder without the table", () => {
  const source = new URL("../../src/", import.meta.url);
  const modules = readdirSync(source, { recursive: true }).filter((path) => path.endsWith(".ts"));
  const naming = modules.filter((path) => /join\([\w.#]*\bstate, /.test(readFileSync(new URL(path, source), "utf8")));
  // The other makes a probe for free space, and removes it at once.
  expect(naming.map((path) => path.split(/[\\/]/).at(-1)).sort()).toEqual(["state-files.ts", "unwritable.ts"]);
});
