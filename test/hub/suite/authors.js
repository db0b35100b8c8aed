import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { peek } from "../../../src/capture/save/pending.ts";
import { openStore, restoreArchive } from "../../../src/index.ts";
import { openState } from "../../../src/store/db/state.ts";
import { storePathsOf } from "../../../src/store/home/store-paths.ts";
import { jsonLines } from "../../api/support.js";
import { createSandbox, scratchDir } from "../../support/sandbox.js";
import { tracesOf } from "../../support/traces.js";
import { createProject, put } from "../support.js";

const WORD = "Quorvandelix";
const TEXT = `The courier ${WORD} lives above the bakery.`;
const OWN = "Parcels for her go to the side door.";
const REASON = { reason: "asked" };

export function authors(hub) {
  /** Two writers who both have one memory, which Ada wrote. */
  async function pair() {
    const shop = createProject(hub);
    const [ada, ben] = [await shop.member("ada"), await shop.member("ben")];
    const id = await ada.share(TEXT, { key: "courier" });
    const settle = async () => {
      for (const member of [ada, ben]) await member.sync();
    };
    await settle();
    return { shop, ada, ben, id, settle };
  }

  test("a filter forgets nothing of a teammate's, and forgetting by id says that it goes for everyone", async () => {
    const { ben, id } = await pair();
    const forget = (...args) =>
      createSandbox().json(["--home", ben.home, "--store", ben.store.path, "forget", ...args]);
    expect(forget("--kind", "fact")).toMatchObject({ results: [], skipped: [{ id }] });
    expect(forget(id).shared_with).toEqual(expect.any(String));
  });

  test("nor does a filter forget a teammate's rule that the member has accepted", async () => {
    const { ada, ben, settle } = await pair();
    const id = await ada.share("Always round at the end.", { kind: "preference" });
    await settle();
    const kedge = (...args) => createSandbox().json(["--home", ben.home, "--store", ben.store.path, ...args]);
    kedge("inbox", "accept", id);
    expect(kedge("forget", "--kind", "preference")).toMatchObject({ results: [], skipped: [{ id }] });
  });

  test("an arriving purge erases that memory alone, also from an older archive, and bars nothing", async () => {
    const { shop, ada, ben, id } = await pair();
    const [quoting, runner] = [`${TEXT} ${OWN}`, await shop.caller("writer")];
    await runner("changes", { changes: [put(quoting, { origin: "captured" })] });
    await ben.store.transcripts.start({ id: "talk" });
    await ben.store.transcripts.append({ role: "user", content: TEXT });
    await ben.store.transcripts.end();
    const mine = await ben.store.remember({ body: quoting });
    const state = openState(storePathsOf(ben.home, ben.store.path), () => {}, 1000);
    onTestFinished(() => state.close());
    const findings = [
      { key: "courier", body: OWN },
      { key: "turn", body: TEXT },
    ];
    for (const finding of findings)
      state.run("INSERT INTO pending (key, finding, at_ms) VALUES (?, ?, 0)", finding.key, JSON.stringify(finding));
    const archive = join(scratchDir(), "before.zip");
    await ben.store.exportArchive(archive);

    await ada.store.purge(id, REASON);
    await ada.sync();
    expect((await ben.sync()).notes).toEqual([expect.stringMatching(`purged by ada.*${mine.id}`)]);
    expect(await ben.store.show(id)).toMatchObject({ purged: true });
    expect([await ben.bodies(), peek(state, 9)]).toEqual([[quoting], findings]);
    expect(await ben.store.transcripts.list()).toMatchObject([{ state: "ended" }]);
    expect(await runner("status")).toMatchObject({ candidates: 1 });
    expect(await ben.store.import(Readable.from([jsonLines({ body: TEXT })]))).toMatchObject({ imported: 1 });

    const place = { home: ben.home, path: ben.store.path, env: {} };
    await ben.store.close();
    rmSync(place.path, { recursive: true });
    await restoreArchive(archive, { ...place, acceptIntegrity: true });
    const restored = await openStore(place);
    onTestFinished(() => restored.close());
    expect(await restored.show(id)).toMatchObject({ purged: true });
    expect(await restored.transcripts.list()).toMatchObject([{ state: "ended" }]);
  });

  test.for([
    { how: "a command", edit: ({ store }, id) => store.edit(id, { body: `${TEXT} ${OWN}` }) },
    {
      how: "hand",
      async edit({ store }, id) {
        const { file } = await store.show(id);
        writeFileSync(file, `${readFileSync(file, "utf8").trim()} ${OWN}`);
      },
    },
  ])("an arriving purge keeps what the member had added by $how, in private", async ({ edit }) => {
    const { ada, ben, id, settle } = await pair();
    await edit(ben, id);
    await ada.store.purge(id, REASON);
    await settle();
    expect(await ben.store.inbox()).toMatchObject([{ body: `[purged]. ${OWN}`, sync_class: "private" }]);
    expect([tracesOf(ben.home, WORD), await ben.store.hub.unsent()]).toEqual([[], []]);
  });

  test.for([
    { by: "ben", when: "after", kept: [TEXT] },
    { by: "ben", when: "before", kept: [TEXT] },
    { by: "a curator", when: "after", kept: [] },
  ])("Ben shares Ada's export, and $by purges it $when her first sync", async ({ by, when, kept }) => {
    const shop = createProject(hub);
    const [ada, ben] = [await shop.member("ada"), await shop.member("ben")];
    const id = await ada.share(TEXT);
    await ben.store.import((await ada.store.export(join(scratchDir(), "team.jsonl"))).path);
    await ben.sync();
    if (when === "after") await ada.sync();
    const purge = by === "ben" ? ben.call : await shop.caller("curator");
    await purge("changes", { changes: [{ op: "purge", id, base: 1 }] });
    expect(await ada.sync()).toMatchObject({ pushed: 0, unsent: 0, notes: [expect.stringContaining("was purged")] });
    expect(await ada.bodies()).toEqual(kept);
    await ada.store.purge(id, REASON);
    expect(tracesOf(ada.home, WORD)).toEqual([]);
  });

  test("only a memory's author or a curator can take it back, by any route", async () => {
    const { shop, ada, ben, id, settle } = await pair();
    await ben.store.edit(id, { body: "Ben's words do not make it his." });
    await ben.sync();
    const refusal = { code: "ROLE_REFUSED", message: expect.stringContaining("shared by ada") };
    await expect(ben.store.purge(id, REASON)).rejects.toMatchObject(refusal);
    await expect(ben.store.edit(id, { share: false })).rejects.toMatchObject(refusal);

    const send = async (change) => (await ben.call("changes", { changes: [change] })).results[0].outcome;
    const his = put("Ben's own.");
    await send(his);
    const asCopy = put("Taken.", { id, base: 2, conflict_of: his.memory.id });
    for (const change of [{ op: "purge", id, base: 2 }, { op: "unshare", id, base: 2 }, asCopy])
      expect(await send(change)).toBe("refused");

    const waiting = put("Waits for a curator.", { origin: "captured" });
    await ada.call("changes", { changes: [waiting] });
    expect(await send(put("Other words.", { id: waiting.memory.id, origin: "captured" }))).toBe("refused");
    await send({ op: "purge", id: waiting.memory.id, base: 0 });
    expect(await ada.call("status")).toMatchObject({ memories: 2, candidates: 1 });

    const laptop = await shop.member("ada");
    await laptop.sync();
    await laptop.store.edit(id, { share: false });
    await laptop.sync();
    await settle();
    expect(await send(put("Shared again.", { id, base: 4 }))).toBe("refused");
  });

  test.for([
    { act: "purge", take: (store, id) => store.purge(id, REASON), bodies: [], inbox: [] },
    {
      act: "unshare",
      take: (store, id) => store.edit(id, { body: OWN, share: false }),
      bodies: ["Moved."],
      inbox: [{ body: OWN, sync_class: "private" }],
    },
  ])("a member whose $act the hub refuses is told once, and goes on syncing", async ({ act, take, bodies, inbox }) => {
    const { ada, ben, id, settle } = await pair();
    await ben.store.hub.leave();
    await take(ben.store, id);
    await ben.store.hub.join(ben.address);
    expect(await ben.sync()).toMatchObject({ unsent: 0, notes: [expect.stringContaining(`refused to ${act}`)] });
    await ada.store.edit(id, { body: "Moved." });
    await ada.sync();
    expect(await ben.sync()).toMatchObject({ unsent: 0, notes: [] });
    await settle();
    expect([await ada.bodies(), await ben.bodies()]).toEqual([["Moved."], bodies]);
    expect([await ben.store.inbox(), await ada.store.inbox()]).toMatchObject([inbox, []]);
    expect(await ben.store.hub.leave()).toBe(true);
  });
}
