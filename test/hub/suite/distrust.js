import { expect, test } from "vitest";
import { signTreeHead } from "../../../src/ledger/tree-head.ts";
import { createProject, createRelay } from "../support.js";

const inRow = (change) => (page) => ({ ...page, rows: [{ ...page.rows[0], ...change(page.rows[0]) }] });

const LIES = [
  ["changes a memory's text", inRow(({ content }) => ({ content: content.replace("Second", "Forged") }))],
  ["changes who wrote an entry", inRow(({ entry }) => ({ entry: entry.replace('"ada"', '"eve"') }))],
  ["holds back a memory's text", inRow(() => ({ content: null }))],
  ["says that the latest entry is overtaken", inRow(() => ({ current: false, content: null }))],
  ["leaves out an entry", (page) => ({ ...page, rows: [] })],
  ["signs with another key", (page) => ({ ...page, head: signTreeHead(page.head, Buffer.alloc(32, 7)) })],
];

export function distrust(hub) {
  test("one that lies in any way is refused before anything is taken or sent", async () => {
    const [shop, relay] = [createProject(hub), await createRelay(hub)];
    const [ada, ben] = [await shop.member("ada"), await shop.member("ben", { url: relay.url })];
    await ada.share("First.");
    await ada.sync();
    await ben.sync();
    await ada.share("Second.");
    await ada.sync();
    await ben.share("Ben's.");
    for (const [lie, change] of LIES) {
      relay.change = async (_path, forward) => change(await forward());
      await expect(ben.sync(), lie).rejects.toMatchObject({ code: "HUB_REWRITTEN", exitCode: 4 });
    }
    expect(relay.paths).not.toContain("changes");
    expect(await ben.bodies()).toEqual(["Ben's.", "First."]);
    expect((await ben.store.status()).problems).toMatchObject([{ message: expect.stringContaining("rewritten") }]);
    relay.change = undefined;
    expect(await ben.sync()).toMatchObject({ pulled: 1, pushed: 1 });
  });

  test("one restored from a backup is refused until the owner resets, and then gets back all that it lost", async () => {
    const shop = createProject(hub);
    const [ada, ben, late] = [await shop.member("ada"), await shop.member("ben"), await shop.member("late")];
    const ids = {};
    for (const body of ["Edited.", "Tagged.", "Superseded.", "Purged."]) ids[body] = await ada.share(body);
    await ada.sync();
    const ours = `project = (SELECT id FROM projects WHERE name = '${shop.project}')`;
    await hub.withSql((sql) =>
      sql.script(`CREATE SCHEMA backup; CREATE TABLE backup.memories AS SELECT * FROM memories WHERE ${ours}`),
    );
    await ada.store.edit(ids["Edited."], { body: "Newer words." });
    await ada.store.edit(ids["Tagged."], { tags: ["kept"] });
    await ada.share("Successor.", { supersedes: ids["Superseded."] });
    await ada.store.purge(ids["Purged."], { reason: "asked" });
    for (const member of [ada, ben]) await member.sync();
    await hub.withSql(async (sql) => {
      await expect(sql.script("DELETE FROM log")).rejects.toThrow();
      await sql.script(`ALTER TABLE log DISABLE TRIGGER append_only; DELETE FROM log WHERE ${ours} AND seq > 4;
        DELETE FROM memories WHERE ${ours}; INSERT INTO memories SELECT * FROM backup.memories;
        UPDATE projects SET log_size = 4, peaks = ARRAY(SELECT peak FROM log WHERE ${ours} AND seq = 4) WHERE name = '${shop.project}';
        ALTER TABLE log ENABLE TRIGGER append_only`);
    });
    await expect(ada.sync()).rejects.toMatchObject({ code: "HUB_ROLLED_BACK" });
    const since = Array.from({ length: 5 }, (_, index) => `Written since, ${index}.`);
    for (const body of since) await late.share(body);
    await late.sync();
    await ada.store.hub.join(ada.address);
    await expect(ada.sync()).rejects.toMatchObject({ code: "HUB_REWRITTEN" });
    for (const { store, address } of [ben, ada]) await store.hub.join({ ...address, reset: true });
    for (const member of [ben, ada, late, ben]) await member.sync();
    for (const member of [ada, ben, late]) {
      expect(await member.bodies()).toEqual(["Newer words.", "Successor.", "Tagged.", ...since]);
      expect([await member.store.show(ids["Tagged."]), await member.store.inbox()]).toMatchObject([
        { tags: ["kept"] },
        [],
      ]);
    }
    const { rows } = await late.call("log");
    expect(rows.find(({ content }) => content?.includes("Successor."))).toMatchObject({ owner: "ada" });
  });
}
