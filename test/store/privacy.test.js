import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { IS_WINDOWS } from "../support/environment.js";
import { readFiles, writeFiles } from "../support/sandbox.js";
import { awsKey, githubToken } from "../support/secrets.js";
import { refusalOf, storeWith } from "./support.js";

const SECRET = awsKey();
const TEXT = `see ${SECRET} now`;

/** In any case of letters, since the index and agents' names are in lower case. */
function expectNowhere(storePaths, secret) {
  const holds = ([path, bytes]) => `${path}${bytes.toString("latin1")}`.toLowerCase().includes(secret.toLowerCase());
  expect(
    Object.entries(readFiles(storePaths.dir))
      .filter(holds)
      .map(([path]) => path),
  ).toEqual([]);
}

const WRITES = {
  ...Object.fromEntries(
    ["body", "title", "key", "session"].map((field) => [
      field,
      (store) => store.remember({ body: "New.", [field]: TEXT }),
    ]),
  ),
  tag: (store) => store.remember({ body: "New.", tags: [TEXT] }),
  "edited body": (store, id) => store.edit(id, { body: TEXT }),
  "edited title": (store, id) => store.edit(id, { title: TEXT }),
  "edited tag": (store, id) => store.edit(id, { tags: [TEXT] }),
  "reason to forget": (store, id) => store.forget(id, { reason: TEXT }),
  "file's content": async (store) => (await store.apply([{ op: "put", path: "meta/b.md", content: TEXT }]))[0],
  "tombstone's reason": async (store) => (await store.apply([{ op: "tombstone", path: "meta/a.md", reason: TEXT }]))[0],
};

test.each(Object.keys(WRITES))("a secret in the %s reaches no file, and its kind is reported", async (field) => {
  const { storePaths, store, ids } = await storeWith("Old.");
  await store.apply([{ op: "put", path: "meta/a.md", content: "a" }]);
  expect(await WRITES[field](store, ids[0])).toMatchObject({ redacted: [expect.stringContaining("aws")] });
  expectNowhere(storePaths, SECRET);
});

test.each([
  ["a path", ({ store }) => store.apply([{ op: "put", path: `meta/${SECRET}.md`, content: "a" }])],
  ["a move's target", ({ store }) => store.apply([{ op: "move", path: "meta/a.md", to: `meta/${SECRET}.md` }])],
  ["an agent's label", ({ store }) => store.remember({ body: "New.", agent: SECRET })],
  ["the caller's name", ({ storePaths }) => storePaths.open({ agent: SECRET })],
])("a secret in %s is refused, and not repeated", async (_, write) => {
  const made = await storeWith();
  const refusal = await refusalOf(write(made));
  expect(refusal).toMatchObject({ code: "INVALID_INPUT", message: expect.stringContaining("aws") });
  expect(refusal.message.toUpperCase()).not.toContain(SECRET);
  expectNowhere(made.storePaths, SECRET);
});

test("a secret in the caller's session or in an import reaches no file", async () => {
  const { storePaths } = await storeWith();
  const store = await storePaths.open({ session: TEXT });
  await store.remember({ body: "New." });
  const lines = `${JSON.stringify({ body: TEXT, tags: [TEXT] })}\n{"${SECRET}": 1}\n`;
  expect(await store.import([Buffer.from(lines)])).toMatchObject({ imported: 1 });
  expectNowhere(storePaths, SECRET);
});

test("keys that differ only in their secret stay two keys", async () => {
  const { store } = await storeWith();
  const saved = await store.rememberAll([1, 2, 1].map((seed) => ({ body: "Rotate it.", key: githubToken(seed) })));
  expect(saved.map(({ outcome }) => outcome)).toEqual(["created", "created", "unchanged"]);
});

test("a store that is already open heeds the owner's new pattern", async () => {
  const { storePaths, store } = await storeWith();
  writeFiles(storePaths.home, { "settings.json": JSON.stringify({ redact: [{ name: "badge", pattern: "ZQ-\\d+" }] }) });
  expect(await store.remember({ body: "Use ZQ-48151623 at the door." })).toMatchObject({ redacted: ["badge"] });
  expectNowhere(storePaths, "48151623");
});

test.skipIf(IS_WINDOWS)(
  "every file and folder is private to the user, whatever the umask",
  async ({ onTestFinished }) => {
    const umask = process.umask(0);
    onTestFinished(() => void process.umask(umask));
    const { storePaths, store } = await storeWith();
    const { id } = await store.remember({ body: "One.", key: TEXT });
    await store.edit(id, { body: "Two." });
    writeFiles("/", { [(await store.show(id)).file]: "Mine." });
    await store.undo(id);
    const paths = readdirSync(storePaths.dir, { recursive: true });
    expect(paths).toEqual(
      expect.arrayContaining(["home/keys", "store/conflicts", "store/index/.cache/search.sqlite-wal"]),
    );
    expect(paths.filter((path) => statSync(join(storePaths.dir, path)).mode & 0o077)).toEqual([]);
  },
);
