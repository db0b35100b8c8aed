import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { hubProgram } from "../../src/hub/http/serve.ts";
import { openEmbedded } from "../../src/hub/service/embedded.ts";
import { connectToPostgres } from "../../src/hub/service/postgres.ts";
import { openStore } from "../../src/index.ts";
import { ROUTES } from "../../src/model/hub/routes.ts";
import { randomHex } from "../../src/platform/hash.ts";
import { newMemoryId, newRevision } from "../../src/store/memories/new-ids.ts";
import { serveHub } from "../support/hub-process.js";
import { createSandbox, scratchDir } from "../support/sandbox.js";
import { copyHubData } from "./template.js";

export const RATE_LIMIT = 200;

/** One hub for all the tests of a file. With no `databaseUrlOf` it is embedded, and its database is a copy unless `isNew`. */
export function useHub({ databaseUrlOf, isNew } = {}) {
  const hub = {};
  const start = async () => {
    hub.process = await serveHub(hub.home, [...hub.flags, "--rate-limit", String(RATE_LIMIT)], hub.process?.port);
    hub.url = hub.process.url;
  };
  beforeAll(async () => {
    hub.home = mkdtempSync(join(tmpdir(), "kedge-hub-"));
    hub.place = { databaseUrl: databaseUrlOf?.(), dataDir: join(hub.home, "data") };
    hub.flags = databaseUrlOf ? ["--database-url", hub.place.databaseUrl] : ["--data-dir", hub.place.dataDir];
    if (!databaseUrlOf && !isNew) await copyHubData(hub.place.dataDir);
    await start();
  });
  afterAll(async () => {
    await hub.process?.stop();
    rmSync(hub.home, { recursive: true, force: true });
  });
  /** Works on the tables while the hub is stopped. */
  hub.withSql = async (work) => {
    const exitCode = await hub.process.stop();
    const { log } = hub.process;
    const { databaseUrl, dataDir } = hub.place;
    const database = databaseUrl ? connectToPostgres(databaseUrl) : await openEmbedded(dataDir, 0);
    try {
      return await work(database, { exitCode, log });
    } finally {
      await database.close();
      await start();
    }
  };
  return hub;
}

export async function dumpTables(sql) {
  const dump = [];
  for (const { tablename } of await sql.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    dump.push(await sql.rows(`SELECT * FROM ${tablename}`));
  }
  return JSON.stringify(dump);
}

/** A project of its own, so that tests share nothing but the hub. */
export function createProject(hub) {
  const project = `shop-${randomHex(4)}`;
  const administer = (action, fields) => hubProgram.administer(hub.place, action, { project, ...fields });
  const token = async (role, name) => (await administer("create", { role, name })).token;

  /** Calls a route as a program with no store would. The answer gains its HTTP status. */
  const callerWith =
    (secret, url = hub.url) =>
    async (name, input) => {
      const { method, path } = ROUTES[name];
      const query = method === "GET" ? `?${new URLSearchParams(input)}` : "";
      const body = method === "GET" ? undefined : typeof input === "string" ? input : JSON.stringify(input);
      const headers = secret ? { authorization: `Bearer ${secret}` } : {};
      const response = await fetch(`${url}/v1/projects/${project}${path}${query}`, { method, headers, body });
      return { ...(await response.json()), http: response.status };
    };

  /** A machine with a home of its own, through the library. */
  const member = async (name, { role = "writer", url = hub.url, cwd } = {}) => {
    const home = scratchDir();
    const store = await openStore({ home, path: join(home, "store"), cwd, env: {} });
    onTestFinished(() => store.close());
    const address = { url, project, token: await token(role, name) };
    await store.hub.join(address);
    const share = async (body, more) => (await store.remember({ body, share: true, ...more })).id;
    const bodies = async () => (await store.list()).map(({ body }) => body).sort();
    return { home, store, address, share, bodies, sync: () => store.hub.sync(), call: callerWith(address.token) };
  };

  const caller = async (role, name) => callerWith(await token(role, name));
  return { project, administer, token, callerWith, caller, member };
}

export function put(body, { base = 0, ...fields } = {}) {
  const memory = {
    ...{ id: newMemoryId(), rev: newRevision(), parents: [], kind: "fact", title: "A note", body, tags: [] },
    ...{ agent: "codex", origin: "agent", anchors: [], audience: "project", status: "active" },
    created_at: "2026-01-01T00:00:00Z",
    ...fields,
  };
  return { op: "put", base, memory };
}

/** Stands between members and the hub. `relay.change(path, forward)` gives the answer; throwing drops the connection. */
export async function createRelay(hub) {
  const relay = { paths: [], change: undefined };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = method === "POST" ? await text(request) : undefined;
    const forward = async () => {
      const answer = await fetch(hub.url + url, { method, body, headers: { authorization: headers.authorization } });
      response.statusCode = answer.status;
      return answer.json();
    };
    const path = url.split("/").at(-1);
    relay.paths.push(path);
    try {
      response.end(JSON.stringify(await (relay.change ? relay.change(path, forward) : forward())));
    } catch {
      response.destroy();
    }
  });
  // On a busy machine a member can pause for longer than the default, and then meet a closing connection.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  relay.url = `http://127.0.0.1:${server.address().port}`;
  return relay;
}

/** A remote, and clones of it that each have a home of their own. */
export function createTeam(files) {
  const box = createSandbox({ files, init: false });
  const remote = join(box.root, "remote.git");
  box.git("clone", "-q", "--bare", ".", remote);
  const clone = (name) => {
    const [home, repo] = [join(box.root, `${name}-home`), join(box.root, name)];
    mkdirSync(home);
    box.git("clone", "-q", remote, repo);
    const here = (options = {}) => ({ ...options, cwd: repo, env: { HOME: home, ...options.env } });
    return {
      home,
      repo,
      env: { ...box.env, HOME: home },
      git: (...args) => box.gitIn(repo, ...args),
      run: (args, options) => box.run(args, here(options)),
      json: (args, options) => box.json(args, here(options)),
      hook: (payload, options) => box.hook(payload, here(options)),
    };
  };
  return { root: box.root, remote, clone };
}
