// A proxy and a certificate for hosts under `.test`, all of which are this machine.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchDir, writeFiles } from "./sandbox.js";

export const HOST = "service.corp.test";

const RESOLVER = `const dns = require("node:dns");
const { lookup } = dns;
dns.lookup = (_, ...rest) => lookup("127.0.0.1", ...rest);
`;

/** `tls` is for a server. With `env`, Node trusts that server, and finds every host on loopback. */
export function createCertificate() {
  const folder = scratchDir();
  const [key, cert, resolver] = ["key.pem", "cert.pem", "resolver.cjs"].map((name) => join(folder, name));
  const names = ["-subj", `/CN=${HOST}`, "-addext", `subjectAltName=DNS:${HOST},DNS:localhost`];
  const files = ["-keyout", key, "-out", cert];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...names, ...files], { stdio: "pipe" });
  writeFiles(folder, { "resolver.cjs": RESOLVER });
  return {
    tls: { key: readFileSync(key), cert: readFileSync(cert) },
    env: { NODE_EXTRA_CA_CERTS: cert, NODE_OPTIONS: `--require ${JSON.stringify(resolver)}` },
  };
}

/** Listens on loopback until the test ends, and gives the port. */
export async function listening(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

function tunnel(socket, port) {
  const target = connect(port, "127.0.0.1").on("error", () => socket.destroy());
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  socket.pipe(target).pipe(socket);
}

/** `seen` has each request's method and target, and the login that came with it. */
export async function startProxy(onTunnel = tunnel) {
  const seen = [];
  const note = ({ method, url, headers }) =>
    seen.push({ line: `${method} ${url}`, login: atob(headers["proxy-authorization"]?.slice("Basic ".length) ?? "") });
  const server = createServer((request, response) => {
    note(request);
    const { port, pathname, search } = new URL(request.url);
    const { method, headers } = request;
    const reply = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(forward({ host: "127.0.0.1", port, path: pathname + search, method, headers }, reply));
  }).on("connect", (request, socket) => {
    note(request);
    onTunnel(socket, Number(request.url.split(":").at(-1)));
  });
  return { address: `127.0.0.1:${await listening(server)}`, seen, close: () => server.close() };
}
