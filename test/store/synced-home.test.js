import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/index.ts";
import { createSandbox, readFiles, writeFiles } from "../support/sandbox.js";

const HERE = "The cache lives in Redis.";
const THERE = `Invoices are sent on the first. ${"They list every order of the month. ".repeat(300)}`.trim();

/** Where each tool keeps the version that lost, if it keeps it. */
const TOOLS = {
  Syncthing: (path) => path.replace(/(\.[^./]*)?$/, ".sync-conflict-20260101-120000-ABCDEFG$1"),
  Dropbox: (path) => path.replace(/(\.[^./]*)?$/, " (Mara's conflicted copy 2026-01-01)$1"),
  OneDrive: (path) => path.replace(/(\.[^./]*)?$/, "-LAPTOP$1"),
  rsync: () => undefined,
};

/** Two machines start from one home, and each writes. Where both changed a file, this one's wins unless it `loses`. */
async function diverge({ there, tool, loses = () => false }) {
  const box = createSandbox();
  const other = join(box.root, "other");
  const using = async (home, work) => {
    const store = await openStore({ cwd: box.repo, env: box.env, home });
    return work(store).finally(() => store.close());
  };
  const { id } = await using(box.kedgeHome, (store) => store.remember({ body: "Deploys run on Fridays." }));
  cpSync(box.kedgeHome, other, { recursive: true });
  const before = readFiles(other);
  await using(other, (store) => there(store, id));
  await using(box.kedgeHome, (store) => store.remember({ body: HERE }));
  for (const [path, bytes] of Object.entries(readFiles(other))) {
    const file = join(box.kedgeHome, path);
    const ours = existsSync(file) ? readFileSync(file) : undefined;
    if (before[path]?.equals(bytes) || ours?.equals(bytes)) continue;
    const isConflict = ours && !before[path]?.equals(ours) && !loses(path);
    const target = isConflict ? TOOLS[tool](path) : path;
    if (target) writeFiles(box.kedgeHome, { [target]: bytes });
  }
  const status = () => using(box.kedgeHome, (store) => store.status());
  const served = async () => (await using(box.kedgeHome, (store) => store.list())).map(({ body }) => body).sort();
  /** Runs the commands of the one problem's remedy, up to the alternative that it offers. */
  const follow = async (says, commands = 1) => {
    const { problems } = await status();
    expect(problems).toMatchObject([{ message: expect.stringMatching(says) }]);
    for (const [, line] of [...problems[0].remedy.matchAll(/`kedge ([^`]+)`/g)].slice(0, commands)) {
      expect(box.run([...line.split(" "), ...(line.includes("adopt") ? ["--yes"] : [])])).toMatchObject({ status: 0 });
    }
  };
  return { ...box, status, served, follow };
}

const save = (store) => store.remember({ body: THERE });

test.each(Object.keys(TOOLS))("a save that %s left off the ledger is named, and comes back", async (tool) => {
  const { follow, served, status, store } = await diverge({ there: save, tool });
  await follow(/holds a save of mem-\w+ that is not on the ledger/);
  expect(await served()).toEqual(["Deploys run on Fridays.", THERE, HERE]);
  const { problems, warnings } = await status();
  expect(problems).toEqual([]);
  for (const warning of warnings) rmSync(join(store, warning.split(" looks like a copy")[0]));
  expect((await status()).warnings).toEqual([]);
});

test("where the witness and the ledger come from two machines, the way leads through `accept`", async () => {
  const box = await diverge({ there: save, tool: "rsync", loses: (path) => path.startsWith("witness/") });
  await expect(box.status()).rejects.toMatchObject({ remedy: expect.stringContaining("a sync tool") });
  expect(box.run(["accept"]).status).toBe(0);
  await box.follow(/not on the ledger/);
  expect(await box.served()).toHaveLength(3);
});

test.each([
  ["an edit", (store, id) => store.edit(id, { body: "Deploys run on Mondays." }), ["Deploys run on Mondays.", HERE]],
  ["a forget", (store, id) => store.forget(id), [HERE]],
])("%s that was lost is made again", async (_name, there, left) => {
  const { follow, served, status } = await diverge({ there, tool: "Syncthing" });
  await follow(/sync tool/);
  expect([await served(), (await status()).problems]).toEqual([left, []]);
});

test("a lost replacement is adopted by its id, and the memory that it replaced is retired again", async () => {
  let replacement;
  const there = async (store, id) => {
    replacement = await store.remember({ body: "Deploys run on Mondays.", supersedes: id });
  };
  const { run, follow, served, status } = await diverge({ there, tool: "rsync" });
  expect(run(["review", "adopt", replacement.id, "--yes"]).status).toBe(0);
  await follow(/sync tool/, 2);
  expect([await served(), (await status()).problems]).toEqual([["Deploys run on Mondays.", HERE], []]);
});
