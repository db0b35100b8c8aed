import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { createSandbox } from "./sandbox.js";

const GIT_HISTORY = /^shop\/\.git\/(objects|refs|logs|index|hooks\/)/;
const SHARED = /^home\/\.kedge\/cache\/(cli|hook|capture|server|mcp)/;

/** Each path's mode and content, but for what differs between any two runs of `kedge init`. */
function layoutOf(root, store) {
  const masked = (text) =>
    text
      .replaceAll(root, "ROOT")
      .replaceAll(basename(store), "ID")
      .replaceAll(sha256Hex(store).slice(0, 16), "FINGERPRINT")
      .replace(/"created_at_ns": \d+/, "TIME");
  const names = readdirSync(root, { recursive: true }).filter((name) => !GIT_HISTORY.test(name) && !SHARED.test(name));
  const entries = names.map((name) => {
    const stat = statSync(join(root, name));
    const isCompared = stat.isFile() && !name.startsWith("home/.kedge/cache/");
    return [masked(name), { mode: stat.mode, text: isCompared && masked(readFileSync(join(root, name), "latin1")) }];
  });
  return Object.fromEntries(entries);
}

test("a sandbox that is copied holds what `kedge init` would have written there", () => {
  const earlier = createSandbox();
  const copied = createSandbox();
  const real = createSandbox({ init: false, spawns: true });
  const { store } = real.json(["init", "--host", "none"]);
  expect(layoutOf(copied.root, copied.store)).toEqual(layoutOf(real.root, store));
  expect(basename(copied.store)).not.toBe(basename(earlier.store));
});
