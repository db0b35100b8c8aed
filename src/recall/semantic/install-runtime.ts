// Installs the pinned npm packages that run the optional model.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { KedgeError } from "../../model/errors.ts";
import { PRIVATE_FOLDER } from "../../platform/durable.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import { commandFor } from "../../platform/os/programs.ts";

interface LockEntry {
  version: string;
  integrity: string;
  os?: string[];
  cpu?: string[];
  optional?: boolean;
}

/**
 * Packages that are too large to come with Kedge. What only onnxruntime-node's install script needs is left out, as
 * that never runs.
 */
const PACKAGES: Record<string, LockEntry> = {
  "@huggingface/tokenizers": {
    version: "0.2.0",
    integrity: "sha512-LidMHe1FpcSYH4vcSjXooda34pC0M8m1gmDOv7SQi6Iv+ib1zX7J3sHBCC9/3FPCkn2k1b55FneVqMRxrr99pg==",
  },
  "onnxruntime-common": {
    version: "1.31.1",
    integrity: "sha512-F+nnYNiQtmNJ95V6R/isBJqiVpdANCrsMEg1OaF+Bkbl3GAtzWLR7Ng17Ld0QtYtYJyotOHPJzOQn1Y6PLZjpg==",
  },
  "onnxruntime-node": {
    version: "1.31.1",
    integrity: "sha512-ijnSghbDHVWaQ2nDPmVccPlCHI8kH1Mx1aJ4a/qzRP16bBcVs4E3EqZQKZCkhWnbqN1tuQWxagimFtDpbPYYQw==",
  },
  "sqlite-vec": {
    version: "0.1.9",
    integrity: "sha512-L7XJWRIBNvR9O5+vh1FQ+IGkh/3D2AzVksW5gdtk28m78Hy8skFD0pqReKH1Yp0/BUKRGcffgKvyO/EON5JXpA==",
  },
  "sqlite-vec-darwin-arm64": {
    version: "0.1.9",
    integrity: "sha512-jSsZpE42OfBkGL/ItyJTVCUwl6o6Ka3U5rc4j+UBDIQzC1ulSSKMEhQLthsOnF/MdAf1MuAkYhkdKmmcjaIZQg==",
    os: ["darwin"],
    cpu: ["arm64"],
    optional: true,
  },
  "sqlite-vec-linux-arm64": {
    version: "0.1.9",
    integrity: "sha512-5wXVJ9c9kR4CHm/wVqXb/R+XUHTdpZ4nWbPHlS+gc9qQFVHs92Km4bPnCKX4rtcPMzvNis+SIzMJR1SCEwpuUw==",
    os: ["linux"],
    cpu: ["arm64"],
    optional: true,
  },
  "sqlite-vec-linux-x64": {
    version: "0.1.9",
    integrity: "sha512-w3tCH8xK2finW8fQJ/m8uqKodXUZ9KAuAar2UIhz4BHILfpE0WM/MTGCRfa7RjYbrYim5Luk3guvMOGI7T7JQA==",
    os: ["linux"],
    cpu: ["x64"],
    optional: true,
  },
  "sqlite-vec-windows-x64": {
    version: "0.1.9",
    integrity: "sha512-y3gEIyy/17bq2QFPQOWLE68TYWcRZkBQVA2XLrTPHNTOp55xJi/BBBmOm40tVMDMjtP+Elpk6UBUXdaq+46b0Q==",
    os: ["win32"],
    cpu: ["x64"],
    optional: true,
  },
};

/** Writes a manifest and a lock file, so that `npm ci` fetches exactly these packages and checks their bytes. */
function writeManifests(folder: string): void {
  const entries = Object.entries(PACKAGES);
  const versions = (isOptional: boolean): Record<string, string> =>
    Object.fromEntries(
      entries.flatMap(([name, { version, optional = false }]) => (optional === isOptional ? [[name, version]] : [])),
    );
  const manifest = { dependencies: versions(false), optionalDependencies: versions(true) };
  const packages = Object.fromEntries([
    ["", manifest],
    ...entries.map(([name, entry]) => [`node_modules/${name}`, entry]),
  ]);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, ...manifest }));
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify({ lockfileVersion: 3, packages }));
}

/** onnxruntime-node carries every system's binaries, which are most of its size. */
function removeOtherSystems(folder: string): void {
  const binaries = join(folder, "node_modules", "onnxruntime-node", "bin");
  for (const abi of readdirSync(binaries)) {
    for (const system of readdirSync(join(binaries, abi)).filter((name) => name !== process.platform)) {
      removeTree(join(binaries, abi, system));
    }
  }
}

/** Uses the user's own npm, so that their registry and proxy settings apply. */
export async function installRuntime(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  removeTree(folder);
  mkdirSync(folder, PRIVATE_FOLDER);
  writeManifests(folder);
  try {
    // Without --ignore-scripts, onnxruntime-node would download GPU libraries.
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--prefix", folder];
    await promisify(execFile)(...commandFor("npm", ["ci", ...flags], { cwd: folder, env }));
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    const lines = (stderr || message).trim().split("\n");
    const detail = lines
      .filter((line) => !/^npm warn/i.test(line))
      .slice(0, 3)
      .join(" ");
    const remedy = "Check that `npm` is on your PATH, and can reach a registry that serves npm's packages unchanged.";
    throw new KedgeError("IO_FAILED", `npm could not install the model's runtime: ${detail}`, remedy, { cause });
  }
  removeOtherSystems(folder);
}
