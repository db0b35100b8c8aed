import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const KEDGE = fileURLToPath(new URL("../../dist/kedge.cjs", import.meta.url));
export const REPORT_MEMORY = fileURLToPath(new URL("report-memory.cjs", import.meta.url));

/** A scratch home with a clean environment: variables such as NODE_EXTRA_CA_CERTS triple Node's own start. */
export function createWorkspace(program = KEDGE) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "kedge-bench-")));
  const env = { HOME: root, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1" };

  const node = (args, { cwd = root, env: extra, input } = {}) => {
    const options = { cwd, env: { ...env, ...extra }, input, encoding: "utf8", maxBuffer: 1 << 30 };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status > 1) throw new Error(`${args.join(" ")} failed: ${stderr}${stdout}`);
    return stdout;
  };
  const kedge = (args, options) => node([program, ...args], options);
  const git = (cwd, ...args) =>
    execFileSync("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args], {
      cwd,
      env,
      encoding: "utf8",
      maxBuffer: 1 << 30,
      stdio: "pipe",
    });

  return {
    root,
    env,
    node,
    kedge,
    git,

    /** Runs the command, and returns its peak memory in megabytes. */
    kedgeMemory(args, options) {
      const file = join(root, "peak-memory");
      node(["--require", REPORT_MEMORY, program, ...args], { ...options, env: { PEAK_MEMORY_FILE: file } });
      return Number(readFileSync(file, "utf8")) / 1024;
    },

    project(name, { init = true } = {}) {
      const cwd = join(root, name);
      mkdirSync(cwd, { recursive: true });
      git(cwd, "init", "-q", "-b", "main");
      if (init) kedge(["init", "--host", "none"], { cwd });
      return cwd;
    },

    jsonLines(name, items) {
      const file = join(root, name);
      writeFileSync(file, items.map((item) => `${JSON.stringify(item)}\n`).join(""));
      return file;
    },

    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}
