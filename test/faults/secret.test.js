import { execFile } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { openIn } from "../api/support.js";
import { claudeSession } from "../capture/session.js";
import { createProject, createRelay, useHub } from "../hub/support.js";
import { sampled } from "../support/runs.js";
import { createSandbox, filesHolding, KEDGE_BIN, writeFiles } from "../support/sandbox.js";
import { randomText } from "../support/secrets.js";
import { DOORS } from "./secret-doors.js";
import { searchOf } from "./secret-search.js";

const MARKER = "quillabrazen";
/** Letters only, so that the index would hold it as one word. */
const SECRET = `AKIA${randomText(16, 0, "BCDFGHJKLMNPQRTVWXZ")}`;
const TEXT = `${MARKER} ${SECRET}`;
/** A parser's message may quote only the start of its input, and a title only the start of a body. */
const PIECES = [SECRET.slice(0, 12), SECRET.slice(-12)];

test("the search sees into a .zst, a zip, and a .zst in a zip", async () => {
  const box = createSandbox();
  const store = await openIn(box);
  await DOORS["a transcript"](`${MARKER} `.repeat(20), { store });
  await store.exportArchive(join(box.kedgeHome, "all.zip"));
  expect((await searchOf(box.kedgeHome))(MARKER)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^unpacked\/.*talk\.binlog\.zst$/),
      expect.stringMatching(/^all\.zip\/.*talk\.binlog\.zst$/),
      expect.stringMatching(/^all\.zip\/.*current\.binlog$/),
    ]),
  );
});

/** A sandbox that has the temporary folder inside it, so that one search covers all that Kedge can write. */
function createEnclosure(options) {
  const box = createSandbox(options);
  box.env.TMPDIR = join(box.root, "tmp");
  mkdirSync(box.env.TMPDIR);
  return box;
}

/** For what runs in this process. */
async function withTemporaryFolderOf(box, work) {
  vi.stubEnv("TMPDIR", box.env.TMPDIR);
  try {
    return await work();
  } finally {
    vi.unstubAllEnvs();
  }
}

/** Gives the files that hold the marker, once it has seen that only `planted` ones hold the secret. */
async function expectNoSecretIn({ root }, planted = []) {
  const search = await searchOf(root);
  const isPlanted = (name) => planted.some((path) => `${join(root, name)}/`.startsWith(`${path}/`));
  const holders = search(...PIECES);
  expect(holders.filter((name) => !isPlanted(name))).toEqual([]);
  expect(holders.length, "The search must find what was planted.").toBeGreaterThanOrEqual(planted.length);
  return search(MARKER);
}

const startingWith = (start) => expect.toSatisfy((name) => name.startsWith(start));

test.each(Object.keys(DOORS))("through %s a marker is kept, and a secret is in no file or export", async (door) => {
  const box = createEnclosure();
  writeFiles(box.kedgeHome, { "settings.json": '{"transcripts": "confidential"}' });
  const store = await openIn(box);
  const planted = await withTemporaryFolderOf(box, () => DOORS[door](TEXT, { box, store }));
  // Once now, while the write-ahead logs still hold what was replaced.
  expect(await expectNoSecretIn(box, planted)).toContainEqual(startingWith("home/.kedge/"));

  await withTemporaryFolderOf(box, async () => {
    await store.consolidate({ compact: true });
    for (const name of ["shared.jsonl", "shared.md"]) await store.export(join(box.root, name));
    await store.exportArchive(join(box.root, "all.zip"));
    await store.close();
  });
  const kept = await expectNoSecretIn(box, planted);
  expect(kept).toContainEqual(startingWith("all.zip/"));
  if (door === "the library") expect(kept).toEqual(expect.arrayContaining(["shared.jsonl", "shared.md"]));
});

/** What a runner's agent does. The store goes when the run ends, so it leaves a copy to be searched. */
const AGENT = `set -e
  kedge() { "$NODE" "$KEDGE_BIN" "$@"; }
  kedge remember "Note $1" --title "$1" --tag "$1"
  echo "$STOP" | kedge hook claude
  kedge settle --pr "$PULL?$2"
  echo "{\\"tool_input\\": {\\"command\\": \\"gh pr merge $PULL --body $1\\"}}" | FORGE_EXIT=1 kedge settle
  cp -R "$KEDGE_HOME" "$HOME/during" || true`;
const FORGE = `echo "$0 $TEXT"; echo "$0 $TEXT" >&2; echo >> "$HOME/asked"; exit \${FORGE_EXIT:-0}`;

describe("with a hub", () => {
  const hub = useHub();

  test("a marker reaches the hub and another member, and a secret reaches neither", async () => {
    const project = createProject(hub);
    const [ana, ben] = [await project.member("ana"), await project.member("ben")];
    await ana.share(`Note ${TEXT}`, { title: TEXT, tags: [TEXT], key: TEXT, session: TEXT });
    await ana.store.forget(await ana.share("Brief.").finally(ana.sync), { reason: TEXT });
    await ana.sync();
    await ben.sync();
    for (const { home } of [ana, ben, hub]) {
      const search = await searchOf(home);
      expect(search(MARKER)).not.toEqual([]);
      expect(search(...PIECES)).toEqual([]);
    }
    expect(hub.process.log.join()).not.toContain(SECRET);
  });

  test.each(sampled(["down", "up"]))(
    "through run and settle, with the hub %s, a secret is kept nowhere",
    async (state) => {
      const project = createProject(hub);
      const relay = await createRelay(hub);
      if (state === "down") relay.change = () => Promise.reject(new Error("down"));
      const box = createEnclosure({ init: false });
      const session = claudeSession(box);
      session.write(`We always sign requests with ${TEXT}.`);
      const token = await project.token("writer", "ci");
      const env = {
        ...box.env,
        ...{ KEDGE_HUB_URL: relay.url, KEDGE_HUB_TOKEN: token, KEDGE_PROJECT: project.project },
        ...{ NODE: process.execPath, KEDGE_BIN, TEXT, PULL: `https://forge.example/${SECRET}/shop/pull/41` },
        KEDGE_FORGE_COMMAND: JSON.stringify(["sh", "-c", FORGE]),
        STOP: JSON.stringify({ hook_event_name: "Stop", session_id: "claude-1", transcript_path: session.path }),
      };
      const line = [KEDGE_BIN, "run", "--", "sh", "-c", AGENT, "sh", TEXT, SECRET];
      await promisify(execFile)(process.execPath, line, { cwd: box.repo, env });
      expect(readFileSync(join(box.home, "asked"), "utf8")).toBe("\n\n");
      expect(readFileSync(join(box.home, ".claude/settings.json"), "utf8")).toContain("hook");

      const kept = await expectNoSecretIn(box, [session.path]);
      expect(kept).toContainEqual(startingWith("home/during/stores/"));
      if (state === "down") expect(kept).toContainEqual(startingWith("home/.kedge/runners/"));
      expect(filesHolding(box.root, token).filter((name) => !name.startsWith("home/during/"))).toEqual([]);
      if (state === "down") return;
      const cora = await project.member("cora");
      await cora.sync();
      expect(await cora.bodies()).toContainEqual(expect.stringContaining(MARKER));
      expect((await searchOf(hub.home))(...PIECES)).toEqual([]);
      expect(hub.process.log.join()).not.toContain(SECRET);
    },
  );
});
