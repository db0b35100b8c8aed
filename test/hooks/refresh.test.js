import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { commit } from "../code/map/support.js";
import { createSandbox, inState, writeFiles } from "../support/sandbox.js";
import { prompt, start } from "./support.js";

const stampFile = (box) => join(box.store, "index/.cache/digest.json");
const stampOf = (box) => JSON.parse(readFileSync(stampFile(box), "utf8"));

function session(box, payload = start(), options = {}) {
  expect(box.hook(payload, options)).toMatchObject({ status: 0, stderr: "" });
}

test("a session starts a refresh when the head has moved or a day has passed, and not otherwise", () => {
  const box = createSandbox({ spawns: "hook" });
  session(box, prompt("hello there"));
  expect(existsSync(stampFile(box))).toBe(false);
  session(box);
  const first = stampOf(box);

  box.git("checkout", "-qb", "feature");
  const head = commit(box, { "a.js": "" });
  box.git("pack-refs", "--all");
  session(box);
  expect(stampOf(box)).toEqual(first);

  box.git("branch", "-f", "main");
  session(box);
  expect(stampOf(box).head.commit).toBe(head);

  writeFileSync(stampFile(box), JSON.stringify({ ...stampOf(box), finished_ms: Date.now() - 25 * 3_600_000 }));
  session(box);
  expect(stampOf(box).finished_ms).toBeGreaterThan(first.finished_ms);
});

test("a refresh that keeps failing is logged and left alone, until one succeeds", () => {
  const box = createSandbox({ spawns: "hook" });
  const noGit = join(box.root, "empty");
  mkdirSync(noGit);
  for (let count = 0; count < 4; count++) session(box, start(), { env: { PATH: noGit } });
  expect(
    readFileSync(inState(box, "kedge.log"), "utf8").match(/The refresh failed\. Git is not installed/g),
  ).toHaveLength(2);
  box.run(["refresh"]);
  const head = commit(box, {});
  session(box);
  expect(stampOf(box).head.commit).toBe(head);
});

test("a background refresh gives way to another", async () => {
  const box = createSandbox({ spawns: true });
  const unlock = await takeFileLock(inState(box, "refresh.lock"), 0);
  expect(box.json(["refresh", "--background"]).code).toBe("LOCKED");
  unlock();
  expect(box.json(["refresh", "--background"]).rebuilt).toEqual(["."]);
});

test("the watchdog ends a process that is stuck", () => {
  const box = createSandbox({ init: false });
  const watchdog = new URL("../../dist/cli/watchdog.js", import.meta.url);
  writeFiles(box.root, {
    "stuck.mjs": `import { endProcessAfter } from "${watchdog}"; endProcessAfter(10); for (;;);`,
  });
  const { signal } = spawnSync(process.execPath, [join(box.root, "stuck.mjs")], { env: box.env, timeout: 20_000 });
  expect(signal).toBe("SIGKILL");
});
