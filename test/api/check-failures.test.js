import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, FACT, WITH_OPTIONS } from "../freshness/support.js";
import { alter } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";

const DIFF = ["check", "--diff", "main"];

/** A branch with a harmless commit, and a memory that holds. */
async function onBranch() {
  const project = await createProject();
  const id = await project.save(FACT);
  project.git("switch", "-qc", "work");
  project.write({ "notes.txt": "Notes" });
  project.commit();
  return { ...project, id, file: (await project.store.show(id)).file };
}

test.each([
  ["its file is damaged", (box) => alter(box.file, (bytes) => `${bytes}More.`), /is withheld/],
  [
    "it is in quarantine",
    (box) => {
      rmSync(box.file);
      return box.store.review().scan({ capture: true });
    },
    /waits for review/,
  ],
  ["the store is frozen", (box) => writeFiles(box.store.path, { "junk/a": "" }), /FROZEN/],
  ["its code does not parse", (box) => box.write({ "src/a.ts": "}}} parse ((( <<<" }), /does not parse/],
  ["its code is too large", (box) => box.write({ "src/a.ts": "//\n".repeat(2 ** 20) }), /too large/],
])("a memory is reported as not checked when %s", async (_name, damage, says) => {
  const project = await onBranch();
  expect((await project.store.check({ diff: "main" })).unchecked).toEqual([]);
  await damage(project);
  for (const input of [{}, { diff: "main" }]) {
    expect((await project.store.check(input)).unchecked).toMatchObject([{ message: expect.stringMatching(says) }]);
  }
});

test("the command tells a sound check from an incomplete one, and from none", async () => {
  const { run, file, repo, store } = await onBranch();
  expect(run(DIFF)).toMatchObject({ status: 0, stdout: "This change makes no memory stale.\n" });
  rmSync(file);
  const incomplete = /^The check is incomplete. 1 memory of 1 could not be checked.\nNot checked: mem-/;
  expect(run(DIFF)).toMatchObject({ status: 1, stdout: expect.stringMatching(incomplete) });
  writeFiles(repo, { ".git/index": "Garbage that is long enough to be taken for an index." });
  const none = expect.stringMatching(/Nothing was checked\\?\. Git cannot read/);
  expect(run([...DIFF, "--format", "markdown"])).toMatchObject({ status: 2, stdout: none, stderr: none });
  rmSync(store.path, { recursive: true });
  expect(run(DIFF)).toMatchObject({ status: 2, stderr: expect.stringContaining("Nothing was checked. There is no") });
});

test("a store with nothing to check says so", async () => {
  const { run, save } = await createProject();
  expect(run(DIFF)).toMatchObject({ status: 0, stdout: "There are no memories, so there was nothing to check.\n" });
  await save("We deploy on Fridays.");
  expect(run(DIFF).stdout).toBe("No memory is tied to code, so there was nothing to check.\n");
});

test("history that a clone lacks fails the check, and is not taken for code that was never merged", async () => {
  const { git, write, commit, store, repo, id } = await onBranch();
  const first = git("rev-parse", "main:src/a.ts");
  write({ "src/a.ts": WITH_OPTIONS });
  commit();
  const unchecked = async () => (await store.check({ ref: "HEAD" })).unchecked;
  expect(await unchecked()).toEqual([]);

  write({ ".git/shallow": `${git("rev-parse", "HEAD")}\n` });
  await expect(store.check({ diff: "main" })).rejects.toMatchObject({ remedy: expect.stringContaining("--unshallow") });
  expect(await unchecked()).toMatchObject([{ id, message: expect.stringContaining("shallow") }]);

  rmSync(join(repo, ".git/shallow"));
  rmSync(join(repo, ".git/objects", first.slice(0, 2), first.slice(2)));
  expect(await unchecked()).toMatchObject([{ id, message: expect.stringContaining("that git could read") }]);
  expect((await store.check({ ref: "HEAD", diff: "main" })).unchecked).toMatchObject([{ id }]);
});
