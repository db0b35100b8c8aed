import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { hubSuite } from "../hub/suite/index.js";
import { createProject, put, useHub } from "../hub/support.js";
import { runClient } from "../rig/rig.js";
import { SHOP_FILES } from "../rig/shop.js";
import { serveHub } from "../support/hub-process.js";
import { startPostgres } from "../support/postgres.js";
import { createSandbox, filesHolding, scratchDir } from "../support/sandbox.js";

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.remove());

describe("on PostgreSQL", () => hubSuite(useHub({ databaseUrlOf: () => postgres.createDatabase("suite") })));

async function startReplicas(name, count) {
  const databaseUrl = postgres.createDatabase(name);
  const home = scratchDir();
  const replicas = await Promise.all(
    Array.from({ length: count }, () => serveHub(home, ["--database-url", databaseUrl])),
  );
  onTestFinished(() => Promise.all(replicas.map((replica) => replica.stop("SIGKILL"))));
  return { replicas, databaseUrl, shop: createProject({ url: replicas[0].url, place: { databaseUrl } }) };
}

test("replicas that start together migrate once, share one log, and outlive a crash of the database", async () => {
  const { replicas, shop } = await startReplicas("replicas", 3);
  expect(replicas.map(({ log }) => JSON.parse(log[0]).applied).sort()).toEqual([0, 0, 1]);
  const token = await shop.token("writer");
  const calls = replicas.map(({ url }) => shop.callerWith(token, url));
  const reader = await shop.member("reader", { url: replicas[1].url });
  // Each change goes to two replicas at once, as a retry might, while a member pulls.
  const changes = Array.from({ length: 30 }, (_, index) => put(`Fact ${index}.`));
  const sending = changes.flatMap((change, index) =>
    [index, index + 1].map((at) => calls[at % 3]("changes", { changes: [change] })),
  );
  const [answers] = await Promise.all([Promise.all(sending), reader.sync()]);
  expect(answers.filter(({ results }) => results[0].outcome === "published")).toHaveLength(30);

  postgres.crash();
  const statusOf = async (path) => (await fetch(replicas[1].url + path)).status;
  expect([await statusOf("/healthz"), await statusOf("/readyz")]).toEqual([200, 503]);
  await expect(reader.sync()).rejects.toMatchObject({ code: "HUB_FAILED" });
  postgres.start();
  await vi.waitUntil(async () => (await statusOf("/readyz")) === 200, { timeout: 30_000 });
  await reader.sync();
  expect(await reader.bodies()).toEqual(changes.map(({ memory }) => memory.body).sort());
});

test("a dump restores a hub that its members still trust", async () => {
  const { databaseUrl, shop } = await startReplicas("dumped", 1);
  const ada = await shop.member("ada");
  await ada.share("Before the move.");
  await ada.sync();
  const restoredUrl = postgres.createDatabase("restored");
  postgres.run("pg_restore", ["--dbname", restoredUrl], postgres.run("pg_dump", ["--format=custom", databaseUrl]));
  const moved = await serveHub(scratchDir(), ["--database-url", restoredUrl]);
  onTestFinished(() => moved.stop());
  await ada.store.hub.join({ ...ada.address, url: moved.url });
  await ada.share("After the move.");
  expect(await ada.sync()).toMatchObject({ pushed: 1 });
  expect(await ada.store.hub.status()).toMatchObject({ url: moved.url, memories: 2 });
});

test("Claude Code on a fresh runner is told what the team knows, and what it learns reaches the team", async () => {
  const { shop } = await startReplicas("runner", 1);
  const cora = await shop.member("cora", { role: "curator" });
  const id = await cora.share("Money in the cart is kept as integer cents, never floats.", { kind: "preference" });
  await cora.sync();
  const box = createSandbox({ files: SHOP_FILES, init: false });
  const env = {
    KEDGE_HUB_TOKEN: await shop.token("writer", "ci"),
    KEDGE_PROJECT: shop.project,
    RIG_DATABASE_URL: postgres.socketUrlOf("runner"),
  };
  const steps = [
    { shell: "npm test" },
    { shell: "npm run test:unit" },
    { mcp: { server: "kedge", tool: "remember", input: { body: "Releases are cut on Tuesdays." } } },
  ];
  const through = fileURLToPath(new URL("../rig/as-runner.js", import.meta.url));
  const [opening] = runClient("claude", box, [{ prompt: "Run the tests.", steps }], { env, through });
  expect(opening).toContain("integer cents");
  await cora.sync();
  expect(await cora.bodies()).toContain("Releases are cut on Tuesdays.");
  const { candidates } = await cora.store.hub.inbox();
  expect(candidates).toMatchObject([
    { by: "ci", memory: { origin: "captured", body: expect.stringContaining("test:unit") } },
  ]);
  expect((await cora.store.hub.status()).most_used).toMatchObject([{ id, injected: 1 }]);
  expect(filesHolding(box.kedgeHome, "integer cents")).toEqual([]);
});
