import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { KEDGE_BIN } from "./sandbox.js";

const SHELLS = {
  bash: { args: ["--norc", "-i"], load: 'eval "$(kedge completion bash)"' },
  zsh: { args: ["-f", "-i"], load: 'autoload -U compinit; compinit -u; eval "$(kedge completion zsh)"' },
  fish: { args: ["--no-config", "-i"], load: "kedge completion fish | source" },
};

/** Types into a real terminal. The shell reads what is typed ahead once it is ready, so only the loading is waited for. */
const DRIVER = `
import os, pty, sys
load, line, *shell = sys.argv[1:]
pid, fd = pty.fork()
if pid == 0:
    os.execvp(shell[0], shell)
def until(mark):
    seen = b""
    while mark not in seen:
        seen += os.read(fd, 65536)
os.write(fd, f"{load}; printf 'load%s\\\\n' ed\\n".encode())
until(b"loaded")
os.write(fd, f"{line}\\t\\x01printf '%s ' >../completed \\x05; printf 'finish%s\\\\n' ed\\n".encode())
until(b"finished")
os.close(fd)
print(open("../completed").read())
`;

/** A sandbox's environment, in which `kedge` is the built command. */
export function withKedgeOnPath({ root, env }) {
  const bin = join(root, "bin");
  if (mkdirSync(bin, { recursive: true })) symlinkSync(KEDGE_BIN, join(bin, "kedge"));
  return { ...env, PATH: `${bin}:${env.PATH}` };
}

/** The words of `line` once Tab has been pressed after it, in an interactive shell that has loaded the script. */
export function completeIn(shell, box, line) {
  const { args, load } = SHELLS[shell];
  const options = {
    cwd: box.repo,
    env: { ...withKedgeOnPath(box), TERM: "xterm" },
    encoding: "utf8",
    timeout: 100_000,
  };
  const { status, stdout, stderr } = spawnSync("python3", ["-c", DRIVER, load, line, shell, ...args], options);
  if (status !== 0) throw new Error(`${shell} did not complete the line: ${stderr}`);
  return stdout.trim().split(" ");
}
