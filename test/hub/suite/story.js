import { expect, test } from "vitest";
import { filesHolding, writeFiles } from "../../support/sandbox.js";
import { createTeam, dumpTables } from "../support.js";

const TAX = "export function roundTax(cents) {\n  return Math.round(cents);\n}\n";
const FACT = "`roundTax` in src/tax.js follows the Zanzibar ruling.";

export function story(hub) {
  test("a shared memory is recalled in another clone, goes stale for both, and is gone after a purge", async () => {
    const team = createTeam({ "src/tax.js": TAX });
    const [ada, ben] = [team.clone("ada"), team.clone("ben")];
    const { token } = ada.json(["hub", "token", "create", "--project", "story", "--role", "curator", ...hub.flags]);
    for (const clone of [ada, ben]) {
      clone.json(["init", "--host", "none"]);
      const joined = clone.run(["hub", "join", hub.url, "--project", "story"], { env: { KEDGE_HUB_TOKEN: token } });
      expect(joined.stdout).toContain("Joined story");
    }
    const { id } = ada.json(["remember", FACT, "--share"]);
    expect(ada.json(["sync"])).toMatchObject({ ok: true, pushed: 1, pulled: 0 });
    expect(ben.json(["sync"])).toMatchObject({ ok: true, pushed: 0, pulled: 1 });
    expect(ben.json(["recall", "Zanzibar ruling"]).hits).toMatchObject([{ id, freshness: "fresh" }]);

    ben.git("switch", "-qc", "simplify");
    writeFiles(ben.repo, { "src/tax.js": "export const RATE = 0.2;\n" });
    ben.git("commit", "-qam", "Simplify");
    ben.git("switch", "-q", "main");
    ben.git("merge", "-q", "--no-ff", "simplify");
    ben.git("push", "-q");
    ada.git("pull", "-q");
    for (const clone of [ada, ben]) {
      expect(clone.json(["recall", "Zanzibar ruling"])).toMatchObject({
        hits: [],
        withheld: [{ id, freshness: "stale" }],
      });
    }
    expect(ada.run(["refresh"]).stdout).toContain("Done for the team: verify, codemap.");
    expect(ben.run(["inbox", "--hub"]).stdout).toMatch(new RegExp(`${id} +stale`));

    expect(ben.json(["forget", id, "--purge", "--reason", "privileged", "--yes"])).toMatchObject({ ok: true });
    for (const clone of [ben, ada]) expect(clone.json(["sync"])).toMatchObject({ ok: true });
    for (const { home } of [ada, ben]) expect(filesHolding(home, "anzibar")).toEqual([]);
    if (!hub.place.databaseUrl) expect(filesHolding(hub.place.dataDir, "Zanzibar ruling")).toEqual([]);
    expect(ada.json(["verify"])).toMatchObject({ ok: true });
    await hub.withSql(async (sql, { exitCode, log }) => {
      const tables = await dumpTables(sql);
      expect(tables).toContain(id);
      for (const secret of ["anzibar", token]) expect(tables + log).not.toContain(secret);
      expect([exitCode, log.map((line) => JSON.parse(line).event).at(-1)]).toEqual([0, "stopped"]);
    });
  });
}
