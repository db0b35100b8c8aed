import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { createSandbox, inState, KEDGE_BIN } from "../support/sandbox.js";

test("settings that are changed at once wait for each other, and all are kept", async () => {
  const box = createSandbox();
  const changes = { capture: false, isolate_agents: true, transcript_days: 3, review: "all" };
  const before = box.json(["config"]).settings;
  const unlock = await takeFileLock(inState(box, "settings.lock"), 0);
  const runs = Object.entries(changes).map(([name, value]) =>
    promisify(execFile)(process.execPath, [KEDGE_BIN, "config", name, `${value}`], { cwd: box.repo, env: box.env }),
  );
  await Promise.race([...runs, setTimeout(1000)]);
  expect(box.json(["config"]).settings).toEqual(before);
  unlock();
  await Promise.all(runs);
  expect(box.json(["config"]).settings).toMatchObject(changes);
});
