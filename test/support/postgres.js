// A PostgreSQL of our own on loopback, from Debian's packages.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const INSTALLED = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function programs() {
  if (process.env.KEDGE_POSTGRES_BIN) return process.env.KEDGE_POSTGRES_BIN;
  const [newest] = existsSync(INSTALLED) ? readdirSync(INSTALLED).sort((a, b) => b - a) : [];
  if (!newest) throw new Error("PostgreSQL is missing. Install the package postgresql, or set KEDGE_POSTGRES_BIN.");
  return join(INSTALLED, newest, "bin");
}

export async function startPostgres(settings = {}) {
  const bin = programs();
  const folder = mkdtempSync(join(tmpdir(), "kedge-postgres-"));
  if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const data = join(folder, "data");
  const run = (program, args, input) =>
    execFileSync(join(bin, program), args, {
      ...NOBODY,
      cwd: folder,
      env: {},
      input,
      stdio: "pipe",
      maxBuffer: 1 << 30,
    });
  const port = await freePort();
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: folder, ...settings };
  const options = Object.entries(all).map(([name, value]) => `-c ${name}=${value}`);
  const start = () => run("pg_ctl", ["start", "-D", data, "-l", join(folder, "log"), "-o", options.join(" ")]);
  /** As a power cut would: the next start recovers from the write-ahead log. */
  const crash = () => run("pg_ctl", ["stop", "-D", data, "-m", "immediate"]);
  run("initdb", ["-D", data, "-U", "kedge", "--auth=trust", "--encoding=UTF8", "--no-sync"]);
  start();
  const urlOf = (database) => `postgres://kedge@127.0.0.1:${port}/${database}`;
  return {
    run,
    start,
    crash,
    /** For a process in another network namespace. */
    socketUrlOf: (database) => `postgres://kedge@localhost:${port}/${database}?host=${folder}`,
    createDatabase(name) {
      run("psql", [urlOf("postgres"), "-c", `CREATE DATABASE ${name}`]);
      return urlOf(name);
    },
    remove() {
      if (existsSync(join(data, "postmaster.pid"))) crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
