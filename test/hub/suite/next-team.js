import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openStore, restoreArchive } from "../../../src/index.ts";
import { scratchDir } from "../../support/sandbox.js";
import { createProject } from "../support.js";

const HELD = ["Ada's, sent.", "Ada's, unsent.", "Ben's."];

export function nextTeam(hub) {
  /** Ada has one team's memories, and Cy is in another. */
  async function twoTeams() {
    const [first, second] = [createProject(hub), createProject(hub)];
    const [ada, ben, cy] = [
      await first.member("ada", { cwd: scratchDir() }),
      await first.member("ben"),
      await second.member("cy"),
    ];
    const ids = [await ada.share(HELD[0]), await ben.share(HELD[2])];
    for (const member of [ben, ada, ben]) await member.sync();
    await ada.share(HELD[1]);
    const next = { url: hub.url, project: second.project, token: await second.token("writer", "ada") };
    const published = async (store) => {
      await store.refresh();
      await cy.sync();
      return cy.bodies();
    };
    return { ada, ben, ids, next, published };
  }

  test("one team's memories go to the next only when the owner shares them there", async () => {
    const { ada, ids, next, published } = await twoTeams();
    const { store } = ada;
    await expect(store.hub.join({ ...next, reset: true })).rejects.toMatchObject({ code: "CONFLICT" });
    await store.hub.leave();
    await ada.share("For the next team.");
    expect(await store.hub.join(next)).toMatchObject({ held_back: 3 });
    expect((await store.edit(ids[1], { tags: ["kept"] })).shared_with).toBeUndefined();
    await store.remember({ body: "Ben's, corrected.", supersedes: ids[1] });
    expect(await published(store)).toEqual(["For the next team."]);
    expect(await store.edit(ids[0], { share: true })).toMatchObject({ shared_with: next.project });
    expect(await published(store)).toEqual([HELD[0], "For the next team."]);
    await store.hub.join({ ...next, bring: true });
    expect(await published(store)).toEqual([HELD[0], HELD[1], "For the next team."]);
  });

  test("a return to the first team brings it nothing from the second, and takes nothing from it", async () => {
    const { ada, ben, ids, next } = await twoTeams();
    const move = async (address) => {
      await ada.store.hub.leave();
      await ada.store.hub.join(address);
    };
    await move(next);
    await ada.share("The second team's.");
    await ada.store.forget(ids[1]);
    await ada.sync();
    await move(ada.address);
    expect(await ada.sync()).toMatchObject({ pushed: 0, held_back: 2 });
    expect(await ada.bodies()).not.toContain(HELD[2]);
    await ada.store.edit(ids[0], { body: "Edited after the return." });
    for (const member of [ada, ben]) await member.sync();
    expect(await ben.bodies()).toEqual([HELD[2], "Edited after the return."]);
  });

  test("a restored archive's memories stay out of a hub that does not have them", async () => {
    const { ada, next, published } = await twoTeams();
    const home = scratchDir();
    await ada.store.exportArchive(join(home, "all.zip"));
    const place = { home, cwd: home, path: join(home, "store"), env: {} };
    await restoreArchive(join(home, "all.zip"), { ...place, acceptIntegrity: true });
    const store = await openStore(place);
    onTestFinished(() => store.close());
    await store.hub.join(next);
    expect([await published(store), await store.hub.sync()]).toMatchObject([[], { held_back: 3 }]);
    await store.remember({ body: HELD[0], share: true });
    expect(await published(store)).toEqual([HELD[0]]);

    const { id } = await ada.store.remember({ body: "Private, and later the first team's." });
    for (const share of [false, true]) {
      await ada.store.edit(id, { share });
      await ada.store.exportArchive(join(home, "all.zip"));
      await restoreArchive(join(home, "all.zip"), { ...place, acceptIntegrity: true });
    }
    expect([await store.show(id), await published(store)]).toMatchObject([{ sync_class: "shareable" }, [HELD[0]]]);
  });

  test.for(["author", "importer"])(
    "an export's older words give way on the hub, if the %s syncs first",
    async (first) => {
      const shop = createProject(hub);
      const [ada, ben] = [await shop.member("ada"), await shop.member("ben")];
      const id = await ada.share("Staging is in Dublin.");
      await ben.store.import((await ada.store.export(join(scratchDir(), "team.jsonl"))).path);
      await ada.store.edit(id, { body: "Staging is in Lisbon." });
      for (const member of first === "author" ? [ada, ben, ada] : [ben, ada, ben]) await member.sync();
      for (const member of [ada, ben])
        expect([await member.bodies(), await member.store.inbox()]).toEqual([["Staging is in Lisbon."], []]);
    },
  );

  test("joining revives nothing that a member has retired, and the team learns of it", async () => {
    const shop = createProject(hub);
    const [ada, ben] = [await shop.member("ada"), await shop.member("ben")];
    const id = await ada.share("Staging is in Dublin.");
    const file = join(scratchDir(), "team.jsonl");
    await ada.store.export(file);
    await ben.store.import(file);
    await ada.share("Staging is in Lisbon.", { supersedes: id });
    for (const member of [ben, ada, ben]) await member.sync();
    for (const member of [ada, ben]) expect(await member.bodies()).toEqual(["Staging is in Lisbon."]);
  });
}
