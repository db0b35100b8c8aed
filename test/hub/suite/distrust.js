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

  test("one restored from a backup is refused, also once it has grown again, until the owner resets", async () => {
    const shop = createProject(hub);
    const [ada, ben] = [await shop.member("ada"), await shop.member("ben")];
    for (const body of ["In the backup.", "Lost by the hub."]) {
      await ada.share(body);
      await ada.sync();
    }
    await hub.withSql(async (sql) => {
      await expect(sql.script("DELETE FROM log")).rejects.toThrow();
      const ours = `project = (SELECT id FROM projects WHERE name = '${shop.project}')`;
      await sql.script(`ALTER TABLE log DISABLE TRIGGER append_only;
        DELETE FROM log WHERE ${ours} AND seq > 1; DELETE FROM memories WHERE ${ours} AND version > 1;
        UPDATE projects SET log_size = 1, peaks = ARRAY(SELECT peak FROM log WHERE ${ours}) WHERE name = '${shop.project}';
        ALTER TABLE log ENABLE TRIGGER append_only`);
    });
    await expect(ada.sync()).rejects.toMatchObject({ code: "HUB_ROLLED_BACK" });
    await ben.share("Written since.");
    await ben.sync();
    await expect(ada.sync()).rejects.toMatchObject({ code: "HUB_REWRITTEN" });
    await ada.store.hub.join(ada.address);
    await expect(ada.sync()).rejects.toMatchObject({ code: "HUB_REWRITTEN" });
    await ada.store.hub.join({ ...ada.address, reset: true });
    expect(await ada.sync()).toMatchObject({ pushed: 1, pulled: 1 });
    await ben.sync();
    expect(await ben.bodies()).toEqual(["In the backup.", "Lost by the hub.", "Written since."]);
  });
}
