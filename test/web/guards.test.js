import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { StoreLock } from "../../src/store/write/lock.ts";
import { HANDLERS } from "../../src/web/handlers.ts";
import { servePage } from "../../src/web/serve.ts";
import { HERONS, reviewed, rewrite } from "../review/support.js";
import { rowsOf } from "../store/support.js";
import { send, signIn } from "./support.js";

const ROUTES = Object.keys(HANDLERS);
const refusal = (status, code) => ({ status, json: { code, remedy: expect.any(String) } });

async function served(bounds) {
  const made = await reviewed();
  const server = await servePage(made.store, { location: made.storePaths.location, bounds });
  onTestFinished(() => server.close());
  const link = server.newLink();
  const { hash, status } = await made.store.show(made.id);
  return { ...made, seen: { id: made.id, hash, status }, server, link, ...(await signIn(link)) };
}

describe("signing in", () => {
  test("a link works once, and only the latest does", async () => {
    const { server, link, origin } = await served();
    const [earlier, latest] = [server.newLink(), server.newLink()];
    for (const url of [link, earlier, `${origin}/?token=`, origin, `${origin}/app.js`]) {
      expect(await send(url)).toMatchObject({ status: 401, body: expect.not.stringContaining("csrf") });
    }
    const { status, headers } = await send(latest);
    expect([status, headers.location]).toEqual([303, "/"]);
    expect(headers["set-cookie"]).toEqual([expect.stringMatching(/HttpOnly.*SameSite=Strict/)]);

    // A browser sends no cookie for another site, so only a link that still works may lead on from there.
    const [fresh, crossSite] = [server.newLink(), { headers: { "sec-fetch-site": "cross-site" } }];
    expect(await send(fresh, crossSite)).toMatchObject({ body: "", headers: { refresh: "0; url=/" } });
    const spent = await send(fresh, crossSite);
    expect([spent.status, spent.headers.refresh]).toEqual([401, undefined]);
  });

  test("a request for another host is refused, and does not spend the link", async () => {
    const { server, cookie, origin } = await served();
    const link = server.newLink();
    const host = `rebound.example:${new URL(link).port}`;
    for (const url of [link, origin, `${origin}/app.js`, `${origin}/none`]) {
      expect(await send(url, { headers: { host, cookie } })).toMatchObject({ status: 403 });
    }
    expect(await send(link)).toMatchObject({ status: 303 });
  });

  test("each load of the page has its own nonce, and nothing else may run", async () => {
    const { shell, openPage } = await served();
    const policy = shell.headers["content-security-policy"];
    const nonce = /script-src 'nonce-([\w-]+)';/.exec(policy)[1];
    expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(policy).not.toContain("unsafe");
    expect(shell.body.match(/<script.*?>/g)).toEqual([expect.stringContaining(`nonce="${nonce}"`)]);
    expect((await openPage()).shell.body).not.toContain(nonce);
    expect(shell.headers).toMatchObject({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
  });
});

test.for([
  {
    guard: "another Host",
    refused: refusal(403, "FORBIDDEN"),
    change: ({ origin }) => ({ host: `localhost:${new URL(origin).port}` }),
  },
  { guard: "no Origin", refused: refusal(403, "FORBIDDEN"), change: () => ({ origin: undefined }) },
  { guard: "a null Origin", refused: refusal(403, "FORBIDDEN"), change: () => ({ origin: "null" }) },
  { guard: "a longer Origin", refused: refusal(403, "FORBIDDEN"), change: ({ origin }) => ({ origin: `${origin}0` }) },
  { guard: "an API token", refused: refusal(403, "FORBIDDEN"), change: () => ({ authorization: "Bearer any" }) },
  { guard: "no cookie", refused: refusal(401, "SIGNED_OUT"), change: () => ({ cookie: undefined }) },
  {
    guard: "a made-up cookie",
    refused: refusal(401, "SIGNED_OUT"),
    change: ({ cookie }) => ({ cookie: `${cookie}A` }),
  },
  { guard: "no CSRF token", refused: refusal(403, "PAGE_EXPIRED"), change: () => ({ "x-csrf-token": undefined }) },
  {
    guard: "another browser's token",
    refused: refusal(403, "PAGE_EXPIRED"),
    change: async ({ server }) => ({ cookie: (await signIn(server.newLink())).cookie }),
  },
])("every route refuses $guard", async ({ refused, change }) => {
  const made = await served();
  const { storePaths, id, seen, post } = made;
  const changed = await change(made);
  for (const name of ROUTES) expect(await post(name, { id }, changed), name).toMatchObject(refused);
  expect(rowsOf(storePaths)).toHaveLength(2);
  expect(await post("memory/forget", seen)).toMatchObject({ status: 200 });
});

test("no route takes a path, or answers a GET", async () => {
  const { id, origin, headers, post } = await served();
  for (const name of ROUTES) {
    for (const field of ["path", "file", "anchors"]) {
      expect((await post(name, { id, [field]: ["a"] })).json.error, name).toContain(`"${field}"`);
    }
    expect(await send(`${origin}/api/${name}`, { headers })).toMatchObject({ status: 404 });
  }
  expect(await post("memories", { file: "a" })).toMatchObject(refusal(400, "INVALID_INPUT"));
  const cursor = Buffer.from("memories/").toString("base64url");
  expect(await post("changes/scan", { cursor })).toMatchObject(refusal(400, "INVALID_INPUT"));
});

describe("a preview's nonce", () => {
  async function previewed(bounds) {
    const made = await served(bounds);
    rewrite(made.file, "wade", "nest");
    const [{ change_id }] = (await made.post("changes/scan", { capture: true })).json.changes;
    const look = async () => (await made.post("change/preview", { change_id })).json;
    const seen = await look();
    const choose = (choice = { adopt: ["body"] }, { post } = made) =>
      post("change/resolve", { nonce: seen.nonce, ...choice });
    return { ...made, seen, look, choose };
  }
  const EXPIRED = refusal(409, "PREVIEW_EXPIRED");

  test("works once, and only from its own page", async () => {
    const { seen, choose, openPage } = await previewed();
    expect(seen.digest).toBeUndefined();
    expect(await choose(undefined, await openPage())).toMatchObject(EXPIRED);
    expect(await choose()).toMatchObject({ status: 200, json: { outcome: "adopted" } });
    expect(await choose()).toMatchObject(EXPIRED);
  });

  test("expires", async () => {
    const { choose } = await previewed({ previewMs: 1 });
    await sleep(5);
    expect(await choose()).toMatchObject(EXPIRED);
  });

  test.for([{ adopt: ["body", "title"] }, { restore: "0".repeat(64) }, { discard: true }])(
    "allows no choice that it did not offer: %j",
    async (choice) => {
      const { choose } = await previewed();
      expect(await choose(choice)).toMatchObject(refusal(403, "FORBIDDEN"));
    },
  );

  test.for([{ body: "Mine." }, { digest: "0".repeat(64) }])("takes no value: %j", async (value) => {
    const { choose } = await previewed();
    expect(await choose({ adopt: ["body"], ...value })).toMatchObject(refusal(400, "INVALID_INPUT"));
  });

  test.for(["bytes", "head"])("is bound to the %s that it saw", async (what) => {
    const { store, id, seen, held, choose } = await previewed();
    if (what === "bytes") rewrite(held(seen), "nest", "plot");
    else await store.forget(id);
    expect(await choose({ restore: seen.restore_candidates[0].revision })).toMatchObject(refusal(409, "CONFLICT"));
  });
});

describe("bounds", () => {
  test("a request holds 16 KiB, whatever length it declares, and only a save holds more", async () => {
    const { seen, post } = await served();
    const padded = (bytes) => ({ query: "a".repeat(bytes - '{"query":""}'.length) });
    expect(await post("memories", padded(16 * 1024))).toMatchObject({ status: 200 });
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      expect(await post("memories", padded(16 * 1024 + 1), headers)).toMatchObject(refusal(413, "TOO_LARGE"));
    }
    expect(await post("memory/edit", { ...seen, body: "Herons wade. ".repeat(5000) })).toMatchObject({ status: 200 });
  });

  test("only 32 requests are in progress at once", async () => {
    const { start, post } = await served();
    const open = Array.from({ length: 32 }, () => start("overview"));
    for (const { outgoing } of open) outgoing.write("{");
    await vi.waitFor(async () => expect(await post("overview")).toMatchObject(refusal(503, "BUSY")), 60_000);
    for (const { outgoing } of open) outgoing.end("}");
    await Promise.all(open.map(({ answer }) => answer));
    expect(await post("overview")).toMatchObject({ status: 200 });
  });

  test.for(["a timeout", "a disconnect", "a shutdown"])(
    "%s cancels a write that has not been committed",
    async (cause) => {
      // Otherwise the timeout would cancel it, whatever the cause.
      const { storePaths, store, server, id, seen, start } = await served({
        requestMs: cause === "a timeout" ? 300 : 3_600_000,
      });
      const lock = await StoreLock.take(storePaths, 1000);
      const forget = vi.spyOn(store, "forget");
      const { outgoing, answer } = start("memory/forget");
      const outcome = answer.catch(({ code }) => code);
      outgoing.end(JSON.stringify(seen));
      await vi.waitUntil(() => forget.mock.calls.length > 0, 60_000);
      if (cause === "a disconnect") outgoing.destroy();
      if (cause === "a shutdown") await server.close();
      if (cause === "a timeout") expect(await outcome).toMatchObject(refusal(504, "TIMED_OUT"));
      await expect(forget.mock.results[0].value).rejects.toMatchObject({ code: "CANCELLED" });
      lock.release();
      expect(await store.show(id)).toMatchObject({ ...HERONS, status: "active" });
    },
  );
});
