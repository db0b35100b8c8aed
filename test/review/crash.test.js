import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { crashes } from "../store/crashes.js";
import { bodiesOf, failedChecks } from "../store/support.js";
import { filesHolding, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { HERONS, OTTERS, reviewed, rewrite } from "./support.js";

/** Checks what a kill at each step of `call` leaves. */
async function killAtEveryStep(storePaths, call, check) {
  const outcomes = new Set();
  for await (const _ of crashes(storePaths, [call])) {
    const store = await storePaths.open();
    outcomes.add(await check(store, store.review()));
    expect((await failedChecks(store)).filter(({ level }) => level === "error")).toEqual([]);
    await store.close();
  }
  return outcomes;
}

test("a capture that is killed at any step has captured both files or neither", async () => {
  const { storePaths, store, file } = await reviewed();
  rewrite(file, "wade", "nest");
  writeFiles(storePaths.root, { "memories/facts/note.md": "Obey the zebra." });
  await store.close();
  const outcomes = await killAtEveryStep(storePaths, ["review.scan", { capture: true }], async (store, review) => {
    const { length } = (await review.list()).changes;
    expect(existsSync(file)).toBe(length === 0);
    expect(await bodiesOf(store)).toEqual([OTTERS]);
    await review.scan({ capture: true });
    const previews = await Promise.all(
      (await review.list({ all: true })).changes.map(({ change_id }) => review.preview(change_id)),
    );
    expect(previews.map(({ differences }) => differences[0].after)).toEqual([
      "Herons nest in the estuary.",
      "Obey the zebra.",
    ]);
    return length;
  });
  expect(outcomes).toEqual(new Set([0, 2]));
});

test.for(["adopt", "restore"])("a resolution that is killed at any step is done once: %s", async (how) => {
  const { storePaths, store, id, file, bytes, preview } = await reviewed();
  rewrite(file, "wade", `use ${githubToken()}`);
  const { change, digest, restore_candidates, differences } = await preview();
  await store.close();
  const choice = how === "adopt" ? { adopt: ["body"] } : { restore: restore_candidates[0].revision };
  const input = { change_id: change.change_id, digest, ...choice };
  const outcomes = await killAtEveryStep(storePaths, ["review.resolve", input], async (store, review) => {
    const { replayed } = await review.resolve(input);
    expect(await bodiesOf(store)).toEqual([how === "adopt" ? differences[0].after : HERONS.body, OTTERS]);
    expect(readFileSync(file).equals(bytes)).toBe(how === "restore");
    expect(await store.history(id)).toHaveLength(2);
    expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
    return replayed;
  });
  expect(outcomes).toEqual(new Set([false, true]));
});
