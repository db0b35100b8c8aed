import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const VERIFIER = fileURLToPath(new URL("../../verifier/verify_ledger.py", import.meta.url));

let python;

/** Runs the independent verifier with no site packages in reach. */
export function verifyInPython(root, ...args) {
  // A version manager's shim can take longer than the verifier.
  python ??= execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  const { status, stdout, stderr, error } = spawnSync(python, ["-I", "-S", VERIFIER, root, ...args], {
    encoding: "utf8",
  });
  if (error || stderr) throw error ?? new Error(stderr);
  return { status, ...JSON.parse(stdout) };
}
