import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { KedgeError } from "../model/errors.ts";
import { RUNTIME_PACKAGES } from "../recall/semantic/runtime.ts";
import { PRIVATE_FOLDER } from "../store/home.ts";

/** onnxruntime-node carries every system's binaries, which are most of its size. */
function removeOtherSystems(folder: string): void {
  const binaries = join(folder, "node_modules", "onnxruntime-node", "bin");
  for (const abi of readdirSync(binaries)) {
    for (const system of readdirSync(join(binaries, abi)).filter((name) => name !== process.platform)) {
      rmSync(join(binaries, abi, system), { recursive: true });
    }
  }
}

/** Uses the user's own npm, so that their registry and proxy settings apply. */
export async function installRuntime(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const manifest = JSON.stringify({ private: true, dependencies: RUNTIME_PACKAGES });
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, PRIVATE_FOLDER);
  writeFileSync(join(folder, "package.json"), manifest);
  try {
    // Without --ignore-scripts, onnxruntime-node would download GPU libraries.
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--prefix", folder];
    await promisify(execFile)("npm", ["install", ...flags], { cwd: folder, env });
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    const detail = (stderr || message).trim().split("\n").slice(0, 3).join(" ");
    const remedy = "Check that `npm` is on your PATH and can reach its registry.";
    throw new KedgeError("IO_FAILED", `npm could not install the model's runtime: ${detail}`, remedy, { cause });
  }
  removeOtherSystems(folder);
}
