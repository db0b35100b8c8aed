import { spawnSync } from "node:child_process";
import { KEDGE_BIN } from "./sandbox.js";

/** Node cannot open a pseudo-terminal. This types the next answer whenever the output ends in a question. */
const DRIVER = `
import json, os, pty, sys
answers = json.loads(sys.argv[1])
pid, fd = pty.fork()
if pid == 0:
    os.execv(sys.argv[2], sys.argv[2:])
seen = b""
while True:
    try:
        chunk = os.read(fd, 65536)
    except OSError:
        break
    if not chunk:
        break
    sys.stdout.buffer.write(chunk)
    seen += chunk
    if b"[y/N] " in seen:
        seen = b""
        os.write(fd, (answers.pop(0) if answers else "").encode() + b"\\r")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;

/** Runs the CLI as a person would, on a terminal. `stdout` is all that was shown there. */
export function runOnTerminal({ repo, env }, args, ...answers) {
  const line = ["-c", DRIVER, JSON.stringify(answers), process.execPath, KEDGE_BIN, ...args];
  return spawnSync("python3", line, { cwd: repo, env, encoding: "utf8" });
}
