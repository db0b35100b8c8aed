import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { createProject, useHub } from "../hub/support.js";
import { createSandbox, refreshesEnded, writeFiles } from "../support/sandbox.js";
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

test.each(Object.keys(DOORS))("through %s a marker is kept, and a secret is in no file or export", async (door) => {
  const box = createSandbox();
  writeFiles(box.kedgeHome, { "settings.json": '{"transcripts": "confidential"}' });
  const store = await openIn(box);
  await DOORS[door](TEXT, { box, store });
  await refreshesEnded(box.root);
  // Once now, while the write-ahead logs still hold what was replaced.
  const early = await searchOf(box.kedgeHome);
  expect(early(MARKER)).not.toEqual([]);
  expect(early(...PIECES)).toEqual([]);

  await store.consolidate({ compact: true });
  for (const name of ["shared.jsonl", "shared.md"]) await store.export(join(box.kedgeHome, name));
  await store.exportArchive(join(box.kedgeHome, "all.zip"));
  await store.close();
  const search = await searchOf(box.kedgeHome);
  const kept = search(MARKER);
  expect(kept).toContainEqual(expect.stringMatching(/^all\.zip\//));
  if (door === "the library") expect(kept).toEqual(expect.arrayContaining(["shared.jsonl", "shared.md"]));
  expect(search(...PIECES)).toEqual([]);
});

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
});
