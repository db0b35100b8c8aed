import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hubProgram } from "../../../src/hub/http/serve.ts";
import { ROUTES } from "../../../src/model/hub/routes.ts";
import { LIMITS } from "../../../src/model/limits.ts";
import { HUB_ROLES } from "../../../src/model/vocabulary.ts";
import { COMMON, writeContract } from "../../api/write-contract.js";
import { awsKey, hex } from "../../support/secrets.js";
import { createProject, put, RATE_LIMIT } from "../support.js";

export function routes(hub) {
  test("it listens on loopback, logs its version, and describes itself", async () => {
    expect(hub.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(JSON.parse(hub.process.log[0])).toMatchObject({ event: "migrated", version: 1, applied: 1 });
    const call = await createProject(hub).caller("writer");
    await call("create", { body: "Counted." });
    const get = async (path) => (await fetch(hub.url + path)).text();
    expect([await get("/healthz"), await get("/readyz")]).toEqual(['{"ok":true}', '{"ok":true}']);
    expect(await get("/metrics")).toMatch(/^kedge_hub_changes_total\{outcome="published"\} 1$/m);
    const published = readFileSync(new URL("../../../docs/hub.openapi.json", import.meta.url), "utf8");
    expect(JSON.parse(await get("/openapi.json"))).toEqual(JSON.parse(published));
  });

  test("every route refuses a stranger, another project's curator and too low a role", async () => {
    const shop = createProject(hub);
    const outsiders = [undefined, "guess", await createProject(hub).token("curator")].map((token) =>
      shop.callerWith(token),
    );
    const members = [await shop.caller("reader"), await shop.caller("writer"), await shop.caller("curator")];
    for (const [name, { role }] of Object.entries(ROUTES)) {
      const statuses = [];
      for (const call of [...outsiders, ...members]) statuses.push((await call(name, {})).http);
      const byRole = HUB_ROLES.map((_, rank) => (rank < HUB_ROLES.indexOf(role) ? 403 : expect.toBeOneOf([200, 400])));
      expect(statuses, name).toEqual([401, 401, 403, ...byRole]);
    }
  });

  test("two projects that use one id see and change only their own", async () => {
    const [ours, theirs] = [await createProject(hub).caller("curator"), await createProject(hub).caller("curator")];
    const [published, waiting] = [put("Ours."), put("Ours, waiting.", { origin: "captured" })];
    const { id } = published.memory;
    await ours("changes", { changes: [published, waiting] });
    const before = await ours("status");
    expect(await theirs("decide", { decision: "accept", ids: [waiting.memory.id] })).toMatchObject({ http: 404 });
    const event = { event: hex(32), session: hex(32), id, use: "cited" };
    expect(await theirs("usage", { events: [event] })).toMatchObject({ counted: 0 });
    await theirs("changes", { changes: [put("Theirs.", { id }), put("Theirs, too.", { id: waiting.memory.id })] });
    await theirs("changes", { changes: [id, waiting.memory.id].map((id) => ({ op: "purge", id, base: 0 })) });
    expect(await ours("status")).toEqual({ ...before, memories: 1, candidates: 1 });
    expect(JSON.stringify([await theirs("log"), await theirs("candidates")])).not.toContain("Ours");
  });

  test("a token ends when it is revoked or expires, and says who wrote", async () => {
    const shop = createProject(hub);
    const [made, brief] = [
      await shop.administer("create", { role: "writer", name: "ada" }),
      await shop.administer("create", { role: "writer", days: 1e-9 }),
    ];
    const call = shop.callerWith(made.token);
    await call("changes", { changes: [put("By whom?", { agent: "grace" })] });
    const [{ entry, content }] = (await call("log")).rows;
    expect([JSON.parse(entry).by, JSON.parse(content).author]).toEqual(["ada", "ada"]);
    await hubProgram.administer(hub.place, "revoke", { id: made.id });
    expect(await call("log")).toMatchObject({ http: 401, error: expect.stringContaining("revoked") });
    expect(await shop.callerWith(brief.token)("log")).toMatchObject({
      http: 401,
      error: expect.stringContaining("expired"),
    });
  });

  test("bodies, batches and rates are bounded, and each refusal says how", async () => {
    const call = await createProject(hub).caller("writer");
    const refusal = (http, words) => ({ http, error: expect.stringContaining(words), remedy: expect.any(String) });
    expect(await call("changes", " ".repeat(LIMITS.hubRequestBytes + 1))).toMatchObject(refusal(413, "4096 KiB"));
    const changes = Array.from({ length: LIMITS.hubBatch + 1 }, () => put("Many."));
    expect(await call("changes", { changes })).toMatchObject(refusal(413, "1000"));
    expect(await call("changes", "{")).toMatchObject(refusal(400, "JSON"));
    const outside = put("Outside.", { anchors: [{ path: "../../etc/passwd" }] });
    expect(await call("changes", { changes: [outside] })).toMatchObject(refusal(400, "inside the project"));
    const answers = await Promise.all(Array.from({ length: RATE_LIMIT }, () => call("log")));
    expect(answers.filter(({ http }) => http !== 200)).toMatchObject(
      Array(4).fill(refusal(429, `${RATE_LIMIT} requests`)),
    );
    expect(answers.find(({ http }) => http === 200).log_size).toBe(0);
  });

  test("the hub redacts again, keeps any character, and takes a batch only once", async () => {
    const call = await createProject(hub).caller("writer");
    const odd = '\'); DROP TABLE log; -- \\ {a,b} "金额" 🙂';
    const changes = [put(`Deploy with ${awsKey()}.`, { tags: [awsKey(1)] }), put(odd)];
    const first = await call("changes", { changes });
    expect(first.results).toMatchObject([
      { outcome: "published", redacted: [expect.stringContaining("aws")] },
      { version: 2 },
    ]);
    expect((await call("changes", { changes })).results).toMatchObject([
      { outcome: "unchanged" },
      { outcome: "unchanged" },
    ]);
    const { rows } = await call("log");
    expect(rows.map(({ content }) => JSON.parse(content).memory.body)).toEqual([
      expect.stringContaining("[redacted:"),
      odd,
    ]);
    expect(JSON.stringify(rows)).not.toContain("AKIA");
  });

  describe("the create route", () =>
    writeContract({
      fields: COMMON,
      origin: "team",
      isShared: true,
      async open(_box, store) {
        const shop = createProject(hub);
        const token = await shop.token("writer");
        await store.hub.join({ url: hub.url, project: shop.project, token });
        return async (request) => {
          const answer = await shop.callerWith(token)("create", request);
          await store.hub.sync();
          return { refused: [400, 413].includes(answer.http), said: JSON.stringify(answer) };
        };
      },
    }));
}
