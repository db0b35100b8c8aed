// Requests to a helper process that block until it replies, as lines of JSON on two named pipes.
import { execFileSync, spawn } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The helper's ends of the pipes. */
export const [REQUESTS, REPLIES] = [3, 4];

const buffer = Buffer.alloc(65_536);

export const send = (fd, message) => writeFileSync(fd, `${JSON.stringify(message)}\n`);

/** The next message, or undefined once the other end has closed. */
export function receive(fd) {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const size = readSync(fd, buffer);
    if (size === 0) return undefined;
    chunks.push(Buffer.from(buffer.subarray(0, size)));
  }
  return JSON.parse(Buffer.concat(chunks));
}

/** Both ends of a pipe. Node's own pipes cannot be waited on without returning to the event loop. */
function openPipe() {
  const folder = mkdtempSync(join(tmpdir(), "kedge-pipe-"));
  const path = join(folder, "pipe");
  execFileSync("mkfifo", [path]);
  // Opening one end blocks until the other is open.
  const both = openSync(path, constants.O_RDWR);
  const ends = { read: openSync(path, "r"), write: openSync(path, "w") };
  closeSync(both);
  rmSync(folder, { recursive: true });
  return ends;
}

/** Starts Node, which ends when this process does. The result sends a request and gives the reply, if one comes. */
export function startHelper(args, stdout = "inherit", stderr = "inherit") {
  const [requests, replies] = [openPipe(), openPipe()];
  spawn(process.execPath, args, { env: {}, stdio: ["ignore", stdout, stderr, requests.read, replies.write] }).unref();
  for (const fd of [requests.read, replies.write]) closeSync(fd);
  return (request) => {
    send(requests.write, request);
    return receive(replies.read);
  };
}

/** As `startHelper`, for a program that speaks on its standard input and output. `stop` waits for it to end. */
export function startServer(args, options) {
  const [requests, replies] = [openPipe(), openPipe()];
  const child = spawn(process.execPath, args, { ...options, stdio: [requests.read, replies.write, "inherit"] });
  child.unref();
  for (const fd of [requests.read, replies.write]) closeSync(fd);
  return {
    pid: child.pid,
    ask(request) {
      send(requests.write, request);
      return receive(replies.read);
    },
    stop() {
      closeSync(requests.write);
      // macOS does not wake an event loop when a named pipe's last writer has gone.
      if (process.platform === "darwin") child.kill();
      while (receive(replies.read));
      closeSync(replies.read);
    },
  };
}
