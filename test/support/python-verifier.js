import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const VERIFIER = fileURLToPath(new URL("../../verifier/verify_ledger.py", import.meta.url));

/** Runs the independent verifier with no site packages in reach. */
export function verifyInPython(root, ...args) {
  const { status, stdout, stderr, error } = spawnSync("python3", ["-I", "-S", VERIFIER, root, ...args], {
    encoding: "utf8",
  });
  if (error || stderr) throw error ?? new Error(stderr);
  return { status, ...JSON.parse(stdout) };
}
