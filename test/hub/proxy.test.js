// Which requests go through the user's proxy, and what is said when it fails.
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { beforeAll, expect, test } from "vitest";
import { randomHex } from "../../src/platform/hash.ts";
import { createCertificate, HOST, listening, startProxy } from "../support/proxy.js";
import { createSandbox, KEDGE_BIN } from "../support/sandbox.js";
import { createProject, useHub } from "./support.js";

const PASSWORD = `p${randomHex(8)}`;
const inDist = (path) => JSON.stringify(new URL(`../../dist/${path}`, import.meta.url));

const hub = useHub();
let certificate;
beforeAll(() => {
  certificate = createCertificate();
});

/** Not the sandbox's `run`, which would block the servers in this process. */
function node(args, env, box = createSandbox()) {
  const options = { cwd: box.repo, env: { ...box.env, ...certificate.env, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

const kedge = (args, env, box) => node([KEDGE_BIN, ...args], env, box);

function hubBehindTls() {
  const pass = (socket) => socket.pipe(connect(hub.process.port, "127.0.0.1").on("error", () => {})).pipe(socket);
  return listening(createTlsServer(certificate.tls, (socket) => pass(socket.on("error", () => {}))));
}

async function join(url, env, box) {
  const { project, token } = createProject(hub);
  const KEDGE_HUB_TOKEN = await token("writer", "ann");
  return kedge(["hub", "join", url, "--project", project, "--allow-http"], { ...env, KEDGE_HUB_TOKEN }, box);
}

test("a member joins and syncs through the proxy, with its login", async () => {
  const [proxy, port, box] = [await startProxy(), await hubBehindTls(), createSandbox()];
  const env = { HTTPS_PROXY: `http://ann:${PASSWORD}%2F@${proxy.address}` };
  expect(await join(`https://${HOST}:${port}`, env, box)).toMatchObject({ status: 0, stderr: "" });
  box.run(["remember", "Prices are cents.", "--share"]);
  proxy.seen.length = 0;
  expect(await kedge(["sync"], env, box)).toMatchObject({ status: 0, stderr: "" });
  expect(proxy.seen).toContainEqual({ line: `CONNECT ${HOST}:${port}`, login: `ann:${PASSWORD}/` });
});

test.for([
  { when: "it is named in lower case, with no scheme", env: (at) => ({ https_proxy: at }), isUsed: true },
  { when: "only HTTP_PROXY names it", env: (at) => ({ HTTP_PROXY: `http://${at}` }), isUsed: true },
  { when: "NO_PROXY names another domain", env: (at) => ({ HTTPS_PROXY: at, NO_PROXY: "orp.test" }), isUsed: true },
  { when: "NO_PROXY names the domain", env: (at) => ({ HTTPS_PROXY: at, no_proxy: "a.test, corp.test" }) },
  { when: "the hub is on loopback", env: (at) => ({ HTTPS_PROXY: at }), origin: "https://localhost" },
  { when: "plain HTTP is allowed", env: (at) => ({ HTTP_PROXY: at }), origin: `http://${HOST}`, isUsed: true },
])("whether the proxy is used when $when", async (row) => {
  const { env, origin = `https://${HOST}`, isUsed = false } = row;
  const proxy = await startProxy();
  const port = origin.startsWith("https") ? await hubBehindTls() : hub.process.port;
  expect(await join(`${origin}:${port}`, env(proxy.address))).toMatchObject({ status: 0, stderr: "" });
  expect(proxy.seen.length > 0).toBe(isUsed);
});

test("an operator's command reaches the running hub directly, even where Node itself is told to use the proxy", async () => {
  const proxy = await startProxy();
  const args = ["hub", "token", "create", "--project", "shop", "--role", "reader", "--name", "bo", ...hub.flags];
  expect(await kedge(args, { HTTP_PROXY: `http://${proxy.address}`, NODE_USE_ENV_PROXY: "1" })).toMatchObject({
    status: 0,
  });
  expect(proxy.seen).toEqual([]);
});

test("a download's route is chosen again at each redirect", async () => {
  const proxy = await startProxy();
  const redirectTo = (location) => listening(createServer((_, reply) => reply.writeHead(302, { location }).end()));
  const last = await listening(createSecureServer(certificate.tls, (_, reply) => reply.end("other bytes")));
  const second = await redirectTo(`https://${HOST}:${last}/file`);
  const HF_ENDPOINT = `http://127.0.0.1:${await redirectTo(`http://${HOST}:${second}/file`)}`;
  const { stderr } = await kedge(["model", "install"], { HF_ENDPOINT, HTTP_PROXY: proxy.address });
  expect(stderr).toContain("does not have its pinned checksum");
  expect(proxy.seen.map(({ line }) => line)).toEqual([`GET http://${HOST}:${second}/file`, `CONNECT ${HOST}:${last}`]);
});

const ASK = `const { connect } = await import(${inDist("capture/distil/endpoint.js")});
const [provider, base_url, limit] = process.argv.slice(1);
const answer = connect({ provider, base_url, model: "m" }, {})({ system: "s", user: "u" }, Number(limit));
console.log(await answer.catch(({ message }) => message));
`;

const ask = (provider, url, env, limit = 60_000) =>
  node(["--input-type=module", "-e", ASK, provider, url, String(limit)], env);

test.for(["openai", "anthropic"])("the distiller asks %s through the proxy", async (provider) => {
  const proxy = await startProxy();
  const answer = { choices: [{ message: { content: "An answer." } }], content: [{ type: "text", text: "An answer." }] };
  const reply = (_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  const port = await listening(createSecureServer(certificate.tls, reply));
  const asked = await ask(provider, `https://${HOST}:${port}`, { HTTPS_PROXY: proxy.address });
  expect(asked).toEqual({ status: 0, stdout: "An answer.\n", stderr: "" });
  expect(proxy.seen).toEqual([{ line: `CONNECT ${HOST}:${port}`, login: "" }]);
});

test("a library user's own requests keep Node's dispatcher", async () => {
  const proxy = await startProxy();
  const port = await listening(createServer((_, reply) => reply.end()));
  const program = `const { fetchUrl } = await import(${inDist("platform/http/request.js")});
    await fetchUrl("http://${HOST}:${port}/ours", {});
    await fetch("http://${HOST}:${port}/theirs");
    const dispatcher = globalThis[Symbol.for("undici.globalDispatcher.1")];
    Error.stackTraceLimit = 3;
    try { dispatcher.dispatch(null, null); } catch ({ stack }) { console.log(stack); }`;
  const { stdout } = await node(["--input-type=module", "-e", program], { HTTP_PROXY: proxy.address });
  expect(stdout).toContain("node:internal");
  expect(stdout).not.toContain("proxy.cjs");
  expect(proxy.seen.map(({ line }) => line)).toEqual([`GET http://${HOST}:${port}/ours`]);
});

test.for([
  { proxy: "is down", reason: "ECONNREFUSED" },
  { proxy: "refuses the login", onTunnel: (socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"), reason: "407" },
  { proxy: "hangs up", onTunnel: (socket) => socket.end(), reason: "closed" },
])("a proxy that $proxy is named, without its password", async ({ onTunnel, reason }) => {
  const proxy = await startProxy(onTunnel);
  if (!onTunnel) proxy.close();
  const env = { HTTPS_PROXY: `http://ann:${PASSWORD}@${proxy.address}`, HF_ENDPOINT: `https://${HOST}` };
  for (const { stdout, stderr } of [
    await join(`https://${HOST}`, env),
    await kedge(["model", "install"], env),
    await ask("openai", `https://${HOST}`, env),
  ]) {
    expect(stdout + stderr).toContain(`through the proxy http://${proxy.address}: `);
    expect(stdout + stderr).toContain(reason);
    expect(stdout + stderr).not.toContain(PASSWORD);
  }
});

test("a proxy that never answers is named, and does not keep the process alive", async () => {
  const proxy = await startProxy(() => {});
  const { stdout } = await ask("anthropic", `https://${HOST}`, { HTTPS_PROXY: proxy.address }, 3_000);
  expect(stdout).toContain(`through the proxy http://${proxy.address}: no answer in time`);
});

test.for([`socks5://ann:${PASSWORD}@${HOST}`, `http://ann:12/${PASSWORD}@${HOST}`, `http://ann:${PASSWORD}@`])(
  "a proxy's address that cannot be used is refused, and not shown: %#",
  async (HTTPS_PROXY) => {
    const { status, stderr } = await join(`https://${HOST}`, { HTTPS_PROXY });
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/HTTPS_PROXY is not a proxy's address/i);
    expect(stderr).not.toContain(PASSWORD);
  },
);
