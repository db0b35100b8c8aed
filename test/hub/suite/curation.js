import { expect, test } from "vitest";
import { hex } from "../../support/secrets.js";
import { createProject, put } from "../support.js";

export function curation(hub) {
  test("captured material waits for a curator, who is asked once however many send it", async () => {
    const shop = createProject(hub);
    const [runner, cora] = [await shop.caller("writer"), await shop.member("cora", { role: "curator" })];
    const send = async (...bodies) =>
      (await runner("changes", { changes: bodies.map((body) => put(body, { origin: "captured" })) })).results;
    const [good, bad, twin] = await send("Worth keeping.", "Junk.", "Junk.");
    expect([good, bad, twin].map(({ outcome }) => outcome)).toEqual(["held", "held", "unchanged"]);
    expect(await cora.sync()).toMatchObject({ pulled: 0 });
    await expect(cora.store.hub.accept([good.id, twin.id])).rejects.toMatchObject({ code: "NOT_FOUND" });
    await cora.store.hub.accept([good.id]);
    await cora.store.hub.reject([bad.id]);
    await send("Junk.", "Worth keeping.");
    await cora.sync();
    expect([await cora.bodies(), (await cora.store.hub.inbox()).candidates]).toEqual([["Worth keeping."], []]);
  });

  test("a project that requires review holds new memories and edits, and protects the published ones", async () => {
    const shop = createProject(hub);
    const [ada, cora] = [await shop.member("ada"), await shop.member("cora", { role: "curator" })];
    await shop.administer("configure", { review: true });
    const id = await cora.share("Published.");
    await cora.sync();
    await ada.sync();
    const proposed = await ada.share("Proposed.");
    await ada.store.edit(id, { body: "Vandalised." });
    expect(await ada.sync()).toMatchObject({ pushed: 2, held: 2 });
    expect(await cora.sync()).toMatchObject({ pulled: 0 });
    const edit = (await cora.store.hub.inbox()).candidates.find(({ replaces }) => replaces === "Published.");
    await cora.store.hub.reject([edit.id]);
    await cora.store.hub.accept([proposed]);
    for (const member of [ada, cora]) {
      await member.sync();
      expect(await member.bodies()).toEqual(["Proposed.", "Published."]);
    }
    const { results } = await ada.call("changes", { changes: [{ op: "purge", id, base: 0 }] });
    expect(results).toMatchObject([{ outcome: "refused", reason: expect.stringContaining("curator") }]);
  });

  test("a use counts once, and a citation is provisional until its pull request is merged", async () => {
    const call = await createProject(hub).caller("writer");
    const { id } = await call("create", { body: "Useful." });
    const events = [{ event: hex(32), session: hex(32, 1), id, use: "injected" }];
    expect([(await call("usage", { events })).counted, (await call("usage", { events })).counted]).toEqual([1, 0]);
    const useAfter = async (seed, state) => {
      await call("cite", { pull_request: hex(32, seed), number: seed, state, ids: [id, id, "mem-aaaaaaaaaa"] });
      return (await call("status")).most_used;
    };
    expect(await useAfter(1, "open")).toMatchObject([{ id, injected: 1, provisional: 1, cited: 0 }]);
    expect(await useAfter(1, "closed")).toMatchObject([{ provisional: 0, cited: 0 }]);
    expect(await useAfter(2, "merged")).toMatchObject([{ provisional: 0, cited: 1 }]);
    expect(await useAfter(2, "open")).toMatchObject([{ provisional: 0, cited: 1 }]);
  });

  test("accepting all takes one of two edits, an old edit revives nothing, and an author hears of a rejection", async () => {
    const shop = createProject(hub);
    const [ada, ben, cora] = [
      await shop.member("ada"),
      await shop.member("ben"),
      await shop.member("cora", { role: "curator" }),
    ];
    await shop.administer("configure", { review: true });
    const id = await cora.share("Tuesday.");
    for (const member of [cora, ada, ben]) await member.sync();
    await ada.store.edit(id, { body: "Wednesday." });
    await ben.store.edit(id, { body: "Friday." });
    for (const member of [ada, ben]) await member.sync();
    const waiting = async () => (await cora.store.hub.inbox()).candidates;
    const both = (await waiting()).map(({ id }) => id);
    const foreseen = await cora.store.hub.accept(both, { dryRun: true });
    expect(await cora.store.hub.reject(both, { dryRun: true })).toEqual(both);
    expect(await cora.store.hub.accept(both)).toEqual(foreseen);
    await expect(cora.store.hub.accept(both, { dryRun: true })).rejects.toMatchObject({ code: "NOT_FOUND" });
    const [second, ...others] = await waiting();
    expect([second, others]).toMatchObject([{ memory: { body: "Friday." }, replaces: "Wednesday.", behind: true }, []]);
    await cora.sync();
    await cora.share("Monthly.", { supersedes: id });
    await cora.sync();
    await cora.store.hub.accept([second.id]);

    const junk = await ada.share("Junk.");
    await ada.sync();
    await cora.store.hub.reject([junk]);
    await ben.share("Junk.");
    for (const member of [ada, ben])
      expect((await member.sync()).notes).toEqual([expect.stringContaining("turned down")]);
    expect(await ada.store.show(junk)).toMatchObject({ sync_class: "private" });
    await cora.sync();
    expect(await cora.bodies()).toEqual(["Monthly."]);
  });
}
